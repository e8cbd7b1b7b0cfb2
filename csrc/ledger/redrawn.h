/* Finds the write in doubt that a new one may be a second try at, with its ids drawn again or its details
 * changed.
 *
 * `R-4711` may be random and `req-2` the number of a try, but they may as well be data, so neither counts as
 * generated. Within one run nothing else would keep such a write from being made twice. So two writes are
 * only taken for different where something accounts for it: data that the program was given, an amount, a
 * time, or the counting of items.
 *
 * A write that is called after the other went wrong must differ in more. A second try often adds a member,
 * flips a flag, waits longer or takes another route, so none of those accounts for it. */
#ifndef CM_LEDGER_REDRAWN_H
#define CM_LEDGER_REDRAWN_H

#include "book.h"

void cm_redrawn_file(cm_book *doubts, cm_entry *doubt);
/* NULL if there is none. */
const cm_entry *cm_redrawn_find(const cm_book *doubts, const cm_finder *finder, const cm_entry *write);

#endif
