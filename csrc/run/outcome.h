/* The outcome is written here and nowhere else, from the record of a run that has ended. The caller and the
 * journal get the same text. */
#ifndef CM_RUN_OUTCOME_H
#define CM_RUN_OUTCOME_H

#include "state.h"

/* Whether the run, or one that it retries, has started a write, and the work is not cleanly done. */
bool cm_outcome_is_unfinished(const cm_run *run);
/* Empty after a success. */
cm_text cm_outcome_error(const cm_run *run);
/* Gives the record its ending and its outcome, unless it has them. */
cm_text cm_outcome_conclude(cm_run *run);
void cm_outcome_add_summary(cm_buffer *out, cm_run *run);

/* See the functions of run.h with these names. */
void cm_outcome_note_saved_result(cm_run *run, cm_text key, cm_text problem);
void cm_outcome_note_unsaved(cm_run *run, cm_text name, cm_text message);

#endif
