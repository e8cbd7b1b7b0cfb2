#include "call.h"

#define TO(state) (1U << CM_STATE_##state)

static const unsigned STEPS[CM_STATE_COUNT] = {
    [CM_STATE_RECORDED] = TO(UNJUDGED) | TO(LISTENING) | TO(ANSWERED),
    [CM_STATE_UNJUDGED] = TO(QUEUED) | TO(ANSWERED),
    [CM_STATE_QUEUED] = TO(HANDED),
    [CM_STATE_HANDED] = TO(BLOCKED) | TO(COMMITTING) | TO(STARTED) | TO(PENDING) | TO(ANSWERED),
    [CM_STATE_BLOCKED] = TO(HANDED),
    [CM_STATE_COMMITTING] = TO(BLOCKED),
    [CM_STATE_STARTED] = TO(ANSWERED),
    [CM_STATE_LISTENING] = TO(ANSWERED),
    [CM_STATE_PENDING] = 0, /* a resume finds it as RECORDED */
    [CM_STATE_ANSWERED] = 0,
};

bool cm_call_move(cm_call *call, cm_call_state to) {
  if ((STEPS[call->state] & 1U << to) == 0) return false;
  call->state = to;
  return true;
}

cm_verdict cm_call_verdict(const cm_call *call, bool *has_reply) {
  const bool is_answered = call->state == CM_STATE_ANSWERED && !cm_call_has_stand_in(call);
  const bool is_open = !is_answered || cm_call_rejects(call) || call->effect == CM_EFFECT_UNKNOWN;
  *has_reply = is_answered || call->late != NULL;
  if (call->late != NULL && is_open) return *call->late;
  return (cm_verdict){call->effect, cm_call_rejects(call), call->reply};
}

cm_text cm_call_sent_arguments(const cm_call *call) {
  const bool differ = call->judgement != NULL && call->judgement->sent_arguments.length > 0;
  return cm_owned_text(differ ? call->judgement->sent_arguments : call->arguments);
}

void cm_call_add_id(cm_buffer *out, const cm_call *call, cm_text journal_id) {
  if (call->judgement != NULL && call->judgement->keeps_id) {
    cm_buffer_add(out, cm_owned_text(call->judgement->earlier_id));
    return;
  }
  cm_buffer_add(out, journal_id);
  cm_buffer_add_string(out, "-");
  cm_buffer_add_integer(out, call->serial);
}

cm_judgement *cm_call_judgement(cm_call *call, const cm_allocator *allocator) {
  if (call->judgement != NULL) return call->judgement;
  call->judgement = cm_allocate(allocator, sizeof *call->judgement);
  if (call->judgement != NULL) *call->judgement = (cm_judgement){.keeps_id = false};
  return call->judgement;
}

void cm_call_clear(cm_call *call, const cm_allocator *allocator) {
  cm_disown(allocator, &call->name);
  cm_disown(allocator, &call->arguments);
  cm_disown(allocator, &call->reply);
  cm_disown(allocator, &call->labels);
  cm_disown(allocator, &call->work.complaint);
  if (call->late != NULL) cm_disown(allocator, &call->late->reply);
  cm_release(allocator, call->late);
  if (call->undo != NULL) cm_disown(allocator, &call->undo->reply);
  cm_release(allocator, call->undo);
  if (call->judgement == NULL) return;
  cm_disown(allocator, &call->judgement->earlier_id);
  cm_disown(allocator, &call->judgement->identity);
  cm_disown(allocator, &call->judgement->generated);
  cm_disown(allocator, &call->judgement->sent_arguments);
  cm_release(allocator, call->judgement);
}
