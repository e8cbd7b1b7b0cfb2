/* Which writes a program may stop waiting for, by a timeout of its own. It cannot where every call of the
 * tool is awaited, and so is every function on the way to it. In doubt it can. */
#ifndef CM_LEDGER_TIMEOUTS_H
#define CM_LEDGER_TIMEOUTS_H

#include "functions.h"

typedef struct cm_timeouts {
  bool exist;
  bool has_source;
  cm_noted_names awaited_tools;
} cm_timeouts;

void cm_timeouts_learn(cm_timeouts *timeouts, const cm_functions *functions, cm_text source);
bool cm_timeouts_may_pass(const cm_timeouts *timeouts, cm_text tool);

#endif
