#include "notes.h"

#include "json/json_slice.h"

void cm_notes_init(cm_notes *notes, const cm_allocator *allocator) {
  *notes = (cm_notes){.allocator = allocator};
}

void cm_notes_clear(cm_notes *notes) { cm_release(notes->allocator, notes->all); }

static cm_status take_beginning(cm_notes *notes, cm_record *record, cm_text note) {
  const cm_text quoted = cm_json_slice(note, "runId");
  if (quoted.length < 2 || record->run_id.length > 0) return CM_INVALID;
  if (!cm_text_equal(quoted, notes->run_id)) notes->count = 0;
  notes->run_id = quoted;
  notes->applied = 0;
  const bool has_memory =
      cm_own(notes->allocator, (cm_text){quoted.data + 1, quoted.length - 2}, &record->run_id) &&
      cm_own(notes->allocator, note, &record->terms);
  return has_memory ? CM_OK : CM_NOMEM;
}

static bool take_outcome(const cm_notes *notes, cm_record *record, cm_text outcome) {
  record->ending = cm_json_slice(outcome, "pending").length > 0   ? CM_ENDING_PAUSED
                   : cm_json_slice_is(outcome, "success", "true") ? CM_ENDING_FINISHED
                                                                  : CM_ENDING_FAILED;
  record->has_paused |= record->ending == CM_ENDING_PAUSED;
  return cm_own(notes->allocator, outcome, &record->outcome);
}

cm_status cm_notes_take(cm_notes *notes, cm_record *record, cm_text note) {
  if (cm_json_slice_is(note, "kind", "\"begin\"")) return take_beginning(notes, record, note);
  const cm_text outcome = cm_json_slice(note, "outcome");
  if (outcome.length > 0 && !take_outcome(notes, record, outcome)) return CM_NOMEM;
  cm_text *all = cm_grow(notes->allocator, notes->all, notes->count, &notes->capacity, sizeof *all);
  if (all == NULL) return CM_NOMEM;
  notes->all = all;
  all[notes->count++] = note;
  return CM_OK;
}

/* By the serial number that ends a `callId`. 0 when this attempt has not got to it. */
static uint32_t call_named_in(const cm_record *record, cm_text item) {
  const cm_text quoted = cm_json_slice(item, "callId");
  size_t start = quoted.length;
  while (start > 0 && quoted.data[start - 1] != '-') start--;
  cm_text digits = {quoted.data + start, quoted.length - start};
  uint64_t serial = 0;
  if (!cm_take_number(&digits, &serial)) return 0;
  if (serial > record->calls_before)
    return serial - record->calls_before <= record->call_count ? (uint32_t)(serial - record->calls_before)
                                                               : 0;
  for (uint32_t id = 1; id <= record->call_count; id++) {
    if (cm_record_call(record, id)->serial == serial) return id;
  }
  return 0;
}

static bool apply_question(const cm_notes *notes, cm_record *record, uint32_t id, cm_text item) {
  if (id == 0) return true;
  cm_record_call(record, id)->was_pending = true;
  return cm_record_ask(record, notes->allocator, id, CM_NEED_APPROVAL, cm_json_slice(item, "args"));
}

static bool apply_decision(const cm_notes *notes, cm_record *record, cm_text note) {
  const uint32_t id = call_named_in(record, note);
  cm_buffer tool_id = {.allocator = notes->allocator};
  cm_buffer reason = {.allocator = notes->allocator};
  cm_json_add_unquoted(&tool_id, cm_json_slice(note, "tool"));
  cm_json_add_unquoted(&reason, cm_json_slice(note, "reason"));
  bool has_memory = !tool_id.failed && !reason.failed && apply_question(notes, record, id, note);
  const cm_decision decision = {.question = id != 0 ? record->question_count : 0,
                                .approved = cm_json_slice_is(note, "approved", "true"),
                                .remaining = cm_json_slice_is(note, "remaining", "true"),
                                .tool_id = cm_lend(cm_buffer_text(&tool_id)),
                                .reason = cm_lend(cm_buffer_text(&reason))};
  has_memory = has_memory && cm_record_decide(record, notes->allocator, decision);
  cm_buffer_clear(&tool_id);
  cm_buffer_clear(&reason);
  return has_memory;
}

cm_status cm_notes_apply(cm_notes *notes, cm_record *record) {
  bool has_memory = true;
  while (has_memory && notes->applied < notes->count) {
    const cm_text note = notes->all[notes->applied++];
    if (cm_json_slice_is(note, "kind", "\"decision\"")) has_memory = apply_decision(notes, record, note);
    cm_text pending = cm_json_slice(cm_json_slice(note, "outcome"), "pending");
    for (cm_text key, item; has_memory && cm_json_take_item(&pending, &key, &item);)
      has_memory = apply_question(notes, record, call_named_in(record, item), item);
  }
  return has_memory ? CM_OK : CM_NOMEM;
}
