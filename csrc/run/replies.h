/* A call is answered once. Its answer goes into the record before the program can see it, and what the
 * record says of a write's effect is never more certain than what is known. */
#ifndef CM_RUN_REPLIES_H
#define CM_RUN_REPLIES_H

#include "state.h"

void cm_replies_answer(cm_run *run, uint32_t id, cm_call_status status, cm_text reply);
/* Answers with the error `{name, message, tool}`. */
void cm_replies_refuse(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text message);
/* The same for a message that is the tool's id and then `rest`. */
void cm_replies_explain(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text rest);

/* What the host says of a call that it has. */
void cm_replies_take_return(cm_run *run, uint32_t id);
void cm_replies_take_result(cm_run *run, uint32_t id, cm_effect effect, cm_text json, uint64_t bytes);
void cm_replies_take_error(cm_run *run, uint32_t id, cm_effect effect, cm_text error);
void cm_replies_take_refusal(cm_run *run, uint32_t id, cm_call_status status, cm_text message);

/* The gate has given the program `error` in place of the call's reply. */
void cm_replies_note_refusal(cm_run *run, uint32_t id, cm_text error);

cm_write_state cm_write_state_of(cm_effect effect);
/* The call as the program made it. It borrows from the call, and from `call_id`, which it fills. */
cm_write cm_write_of(const cm_run *run, const cm_call *call, cm_buffer *call_id);
/* The program gets `reply` for this call. The ledger hears of it if a write that was made may seem to have
 * failed. */
void cm_replies_tell_if_unanswered(cm_run *run, const cm_call *call, cm_text reply);

#endif
