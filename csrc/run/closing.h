/* Once its ending is decided, a run lets its engine go, and waits a while for the writes that are under way,
 * so that their state is known. Then it has ended. */
#ifndef CM_RUN_CLOSING_H
#define CM_RUN_CLOSING_H

#include "state.h"

/* To be called after each of the host's calls while the run is CLOSING. */
void cm_closing_advance(cm_run *run, bool at_once);

#endif
