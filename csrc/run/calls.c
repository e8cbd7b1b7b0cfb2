/* A call's way from the gate to its tool: the allowlist and budgets, a slot, its lane, and the leave to
 * start. */
#include "state.h"

cm_text cm_call_tool_id(const cm_run *run, const cm_call *call) {
  return call->tool != CM_NO_TOOL ? cm_catalog_tool(run->catalog, call->tool)->id : cm_owned_text(call->name);
}

void cm_queue_push(cm_run *run, cm_queue *queue, uint32_t id) {
  cm_run_call(run, id)->next = 0;
  *(queue->first == 0 ? &queue->first : &cm_run_call(run, queue->last)->next) = id;
  queue->last = id;
}

uint32_t cm_queue_pop(cm_run *run, cm_queue *queue) {
  const uint32_t id = queue->first;
  queue->first = cm_run_call(run, id)->next;
  return id;
}

static cm_lane *find_lane(const cm_run *run, uint32_t lane) {
  for (uint32_t at = 0; at < run->lane_count; at++) {
    if (run->lanes[at].lane == lane) return &run->lanes[at];
  }
  return NULL;
}

static cm_lane *lane_of(const cm_run *run, const cm_call *call) {
  return find_lane(run, cm_catalog_tool(run->catalog, call->tool)->lane);
}

/* Makes the call the last of its lane. Returns the unfinished call before it, or 0. */
static uint32_t join_lane(cm_run *run, uint32_t lane, uint32_t id) {
  cm_lane *found = find_lane(run, lane);
  if (found != NULL) {
    const uint32_t ahead = found->last_call;
    found->last_call = id;
    return cm_run_call(run, ahead)->phase <= CM_PHASE_STARTED ? ahead : 0;
  }
  cm_lane *lanes = cm_grow(run->allocator, run->lanes, run->lane_count, &run->lane_capacity, sizeof *lanes);
  if (lanes == NULL) {
    cm_run_out_of_memory(run);
  } else {
    run->lanes = lanes;
    lanes[run->lane_count++] = (cm_lane){.lane = lane, .last_call = id};
  }
  return 0;
}

static void queue_up(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  call->phase = CM_PHASE_QUEUED;
  run->has_gone_live = true;
  if (cm_history_binds(run, call->origin)) {
    cm_held_add_reply(run, id);
  } else {
    call->origin = (cm_origin){0, 0};
  }
  run->argument_bytes += call->argument_bytes;
  if (run->argument_bytes > run->settings.memory_bytes)
    cm_run_stop(run, CM_STOP_MEMORY, cm_text_of("in the arguments of unfinished tool calls"));
  const uint32_t lane = cm_catalog_tool(run->catalog, call->tool)->lane;
  const uint32_t ahead = lane == 0 ? 0 : join_lane(run, lane, id);
  if (ahead != 0) {
    cm_run_call(run, ahead)->next_in_lane = id;
  } else {
    cm_queue_push(run, &run->queued, id);
  }
}

void cm_calls_take_complaint(cm_run *run, cm_call *call) {
  cm_disown(run->allocator, &call->complaint);
  call->complaint = run->complaint;
  call->complaint_is_final = run->complaint_is_final;
  run->complaint = (cm_owned){NULL, 0};
}

static cm_call *add_call(cm_run *run, const cm_frame *frame, const cm_tool *tool) {
  const bool affordable = (uint64_t)run->record.call_count * sizeof(cm_call) <= run->settings.memory_bytes;
  cm_owned text = {NULL, 0};
  cm_call *call = affordable && cm_own(run->allocator, frame->text, &text)
                      ? cm_record_add_call(&run->record, run->allocator)
                      : NULL;
  if (call == NULL) {
    cm_disown(run->allocator, &text);
    cm_run_stop(run, CM_STOP_MEMORY, cm_text_of("in the record of its tool calls"));
    return NULL;
  }
  call->turn = frame->id;
  call->start_ns = call->end_ns = run->clock.now_ns;
  call->phase = CM_PHASE_RECORDED;
  cm_calls_take_complaint(run, call);
  *(tool == NULL ? &call->name : &call->arguments) = text;
  if (tool == NULL) return call;
  call->tool = frame->detail & ~CM_RAW;
  call->raw = (frame->detail & CM_RAW) != 0;
  call->write = tool->write;
  call->argument_bytes = text.length;
  return call;
}

void cm_calls_admit(cm_run *run, const cm_frame *frame) {
  const uint32_t index = frame->detail & ~CM_RAW;
  const cm_tool *tool = index < cm_catalog_size(run->catalog) ? cm_catalog_tool(run->catalog, index) : NULL;
  if (tool == NULL ? frame->detail != CM_NO_TOOL || frame->text.length > CM_PREVIEW_BYTES
                   : index != frame->detail && !tool->raw) {
    cm_run_protocol_broken(run);
  } else if (cm_replay_takes_call(run, frame, tool)) {
    return;
  } else if (run->record.call_count >= run->settings.max_calls) {
    cm_run_pass_limit(run, CM_LIMIT_CALLS, 0, tool != NULL ? tool->id : frame->text);
  } else if (tool != NULL && frame->text.length > run->settings.max_argument_bytes) {
    cm_run_pass_limit(run, CM_LIMIT_ARGUMENTS, frame->text.length, tool->id);
  }
  if (run->stage != CM_STAGE_RUNNING || !cm_keep_afford(run, frame->text.length) ||
      add_call(run, frame, tool) == NULL)
    return;
  cm_history_match_call(run, run->record.call_count);
  if (run->replay.turns == 0 && run->stage == CM_STAGE_RUNNING)
    cm_calls_dispatch(run, run->record.call_count);
}

