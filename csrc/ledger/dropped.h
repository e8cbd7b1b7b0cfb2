/* A mend may drop a tool and do its work with one of an unrelated name, or with a raw request. Then the new
 * write has an earlier one's item, and its amount, its text, or its tool's name in a URL. */
#ifndef CM_LEDGER_DROPPED_H
#define CM_LEDGER_DROPPED_H

#include "state.h"

/* Sets `is_in_source` of the tools that have earlier writes. */
void cm_dropped_learn(cm_ledger *ledger);
/* An earlier write of a dropped tool that `write` may make again, or NULL. */
const cm_entry *cm_dropped_find(const cm_book *book, const cm_entry *write, cm_entry_filter filter);

#endif
