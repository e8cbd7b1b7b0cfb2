#include "steps.h"

#include "clock.h"
#include "ending.h"

void cm_queue_push(cm_run *run, cm_queue *queue, uint32_t id) {
  cm_run_call(run, id)->work.next = 0;
  *(queue->first == 0 ? &queue->first : &cm_run_call(run, queue->last)->work.next) = id;
  queue->last = id;
}

uint32_t cm_queue_pop(cm_run *run, cm_queue *queue) {
  const uint32_t id = queue->first;
  queue->first = cm_run_call(run, id)->work.next;
  return id;
}

static cm_lane *lane_of(const cm_run *run, const cm_call *call) {
  for (uint32_t at = 0; at < run->calls.lane_count; at++) {
    if (run->calls.lanes[at].lane == cm_run_tool(run, call)->lane) return &run->calls.lanes[at];
  }
  return NULL;
}

bool cm_is_behind_pending(const cm_run *run, const cm_call *call) {
  const cm_lane *lane = lane_of(run, call);
  return lane != NULL && lane->has_pending;
}

static bool is_under_way(const cm_call *call) {
  return call->state >= CM_STATE_UNJUDGED && call->state <= CM_STATE_STARTED;
}

/* The call behind a pending one is handed over too, so that one pause gathers all questions. */
static void leave_host(cm_run *run, uint32_t id) {
  const cm_call *call = cm_run_call(run, id);
  cm_lane *lane = call->state == CM_STATE_PENDING ? lane_of(run, call) : NULL;
  if (lane != NULL) lane->has_pending = true;
  cm_clock_set_wait(run, id, CM_WAIT_NONE);
  run->calls.with_host--;
  if (call->work.next_in_lane != 0) cm_queue_push(run, &run->calls.queued, call->work.next_in_lane);
}

void cm_step(cm_run *run, uint32_t id, cm_call_state to) {
  cm_calls *calls = &run->calls;
  cm_call *call = cm_run_call(run, id);
  const bool was_under_way = is_under_way(call);
  const bool was_with_host = cm_call_is_with_host(call);
  if (!cm_call_move(call, to)) {
    cm_end_in_broken_protocol(run);
    return;
  }
  if (!was_with_host && cm_call_is_with_host(call)) calls->with_host++;
  if (was_with_host && !cm_call_is_with_host(call)) leave_host(run, id);
  if (!was_under_way && is_under_way(call)) {
    calls->under_way++;
    calls->argument_bytes += call->argument_bytes;
  } else if (was_under_way && !is_under_way(call)) {
    calls->under_way--;
    calls->argument_bytes -= call->argument_bytes;
  }
  if (to >= CM_STATE_PENDING) call->end_ns = run->clock.now_ns;
  if (to >= CM_STATE_COMMITTING) cm_record_touch(&run->record, id);
  if (to == CM_STATE_STARTED && call->work.is_let_run) {
    cm_ledger_note_start(run->judging.ledger, call->judgement != NULL
                                                  ? cm_owned_text(call->judgement->earlier_id)
                                                  : cm_text_of(""));
  }
}

/* Makes the call the last of its lane. Returns the call under way before it, or 0. */
static uint32_t join_lane(cm_run *run, uint32_t id) {
  cm_calls *calls = &run->calls;
  const cm_call *call = cm_run_call(run, id);
  cm_lane *found = lane_of(run, call);
  if (found != NULL) {
    const uint32_t ahead = found->last_call;
    found->last_call = id;
    return is_under_way(cm_run_call(run, ahead)) ? ahead : 0;
  }
  cm_lane *lanes =
      cm_grow(run->allocator, calls->lanes, calls->lane_count, &calls->lane_capacity, sizeof *lanes);
  if (lanes == NULL) {
    cm_end_out_of_memory(run);
  } else {
    calls->lanes = lanes;
    lanes[calls->lane_count++] = (cm_lane){.lane = cm_run_tool(run, call)->lane, .last_call = id};
  }
  return 0;
}

void cm_step_into_line(cm_run *run, uint32_t id) {
  cm_step(run, id, CM_STATE_QUEUED);
  const uint32_t ahead = cm_run_tool(run, cm_run_call(run, id))->lane == 0 ? 0 : join_lane(run, id);
  if (ahead != 0) {
    cm_run_call(run, ahead)->work.next_in_lane = id;
  } else {
    cm_queue_push(run, &run->calls.queued, id);
  }
}
