#include "closing.h"

#include "calls.h"
#include "carrying.h"
#include "clock.h"
#include "commits.h"
#include "events.h"
#include "keeping.h"
#include "outcome.h"

/* Writes under way get the timeout divided by this. */
#define GRACE_DIVISOR 10

static bool has_unanswered_calls(const cm_run *run) {
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call_state state = cm_run_call(run, id)->state;
    if (state != CM_STATE_ANSWERED && state != CM_STATE_LISTENING) return true;
  }
  return false;
}

/* With a store they also get what is left of the timeout, unless the host is shutting down. */
static void grant_grace(cm_run *run) {
  cm_clock *clock = &run->clock;
  const bool has_time = cm_run_has(run, CM_HAS_STORE) && run->closing.end != CM_END_INTERRUPTION;
  const uint64_t timeout_ns = cm_scale_saturating(run->settings.timeout_ms, CM_NS_PER_MS);
  const uint64_t grace_ns = run->closing.grace_ns > 0 ? run->closing.grace_ns : timeout_ns / GRACE_DIVISOR;
  uint64_t left_ns = has_time ? cm_deadline_left_ns(&clock->deadline, clock->now_ns) : 0;
  if (run->job.is_unattended && left_ns > timeout_ns) left_ns = timeout_ns;
  clock->deadline = cm_deadline_after(clock->now_ns, cm_add_saturating(left_ns, grace_ns));
}

static void release(cm_run *run) {
  cm_closing *closing = &run->closing;
  closing->is_released = true;
  if (closing->end == CM_END_SUCCESS && has_unanswered_calls(run)) {
    /* Our guests wait for every call, so this is a sandbox that does not keep to that. */
    closing->end = CM_END_FAILURE;
    closing->value.length = 0;
    cm_add_stop_error(&closing->value, &run->settings, CM_STOP_ENGINE,
                      cm_text_of("it gave a result while calls were unfinished"));
  }
  cm_run_notify(run, CM_NOTICE_RELEASE, 0, 0);
  cm_events_check_backlog(run);
  cm_commits_withdraw_intents(run);
  grant_grace(run);
}

/* A write between two attempts gets no further one. The host tells of RETRY once any may have taken effect,
 * so one that waits for its rate has done nothing. */
static bool has_writes_in_flight(cm_run *run) {
  bool found = false;
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    cm_call *call = cm_run_call(run, id);
    if (!call->write || call->state != CM_STATE_STARTED) continue;
    const cm_wait wait = (cm_wait)call->work.wait;
    found |= wait == CM_WAIT_NONE || wait == CM_WAIT_PERSON;
    if ((wait != CM_WAIT_RATE && wait != CM_WAIT_CONCURRENCY) || call->work.repeats) continue;
    call->effect = CM_EFFECT_FAILED;
    cm_record_touch(&run->record, id);
  }
  return found;
}

static void report_unfinished(cm_run *run) {
  const cm_text error = run->closing.end == CM_END_PAUSE
                            ? cm_buffer_text(&run->closing.value)
                            : cm_text_of("{\"name\":\"AbortError\",\"message\":\"the run ended first\"}");
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->state == CM_STATE_ANSWERED || call->state == CM_STATE_RECORDED ||
        call->state == CM_STATE_LISTENING)
      continue;
    if (call->state < CM_STATE_HANDED) cm_calls_tell(run, CM_NOTICE_SKIPPED, id);
    cm_run_tell(run, CM_NOTICE_SETTLED, id, call->status, error);
  }
}

void cm_closing_advance(cm_run *run, bool at_once) {
  if (!run->closing.is_released) release(run);
  if (has_writes_in_flight(run) && run->judging.ledger != NULL && !at_once && !cm_clock_is_up(run)) return;
  if (cm_run_has(run, CM_REPORTS_EVENTS)) report_unfinished(run);
  if (run->closing.end <= CM_END_SUCCESS && run->record.event_count > 0 && !run->replay.is_loading)
    cm_carrying_warn_of_untaken(run);
  run->stage = CM_STAGE_ENDED;
  const bool is_kept = run->commits.is_wanted || run->record.attempt > 1 || cm_outcome_is_unfinished(run);
  if (is_kept && !cm_run_has(run, CM_HAS_STORE)) cm_keep_for_ledger(run);
  cm_run_tell(run, CM_NOTICE_ENDED, 0, is_kept && !cm_commits_leave_untouched(run), cm_outcome_error(run));
}
