/* A replay is exact, or nothing starts. A fresh engine is given the record's events, and must make the
 * record's calls and timers, in the same turns. Until it has, no call is handed over or started. */
#ifndef CM_RUN_REPLAY_H
#define CM_RUN_REPLAY_H

#include "state.h"

/* Takes up a journal: see cm_run_load. */
void cm_replay_load(cm_run *run, cm_sequel sequel, uint32_t attempt_count, cm_text text);
void cm_replay_begin(cm_run *run, cm_text start);
/* These three return whether what they are given belonged to the replay. */
bool cm_replay_takes_call(cm_run *run, const cm_frame *frame, const cm_tool *tool);
bool cm_replay_takes_timer(cm_run *run, uint64_t delay_ms);
bool cm_replay_takes_ending(cm_run *run, const cm_frame *frame);
/* A turn is over. If it was the last to replay, the run goes on. */
void cm_replay_check_progress(cm_run *run);
void cm_replay_clear(cm_run *run);

#endif
