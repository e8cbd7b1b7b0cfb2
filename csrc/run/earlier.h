/* Gives the ledger what records say of writes: those of earlier runs, and after a resume the run's own. */
#ifndef CM_RUN_EARLIER_H
#define CM_RUN_EARLIER_H

#include "state.h"

/* `is_retried` says that `retryOf` reaches the record. */
void cm_earlier_add_record(cm_run *run, const cm_record *record, cm_text journal_id, bool is_retried);
/* Does nothing for a journal whose last run has finished cleanly. One that cannot be read ends the run. */
void cm_earlier_add_journal(cm_run *run, cm_text text, bool even_if_finished);
/* Takes the ledger through the loaded record, turn by turn, as if the run had just made those calls. */
void cm_earlier_restore_own(cm_run *run);

#endif
