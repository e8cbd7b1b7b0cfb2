/* `saveValue` is harmless to repeat, unless the new value may rest on the one that the run found there, as a
 * running total does. Then it counts as a write. */
#ifndef CM_RUN_SAVED_VALUES_H
#define CM_RUN_SAVED_VALUES_H

#include "state.h"

/* Sees each call in the program's order, also again in a replay. True for a `saveValue` that is a write. */
bool cm_saved_values_see(cm_run *run, const cm_call *call);
void cm_saved_values_clear(cm_run *run);

#endif
