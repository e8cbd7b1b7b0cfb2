/* Tells a loop that tries one write again from one that works through a batch: success leaves the first. */
#ifndef CM_LEDGER_LOOPS_H
#define CM_LEDGER_LOOPS_H

#include "handlers.h"

typedef struct cm_retry_loop {
  bool is_found;   /* if only by a `break` nearby */
  bool is_certain; /* success leaves it, or it counts attempts */
  cm_text body;    /* up to the handler */
  cm_text counter; /* the variable that changes with each try, or empty */
} cm_retry_loop;

/* It speaks of attempts or retries. */
bool cm_tries_are_named(cm_text code);
/* The loop that is open at the end of `before` speaks of attempts, or has as few rounds as a retry. */
bool cm_loop_counts_tries(cm_text before);
/* For a `catch`, or a handler that follows a way out. */
cm_retry_loop cm_retry_loop_around(const cm_handler *handler);

#endif
