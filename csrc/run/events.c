/* The order of events, which is fixed here and nowhere else, and how far the guest has got with them. */
#include "state.h"

/* Past this, the host holds results back, so that 32 large ones are not all in memory several times over. */
#define MAX_UNREAD_BYTES ((uint64_t)8 << 20)

void cm_events_send(cm_run *run, uint32_t turn, cm_text text) {
  const cm_event *event = &run->record.events[turn - 1];
  if (event->readings_length > 0)
    cm_run_emit(run, CM_FRAME_EVENT_CLOCK, 0, 0, cm_record_readings(&run->record, turn));
  cm_run_emit(run, (cm_frame_type)event->type, event->id, event->stream, text);
}

static void keep_readings(cm_run *run, uint32_t turn, cm_text readings) {
  if (!cm_keep_afford(run, readings.length) || !run->keeps_whole) return;
  if (!cm_record_add_readings(&run->record, run->allocator, turn, readings)) cm_run_out_of_memory(run);
  if (run->saved.first_read_turn == 0 || turn < run->saved.first_read_turn) run->saved.first_read_turn = turn;
}

void cm_events_add_readings(cm_run *run, const cm_frame *frame) {
  /* Before its first turn, a guest reads the clock only for itself. */
  if (frame->id != 0 && cm_events_reach(run, frame->id, false)) keep_readings(run, frame->id, frame->text);
}

/* A turn on which an earlier attempt's write may depend gets its time and randomness again. Returns the turn,
 * or 0 when the run is over. */
static uint32_t add_event(cm_run *run, cm_frame_type type, uint32_t id, cm_origin origin, cm_text text) {
  cm_record *record = &run->record;
  if (run->stage != CM_STAGE_RUNNING) return 0;
  const bool affordable = (uint64_t)record->event_count * sizeof(cm_event) <= run->settings.memory_bytes;
  cm_event *event = affordable ? cm_record_add_event(record, run->allocator) : NULL;
  if (event == NULL) {
    cm_run_stop(run, CM_STOP_MEMORY, cm_text_of("in the record of its calls and timers"));
    return 0;
  }
  const uint32_t turn = record->event_count;
  *event = (cm_event){.type = type, .id = id, .stream = run->history.last_stream + turn};
  if (cm_history_binds(run, origin)) {
    const cm_record *earlier = &run->history.past.attempts[origin.attempt - 1].record;
    event->stream = earlier->events[origin.turn - 1].stream;
    keep_readings(run, turn, cm_record_readings(earlier, origin.turn));
  }
  cm_events_send(run, turn, text);
  return turn;
}

void cm_events_attach(cm_run *run, cm_text start) {
  run->attached = true;
  run->clock.attached_ns = run->clock.now_ns;
  if (run->record.event_count == 0) {
    add_event(run, CM_FRAME_EVENT_START, 0, cm_history_start(run), start);
  } else if (run->stage == CM_STAGE_RUNNING) {
    cm_replay_begin(run, start);
  }
}

void cm_events_add_reply(cm_run *run, uint32_t id, cm_text reply) {
  cm_call *call = cm_run_call(run, id);
  call->event =
      add_event(run, call->rejects ? CM_FRAME_EVENT_ERROR : CM_FRAME_EVENT_RESULT, id, call->origin, reply);
  if (call->event == 0) return;
  run->last_reply_turn = call->event;
  run->unread_bytes += reply.length;
  const cm_tool *tool =
      call->rejects || call->tool == CM_NO_TOOL ? NULL : cm_catalog_tool(run->catalog, call->tool);
  /* The gate may yet refuse it. */
  if (tool == NULL || (tool->output != NULL && !tool->lenient)) run->doubtful_turn = call->event;
}

void cm_events_add_timer(cm_run *run, uint32_t id) {
  cm_timer *timer = &run->record.timers[id - 1];
  timer->event = add_event(run, CM_FRAME_EVENT_TIMER, id, timer->origin, cm_text_of(""));
}

bool cm_events_reach(cm_run *run, uint32_t turn, bool over) {
  cm_record *record = &run->record;
  if (turn == 0 || turn > record->event_count) {
    cm_run_protocol_broken(run);
    return false;
  }
  if (turn >= run->last_reply_turn) run->unread_bytes = 0;
  if (!over) turn--;
  if (turn > record->turns_over) record->turns_over = turn;
  return true;
}

void cm_events_sync(cm_run *run) {
  if (run->stage != CM_STAGE_RUNNING) return;
  if (run->backlogged != (run->unread_bytes > MAX_UNREAD_BYTES)) {
    run->backlogged = !run->backlogged;
    cm_run_signal(run, CM_FRAME_RUN_BACKLOG, 0, run->backlogged);
  }
  const bool timers_wait = run->timers.due.count > 0 && cm_timers_next_ns(run) == CM_NEVER;
  /* A run that has written will write again, and asking ahead saves its next intent a round trip. */
  const bool wanted = run->backlogged || timers_wait || cm_calls_await_guest(run) ||
                      cm_clock_waits_only_for_people(run) || cm_commits_are_needed(run);
  const uint32_t last_turn = run->record.event_count;
  /* The answer to one that is still on its way leads here again. */
  if (!wanted || run->record.turns_over == last_turn || run->synced_turn > run->record.turns_over) return;
  run->synced_turn = last_turn;
  cm_run_signal(run, CM_FRAME_EVENT_SYNC, 0, 0);
}
