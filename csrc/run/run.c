/* The host's functions. Each that can change a run does its work between `enter`, which brings the run up to
 * the present, and `leave`, which does all that has become possible. */
#include "approvals.h"
#include "calls.h"
#include "clock.h"
#include "closing.h"
#include "commits.h"
#include "dormancy.h"
#include "earlier.h"
#include "ending.h"
#include "events.h"
#include "frames.h"
#include "holding.h"
#include "job.h"
#include "judging.h"
#include "keeping.h"
#include "logs.h"
#include "outcome.h"
#include "progress.h"
#include "record/journal.h"
#include "replay.h"
#include "replies.h"
#include "report.h"
#include "timers.h"
#include "tracing.h"
#include "waits.h"

cm_run *cm_run_new(const cm_host *host, const cm_catalog *catalog, const cm_settings *settings) {
  const cm_allocator *allocator = host->carrier.allocator;
  cm_run *run = cm_allocate(allocator, sizeof(cm_run));
  if (run == NULL) return NULL;
  *run = (cm_run){.host = *host,
                  .allocator = allocator,
                  .catalog = catalog,
                  .settings = *settings,
                  .record.attempt = 1,
                  .logs.remarks.allocator = allocator,
                  .closing.value.allocator = allocator,
                  .answer.allocator = allocator};
  run->keeping.is_whole = cm_run_has(run, CM_KEEPS_RECORD) || cm_run_has(run, CM_HAS_STORE);
  cm_clock_start(run);
  return run;
}

void cm_run_free(cm_run *run) {
  if (run == NULL) return;
  cm_record_clear(&run->record, run->allocator);
  cm_replay_clear(run);
  cm_judging_clear(run);
  cm_tracing_clear(run);
  cm_holding_clear(run);
  cm_logs_clear(run);
  cm_release(run->allocator, run->timers.due.items);
  cm_release(run->allocator, run->waits.open);
  cm_messages_clear(&run->waits.messages, run->allocator);
  cm_release(run->allocator, run->calls.lanes);
  cm_disown(run->allocator, &run->program);
  cm_disown(run->allocator, &run->guest.complaint);
  cm_disown(run->allocator, &run->guest.shapes);
  cm_buffer_clear(&run->closing.value);
  cm_buffer_clear(&run->answer);
  cm_release(run->allocator, run);
}

/* Returns whether the run is still running. */
static bool enter(cm_run *run) {
  if (run->stage == CM_STAGE_ENDED) return false;
  cm_clock_advance(run);
  cm_job_check_deadline(run);
  if (!cm_clock_is_up(run)) cm_waits_fire(run);
  return cm_run_is_running(run);
}

/* Whether anything depends on knowing that the guest has dealt with its events. */
static bool wants_sync(const cm_run *run) {
  const bool timers_wait = run->timers.due.count > 0 && cm_timers_next_ns(run) == CM_NEVER;
  /* A run that has written will write again, and asking ahead saves its next intent a round trip. */
  return run->guest.backlogged || timers_wait || cm_calls_await_guest(run) ||
         cm_clock_waits_only_for_people(run) || run->commits.is_wanted || cm_run_is_job(run);
}

static void advance(cm_run *run) {
  cm_waits_fire(run);
  cm_judging_advance(run);
  cm_calls_advance(run);
  if (!cm_run_is_running(run)) return;
  cm_commits_ask(run);
  if (cm_calls_are_all_pending(run)) {
    cm_end_in_pause(run);
    return;
  }
  (cm_is_preview(run) ? cm_holding_advance : cm_job_check_sleep)(run);
  if (!cm_run_is_running(run)) return;
  cm_events_check_backlog(run);
  if (wants_sync(run)) cm_events_sync(run);
  cm_dormancy_check(run);
}

static void leave_without_timeout(cm_run *run) {
  if (cm_run_is_running(run) && !cm_clock_is_up(run)) advance(run);
  if (run->stage == CM_STAGE_CLOSING) cm_closing_advance(run, false);
  if (run->stage == CM_STAGE_ENDED) return;
  const uint64_t timer_ns = cm_waits_next_ns(run);
  const uint64_t dormancy_ns = cm_dormancy_due_ns(run);
  /* A dormancy that is overdue waits for the guest, not for a tick. */
  cm_clock_arm(run, dormancy_ns > run->clock.now_ns && dormancy_ns < timer_ns ? dormancy_ns : timer_ns);
}

static void leave(cm_run *run) {
  cm_job_check_deadline(run);
  if (cm_run_is_running(run) && cm_clock_is_up(run)) cm_clock_time_out(run);
  leave_without_timeout(run);
}

static cm_buffer *new_answer(cm_run *run) {
  cm_buffer_clear(&run->answer);
  return &run->answer;
}

