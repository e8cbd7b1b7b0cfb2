/* Tells a loop that tries one write again from one that works through a batch: success leaves the first. */
#ifndef CM_LEDGER_LOOPS_H
#define CM_LEDGER_LOOPS_H

#include "source.h"

typedef struct cm_retry_loop {
  bool is_found;
  cm_text body;    /* up to the `catch` */
  cm_text counter; /* the variable that changes with each try, or empty */
} cm_retry_loop;

cm_retry_loop cm_retry_loop_around(const cm_catch *caught);

#endif
