/* Turns a record into chunks. Nothing is written until the host asks, so a run that is never stored pays
 * nothing. */
#include "journal.h"
#include "show.h"

static void add_entry(cm_buffer *out, enum cm_entry_kind kind, const uint64_t *numbers, size_t count) {
  const char head[] = {(char)kind, ' '};
  cm_buffer_add(out, (cm_text){head, sizeof head});
  for (size_t at = 0; at < count; at++) cm_add_member(out, at > 0 ? " " : "", numbers[at]);
  if (count > 0) cm_buffer_add_string(out, "\n");
}

#define ADD_ENTRY(out, kind, ...)                       \
  add_entry(out, kind, (const uint64_t[]){__VA_ARGS__}, \
            sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void add_text(cm_buffer *out, cm_text text) {
  cm_buffer_add_integer(out, text.length);
  cm_buffer_add_string(out, ":");
  cm_buffer_add(out, text);
  cm_buffer_add_string(out, "\n");
}

static void add_owned(cm_buffer *out, cm_owned text, bool wanted) {
  add_text(out, wanted ? cm_owned_text(text) : cm_text_of(""));
}

static uint64_t flag(bool is_set, unsigned value) { return is_set ? value : 0; }

static uint64_t flags_of(const cm_call *call) {
  return flag(call->write, CM_FLAG_WRITE) | flag(call->raw, CM_FLAG_RAW) |
         flag(call->was_pending, CM_FLAG_WAS_PENDING) |
         flag(call->state == CM_STATE_ANSWERED, CM_FLAG_ANSWERED) |
         flag(cm_call_rejects(call), CM_FLAG_REJECTS) | flag(call->was_skipped, CM_FLAG_WAS_SKIPPED);
}

static void add_judgement(cm_buffer *out, uint32_t id, const cm_judgement *judgement, bool wanted) {
  if (judgement == NULL || !wanted) return;
  ADD_ENTRY(out, CM_ENTRY_JUDGEMENT, id,
            flag(judgement->keeps_id, CM_FLAG_KEEPS_ID) | flag(judgement->is_cut, CM_FLAG_IS_CUT));
  add_owned(out, judgement->earlier_id, true);
  add_owned(out, judgement->identity, true);
  add_owned(out, judgement->generated, true);
  add_owned(out, judgement->sent_arguments, true);
}

static void add_state(cm_buffer *out, cm_record *record, uint32_t id, bool with_reads) {
  cm_call *call = cm_record_call(record, id);
  /* From its intent on, nobody else can tell whether it has started. */
  const bool may_start = call->has_intent && call->state < CM_STATE_STARTED;
  add_judgement(out, id, call->judgement, with_reads || call->write);
  if (call->labels.length > 0) {
    ADD_ENTRY(out, CM_ENTRY_LABELS, id);
    add_owned(out, call->labels, true);
  }
  ADD_ENTRY(out, CM_ENTRY_STATE, id, flags_of(call), may_start ? CM_CALL_ABORTED : call->status,
            may_start ? CM_EFFECT_UNKNOWN : call->effect, call->start_ns / 1000, call->end_ns / 1000,
            call->started_at_ms);
  add_owned(out, call->reply, with_reads || call->write);
  if (call->state == CM_STATE_ANSWERED) call->reply_chunk = record->saved.chunks;
}

static void add_calls(cm_buffer *out, cm_record *record, bool with_reads) {
  cm_saved *saved = &record->saved;
  while (saved->first_changed != 0) {
    cm_call *call = cm_record_call(record, saved->first_changed);
    add_state(out, record, saved->first_changed, with_reads);
    saved->first_changed = call->next_unsaved;
    call->next_unsaved = 0;
  }
  saved->last_changed = 0;
  while (saved->calls < record->call_count) {
    const cm_call *call = &record->calls[saved->calls++];
    ADD_ENTRY(out, CM_ENTRY_CALL, call->turn, call->serial, flags_of(call) & (CM_FLAG_WRITE | CM_FLAG_RAW));
    add_text(out, call->tool_id);
    add_owned(out, call->arguments, with_reads || call->write);
    const bool is_fresh = call->state < CM_STATE_STARTED && !call->has_intent && !call->was_pending;
    if (!is_fresh || call->judgement != NULL || call->labels.length > 0)
      add_state(out, record, saved->calls, with_reads);
  }
}

static void add_approvals(cm_buffer *out, cm_record *record) {
  while (record->saved.questions < record->question_count) {
    const cm_question *question = &record->questions[record->saved.questions++];
    ADD_ENTRY(out, CM_ENTRY_QUESTION, question->call, question->need);
    add_owned(out, question->shown, true);
  }
  while (record->saved.decisions < record->decision_count) {
    const cm_decision *decision = &record->decisions[record->saved.decisions++];
    ADD_ENTRY(out, CM_ENTRY_DECISION, decision->question,
              flag(decision->approved, CM_FLAG_APPROVED) | flag(decision->remaining, CM_FLAG_REMAINING),
              decision->at_ms);
    add_owned(out, decision->tool_id, true);
    add_owned(out, decision->reason, true);
    add_owned(out, decision->by, true);
  }
}

static void add_events(cm_buffer *out, cm_record *record) {
  while (record->saved.timers < record->timers_armed) {
    const cm_timer *timer = &record->timers[record->saved.timers++];
    ADD_ENTRY(out, CM_ENTRY_TIMER, timer->delay_ms, timer->due_ns / 1000);
  }
  while (record->saved.events < record->event_count) {
    const cm_event *event = &record->events[record->saved.events++];
    const enum cm_entry_event kind = event->type == CM_FRAME_EVENT_START   ? CM_ENTRY_STARTS
                                     : event->type == CM_FRAME_EVENT_TIMER ? CM_ENTRY_FIRES
                                                                           : CM_ENTRY_REPLIES;
    ADD_ENTRY(out, CM_ENTRY_EVENT, kind, event->id, event->stream);
  }
}

static void add_readings(cm_buffer *out, cm_record *record) {
  for (uint32_t turn = record->saved.first_read_turn; turn != 0 && turn <= record->event_count; turn++) {
    if (record->events[turn - 1].readings_length == 0) continue;
    ADD_ENTRY(out, CM_ENTRY_READINGS, turn);
    add_text(out, cm_record_readings(record, turn));
  }
  record->saved.first_read_turn = 0;
}

static void add_warnings(cm_buffer *out, cm_record *record) {
  while (record->saved.warnings < record->warning_count) {
    add_entry(out, CM_ENTRY_WARNING, NULL, 0);
    add_owned(out, record->warnings[record->saved.warnings++], true);
  }
}

/* Clears `body`. */
static void add_framed(cm_buffer *out, uint32_t attempt, uint32_t number, cm_buffer *body) {
  const uint64_t header[] = {CM_JOURNAL_VERSION, attempt, number, body->length,
                             cm_journal_checksum(cm_buffer_text(body))};
  if (body->length > 0) {
    for (size_t at = 0; at < sizeof header / sizeof *header; at++)
      cm_add_member(out, at == 0 ? CM_JOURNAL_MARK : " ", header[at]);
    cm_buffer_add_string(out, "\n");
    cm_buffer_add(out, cm_buffer_text(body));
  }
  out->failed |= body->failed;
  cm_buffer_clear(body);
}

void cm_journal_add_chunk(cm_buffer *out, cm_record *record, bool with_reads) {
  const cm_progress *progress = &record->progress;
  cm_buffer body = {.allocator = out->allocator};
  if (record->saved.chunks++ == 0) {
    ADD_ENTRY(&body, CM_ENTRY_BEGINNING, record->began_at_ms);
    add_owned(&body, record->run_id, true);
    add_owned(&body, record->terms, true);
  }
  add_calls(&body, record, with_reads);
  add_events(&body, record);
  if (with_reads) {
    add_approvals(&body, record);
    add_readings(&body, record);
    add_warnings(&body, record);
  }
  ADD_ENTRY(&body, CM_ENTRY_PROGRESS, progress->turns_over, progress->log_count, progress->elapsed_ns / 1000,
            progress->at_ms, progress->suspension);
  if (record->ending != CM_ENDING_NONE) {
    ADD_ENTRY(&body, CM_ENTRY_OUTCOME, record->ending);
    add_owned(&body, record->outcome, with_reads);
  }
  add_framed(out, record->attempt, record->saved.chunks, &body);
}

void cm_journal_add_late_chunk(cm_buffer *out, cm_record *record, uint32_t durable_chunks) {
  cm_buffer body = {.allocator = out->allocator};
  for (uint32_t id = 1; id <= record->saved.calls; id++) {
    cm_call *call = cm_record_call(record, id);
    const bool is_durable = call->reply_chunk != 0 && call->reply_chunk <= durable_chunks;
    const bool is_certain = call->state == CM_STATE_ANSWERED && call->effect > CM_EFFECT_UNKNOWN;
    /* Only what this host has started, since another may be at work on the run by now. */
    if (!call->has_intent || is_durable || !is_certain) continue;
    ADD_ENTRY(&body, CM_ENTRY_LATE, id, flags_of(call), call->effect);
    add_owned(&body, call->reply, true);
    call->reply_chunk = durable_chunks;
  }
  add_framed(out, record->attempt, 0, &body);
}

void cm_journal_add_verdict_chunk(cm_buffer *out, bool is_undo, uint32_t attempt, uint32_t call,
                                  cm_effect effect, cm_text text) {
  cm_buffer body = {.allocator = out->allocator};
  if (is_undo) {
    ADD_ENTRY(&body, CM_ENTRY_UNDO, call, effect);
  } else {
    ADD_ENTRY(&body, CM_ENTRY_LATE, call, flag(effect != CM_EFFECT_DONE, CM_FLAG_REJECTS), effect);
  }
  add_text(&body, text);
  add_framed(out, attempt, 0, &body);
}

void cm_journal_add_message(cm_buffer *out, cm_message_kind kind, uint64_t at_ms, cm_text name,
                            cm_text json) {
  cm_buffer body = {.allocator = out->allocator};
  ADD_ENTRY(&body, CM_ENTRY_MESSAGE, kind, at_ms);
  add_text(&body, name);
  add_text(&body, json);
  add_framed(out, 1, 0, &body);
}