static cm_text answer_of(const cm_run *run) {
  return run->answer.failed ? cm_text_of("") : cm_buffer_text(&run->answer);
}

void cm_run_begin(cm_run *run, cm_text run_id, cm_text program) {
  if (run->record.run_id.length > 0) return;
  run->record.began_at_ms = cm_clock_epoch_ms(run);
  if (!cm_own(run->allocator, run_id, &run->record.run_id) ||
      !cm_own(run->allocator, program, &run->program)) {
    cm_end_out_of_memory(run);
  } else {
    cm_judging_begin(run);
  }
}

void cm_run_load(cm_run *run, cm_sequel sequel, uint32_t attempt_count, cm_text journal) {
  if (enter(run)) cm_replay_load(run, sequel, attempt_count, journal);
}

void cm_run_permit(cm_run *run, bool repeats, cm_text name) { cm_judging_permit(run, repeats, name); }

void cm_run_add_earlier(cm_run *run, bool even_if_finished, cm_text journal) {
  if (enter(run) && !run->judging.is_open) cm_earlier_add_journal(run, journal, even_if_finished);
  leave(run);
}

void cm_run_open_ledger(cm_run *run) {
  if (enter(run)) cm_judging_open(run);
  leave(run);
}

void cm_run_identify(cm_run *run, uint32_t id, cm_text identity) {
  if (enter(run)) cm_judging_identify(run, id, identity);
  leave(run);
}

static void lose_engine(cm_run *run) {
  if (run->guest.engine == CM_ENGINE_ATTACHED) run->guest.engine = CM_ENGINE_MISSED;
}

void cm_run_attach(cm_run *run, cm_text start) {
  lose_engine(run);
  const bool is_running = enter(run);
  if (run->guest.engine == CM_ENGINE_AWAITED) cm_clock_leave_queue(run);
  if (run->past.journal_id.length > 0 && run->judging.ledger != NULL && !run->judging.is_open) {
    cm_end_in_broken_protocol(run);
  } else if (is_running) {
    run->guest.engine = CM_ENGINE_ATTACHED;
    run->clock.attached_ns = run->guest.last_event_ns = run->clock.now_ns;
    if (run->record.event_count > 0) {
      cm_replay_begin(run, start);
    } else {
      cm_approvals_carry_standing(run);
      cm_events_add_start(run, start);
      if (run->commits.is_wanted) cm_commits_want(run, true);
    }
  }
  leave(run);
}

void cm_run_detach(cm_run *run) {
  lose_engine(run);
  enter(run);
  leave(run);
}

void cm_run_yield(cm_run *run) {
  if (run->dormancy.yields) return;
  enter(run);
  run->dormancy.yields = true;
  leave_without_timeout(run);
}

void cm_run_receive(cm_run *run, uint32_t type, uint32_t id, uint32_t detail, cm_text text) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = text};
  if (enter(run) && run->guest.engine == CM_ENGINE_ATTACHED) cm_frames_take(run, &frame);
  /* Behind a late log there may be a result that came in time. The host's tick ends the run if not. */
  (type == CM_FRAME_GATE_CALL || type == CM_FRAME_GATE_CALLS ? leave : leave_without_timeout)(run);
}

void cm_run_tick(cm_run *run) {
  enter(run);
  run->clock.tick_ns = CM_NEVER;
  if (run->settings.program_bytes > run->settings.max_program_bytes)
    cm_end_at_limit(run, CM_LIMIT_PROGRAM, run->settings.program_bytes, cm_text_of(""));
  leave(run);
}

cm_text cm_run_call_id(cm_run *run, uint32_t id) {
  const cm_call *call = cm_record_find_call(&run->record, id);
  cm_buffer *out = new_answer(run);
  if (call != NULL) cm_call_add_id(out, call, cm_run_journal_id(run));
  if (out->failed) cm_end_out_of_memory(run);
  return answer_of(run);
}

/* Enters the run, and says whether the host may speak of the call, which must be in one of two states. Once
 * the run has ended, only a write still matters. */
static bool enter_call(cm_run *run, uint32_t id, cm_call_state state, cm_call_state other_state) {
  enter(run);
  const cm_call *call = cm_record_find_call(&run->record, id);
  if (call == NULL || (call->state != state && call->state != other_state)) {
    cm_end_in_broken_protocol(run);
    return false;
  }
  if (run->stage != CM_STAGE_ENDED) return true;
  /* The outcome tells of the run as it was when it ended, as its trace and its events do. */
  cm_outcome_conclude(run);
  return call->write && call->state == CM_STATE_STARTED;
}

