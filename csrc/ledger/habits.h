/* What a program's text says of how it deals with a write that goes wrong. These are guesses, and a wrong one
 * costs a needless stop. */
#ifndef CM_LEDGER_HABITS_H
#define CM_LEDGER_HABITS_H

#include "base/base.h"

#define CM_MAX_PER_TRY_NAMES 32

typedef struct cm_habits {
  bool catches;
  bool retries;
  bool gives_up; /* it has timeouts of its own */
  size_t per_try_count;
  uint64_t per_try[CM_MAX_PER_TRY_NAMES]; /* hashes of names */
} cm_habits;

/* Adds to what earlier sources have shown. */
void cm_habits_learn(cm_habits *habits, cm_text source);
/* A member or variable of this name changes with each try, as in `force: attempt > 1` or `seq: ++seq`. */
bool cm_habits_vary_by_try(const cm_habits *habits, cm_text name);

#endif
