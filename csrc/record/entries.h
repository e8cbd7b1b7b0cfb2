/* Reads the entries of a chunk into a record. They come from a database, so nothing in them is trusted. */
#ifndef CM_RECORD_ENTRIES_H
#define CM_RECORD_ENTRIES_H

#include "notes.h"

typedef struct cm_entry_reader {
  const cm_allocator *allocator;
  cm_record *record;
  cm_notes *notes;
  cm_messages *messages;
  uint64_t version;
  bool is_late;    /* the chunk was appended without the lease */
  bool with_reads; /* else their texts are passed over */
} cm_entry_reader;

/* Takes one entry off the front of `body`. Fails with CM_INVALID or CM_NOMEM. */
cm_status cm_entry_read(const cm_entry_reader *reader, cm_text *body);

/* False, with nothing taken, when `text` is shorter than `count`. */
bool cm_take_bytes(cm_text *text, uint64_t count, cm_text *taken);

#endif