void cm_run_wait(cm_run *run, uint32_t id, cm_wait wait) {
  if (wait >= CM_WAIT_TOOL) wait = CM_WAIT_NONE;
  if (id == 0) {
    enter(run);
    run->clock.unattached = wait;
  } else if (enter_call(run, id, CM_STATE_HANDED, CM_STATE_STARTED)) {
    cm_clock_set_wait(run, id, wait);
  }
  leave(run);
}

void cm_run_label(cm_run *run, uint32_t id, cm_text labels) {
  if (enter_call(run, id, CM_STATE_HANDED, CM_STATE_STARTED)) cm_tracing_label(run, id, labels);
  leave(run);
}

cm_text cm_run_steering(cm_run *run, uint32_t id, cm_text json) {
  cm_buffer *out = new_answer(run);
  if (enter_call(run, id, CM_STATE_HANDED, CM_STATE_HANDED)) cm_tracing_add_steering(out, run, id, json);
  leave(run);
  return answer_of(run);
}

cm_text cm_run_labels(cm_run *run) { return cm_owned_text(run->tracing.met); }

cm_text cm_run_origins(cm_run *run, cm_text json) {
  cm_buffer *out = new_answer(run);
  if (enter(run)) cm_tracing_add_origins(out, run, json);
  leave(run);
  return answer_of(run);
}

cm_text cm_run_writes_from(cm_run *run, uint32_t first) {
  cm_tracing_add_writes(new_answer(run), run, first);
  return answer_of(run);
}

cm_text cm_run_shown(cm_run *run, uint32_t id) {
  const cm_call *call = cm_record_find_call(&run->record, id);
  const cm_question *question = call != NULL ? cm_record_question(&run->record, call) : NULL;
  return question != NULL ? cm_owned_text(question->shown) : cm_text_of("");
}

cm_clearance cm_run_clear(cm_run *run, uint32_t id, cm_need need, cm_text shown) {
  const bool applies = enter_call(run, id, CM_STATE_HANDED, CM_STATE_HANDED) && cm_run_is_running(run);
  const cm_clearance clearance = !applies || need >= CM_NEED_COUNT ? CM_CLEARANCE_SETTLED
                                 : cm_needs_plan(run, cm_run_call(run, id))
                                     ? cm_holding_clearance(run, id, need, shown)
                                     : cm_approvals_clearance(run, id, need, shown);
  leave(run);
  return cm_run_is_running(run) ? clearance : CM_CLEARANCE_SETTLED;
}

void cm_run_decide(cm_run *run, uint32_t id, cm_text decision) {
  const bool is_carried = run->past.restarted != NULL && run->guest.engine == CM_ENGINE_AWAITED;
  if (enter(run)) cm_approvals_decide(run, is_carried ? run->past.restarted : &run->record, id, decision);
  leave(run);
}

void cm_run_postpone(cm_run *run, uint32_t id) {
  if (enter_call(run, id, CM_STATE_HANDED, CM_STATE_HANDED)) cm_approvals_postpone(run, id);
  leave(run);
}

cm_start cm_run_start(cm_run *run, uint32_t id) {
  const cm_start answer =
      enter_call(run, id, CM_STATE_HANDED, CM_STATE_STARTED) ? cm_calls_start(run, id) : CM_START_NEVER;
  leave(run);
  return answer;
}

void cm_run_returned(cm_run *run, uint32_t id) {
  if (enter_call(run, id, CM_STATE_STARTED, CM_STATE_STARTED)) cm_replies_take_return(run, id);
  leave(run);
}

static cm_effect known(cm_effect effect) {
  return effect > CM_EFFECT_NONE && effect < CM_EFFECT_COUNT ? effect : CM_EFFECT_UNKNOWN;
}

void cm_run_reply(cm_run *run, uint32_t id, cm_effect effect, cm_text json) {
  if (enter_call(run, id, CM_STATE_STARTED, CM_STATE_STARTED))
    cm_replies_take_result(run, id, known(effect), json, json.length);
  leave(run);
}

void cm_run_reply_too_large(cm_run *run, uint32_t id, uint32_t bytes) {
  if (enter_call(run, id, CM_STATE_STARTED, CM_STATE_STARTED))
    cm_replies_take_result(run, id, CM_EFFECT_DONE, cm_text_of(""), bytes > 0 ? bytes : 1);
  leave(run);
}

void cm_run_reject(cm_run *run, uint32_t id, cm_effect effect, cm_text error) {
  if (enter_call(run, id, CM_STATE_HANDED, CM_STATE_STARTED))
    cm_replies_take_error(run, id, known(effect), error);
  leave(run);
}

void cm_run_refuse(cm_run *run, uint32_t id, cm_call_status status, cm_text message) {
  if (enter_call(run, id, CM_STATE_HANDED, CM_STATE_STARTED))
    cm_replies_take_refusal(run, id, status, message);
  leave(run);
}