void cm_calls_dispatch(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  call->unreported = false;
  if (call->tool == CM_NO_TOOL) {
    cm_replies_refuse(run, id, CM_CALL_NOT_ALLOWED, "NotAllowedError", cm_owned_text(call->complaint));
  } else if (cm_retry_answers(run, id)) {
    return;
  } else if (call->complaint.length > 0 &&
             (call->complaint_is_final || !cm_catalog_tool(run->catalog, call->tool)->has_own_validator)) {
    cm_replies_refuse(run, id, CM_CALL_INVALID, "ValidationError", cm_owned_text(call->complaint));
  } else {
    queue_up(run, id);
  }
}

/* A call that the program made on seeing a failure is meant in spite of it. */
static bool is_in_doubt(const cm_run *run, uint32_t id) {
  if (run->replay.turns != 0 || cm_held_is_ready(run)) return true;
  return run->record.turns_over < run->doubtful_turn && cm_run_call(run, id)->turn < run->doubtful_turn;
}

static bool has_slot(const cm_run *run) { return run->with_host < run->settings.max_concurrent_calls; }

bool cm_calls_await_guest(const cm_run *run) {
  return run->blocked.first != 0 || (run->queued.first != 0 && has_slot(run));
}

void cm_calls_identify(cm_run *run, uint32_t id) {
  const cm_call *call = cm_run_call(run, id);
  const cm_lane *lane = lane_of(run, call);
  const uint32_t marks = (call->raw ? CM_MARK_RAW : 0U) | (call->repeats ? CM_MARK_APPROVED : 0U) |
                         (lane != NULL && lane->has_pending ? CM_MARK_BEHIND_PENDING : 0U);
  if (marks != 0 || call->serial != id) cm_run_signal(run, CM_FRAME_RUN_IDENTITY, call->serial, marks);
}

static void hand_over(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  call->phase = CM_PHASE_HANDED;
  call->start_ns = run->clock.now_ns;
  run->with_host++;
  cm_calls_identify(run, id);
  cm_run_emit(run, CM_FRAME_RUN_CALL, id, call->tool, cm_owned_text(call->arguments));
  cm_keep_arguments(run, call);
}

void cm_calls_advance(cm_run *run) {
  if (run->stage != CM_STAGE_RUNNING) return;
  while (run->blocked.first != 0 && !is_in_doubt(run, run->blocked.first)) {
    const uint32_t id = cm_queue_pop(run, &run->blocked);
    cm_run_call(run, id)->phase = CM_PHASE_HANDED;
    cm_run_signal(run, CM_FRAME_RUN_MAY_START, id, 0);
  }
  while (run->queued.first != 0 && has_slot(run) && !is_in_doubt(run, run->queued.first))
    hand_over(run, cm_queue_pop(run, &run->queued));
}

cm_start cm_calls_start(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  if (run->stage != CM_STAGE_RUNNING || cm_clock_is_up(run)) return CM_START_NEVER;
  if (call->phase == CM_PHASE_STARTED) return CM_START_GO; /* another attempt */
  if (is_in_doubt(run, id)) {
    call->phase = CM_PHASE_BLOCKED;
    cm_queue_push(run, &run->blocked, id);
    return CM_START_LATER;
  }
  if (call->write && cm_run_has(run, CM_DURABLE) && call->intent != CM_INTENT_DURABLE) {
    if (!cm_keep_require_whole(run)) return CM_START_NEVER;
    cm_commits_await_intent(run, id);
    return CM_START_LATER;
  }
  call->phase = CM_PHASE_STARTED;
  call->status = CM_CALL_ABORTED;
  call->effect = CM_EFFECT_UNKNOWN;
  if (call->start_order == 0) call->start_order = ++run->record.start_count;
  return CM_START_GO;
}

void cm_calls_leave_host(cm_run *run, uint32_t id) {
  const cm_call *call = cm_run_call(run, id);
  cm_clock_set_wait(run, id, CM_WAIT_NONE);
  run->with_host--;
  run->argument_bytes -= call->argument_bytes;
  if (call->next_in_lane != 0) cm_queue_push(run, &run->queued, call->next_in_lane);
}

void cm_calls_set_pending(cm_run *run, const cm_frame *frame) {
  cm_call *call = cm_run_call(run, frame->id);
  if (call->phase != CM_PHASE_HANDED || !cm_run_has(run, CM_DURABLE)) {
    cm_run_protocol_broken(run);
    return;
  }
  cm_calls_leave_host(run, frame->id);
  call->phase = CM_PHASE_PENDING;
  call->asked |= frame->detail != 0;
  call->end_ns = run->clock.now_ns;
  run->pending_count += frame->detail != 0;
  cm_lane *lane = lane_of(run, call);
  if (lane != NULL) lane->has_pending = true;
  cm_journal_mark(run, frame->id);
  if (cm_keep_require_whole(run)) run->saved.is_wanted = true;
}

/* A timer that is not yet due is not waited for, or a race between a call and a timeout could never be
 * approved. */
bool cm_calls_are_all_pending(const cm_run *run) {
  return run->pending_count > 0 && run->with_host == 0 && run->queued.first == 0 && cm_guest_is_idle(run) &&
         !cm_held_is_ready(run);
}
