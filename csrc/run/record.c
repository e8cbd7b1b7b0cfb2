#include "record.h"

cm_call *cm_record_add_call(cm_record *record, const cm_allocator *allocator) {
  cm_call *calls =
      cm_grow(allocator, record->calls, record->call_count, &record->call_capacity, sizeof *calls);
  if (calls == NULL) return NULL;
  record->calls = calls;
  calls[record->call_count] = (cm_call){.tool = CM_NO_TOOL};
  return &calls[record->call_count++];
}

cm_event *cm_record_add_event(cm_record *record, const cm_allocator *allocator) {
  cm_event *events =
      cm_grow(allocator, record->events, record->event_count, &record->event_capacity, sizeof *events);
  if (events == NULL) return NULL;
  record->events = events;
  events[record->event_count] = (cm_event){.type = 0};
  return &events[record->event_count++];
}

void cm_record_clear(cm_record *record, const cm_allocator *allocator) {
  for (uint32_t at = 0; at < record->call_count; at++) {
    cm_call *call = &record->calls[at];
    cm_disown(allocator, &call->name);
    cm_disown(allocator, &call->arguments);
    cm_disown(allocator, &call->reply);
    cm_disown(allocator, &call->complaint);
  }
  cm_release(allocator, record->calls);
  cm_release(allocator, record->events);
  *record = (cm_record){.calls = NULL};
}