void cm_run_stop(cm_run *run, cm_stop stop, cm_text cause) {
  const bool was_running = enter(run);
  cm_end_in_stop(run, stop, cause);
  if (was_running && stop == CM_STOP_ENGINE) cm_job_survive(run);
  /* Whoever aborts a run does not want to wait for its writes. */
  if (stop == CM_STOP_ABORT && run->stage == CM_STAGE_CLOSING) cm_closing_advance(run, true);
  leave(run);
}

void cm_run_fail(cm_run *run, cm_text error) {
  enter(run);
  cm_end_in_error(run, error);
  leave(run);
}

void cm_run_interrupt(cm_run *run, cm_text cause) {
  if (enter(run)) cm_job_keep(run);
  cm_end_in_interruption(run, cause);
  leave(run);
}

void cm_run_drain(cm_run *run, uint32_t grace_ms, cm_text cause) {
  enter(run);
  run->closing.grace_ns = grace_ms * CM_NS_PER_MS + 1;
  if (run->stage == CM_STAGE_CLOSING)
    run->clock.deadline = cm_deadline_after(run->clock.now_ns, run->closing.grace_ns);
  cm_run_interrupt(run, cause);
}

void cm_run_let_go(cm_run *run, cm_text error) {
  if (enter(run)) {
    cm_end_in_error(run, error);
    cm_job_survive(run);
  }
  leave(run);
}

void cm_run_unattend(cm_run *run) {
  if (enter(run)) cm_job_unattend(run);
}

void cm_run_read_messages(cm_run *run, cm_text text) {
  if (enter(run)) {
    cm_journal journal = {.attempts = NULL};
    cm_buffer problem = {.allocator = run->allocator};
    /* Those before any damage count, and whoever next loads the run hears of that. */
    if (cm_journal_read(&journal, run->allocator, text, 0, &problem) == CM_NOMEM) cm_end_out_of_memory(run);
    cm_job_take_messages(run, &journal.messages);
    cm_buffer_clear(&problem);
    cm_journal_clear(&journal, run->allocator);
  }
  leave(run);
}

cm_text cm_run_progress(cm_run *run) {
  cm_add_progress(new_answer(run), run);
  return answer_of(run);
}

void cm_run_forget(cm_run *run) {
  if (enter(run)) cm_keep_give_up(run, CM_LIMIT_RECORDS);
  leave_without_timeout(run);
}

void cm_run_set_terms(cm_run *run, cm_text terms) {
  if (run->record.saved.chunks > 0 || cm_own(run->allocator, terms, &run->record.terms)) return;
  run->keeping.is_whole = false;
  cm_end_out_of_memory(run);
  leave(run);
}

cm_text cm_run_chunk(cm_run *run) {
  enter(run);
  if (run->stage == CM_STAGE_ENDED) cm_outcome_conclude(run);
  cm_commits_add_chunk(new_answer(run), run);
  leave_without_timeout(run);
  return answer_of(run);
}

void cm_run_committed(cm_run *run) {
  enter(run);
  cm_commits_confirm(run);
  leave(run);
}

cm_text cm_run_late_chunk(cm_run *run) {
  run->commits.has_told_of_reply = false;
  cm_journal_add_late_chunk(new_answer(run), &run->record, run->commits.durable_chunks);
  return answer_of(run);
}

void cm_run_log(cm_run *run, cm_text entry) {
  cm_logs_add(run, entry, entry.length);
  cm_disown(run->allocator, &run->record.outcome);
  leave_without_timeout(run);
}

void cm_run_warn(cm_run *run, cm_text warning) {
  cm_logs_warn(run, warning);
  leave_without_timeout(run);
}

void cm_run_remark(cm_run *run, cm_text remark) { cm_logs_remark(run, remark); }

void cm_run_note_saved_result(cm_run *run, cm_text key, cm_text problem) {
  if (run->stage == CM_STAGE_ENDED) cm_outcome_note_saved_result(run, key, problem);
}

void cm_run_note_unsaved(cm_run *run, cm_text name, cm_text message) {
  if (run->stage == CM_STAGE_ENDED) cm_outcome_note_unsaved(run, name, message);
}

cm_text cm_run_outcome(cm_run *run) {
  return run->stage == CM_STAGE_ENDED ? cm_outcome_conclude(run) : cm_text_of("");
}

cm_text cm_run_summary(cm_run *run) {
  cm_buffer *out = new_answer(run);
  if (run->stage == CM_STAGE_ENDED) cm_outcome_add_summary(out, run);
  return answer_of(run);
}

cm_text cm_run_trace(cm_run *run) {
  cm_add_trace(new_answer(run), run);
  return answer_of(run);
}
