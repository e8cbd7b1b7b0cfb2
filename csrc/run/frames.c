#include "frames.h"

#include "calls.h"
#include "clock.h"
#include "ending.h"
#include "events.h"
#include "holding.h"
#include "logs.h"
#include "replay.h"
#include "replies.h"
#include "timers.h"

static void take_call(cm_run *run, const cm_frame *frame) {
  const cm_tool *tool = NULL;
  if (!cm_events_reach(run, frame->id, false) || !cm_calls_read_frame(run, frame, &tool) ||
      cm_replay_takes_call(run, frame, tool))
    return;
  cm_clock_forfeit_lag(run);
  const uint32_t id = cm_calls_admit(run, frame, tool);
  if (id != 0 && run->replay.turns == 0) cm_calls_dispatch(run, id);
}

static void take_calls(cm_run *run, cm_text joined) {
  for (cm_frame call; joined.length > 0 && cm_run_is_running(run);) {
    if (cm_frame_take_call(&joined, &call)) {
      take_call(run, &call);
    } else {
      cm_end_in_broken_protocol(run);
    }
  }
}

static void take_timers(cm_run *run, cm_text delays) {
  while (delays.length > 0 && cm_run_is_running(run)) {
    uint64_t delay_ms = 0;
    if (!cm_take_number(&delays, &delay_ms) || delay_ms > CM_MAX_DELAY_MS) {
      cm_end_in_broken_protocol(run);
    } else if (!cm_replay_takes_timer(run, delay_ms)) {
      cm_timers_add(run, delay_ms);
    }
  }
}

static void take_idle(cm_run *run, const cm_frame *frame) {
  if (!cm_events_reach(run, frame->id, true)) return;
  run->dormancy.cpu_ns = (uint64_t)frame->detail * 1000;
  cm_replay_check_progress(run);
  if (run->replay.turns == 0) cm_timers_arm(run, frame->id);
}

static void take_last_word(cm_run *run, const cm_frame *frame) {
  /* A host that was blocked reads late what the guest said in time. */
  const bool in_time = run->clock.attached_ns + frame->id * CM_NS_PER_MS < run->clock.deadline.at_ns;
  if (cm_clock_is_up(run) && (!in_time || frame->detail == CM_STOP_CPU_TIME)) {
    cm_clock_time_out(run);
  } else if (!cm_replay_takes_ending(run, frame)) {
    const bool returns = frame->type == CM_FRAME_GATE_RESULT;
    if (cm_is_preview(run) && cm_holding_takes_ending(run, returns ? cm_text_of("") : frame->text)) return;
    (returns ? cm_end_in_success : cm_end_in_error)(run, frame->text);
  }
}

static void keep_text(cm_run *run, cm_text text, cm_owned *kept) {
  if (!cm_own(run->allocator, text, kept)) cm_end_out_of_memory(run);
}

void cm_frames_take(cm_run *run, const cm_frame *frame) {
  switch (frame->type) {
    case CM_FRAME_GUEST_LOG:
      cm_logs_add(run, frame->text, cm_frame_value_bytes(frame, frame->text));
      break;
    case CM_FRAME_GUEST_WARN:
      cm_logs_warn(run, frame->text);
      break;
    case CM_FRAME_GUEST_TIMERS:
      take_timers(run, frame->text);
      break;
    case CM_FRAME_GUEST_CLOCK:
      cm_events_add_readings(run, frame->id, frame->text);
      break;
    case CM_FRAME_GUEST_SPELT:
      cm_holding_note_spelling(run, frame->text);
      break;
    case CM_FRAME_GUEST_IDLE:
      take_idle(run, frame);
      break;
    case CM_FRAME_GATE_COMPLAINT:
      run->guest.complaint_is_final = frame->detail != 0;
      keep_text(run, frame->text, &run->guest.complaint);
      break;
    case CM_FRAME_GATE_CALL:
      take_call(run, frame);
      break;
    case CM_FRAME_GATE_CALLS:
      take_calls(run, frame->text);
      break;
    case CM_FRAME_GATE_REFUSAL:
      cm_replies_note_refusal(run, frame->id, frame->text);
      break;
    case CM_FRAME_GATE_SHAPES:
      keep_text(run, frame->text, &run->guest.shapes);
      break;
    case CM_FRAME_GATE_RESULT:
    case CM_FRAME_GATE_FAILURE:
      take_last_word(run, frame);
      break;
    default:
      cm_end_in_broken_protocol(run);
  }
}
