/* A fresh engine catches up with the record: it is given the same events, and must make the same calls and
 * timers. Nothing starts until it has. */
#include "state.h"

#define MAX_SHOWN_BYTES 200

static void depart(cm_run *run, cm_buffer *how) {
  cm_buffer error = {.allocator = run->allocator, .failed = how->failed};
  cm_buffer message = {.allocator = run->allocator};
  cm_buffer_add_string(&message,
                       "The run cannot go on, as its program no longer does what its record says: it ");
  cm_buffer_add(&message, cm_buffer_text(how));
  cm_buffer_add_string(&message, ". The tools may have changed since. Nothing new was started.");
  cm_open_error(&error, cm_text_of("ReplayError"), cm_buffer_text(&message));
  cm_buffer_add_string(&error, "}");
  if (error.failed || message.failed) cm_run_out_of_memory(run);
  cm_run_fail(run, CM_STOP_ENGINE, cm_buffer_text(&error));
  cm_buffer_clear(&message);
  cm_buffer_clear(&error);
  cm_buffer_clear(how);
}

static void add_call(cm_buffer *out, cm_text tool_id, cm_text arguments) {
  cm_buffer_add(out, tool_id);
  cm_buffer_add_string(out, "(");
  cm_buffer_add(out, cm_text_prefix(arguments, MAX_SHOWN_BYTES));
  cm_buffer_add_string(out, ")");
}

static void add_expected(cm_buffer *out, const cm_run *run) {
  if (run->record.calls == NULL || run->replay.calls_seen == run->record.call_count) return;
  const cm_call *call = &run->record.calls[run->replay.calls_seen];
  cm_buffer_add_string(out, ", where the record has ");
  add_call(out, cm_call_tool_id(run, call), cm_owned_text(call->arguments));
}

static void depart_with(cm_run *run, const char *what) {
  cm_buffer how = {.allocator = run->allocator};
  cm_buffer_add_string(&how, what);
  add_expected(&how, run);
  depart(run, &how);
}

void cm_replay_begin(cm_run *run, cm_text start) {
  cm_record *record = &run->record;
  cm_replay *replay = &run->replay;
  if (!run->keeps_whole) {
    cm_run_stop(run, CM_STOP_ENGINE, cm_text_of("it was lost, and the run's record was too large to keep"));
    return;
  }
  if (record->turns_over > replay->turns_over) replay->turns_over = record->turns_over;
  replay->turns = run->synced_turn = record->event_count;
  replay->calls_seen = replay->timers_seen = record->turns_over = run->logs.seen = 0;
  cm_disown(run->allocator, &run->complaint);
  for (uint32_t turn = 1; turn <= record->event_count; turn++) {
    const cm_event *event = &record->events[turn - 1];
    cm_events_send(run, turn,
                   turn == 1                             ? start
                   : event->type == CM_FRAME_EVENT_TIMER ? cm_text_of("")
                                                         : cm_owned_text(cm_run_call(run, event->id)->reply));
  }
  cm_run_signal(run, CM_FRAME_EVENT_SYNC, 0, 0);
}

bool cm_replay_takes_call(cm_run *run, const cm_frame *frame, const cm_tool *tool) {
  cm_replay *replay = &run->replay;
  if (replay->turns == 0) return false;
  const bool is_new = replay->calls_seen == run->record.call_count;
  /* The engine may have been lost in the middle of a turn. */
  if (is_new && frame->id > replay->turns_over) {
    replay->calls_seen++;
    return false;
  }
  cm_call *call = is_new ? NULL : &run->record.calls[replay->calls_seen];
  const cm_text tool_id = tool != NULL ? tool->id : frame->text;
  const cm_text arguments = tool != NULL ? frame->text : cm_text_of("");
  if (call == NULL || call->turn != frame->id || !cm_text_equal(cm_call_tool_id(run, call), tool_id) ||
      !cm_text_equal(cm_owned_text(call->arguments), arguments)) {
    cm_buffer how = {.allocator = run->allocator};
    cm_buffer_add_string(&how, tool != NULL ? "now calls " : "now finds no tool for ");
    add_call(&how, tool_id, arguments);
    add_expected(&how, run);
    depart(run, &how);
    return true;
  }
  replay->calls_seen++;
  if (tool != NULL) call->tool = frame->detail & ~CM_RAW;
  if (call->phase == CM_PHASE_RECORDED) {
    cm_calls_take_complaint(run, call);
    if (tool != NULL) call->write |= tool->write;
  }
  cm_disown(run->allocator, &run->complaint);
  return true;
}

bool cm_replay_takes_timer(cm_run *run, uint64_t delay_ms) {
  cm_replay *replay = &run->replay;
  if (replay->turns == 0 || replay->timers_seen++ >= run->record.timer_count) return false;
  if (run->record.timers[replay->timers_seen - 1].delay_ms != delay_ms)
    depart_with(run, "now sets another timer");
  return true;
}

bool cm_replay_takes_ending(cm_run *run, const cm_frame *frame) {
  const cm_replay *replay = &run->replay;
  const bool is_early = replay->calls_seen < run->record.call_count || replay->turns_over >= replay->turns;
  if (replay->turns == 0 || !is_early || frame->detail != CM_STOP_NONE) return false;
  cm_buffer how = {.allocator = run->allocator};
  if (frame->type == CM_FRAME_GATE_FAILURE) {
    cm_buffer_add_string(&how, "now throws \"");
    cm_add_error_message(&how, frame->text, MAX_SHOWN_BYTES);
  }
  cm_buffer_add_string(&how, frame->type == CM_FRAME_GATE_FAILURE ? "\"" : "now returns");
  add_expected(&how, run);
  depart(run, &how);
  return true;
}

/* Neither the pause nor the replay counts, for the timeout or for a timer. */
static void go_on_after_load(cm_run *run) {
  cm_record *record = &run->record;
  cm_clock_restart(run);
  for (uint32_t id = 1; id <= run->timers.armed; id++) {
    record->timers[id - 1].due_ns += run->clock.now_ns - run->replay.elapsed_ns;
    if (record->timers[id - 1].event == 0) cm_timers_schedule(run, id);
  }
  for (uint32_t id = 1; id <= record->call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->phase == CM_PHASE_ANSWERED && call->event == 0) cm_held_add_reply(run, id);
  }
  run->replay.is_loading = false;
}

void cm_replay_check_progress(cm_run *run) {
  cm_replay *replay = &run->replay;
  if (replay->turns == 0 || run->record.turns_over < replay->turns) return;
  if (replay->calls_seen < run->record.call_count || replay->timers_seen < run->record.timer_count) {
    depart_with(run, "now waits");
    return;
  }
  replay->turns = 0;
  if (replay->is_loading) go_on_after_load(run);
  for (uint32_t id = 1; id <= run->record.call_count && run->stage == CM_STAGE_RUNNING; id++) {
    if (cm_run_call(run, id)->phase == CM_PHASE_RECORDED) cm_calls_dispatch(run, id);
  }
}
