#include "events.h"

#include "ending.h"
#include "keeping.h"
#include "tracing.h"

/* Past this, the host holds replies back, so that 32 large ones are not all in memory several times over. */
#define MAX_UNREAD_BYTES ((uint64_t)8 << 20)

static void emit(cm_run *run, uint32_t type, uint32_t id, uint32_t detail, cm_text text) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = text};
  if (run->guest.engine == CM_ENGINE_ATTACHED) run->host.carrier.emit(run->host.carrier.context, &frame);
}

void cm_events_send(cm_run *run, uint32_t turn, cm_text text) {
  const cm_event *event = &run->record.events[turn - 1];
  if (event->readings_length > 0)
    emit(run, CM_FRAME_EVENT_CLOCK, 0, 0, cm_record_readings(&run->record, turn));
  emit(run, event->type, event->id, event->stream, text);
}

void cm_events_add_readings(cm_run *run, uint32_t turn, cm_text readings) {
  /* Before its first turn, a guest reads the clock only for itself. */
  if (turn == 0 || !cm_events_reach(run, turn, false)) return;
  if (cm_keep_afford(run, readings.length) && run->keeping.is_whole &&
      !cm_record_add_readings(&run->record, run->allocator, turn, readings))
    cm_end_out_of_memory(run);
}

/* Returns the turn, or 0 when the run is over. */
static uint32_t add_event(cm_run *run, cm_frame_type type, uint32_t id, cm_text text) {
  cm_record *record = &run->record;
  if (!cm_run_is_running(run)) return 0;
  const bool affordable = (uint64_t)record->event_count * sizeof(cm_event) <= run->settings.memory_bytes;
  cm_event *event = affordable ? cm_record_add_event(record, run->allocator) : NULL;
  if (event == NULL) {
    cm_end_in_stop(run, CM_STOP_MEMORY, cm_text_of("in the record of its calls and timers"));
    return 0;
  }
  const uint32_t turn = record->event_count;
  *event = (cm_event){.type = type, .id = id, .stream = ++run->guest.last_stream};
  run->guest.last_event_ns = run->clock.now_ns;
  cm_events_send(run, turn, text);
  if (run->guest.engine == CM_ENGINE_DORMANT) {
    run->guest.engine = CM_ENGINE_MISSED;
    cm_run_notify(run, CM_NOTICE_WAKE, 0, 0);
  }
  return turn;
}

void cm_events_add_start(cm_run *run, cm_text start) { add_event(run, CM_FRAME_EVENT_START, 0, start); }

void cm_events_add_reply(cm_run *run, uint32_t id, cm_text reply) {
  cm_call *call = cm_run_call(run, id);
  const bool rejects = cm_call_rejects(call);
  call->event = add_event(run, rejects ? CM_FRAME_EVENT_ERROR : CM_FRAME_EVENT_RESULT, id, reply);
  if (call->event == 0) return;
  cm_tracing_note_reply(run, reply);
  if (run->judging.ledger != NULL) cm_run_note_reply(run, call, reply);
  run->guest.last_reply_turn = call->event;
  run->guest.unread_bytes += reply.length;
  const cm_tool *tool = rejects ? NULL : cm_run_tool(run, call);
  /* The gate may yet refuse it. */
  if (tool == NULL || (tool->output != NULL && !tool->lenient)) run->guest.doubtful_turn = call->event;
}

void cm_events_add_timer(cm_run *run, uint32_t id) {
  const uint32_t turn = add_event(run, CM_FRAME_EVENT_TIMER, id, cm_text_of(""));
  run->record.timers[id - 1].event = turn;
  if (turn != 0) cm_run_note_timer(run, turn);
}

bool cm_events_reach(cm_run *run, uint32_t turn, bool over) {
  cm_guest *guest = &run->guest;
  if (turn == 0 || turn > run->record.event_count) {
    cm_end_in_broken_protocol(run);
    return false;
  }
  if (turn >= guest->last_reply_turn) guest->unread_bytes = 0;
  if (!over) turn--;
  if (turn > guest->turns_over) guest->turns_over = turn;
  if (turn > run->record.progress.turns_over) run->record.progress.turns_over = turn;
  return true;
}

void cm_events_sync(cm_run *run) {
  cm_guest *guest = &run->guest;
  /* The answer to one that is still on its way leads here again. */
  if (guest->turns_over == run->record.event_count || guest->synced_turn > guest->turns_over) return;
  guest->synced_turn = run->record.event_count;
  emit(run, CM_FRAME_EVENT_SYNC, 0, 0, cm_text_of(""));
}

void cm_events_check_backlog(cm_run *run) {
  cm_guest *guest = &run->guest;
  if (guest->backlogged == (cm_run_is_running(run) && guest->unread_bytes > MAX_UNREAD_BYTES)) return;
  guest->backlogged = !guest->backlogged;
  cm_run_notify(run, CM_NOTICE_BACKLOG, 0, guest->backlogged);
}
