/* Finds the code that a program runs when a call has gone wrong: a `catch`, or the branch that it takes when
 * a result is missing or a flag says so, as after `if (!paid)` or `??`. */
#ifndef CM_LEDGER_HANDLERS_H
#define CM_LEDGER_HANDLERS_H

#include "source.h"

/* From the assignment of a result to its test. */
#define CM_MAX_RESULT_AGE_BYTES 400

typedef struct cm_handler {
  cm_text before; /* the program up to it */
  cm_text body;
  cm_text after;
  size_t keyword_at; /* of its `catch` or `if` */
  bool is_catch;
  bool follows_way_out; /* it comes after `if (paid) break` or the like */
} cm_handler;

typedef struct cm_handler_walk {
  cm_text source;
  cm_text rest;
  cm_text last_catch; /* its body */
  size_t catches;
  size_t tests;
} cm_handler_walk;

cm_handler_walk cm_handlers_walk(cm_text source);
/* False at the end. */
bool cm_handlers_next(cm_handler_walk *walk, cm_handler *handler);

#endif
