/* Finds in a program's text its second tries: the members and variables that change from one try of a write
 * to the next, and the blocks that it tries again. */
#ifndef CM_LEDGER_TRIES_H
#define CM_LEDGER_TRIES_H

#include "blocks.h"
#include "handlers.h"

/* The search of one source. */
typedef struct cm_tries {
  const cm_functions *functions;
  cm_noted_names *per_try;
  cm_blocks *blocks;
  cm_noted_names wrappers; /* helpers that try the function that they are given again */
  size_t counters_followed;
  bool tries_ways; /* a loop calls one function after another, until one succeeds */
} cm_tries;

/* True if the handler leads to a second try, by a loop or by a call of its own. */
bool cm_tries_note_handler(cm_tries *tries, const cm_handler *handler);
/* After the handlers: what is calculated from `attempt`, a count or the like, and what wrappers are given. */
void cm_tries_note_rest(cm_tries *tries, cm_text source);

#endif
