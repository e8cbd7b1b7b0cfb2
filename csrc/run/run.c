/* A run's life, and the routing of frames. */
#include "state.h"

cm_run *cm_run_new(const cm_carrier *carrier, const cm_catalog *catalog, const cm_settings *settings) {
  cm_run *run = cm_allocate(carrier->allocator, sizeof(cm_run));
  if (run == NULL) return NULL;
  *run = (cm_run){
      .carrier = *carrier, .allocator = carrier->allocator, .catalog = catalog, .settings = *settings};
  cm_buffer_init(&run->ending, run->allocator);
  cm_buffer_init(&run->saved.notes, run->allocator);
  cm_buffer_init(&run->history.keys, run->allocator);
  run->keeps_whole = cm_run_has(run, CM_KEEPS_RECORD) || cm_run_has(run, CM_DURABLE);
  cm_clock_start(run);
  if (settings->program_bytes > settings->max_program_bytes)
    cm_run_pass_limit(run, CM_LIMIT_PROGRAM, settings->program_bytes, cm_text_of(""));
  return run;
}

void cm_run_free(cm_run *run) {
  if (run == NULL) return;
  cm_record_clear(&run->record, run->allocator);
  cm_history_clear(run);
  cm_release(run->allocator, run->timers.due.items);
  cm_release(run->allocator, run->held.items);
  cm_buffer_clear(&run->saved.notes);
  cm_logs_clear(run);
  cm_buffer_clear(&run->ending);
  cm_disown(run->allocator, &run->complaint);
  cm_release(run->allocator, run->lanes);
  cm_release(run->allocator, run);
}

void cm_run_emit(cm_run *run, cm_frame_type type, uint32_t id, uint32_t detail, cm_text text) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = text};
  run->carrier.emit(run->carrier.context, &frame);
}

void cm_run_signal(cm_run *run, cm_frame_type type, uint32_t id, uint32_t detail) {
  cm_run_emit(run, type, id, detail, cm_text_of(""));
}

size_t cm_run_text_cap(const cm_run *run, uint32_t type) {
  return cm_limit_size(type == CM_FRAME_HOST_RESULT ? run->settings.max_tool_result_bytes : UINT64_MAX);
}

static void take_last_word(cm_run *run, const cm_frame *frame) {
  /* A host that was blocked reads late what the guest said in time. */
  const bool in_time = run->clock.attached_ns + frame->id * CM_NS_PER_MS < run->clock.deadline.at_ns;
  if (cm_clock_is_up(run) && (!in_time || frame->detail == CM_STOP_CPU_TIME)) {
    cm_clock_time_out(run);
  } else if (cm_replay_takes_ending(run, frame)) {
    return;
  } else if (frame->type == CM_FRAME_GATE_RESULT) {
    cm_run_succeed(run, frame->text);
  } else {
    cm_run_fail(run, frame->detail < CM_STOP_COUNT ? (cm_stop)frame->detail : CM_STOP_ENGINE, frame->text);
  }
}

static void take_from_gate(cm_run *run, const cm_frame *frame) {
  switch (frame->type) {
    case CM_FRAME_GUEST_LOG:
      cm_logs_add(run, frame);
      break;
    case CM_FRAME_GUEST_WARN:
      cm_logs_warn(run, frame->text);
      break;
    case CM_FRAME_GUEST_TIMERS:
      cm_timers_add(run, frame->text);
      break;
    case CM_FRAME_GUEST_CLOCK:
      cm_events_add_readings(run, frame);
      break;
    case CM_FRAME_GUEST_IDLE:
      if (cm_events_reach(run, frame->id, true)) cm_replay_check_progress(run);
      cm_timers_arm(run);
      break;
    case CM_FRAME_GATE_COMPLAINT:
      run->complaint_is_final = frame->detail != 0;
      if (!cm_own(run->allocator, frame->text, &run->complaint)) cm_run_out_of_memory(run);
      break;
    case CM_FRAME_GATE_CALL:
      if (cm_events_reach(run, frame->id, false)) cm_calls_admit(run, frame);
      break;
    case CM_FRAME_GATE_REFUSAL:
      cm_replies_note_refusal(run, frame);
      break;
    case CM_FRAME_GATE_RESULT:
    case CM_FRAME_GATE_FAILURE:
      take_last_word(run, frame);
      break;
    default:
      cm_run_protocol_broken(run);
  }
}

