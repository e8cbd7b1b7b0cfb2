/* A journal as JSON, for a host that is about to resume a run or to show it. */
#include "journal.h"
#include "show.h"

#define MAX_ERROR_BYTES 4000

#define CM_NAME(name, text) text,
static const char *const ENDINGS[] = {CM_ENDINGS(CM_NAME)};
static const char *const SUSPENSIONS[] = {CM_SUSPENSIONS(CM_NAME)};
#undef CM_NAME

static void add_json(cm_buffer *out, const char *key, cm_text json) {
  if (json.length > 0) cm_buffer_add_string(out, key);
  cm_buffer_add(out, json);
}

static void add_string(cm_buffer *out, const char *key, cm_text text) {
  if (text.length == 0) return;
  cm_buffer_add_string(out, key);
  cm_buffer_add_quoted(out, text);
}

/* Leaves the object open. */
static void open_call(cm_buffer *out, const cm_record *record, const cm_call *call, cm_text journal_id) {
  bool has_reply = false;
  const cm_verdict verdict = cm_call_verdict(call, &has_reply);
  const bool is_pending = record->ending == CM_ENDING_PAUSED && cm_record_is_pending(record, call);
  cm_add_separator(out);
  cm_add_call_id(out, "{\"callId\":", call, journal_id);
  add_string(out, ",\"tool\":", call->tool_id);
  add_json(out, ",\"args\":", cm_call_sent_arguments(call));
  cm_buffer_add_string(out, call->write ? ",\"write\":true" : ",\"write\":false");
  add_string(out, ",\"state\":", is_pending ? cm_text_of("pending") : cm_effect_name(verdict.effect));
  if (call->was_skipped) cm_buffer_add_string(out, ",\"replayed\":true");
  if (has_reply && verdict.rejects) {
    cm_buffer_add_string(out, ",\"error\":");
    cm_add_brief_error(out, cm_owned_text(verdict.reply), MAX_ERROR_BYTES);
  } else if (has_reply) {
    add_json(out, ",\"result\":", cm_owned_text(verdict.reply));
  }
  if (call->undo != NULL) add_string(out, ",\"undo\":", cm_effect_name(call->undo->effect));
  cm_add_milliseconds(out, ",\"startMs\":", call->start_ns);
  cm_add_milliseconds(out,
                      ",\"durationMs\":", call->end_ns > call->start_ns ? call->end_ns - call->start_ns : 0);
}

/* The further members of a `MadeWrite`, of lib/durable/made-writes.ts. */
static void add_for_undo(cm_buffer *out, const cm_call *call, uint32_t id) {
  bool has_reply = false;
  const cm_verdict verdict = cm_call_verdict(call, &has_reply);
  const bool is_cut = call->judgement != NULL && call->judgement->is_cut;
  cm_add_member(out, ",\"id\":", id);
  cm_add_member(out, ",\"order\":", call->start_order);
  if (call->raw) cm_buffer_add_string(out, ",\"raw\":true");
  if (has_reply && !verdict.rejects && !is_cut) cm_buffer_add_string(out, ",\"isWhole\":true");
  if (call->undo != NULL) cm_add_member(out, ",\"undoRefusals\":", call->undo->refusals);
}

static void add_calls(cm_buffer *out, const cm_record *record, cm_text journal_id, uint32_t whole) {
  const bool is_for_undo = whole == CM_EVERY_WRITE;
  for (uint32_t id = 1; (is_for_undo || record->attempt == whole) && id <= record->call_count; id++) {
    const cm_call *call = cm_record_call(record, id);
    const bool was_made =
        call->write && !call->was_skipped && (call->effect != CM_EFFECT_NONE || call->late != NULL);
    if (is_for_undo && !was_made) continue;
    open_call(out, record, call, journal_id);
    if (is_for_undo) add_for_undo(out, call, id);
    cm_buffer_add_string(out, "}");
  }
}

static void add_decisions(cm_buffer *out, const cm_record *record, cm_text journal_id) {
  cm_buffer_add_string(out, ",\"decisions\":[");
  for (uint32_t at = 0; at < record->decision_count; at++) {
    const cm_decision *decision = &record->decisions[at];
    if (decision->question == 0) continue;
    cm_add_separator(out);
    cm_add_call_id(out,
                   "{\"callId\":", cm_record_call(record, record->questions[decision->question - 1].call),
                   journal_id);
    cm_buffer_add_string(out, decision->approved ? ",\"approved\":true" : ",\"approved\":false");
    add_string(out, ",\"reason\":", cm_owned_text(decision->reason));
    add_string(out, ",\"by\":", cm_owned_text(decision->by));
    cm_add_member(out, ",\"at\":", decision->at_ms);
    cm_buffer_add_string(out, "}");
  }
  cm_buffer_add_string(out, "]");
}

static void add_attempt(cm_buffer *out, const cm_record *record, cm_text journal_id, uint32_t whole) {
  cm_add_separator(out);
  add_string(out, "{\"runId\":", cm_owned_text(record->run_id));
  add_json(out, ",\"terms\":", cm_owned_text(record->terms));
  add_string(out, ",\"ending\":", cm_text_of(ENDINGS[record->ending]));
  add_string(out, ",\"suspension\":", cm_text_of(SUSPENSIONS[record->progress.suspension]));
  cm_add_member(out, ",\"savedAt\":", record->progress.at_ms);
  cm_buffer_add_string(out, record->has_paused ? ",\"hasPaused\":true" : ",\"hasPaused\":false");
  add_json(out, ",\"outcome\":", cm_owned_text(record->outcome));
  cm_add_pending(out, record, journal_id, true);
  add_decisions(out, record, journal_id);
  cm_buffer_add_string(out, ",\"calls\":[");
  add_calls(out, record, journal_id, whole);
  cm_buffer_add_string(out, "]}");
}

void cm_journal_describe(cm_buffer *out, cm_text text, uint32_t whole) {
  cm_journal journal = {.attempts = NULL};
  cm_buffer problem = {.allocator = out->allocator};
  const cm_status status = cm_journal_read(&journal, out->allocator, text, whole, &problem);
  if (status == CM_OK) {
    cm_buffer_add_string(out, "{\"attempts\":[");
    for (uint32_t at = 0; at < journal.count; at++)
      add_attempt(out, &journal.attempts[at], cm_journal_id(&journal), whole);
    cm_buffer_add_string(out, "]}");
  } else {
    cm_buffer_add_string(out, "{\"problem\":");
    cm_buffer_add_quoted(out, cm_buffer_text(&problem));
    cm_buffer_add_string(out, "}");
  }
  out->failed |= status == CM_NOMEM || problem.failed;
  cm_buffer_clear(&problem);
  cm_journal_clear(&journal, out->allocator);
}
