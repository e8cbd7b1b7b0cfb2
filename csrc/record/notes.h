/* Journals of version 1 hold a run's beginning, questions, decisions and outcome as notes in JSON. This
 * gives a record the same entries from them that later versions spell out. */
#ifndef CM_RECORD_NOTES_H
#define CM_RECORD_NOTES_H

#include "journal.h"

/* The notes of one run, over all of its attempts. They point into the journal's text. */
typedef struct cm_notes {
  const cm_allocator *allocator;
  cm_text run_id;
  cm_text *all;
  uint32_t count;
  uint32_t capacity;
  uint32_t applied; /* to the present attempt */
} cm_notes;

void cm_notes_init(cm_notes *notes, const cm_allocator *allocator);
void cm_notes_clear(cm_notes *notes);
cm_status cm_notes_take(cm_notes *notes, cm_record *record, cm_text note);
/* A note may come before the call that it names, so questions and decisions wait for this. */
cm_status cm_notes_apply(cm_notes *notes, cm_record *record);

#endif
