/* What the gate sends. It may be in another process, so no frame is trusted to make sense. */
#ifndef CM_RUN_FRAMES_H
#define CM_RUN_FRAMES_H

#include "state.h"

void cm_frames_take(cm_run *run, const cm_frame *frame);

#endif
