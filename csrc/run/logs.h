/* Logs and warnings stay within their budgets, and each is kept once, however often a replay repeats it. */
#ifndef CM_RUN_LOGS_H
#define CM_RUN_LOGS_H

#include "state.h"

/* `bytes` is the entry's size before its sender cut it short. */
void cm_logs_add(cm_run *run, cm_text entry, uint64_t bytes);
void cm_logs_warn(cm_run *run, cm_text warning);
/* Clears `warning`. */
void cm_logs_warn_with(cm_run *run, cm_buffer *warning);
void cm_logs_remark(cm_run *run, cm_text remark);
/* Adds `,"logs":[…]`, and `,"warnings":[…]` if there are any. `advice`, unless it is empty, is the last. */
void cm_logs_write(cm_buffer *outcome, const cm_run *run, cm_text advice);
void cm_logs_clear(cm_run *run);

#endif
