/* What the caller of a job that goes on is told. */
#ifndef CM_RUN_PROGRESS_H
#define CM_RUN_PROGRESS_H

#include "state.h"

/* An outcome whose error is `Running`. */
void cm_add_progress(cm_buffer *out, const cm_run *run);

#endif
