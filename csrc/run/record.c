#include "record.h"

cm_call *cm_record_add_call(cm_record *record, const cm_allocator *allocator) {
  cm_call *calls =
      cm_grow(allocator, record->calls, record->call_count, &record->call_capacity, sizeof *calls);
  if (calls == NULL) return NULL;
  record->calls = calls;
  calls[record->call_count] = (cm_call){.tool = CM_NO_TOOL};
  return &calls[record->call_count++];
}

cm_timer *cm_record_add_timer(cm_record *record, const cm_allocator *allocator) {
  cm_timer *timers =
      cm_grow(allocator, record->timers, record->timer_count, &record->timer_capacity, sizeof *timers);
  if (timers == NULL) return NULL;
  record->timers = timers;
  timers[record->timer_count] = (cm_timer){.delay_ms = 0};
  return &timers[record->timer_count++];
}

cm_event *cm_record_add_event(cm_record *record, const cm_allocator *allocator) {
  cm_event *events =
      cm_grow(allocator, record->events, record->event_count, &record->event_capacity, sizeof *events);
  if (events == NULL) return NULL;
  record->events = events;
  events[record->event_count] = (cm_event){.type = 0};
  return &events[record->event_count++];
}

cm_text cm_record_readings(const cm_record *record, uint32_t turn) {
  const cm_event *event = &record->events[turn - 1];
  if (event->readings_length == 0) return cm_text_of("");
  return (cm_text){record->readings.data + event->readings_at, event->readings_length};
}

bool cm_record_add_readings(cm_record *record, const cm_allocator *allocator, uint32_t turn,
                            cm_text readings) {
  cm_event *event = &record->events[turn - 1];
  cm_buffer *all = &record->readings;
  if (readings.length == 0) return true;
  if (readings.length > UINT32_MAX - event->readings_length) return false;
  all->allocator = allocator;
  /* A later turn was given its readings in advance, so this one's move to the end. */
  if (event->readings_at + event->readings_length != all->length) {
    const size_t end = all->length;
    cm_owned earlier = {NULL, 0};
    if (!cm_own(allocator, cm_record_readings(record, turn), &earlier)) return false;
    cm_buffer_add(all, cm_owned_text(earlier));
    cm_disown(allocator, &earlier);
    if (!all->failed) event->readings_at = end;
  }
  cm_buffer_add(all, readings);
  if (!all->failed) event->readings_length += (uint32_t)readings.length;
  return !all->failed;
}

cm_verdict cm_call_verdict(const cm_call *call, bool *has_reply) {
  const bool is_answered = call->phase == CM_PHASE_ANSWERED;
  const bool is_open = !is_answered || call->rejects;
  *has_reply = is_answered || call->late != NULL;
  return call->late != NULL && is_open ? *call->late : (cm_verdict){call->effect, call->rejects, call->reply};
}

void cm_record_clear(cm_record *record, const cm_allocator *allocator) {
  for (uint32_t at = 0; at < record->call_count; at++) {
    cm_call *call = &record->calls[at];
    cm_disown(allocator, &call->name);
    cm_disown(allocator, &call->arguments);
    cm_disown(allocator, &call->reply);
    cm_disown(allocator, &call->complaint);
    if (call->late != NULL) cm_disown(allocator, &call->late->reply);
    cm_release(allocator, call->late);
  }
  cm_release(allocator, record->calls);
  cm_release(allocator, record->timers);
  cm_release(allocator, record->events);
  cm_release(allocator, record->readings.data);
  *record = (cm_record){.calls = NULL};
}
