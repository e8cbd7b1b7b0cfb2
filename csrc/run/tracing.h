/* Labels, and where the strings of a call came from. A call's labels are part of the record. The index of
 * origins is not: it is made from the record when it is first asked, or before the record drops its replies.
 *
 * A list of labels is text, with a line feed after each. */
#ifndef CM_RUN_TRACING_H
#define CM_RUN_TRACING_H

#include "state.h"

/* Adds to a call's labels. */
void cm_tracing_label(cm_run *run, uint32_t id, cm_text labels);
/* Whether the call or its tool has that label. */
bool cm_tracing_is_untrusted(const cm_run *run, const cm_call *call);

/* The run has met the labels of this attempt's replies. */
void cm_tracing_take_labels(cm_run *run, const cm_record *attempt);
/* The program is about to get the reply that began the latest turn. */
void cm_tracing_note_reply(cm_run *run, cm_text reply);
/* The record is about to drop its replies. */
void cm_tracing_keep_up(cm_run *run);

/* These two are cm_run_steering and cm_run_origins. */
void cm_tracing_add_steering(cm_buffer *out, cm_run *run, uint32_t id, cm_text arguments);
void cm_tracing_add_origins(cm_buffer *out, cm_run *run, cm_text arguments);
/* cm_run_writes_from. */
void cm_tracing_add_writes(cm_buffer *out, const cm_run *run, uint32_t first);

void cm_tracing_clear(cm_run *run);

#endif
