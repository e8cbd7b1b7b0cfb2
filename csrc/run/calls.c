#include "calls.h"

#include "clock.h"
#include "commits.h"
#include "ending.h"
#include "holding.h"
#include "keeping.h"
#include "recalling.h"
#include "replies.h"
#include "saved_values.h"
#include "steps.h"
#include "timers.h"
#include "tracing.h"
#include "waits.h"

bool cm_calls_read_frame(cm_run *run, const cm_frame *frame, const cm_tool **tool) {
  const uint32_t index = frame->detail & ~CM_RAW;
  *tool = index < cm_catalog_size(run->catalog) ? cm_catalog_tool(run->catalog, index) : NULL;
  const bool is_sound = *tool == NULL ? frame->detail == CM_NO_TOOL && frame->text.length <= CM_PREVIEW_BYTES
                                      : index == frame->detail || (*tool)->raw;
  if (!is_sound) cm_end_in_broken_protocol(run);
  return is_sound;
}

void cm_calls_take_complaint(cm_run *run, cm_call *call) {
  cm_disown(run->allocator, &call->work.complaint);
  call->work.complaint = run->guest.complaint;
  call->work.complaint_is_final = run->guest.complaint_is_final;
  run->guest.complaint = (cm_owned){NULL, 0};
}

static cm_call *add_call(cm_run *run, const cm_frame *frame, const cm_tool *tool) {
  const bool affordable = (uint64_t)run->record.call_count * sizeof(cm_call) <= run->settings.memory_bytes;
  cm_owned text = {NULL, 0};
  cm_call *call = affordable && cm_own(run->allocator, frame->text, &text)
                      ? cm_record_add_call(&run->record, run->allocator)
                      : NULL;
  if (call == NULL) {
    cm_disown(run->allocator, &text);
    cm_end_in_stop(run, CM_STOP_MEMORY, cm_text_of("in the record of its tool calls"));
    return NULL;
  }
  call->turn = frame->id;
  call->start_ns = call->end_ns = run->clock.now_ns;
  cm_calls_take_complaint(run, call);
  *(tool == NULL ? &call->name : &call->arguments) = text;
  call->tool_id = tool != NULL ? tool->id : cm_owned_text(call->name);
  if (tool == NULL) return call;
  call->work.tool = frame->detail & ~CM_RAW;
  call->raw = (frame->detail & CM_RAW) != 0;
  call->write = cm_saved_values_see(run, call) || tool->write;
  call->argument_bytes = text.length;
  if (tool->labels.length > 0) cm_tracing_label(run, run->record.call_count, tool->labels);
  return call;
}

uint32_t cm_calls_admit(cm_run *run, const cm_frame *frame, const cm_tool *tool) {
  if (run->record.call_count >= run->settings.max_calls) {
    cm_end_at_limit(run, CM_LIMIT_CALLS, 0, tool != NULL ? tool->id : frame->text);
  } else if (tool != NULL && frame->text.length > run->settings.max_argument_bytes) {
    cm_end_at_limit(run, CM_LIMIT_ARGUMENTS, frame->text.length, tool->id);
  } else if (cm_keep_afford(run, frame->text.length)) {
    add_call(run, frame, tool);
  }
  return cm_run_is_running(run) ? run->record.call_count : 0;
}

/* For a write that a host had started when it let go of the run. False when it is to run again. */
static bool answer_interrupted(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  bool has_reply = false;
  const cm_verdict verdict = cm_call_verdict(call, &has_reply);
  call->effect = verdict.effect;
  if (!has_reply && cm_effect_is_failure(verdict.effect)) return false;
  call->work.repeats = !has_reply && cm_run_tool(run, call)->idempotent &&
                       cm_ledger_may_repeat_unasked(call->started_at_ms, cm_clock_epoch_ms(run));
  if (call->work.repeats) {
    call->effect = CM_EFFECT_UNKNOWN;
    return false;
  }
  call->work.is_reported = false;
  if (has_reply) {
    call->result_bytes = verdict.rejects ? 0 : verdict.reply.length;
    cm_replies_answer(run, id, verdict.rejects ? CM_CALL_ERROR : CM_CALL_OK, cm_owned_text(verdict.reply));
  } else {
    /* One name to catch, as it is chance whether the last commit came before the tool returned. */
    cm_replies_explain(
        run, id, CM_CALL_ERROR, "UnknownOutcomeError",
        cm_text_of(verdict.effect == CM_EFFECT_DONE
                       ? " took effect, but the run was interrupted before its reply was stored. It is not "
                         "run again: catch this error to go on."
                       : " was under way when the run was interrupted, and may or may not have taken effect. "
                         "It is not run again: find out with a read, and catch this error to go on."));
  }
  return true;
}

/* False when the call is to be made. A `waitFor` that had a signal takes that again. */
static bool answer_recalled(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  const cm_call *earlier = cm_recalled_call(run, id);
  if (earlier == NULL || (cm_is_wait(run, call) && earlier->status == CM_CALL_OK)) return false;
  call->work.is_reported = false;
  call->result_bytes = earlier->result_bytes;
  cm_tracing_label(run, id, cm_owned_text(earlier->labels));
  cm_replies_answer(run, id, earlier->status, cm_owned_text(earlier->reply));
  return true;
}

