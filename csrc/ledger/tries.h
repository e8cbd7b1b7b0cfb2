/* Finds in a program's text the members and variables that change from one try of a write to the next. */
#ifndef CM_LEDGER_TRIES_H
#define CM_LEDGER_TRIES_H

#include "source.h"

typedef struct cm_per_try {
  cm_noted_names names;
  size_t counters_followed;
} cm_per_try;

/* It speaks of attempts or retries. */
bool cm_tries_are_named(cm_text code);
/* Those that are calculated from `attempt`, a count or the like. */
void cm_tries_note_named(cm_per_try *per_try, cm_text source);
/* True if the `catch` leads to a second try, by a loop or by a call of its own. */
bool cm_tries_note_caught(cm_per_try *per_try, const cm_catch *caught);

#endif
