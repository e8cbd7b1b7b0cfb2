/* A journal is the stored form of the records of a run and its retries, each an attempt. docs/durable-runs.md
 * describes the format, which every later release must read. */
#ifndef CM_RUN_JOURNAL_H
#define CM_RUN_JOURNAL_H

#include "record.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CM_JOURNAL_MARK "CMJ "
#define CM_JOURNAL_VERSION 1

enum cm_entry_kind {
  CM_ENTRY_NOTE = 'N',
  CM_ENTRY_CALL = 'C',
  CM_ENTRY_STATE = 'S',
  CM_ENTRY_TIMER = 'T',
  CM_ENTRY_EVENT = 'E',
  CM_ENTRY_READINGS = 'R',
  CM_ENTRY_WARNING = 'W',
  CM_ENTRY_PROGRESS = 'P',
  CM_ENTRY_LATE = 'L'
};

enum cm_entry_event { CM_ENTRY_STARTS, CM_ENTRY_REPLIES, CM_ENTRY_FIRES };

enum cm_entry_flag {
  CM_FLAG_WRITE = 1,
  CM_FLAG_RAW = 2,
  CM_FLAG_ASKED = 4,
  CM_FLAG_ANSWERED = 8,
  CM_FLAG_REJECTS = 16,
  CM_FLAG_REPLAYED = 32
};

#define CM_MAX_WARNINGS 20

typedef struct cm_attempt {
  cm_record record;
  cm_buffer notes; /* with commas between */
  cm_owned warnings[CM_MAX_WARNINGS];
  uint32_t warning_count;
  uint32_t chunk_count;
  uint32_t calls_before; /* in earlier attempts */
  uint32_t log_count;
  uint64_t elapsed_ns;
  uint64_t bytes;
} cm_attempt;

/* Zeroed, it is empty. */
typedef struct cm_journal {
  cm_attempt *attempts;
  uint32_t count;
  uint32_t capacity;
} cm_journal;

/* FNV-1a, 32 bits. */
uint32_t cm_journal_checksum(cm_text body);

/* Fails with CM_NOMEM, or with CM_INVALID and the reason added to `problem`. Either way `journal` is to be
 * cleared. */
cm_status cm_journal_read(cm_journal *journal, const cm_allocator *allocator, cm_text text,
                          cm_buffer *problem);
void cm_journal_clear(cm_journal *journal, const cm_allocator *allocator);
void cm_attempt_clear(cm_attempt *attempt, const cm_allocator *allocator);

/* Adds the text of RUN_DESCRIPTION for the journal in `text`. */
void cm_journal_describe(cm_buffer *out, cm_text text, bool with_calls);

#ifdef __cplusplus
}
#endif

#endif