void cm_calls_dispatch(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  const cm_tool *tool = cm_run_tool(run, call);
  const cm_text complaint = cm_owned_text(call->work.complaint);
  call->work.is_reported = true;
  if (tool == NULL) {
    cm_replies_refuse(run, id, CM_CALL_NOT_ALLOWED, "NotAllowedError", complaint);
    return;
  }
  if (answer_recalled(run, id) || (cm_is_preview(run) && cm_holding_takes_call(run, id))) return;
  if (cm_is_wait(run, call)) {
    cm_waits_open(run, id);
    return;
  }
  if (call->write && (call->effect != CM_EFFECT_NONE || call->late != NULL) && answer_interrupted(run, id))
    return;
  call->status = CM_CALL_SKIPPED;
  if (!call->work.repeats) call->effect = CM_EFFECT_NONE;
  if (complaint.length > 0 && (call->work.complaint_is_final || !tool->has_own_validator)) {
    cm_replies_refuse(run, id, CM_CALL_INVALID, "ValidationError", complaint);
    return;
  }
  cm_step(run, id, CM_STATE_UNJUDGED);
  cm_queue_push(run, &run->calls.unjudged, id);
  if (run->calls.argument_bytes > run->settings.memory_bytes)
    cm_end_in_stop(run, CM_STOP_MEMORY, cm_text_of("in the arguments of unfinished tool calls"));
}

/* A call that the program made on seeing a failure is meant in spite of it. */
static bool is_in_doubt(const cm_run *run, uint32_t id) {
  const cm_guest *guest = &run->guest;
  if (run->replay.turns != 0) return true;
  return guest->turns_over < guest->doubtful_turn && cm_run_call(run, id)->turn < guest->doubtful_turn;
}

static bool has_slot(const cm_run *run) { return run->calls.with_host < run->settings.max_concurrent_calls; }

bool cm_calls_await_guest(const cm_run *run) {
  return run->calls.blocked.first != 0 || (run->calls.queued.first != 0 && has_slot(run));
}

void cm_calls_tell(cm_run *run, cm_notice_kind kind, uint32_t id) {
  const cm_call *call = cm_run_call(run, id);
  const bool keeps_id = call->judgement != NULL && call->judgement->keeps_id;
  const bool needs_clearance =
      cm_needs_plan(run, call) || call->question != 0 || cm_is_behind_pending(run, call);
  const uint32_t marks = (call->raw ? CM_MARK_RAW : 0U) | (call->write ? CM_MARK_WRITE : 0U) |
                         (keeps_id ? CM_MARK_KEEPS_ID : 0U) |
                         (needs_clearance ? CM_MARK_NEEDS_CLEARANCE : 0U);
  const cm_notice notice = {.kind = kind,
                            .id = id,
                            .detail = call->work.tool * CM_MARKS_END + marks,
                            .extra = call->serial,
                            .text = cm_call_sent_arguments(call)};
  run->host.notify(run->host.carrier.context, &notice);
}

static void hand_over(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  cm_step(run, id, CM_STATE_HANDED);
  call->start_ns = run->clock.now_ns;
  cm_timers_note_live_call(run, call);
  cm_calls_tell(run, CM_NOTICE_CALL, id);
  cm_keep_arguments(run, call);
}

void cm_calls_advance(cm_run *run) {
  cm_calls *calls = &run->calls;
  if (!cm_run_is_running(run)) return;
  while (calls->blocked.first != 0 && !is_in_doubt(run, calls->blocked.first)) {
    const uint32_t id = cm_queue_pop(run, &calls->blocked);
    cm_step(run, id, CM_STATE_HANDED);
    cm_run_notify(run, CM_NOTICE_MAY_START, id, 0);
  }
  while (calls->queued.first != 0 && has_slot(run) && !is_in_doubt(run, calls->queued.first))
    hand_over(run, cm_queue_pop(run, &calls->queued));
}

cm_start cm_calls_start(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  if (!cm_run_is_running(run) || cm_clock_is_up(run)) return CM_START_NEVER;
  if (call->state == CM_STATE_STARTED) return CM_START_GO; /* another attempt */
  const cm_decision *decision = cm_record_decision(&run->record, call);
  if (cm_needs_plan(run, call) && (decision == NULL || !decision->approved)) {
    cm_end_in_broken_protocol(run);
    return CM_START_NEVER;
  }
  if (is_in_doubt(run, id)) {
    cm_step(run, id, CM_STATE_BLOCKED);
    cm_queue_push(run, &run->calls.blocked, id);
    return CM_START_LATER;
  }
  if (call->write && cm_run_has(run, CM_HAS_STORE) && !call->has_intent) {
    if (!cm_keep_require_whole(run)) return CM_START_NEVER;
    cm_commits_await_intent(run, id);
    return CM_START_LATER;
  }
  cm_step(run, id, CM_STATE_STARTED);
  call->has_intent = call->write;
  call->status = CM_CALL_ABORTED;
  call->effect = CM_EFFECT_UNKNOWN;
  if (call->start_order == 0) call->start_order = ++run->record.start_count;
  if (call->write && call->started_at_ms == 0) call->started_at_ms = cm_clock_epoch_ms(run);
  return CM_START_GO;
}

/* A timer that is not yet due is not waited for, or a race between a call and a timeout could never be
 * approved. */
bool cm_calls_are_all_pending(const cm_run *run) {
  return run->calls.pending_count > 0 && run->calls.under_way == 0 && cm_guest_is_idle(run);
}
