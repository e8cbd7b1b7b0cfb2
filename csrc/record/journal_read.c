/* Turns a journal's chunks into records, after checking that each is whole and in its place. */
#include <string.h>

#include "entries.h"

enum { VERSION, ATTEMPT, CHUNK, LENGTH, CHECKSUM, HEADER_FIELDS };

typedef struct reading {
  cm_journal *journal;
  const cm_allocator *allocator;
  uint32_t whole;
  cm_notes notes;
  uint64_t header[HEADER_FIELDS];
  const char *fault; /* of the chunk, if it fails with CM_INVALID. NULL for a version that is too new */
} reading;

uint32_t cm_journal_checksum(cm_text body) {
  uint32_t hash = 2166136261U;
  for (size_t at = 0; at < body.length; at++) hash = (hash ^ (unsigned char)body.data[at]) * 16777619U;
  return hash;
}

static cm_status take_chunk(reading *read, cm_text *text, cm_text *body) {
  uint64_t *header = read->header;
  read->fault = "is not a chunk of a journal";
  if (!cm_take_bytes(text, strlen(CM_JOURNAL_MARK), body) ||
      !cm_text_equal(*body, cm_text_of(CM_JOURNAL_MARK)))
    return CM_INVALID;
  for (size_t field = 0; field < HEADER_FIELDS; field++) {
    if (!cm_take_number(text, &header[field]) || header[VERSION] == 0) return CM_INVALID;
    if (header[VERSION] <= CM_JOURNAL_VERSION) continue;
    read->fault = NULL;
    return CM_INVALID;
  }
  read->fault = "is cut short";
  if (!cm_take_bytes(text, header[LENGTH], body)) return CM_INVALID;
  read->fault = "does not match its checksum";
  return cm_journal_checksum(*body) == header[CHECKSUM] ? CM_OK : CM_INVALID;
}

static cm_status apply_notes(reading *read) {
  cm_journal *journal = read->journal;
  return journal->count > 0 ? cm_notes_apply(&read->notes, &journal->attempts[journal->count - 1]) : CM_OK;
}

static cm_status add_attempt(reading *read) {
  cm_journal *journal = read->journal;
  const cm_status status = apply_notes(read);
  if (status != CM_OK) return status;
  cm_record *attempts =
      cm_grow(read->allocator, journal->attempts, journal->count, &journal->capacity, sizeof *attempts);
  if (attempts == NULL) return CM_NOMEM;
  journal->attempts = attempts;
  const cm_record *last = journal->count > 0 ? &attempts[journal->count - 1] : NULL;
  attempts[journal->count] =
      (cm_record){.attempt = journal->count + 1,
                  .calls_before = last != NULL ? last->calls_before + last->call_count : 0};
  journal->count++;
  return CM_OK;
}

static cm_status read_body(reading *read, cm_record *record, cm_text body) {
  const cm_entry_reader reader = {.allocator = read->allocator,
                                  .record = record,
                                  .notes = &read->notes,
                                  .messages = &read->journal->messages,
                                  .version = read->header[VERSION],
                                  .is_late = read->header[CHUNK] == 0,
                                  .with_reads = record->attempt == read->whole};
  read->fault = "has an entry that makes no sense";
  cm_status status = reader.version > 1 && !reader.is_late ? apply_notes(read) : CM_OK;
  /* Whatever follows a pause is its resume. */
  if (!reader.is_late) record->ending = CM_ENDING_NONE;
  record->saved.bytes += body.length;
  while (status == CM_OK && body.length > 0) status = cm_entry_read(&reader, &body);
  const uint32_t last_turn = record->call_count > 0 ? record->calls[record->call_count - 1].turn : 1;
  const bool is_sound = last_turn <= record->event_count && record->run_id.length > 0;
  return status == CM_OK && !is_sound ? CM_INVALID : status;
}

static cm_status read_chunk(reading *read, cm_text *text) {
  cm_journal *journal = read->journal;
  const uint64_t *header = read->header;
  cm_text body;
  cm_status status = take_chunk(read, text, &body);
  if (status != CM_OK) return status;
  read->fault = "is out of order, or one before it is missing";
  if (header[ATTEMPT] == (uint64_t)journal->count + 1 && header[CHUNK] == 1) status = add_attempt(read);
  if (status != CM_OK) return status;
  if (header[ATTEMPT] == 0 || header[ATTEMPT] > journal->count) return CM_INVALID;
  cm_record *record = &journal->attempts[header[ATTEMPT] - 1];
  if (header[CHUNK] == 0) return read_body(read, record, body);
  if (header[ATTEMPT] != journal->count) return CM_INVALID;
  /* A host that got no answer to a commit sends its chunk again. */
  if (header[VERSION] > 1 && header[CHUNK] <= record->saved.chunks) return CM_OK;
  return header[CHUNK] == ++record->saved.chunks ? read_body(read, record, body) : CM_INVALID;
}

static void mark_as_saved(cm_record *record) {
  record->saved = (cm_saved){.chunks = record->saved.chunks,
                             .calls = record->call_count,
                             .timers = record->timer_count,
                             .events = record->event_count,
                             .questions = record->question_count,
                             .decisions = record->decision_count,
                             .warnings = record->warning_count,
                             .bytes = record->saved.bytes};
}

static void add_problem(cm_buffer *problem, const reading *read, size_t offset) {
  cm_buffer_add_string(problem,
                       read->fault != NULL ? "is damaged: the part at byte " : "has format version ");
  cm_buffer_add_integer(problem, read->fault != NULL ? offset : read->header[VERSION]);
  cm_buffer_add_string(
      problem, read->fault != NULL ? " " : ", which only a newer release of codemode-isolate can read");
  if (read->fault != NULL) cm_buffer_add_string(problem, read->fault);
}

cm_status cm_journal_read(cm_journal *journal, const cm_allocator *allocator, cm_text text, uint32_t whole,
                          cm_buffer *problem) {
  reading read = {.journal = journal, .allocator = allocator, .whole = whole};
  cm_notes_init(&read.notes, allocator);
  cm_text rest = text;
  cm_status status = CM_OK;
  size_t offset = 0;
  do {
    offset = text.length - rest.length;
    status = read_chunk(&read, &rest);
  } while (status == CM_OK && rest.length > 0);
  if (status == CM_OK) status = apply_notes(&read);
  if (status == CM_INVALID) add_problem(problem, &read, offset);
  for (uint32_t at = 0; at < journal->count; at++) mark_as_saved(&journal->attempts[at]);
  cm_notes_clear(&read.notes);
  return status;
}

void cm_journal_clear(cm_journal *journal, const cm_allocator *allocator) {
  while (journal->count > 0) cm_record_clear(&journal->attempts[--journal->count], allocator);
  cm_release(allocator, journal->attempts);
  cm_messages_clear(&journal->messages, allocator);
  *journal = (cm_journal){.attempts = NULL};
}
