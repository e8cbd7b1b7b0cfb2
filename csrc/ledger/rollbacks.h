/* Writes that a program took back itself, as with a `release` in a `catch` after a `reserve`. Skipping such a
 * write would lose it, and names cannot prove that it is gone, so the same write stops a retry. */
#ifndef CM_LEDGER_ROLLBACKS_H
#define CM_LEDGER_ROLLBACKS_H

#include "state.h"

/* Sets `taken_back_by` and `is_rollback` of the earlier writes, which have been analysed. */
void cm_rollbacks_find(cm_ledger *ledger);

/* Once `write` is made anew, an old rollback of it says nothing, and the next one has to run. */
void cm_rollbacks_note_made(cm_book *book, const cm_entry *write);

#endif
