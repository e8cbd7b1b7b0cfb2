#include "record.h"

cm_call *cm_record_add_call(cm_record *record, const cm_allocator *allocator) {
  cm_call *calls =
      cm_grow(allocator, record->calls, record->call_count, &record->call_capacity, sizeof *calls);
  if (calls == NULL) return NULL;
  record->calls = calls;
  cm_call *call = &calls[record->call_count++];
  *call = (cm_call){.serial = record->calls_before + record->call_count, .work.tool = CM_NO_TOOL};
  return call;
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

void cm_record_touch(cm_record *record, uint32_t id) {
  cm_saved *saved = &record->saved;
  if (id > saved->calls || id == saved->last_changed || cm_record_call(record, id)->next_unsaved != 0) return;
  *(saved->last_changed == 0 ? &saved->first_changed
                             : &cm_record_call(record, saved->last_changed)->next_unsaved) = id;
  saved->last_changed = id;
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
  /* An engine that takes over may read on in an earlier turn, whose readings then move to the end. */
  if (event->readings_at + event->readings_length != all->length) {
    const size_t end = all->length;
    cm_owned earlier = {NULL, 0};
    if (!cm_own(allocator, cm_record_readings(record, turn), &earlier)) return false;
    cm_buffer_add(all, cm_owned_text(earlier));
    cm_disown(allocator, &earlier);
    if (!all->failed) event->readings_at = end;
  }
  cm_buffer_add(all, readings);
  if (all->failed) return false;
  event->readings_length += (uint32_t)readings.length;
  if (record->saved.first_read_turn == 0 || turn < record->saved.first_read_turn)
    record->saved.first_read_turn = turn;
  return true;
}

bool cm_record_ask(cm_record *record, const cm_allocator *allocator, uint32_t id, cm_need need,
                   cm_text shown) {
  cm_question *questions = cm_grow(allocator, record->questions, record->question_count,
                                   &record->question_capacity, sizeof *questions);
  if (questions == NULL) return false;
  record->questions = questions;
  cm_question question = {.call = id, .need = need};
  if (!cm_own(allocator, shown, &question.shown)) return false;
  questions[record->question_count++] = question;
  cm_record_call(record, id)->question = record->question_count;
  return true;
}

static void clear_decision(cm_decision *decision, const cm_allocator *allocator) {
  cm_disown(allocator, &decision->tool_id);
  cm_disown(allocator, &decision->reason);
  cm_disown(allocator, &decision->by);
}

bool cm_record_decide(cm_record *record, const cm_allocator *allocator, cm_decision decision) {
  cm_decision *decisions = cm_grow(allocator, record->decisions, record->decision_count,
                                   &record->decision_capacity, sizeof *decisions);
  if (decisions == NULL) return false;
  record->decisions = decisions;
  cm_decision copy = {.question = decision.question,
                      .approved = decision.approved,
                      .remaining = decision.remaining,
                      .at_ms = decision.at_ms};
  if (!cm_own(allocator, cm_owned_text(decision.tool_id), &copy.tool_id) ||
      !cm_own(allocator, cm_owned_text(decision.reason), &copy.reason) ||
      !cm_own(allocator, cm_owned_text(decision.by), &copy.by)) {
    clear_decision(&copy, allocator);
    return false;
  }
  if (copy.remaining && cm_record_standing(record, cm_owned_text(copy.tool_id)) == NULL) {
    copy.next_standing = record->last_standing;
    record->last_standing = record->decision_count + 1;
  }
  decisions[record->decision_count++] = copy;
  if (copy.question != 0) record->questions[copy.question - 1].decision = record->decision_count;
  return true;
}

const cm_question *cm_record_question(const cm_record *record, const cm_call *call) {
  return call->question != 0 ? &record->questions[call->question - 1] : NULL;
}

const cm_decision *cm_record_decision(const cm_record *record, const cm_call *call) {
  const cm_question *question = cm_record_question(record, call);
  return question != NULL && question->decision != 0 ? &record->decisions[question->decision - 1] : NULL;
}

const cm_decision *cm_record_standing(const cm_record *record, cm_text tool_id) {
  for (uint32_t id = record->last_standing; id != 0; id = record->decisions[id - 1].next_standing) {
    const cm_decision *decision = &record->decisions[id - 1];
    if (cm_text_equal(cm_owned_text(decision->tool_id), tool_id)) return decision;
  }
  return NULL;
}

bool cm_record_is_pending(const cm_record *record, const cm_call *call) {
  return call->was_pending && (call->state != CM_STATE_ANSWERED || cm_call_has_stand_in(call)) &&
         call->question != 0 && cm_record_decision(record, call) == NULL;
}

void cm_record_clear(cm_record *record, const cm_allocator *allocator) {
  for (uint32_t at = 0; at < record->call_count; at++) cm_call_clear(&record->calls[at], allocator);
  for (uint32_t at = 0; at < record->question_count; at++) cm_disown(allocator, &record->questions[at].shown);
  for (uint32_t at = 0; at < record->decision_count; at++) clear_decision(&record->decisions[at], allocator);
  for (uint32_t at = 0; at < record->warning_count; at++) cm_disown(allocator, &record->warnings[at]);
  cm_release(allocator, record->calls);
  cm_release(allocator, record->timers);
  cm_release(allocator, record->events);
  cm_release(allocator, record->questions);
  cm_release(allocator, record->decisions);
  cm_release(allocator, record->readings.data);
  cm_disown(allocator, &record->run_id);
  cm_disown(allocator, &record->terms);
  cm_disown(allocator, &record->outcome);
  *record = (cm_record){.calls = NULL};
}