static bool is_with_host(const cm_run *run, uint32_t id) {
  if (id == 0 || id > run->record.call_count) return false;
  const cm_phase phase = cm_run_call(run, id)->phase;
  return phase == CM_PHASE_HANDED || phase == CM_PHASE_STARTED;
}

static cm_start take_about_call(cm_run *run, const cm_frame *frame) {
  if (!is_with_host(run, frame->id)) {
    cm_run_protocol_broken(run);
  } else if (frame->type == CM_FRAME_HOST_START) {
    return cm_calls_start(run, frame->id);
  } else if (frame->type == CM_FRAME_HOST_PENDING) {
    cm_calls_set_pending(run, frame);
  } else if (frame->type == CM_FRAME_HOST_WAIT) {
    cm_clock_set_wait(run, frame->id, frame->detail < CM_WAIT_TOOL ? (cm_wait)frame->detail : CM_WAIT_NONE);
  } else {
    cm_replies_settle(run, frame);
  }
  return CM_START_NEVER;
}

static cm_start take_from_host(cm_run *run, const cm_frame *frame) {
  if (frame->type == CM_FRAME_STOP) {
    cm_run_stop(run, frame->detail, frame->text);
  } else if (frame->type == CM_FRAME_HOST_FAILURE) {
    cm_run_fail(run, CM_STOP_NONE, frame->text);
  } else if (frame->type == CM_FRAME_HOST_ATTACH) {
    cm_events_attach(run, frame->text);
  } else if (frame->type == CM_FRAME_HOST_TICK) {
    run->clock.wake_ns = CM_NEVER;
  } else if (frame->type == CM_FRAME_HOST_WAIT && frame->id == 0) {
    run->clock.unattached = frame->detail < CM_WAIT_TOOL ? (cm_wait)frame->detail : CM_WAIT_NONE;
  } else if (frame->type >= CM_FRAME_HOST_WAIT && frame->type <= CM_FRAME_HOST_PENDING) {
    return take_about_call(run, frame);
  } else if (frame->type == CM_FRAME_HOST_FORGET) {
    cm_keep_give_up(run, CM_LIMIT_RECORDS);
  } else if (frame->type >= CM_FRAME_HOST_DESCRIBE && frame->type <= CM_FRAME_HOST_COMMITTED) {
    cm_commits_take(run, frame);
  } else {
    cm_run_protocol_broken(run);
  }
  return CM_START_NEVER;
}

cm_start cm_run_feed(cm_run *run, const cm_frame *frame) {
  const bool from_gate = frame->type < CM_FRAME_STOP;
  if (run->stage == CM_STAGE_ENDED) {
    /* The journal is still to be closed, and writes may yet reply. */
    if (!from_gate && cm_run_has(run, CM_DURABLE)) take_from_host(run, frame);
    return CM_START_NEVER;
  }
  cm_clock_advance(run);
  const bool late = cm_clock_is_up(run);
  cm_start answer = CM_START_NEVER;
  /* A new engine must get the events from the first on. */
  if (!late && frame->type != CM_FRAME_HOST_ATTACH) cm_timers_fire(run);
  if (!from_gate) {
    answer = take_from_host(run, frame);
  } else if (run->stage == CM_STAGE_RUNNING) {
    take_from_gate(run, frame);
  }
  /* Behind a late log there may be a result that came in time. The host's tick ends the run if not. */
  if (late && (!from_gate || frame->type == CM_FRAME_GATE_CALL)) cm_clock_time_out(run);

  if (run->stage == CM_STAGE_RUNNING && !late) {
    cm_timers_fire(run);
    cm_held_release(run);
    cm_calls_advance(run);
    cm_commits_ask(run);
    if (cm_calls_are_all_pending(run)) cm_run_pause(run);
    cm_events_sync(run);
  }
  const bool is_aborted = frame->type == CM_FRAME_STOP && frame->detail == CM_STOP_ABORT;
  if (run->stage == CM_STAGE_CLOSING) cm_run_close(run, late || is_aborted);
  if (run->stage != CM_STAGE_ENDED) cm_clock_arm(run);
  return answer;
}
