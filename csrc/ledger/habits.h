/* What a program's text says of how it deals with a write that goes wrong. These are guesses, and a wrong one
 * costs a needless stop. */
#ifndef CM_LEDGER_HABITS_H
#define CM_LEDGER_HABITS_H

#include "blocks.h"
#include "demands.h"
#include "timeouts.h"

typedef struct cm_habits {
  cm_toolbox toolbox; /* to be set first */
  bool catches;
  bool handles_failures; /* by a `catch`, or by a test of a result */
  bool retries;
  bool tries_ways; /* any tool may be called because another has failed */
  cm_noted_names per_try;
  cm_noted_names in_handlers;
  cm_noted_names first_in_handlers;
  cm_noted_names last_in_handlers;
  cm_noted_names cleaners;
  cm_noted_names restorers;
  cm_noted_names handlers_values;
  size_t mentions_counted;
  cm_blocks blocks;
  cm_demands demands;
  cm_timeouts timeouts;
} cm_habits;

/* Adds to what earlier sources have shown. */
void cm_habits_learn(cm_habits *habits, cm_text source);
/* A member or variable of this name changes with each try, as in `force: attempt > 1` or `seq: ++seq`. */
bool cm_habits_vary_by_try(const cm_habits *habits, cm_text name);
bool cm_habits_call_on_failure(const cm_habits *habits, cm_text tool);
/* Both its first call and its last are in handlers. */
bool cm_habits_call_only_on_failure(const cm_habits *habits, cm_text tool);
/* The tool is first called in a `catch` that throws again, as a rollback is. */
bool cm_habits_clean_up_with(const cm_habits *habits, cm_text tool);
/* The program calls the tool in two places, of which one is a handler. */
bool cm_habits_restore_with(const cm_habits *habits, cm_text tool);
/* A handler spells this value in the arguments of a write. */
bool cm_habits_write_on_failure(const cm_habits *habits, cm_text value);

#endif
