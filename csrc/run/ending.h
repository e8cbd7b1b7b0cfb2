/* How a run ends is decided once, by whichever of these comes first. From then on no call starts and no event
 * is added. */
#ifndef CM_RUN_ENDING_H
#define CM_RUN_ENDING_H

#include "state.h"

void cm_end_in_success(cm_run *run, cm_text result);
void cm_end_in_error(cm_run *run, cm_text error);
/* The error is `{name, message}`. Clears `message`. */
void cm_end_in_message(cm_run *run, const char *name, cm_buffer *message);
void cm_end_in_stop(cm_run *run, uint32_t stop, cm_text cause);
void cm_end_at_limit(cm_run *run, cm_limit limit, uint64_t amount, cm_text subject);
void cm_end_in_pause(cm_run *run);
void cm_end_in_interruption(cm_run *run, cm_text cause);
void cm_end_in_broken_protocol(cm_run *run);
/* This one also overrules an earlier ending, whose outcome could no longer be trusted. */
void cm_end_out_of_memory(cm_run *run);
/* Clears a buffer that the run has worked with, and ends the run if it had failed. */
void cm_end_if_failed(cm_run *run, cm_buffer *buffer);

#endif
