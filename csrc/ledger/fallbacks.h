/* A fallback is made in place of another write, mostly with another tool. It shows by the values that the two
 * share, or by its place in one of the program's handlers. */
#ifndef CM_LEDGER_FALLBACKS_H
#define CM_LEDGER_FALLBACKS_H

#include "state.h"

/* Gives each earlier write that failed the `fallback` that may have been made in its place. */
void cm_fallbacks_find(cm_ledger *ledger);
/* An earlier write that did with another tool what `write` is about to do, or NULL. It is new unless an
 * earlier run has tried it. */
cm_entry *cm_fallbacks_find_other_way(const cm_book *book, const cm_entry *write, bool is_new);
/* A write of `doubts`, which the program may take for not made, for which `write` may be the fallback, or
 * NULL. */
cm_entry *cm_fallbacks_find_replaced(const cm_ledger *ledger, const cm_book *doubts, const cm_entry *write);

#endif
