/* A journal is the stored form of the records of a run and its retries, each of which is an attempt. It only
 * grows, by a chunk at each commit. docs/stored-format.md describes the format, which every later release
 * must read. */
#ifndef CM_RECORD_JOURNAL_H
#define CM_RECORD_JOURNAL_H

#include "messages.h"
#include "record.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CM_JOURNAL_MARK "CMJ "
#define CM_JOURNAL_VERSION 2

enum cm_entry_kind {
  CM_ENTRY_BEGINNING = 'B',
  CM_ENTRY_CALL = 'C',
  CM_ENTRY_STATE = 'S',
  CM_ENTRY_JUDGEMENT = 'J',
  CM_ENTRY_LABELS = 'A',
  CM_ENTRY_QUESTION = 'Q',
  CM_ENTRY_DECISION = 'D',
  CM_ENTRY_TIMER = 'T',
  CM_ENTRY_EVENT = 'E',
  CM_ENTRY_READINGS = 'R',
  CM_ENTRY_WARNING = 'W',
  CM_ENTRY_PROGRESS = 'P',
  CM_ENTRY_OUTCOME = 'O',
  CM_ENTRY_LATE = 'L',
  CM_ENTRY_UNDO = 'U',
  CM_ENTRY_MESSAGE = 'M',
  CM_ENTRY_NOTE = 'N' /* only in version 1 */
};

enum cm_entry_event { CM_ENTRY_STARTS, CM_ENTRY_REPLIES, CM_ENTRY_FIRES };

enum cm_call_flag {
  CM_FLAG_WRITE = 1,
  CM_FLAG_RAW = 2,
  CM_FLAG_WAS_PENDING = 4,
  CM_FLAG_ANSWERED = 8,
  CM_FLAG_REJECTS = 16,
  CM_FLAG_WAS_SKIPPED = 32
};
enum cm_judgement_flag { CM_FLAG_KEEPS_ID = 1, CM_FLAG_IS_CUT = 2 };
enum cm_decision_flag { CM_FLAG_APPROVED = 1, CM_FLAG_REMAINING = 2 };

/* Zeroed, it is empty. */
typedef struct cm_journal {
  cm_record *attempts;
  uint32_t count;
  uint32_t capacity;
  cm_messages messages;
} cm_journal;

/* FNV-1a, 32 bits. */
uint32_t cm_journal_checksum(cm_text body);

/* Only the attempt numbered `whole`, if any, gets the arguments and replies of its reads. Fails with
 * CM_NOMEM, or with CM_INVALID and the reason added to `problem`. Either way `journal` is to be cleared. */
cm_status cm_journal_read(cm_journal *journal, const cm_allocator *allocator, cm_text text, uint32_t whole,
                          cm_buffer *problem);
void cm_journal_clear(cm_journal *journal, const cm_allocator *allocator);
/* The id of its first run, which its calls are named after. */
static inline cm_text cm_journal_id(const cm_journal *journal) {
  return cm_owned_text(journal->attempts[0].run_id);
}

/* Adds a chunk with what the record has gained since its last one. `with_reads` is false for a record that
 * will only ever be asked for its writes. */
void cm_journal_add_chunk(cm_buffer *out, cm_record *record, bool with_reads);
/* Adds a chunk that may be appended without the lease, or nothing if it would be empty. It has the writes
 * whose end is certain, unless one of the first `durable_chunks` has that already. */
void cm_journal_add_late_chunk(cm_buffer *out, cm_record *record, uint32_t durable_chunks);
/* Adds a chunk that may be appended to any journal without the lease. */
void cm_journal_add_message(cm_buffer *out, cm_message_kind kind, uint64_t at_ms, cm_text name, cm_text json);

/* Adds a chunk that says what became of one write, or of its undo, whether or not its attempt has ended.
 * `text` is JSON: the result, or with an effect other than DONE the error. */
void cm_journal_add_verdict_chunk(cm_buffer *out, bool is_undo, uint32_t attempt, uint32_t call,
                                  cm_effect effect, cm_text text);

/* For `whole`: each attempt has the writes that reached their tools, with all that an undo needs. */
#define CM_EVERY_WRITE UINT32_MAX

/* Adds the `Description` of lib/durable/chain.ts. The attempt numbered `whole`, if any, has its calls. */
void cm_journal_describe(cm_buffer *out, cm_text text, uint32_t whole);

#ifdef __cplusplus
}
#endif

#endif
