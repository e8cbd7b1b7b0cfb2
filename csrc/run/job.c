#include "job.h"

#include "clock.h"
#include "commits.h"
#include "ending.h"
#include "keeping.h"
#include "record/show.h"
#include "waits.h"

/* A sleep is worth parking for if it lasts this many times as long as the replay after it, within these
 * bounds. */
#define SLEEP_PER_REPLAY 20
#define LEAST_SLEEP_NS (1000 * CM_NS_PER_MS)
#define SURE_SLEEP_NS (60000 * CM_NS_PER_MS)

void cm_job_unattend(cm_run *run) {
  if (!cm_run_is_job(run) || run->job.is_unattended) return;
  run->job.is_unattended = true;
  /* A replay is held to the timeout. */
  if (!run->replay.is_loading) cm_clock_restart(run);
  run->commits.is_wanted = true;
}

static void leave_caller(cm_run *run) {
  if (!cm_keep_require_whole(run)) return;
  cm_job_unattend(run);
  cm_run_notify(run, CM_NOTICE_UNATTENDED, 0, 0);
  cm_commits_want(run, true);
}

static void end_too_late(cm_run *run, const char *what) {
  cm_buffer message = {.allocator = run->allocator};
  cm_buffer_add_string(&message, what);
  cm_add_member(&message, " the ", run->settings.job_ms);
  cm_buffer_add_string(&message, "ms that a run may take in all (jobs.maxMs).");
  cm_end_in_message(run, "TimeoutError", &message);
}

static bool expects_event(const cm_run *run) {
  return run->calls.under_way > 0 || run->timers.due.count > 0 || run->waits.count > 0;
}

/* A program that has spent half the timeout in one turn is computing, and more time would not help it. */
static bool is_waiting(const cm_run *run) {
  if (cm_guest_is_idle(run)) return expects_event(run);
  return (run->clock.now_ns - run->guest.last_event_ns) / CM_NS_PER_MS < run->settings.timeout_ms / 2;
}

void cm_job_check_deadline(cm_run *run) {
  if (!cm_run_is_job(run) || !cm_run_is_running(run) || !cm_clock_is_up(run) ||
      cm_commits_leave_untouched(run))
    return;
  if (!run->job.is_unattended && is_waiting(run)) leave_caller(run);
  if (run->job.is_unattended && cm_clock_is_up(run)) end_too_late(run, "The program has used up");
}

static bool is_worth_parking(const cm_run *run, uint64_t wake_ns) {
  const uint64_t sleep_ns = wake_ns > run->clock.now_ns ? wake_ns - run->clock.now_ns : 0;
  return sleep_ns >= SURE_SLEEP_NS ||
         (sleep_ns >= LEAST_SLEEP_NS && sleep_ns / SLEEP_PER_REPLAY >= run->dormancy.cpu_ns);
}

/* In a sandbox it may wait for something of its own, so it gets the timeout for that. */
static void check_stall(cm_run *run) {
  const uint64_t timeout_ns = cm_scale_saturating(run->settings.timeout_ms, CM_NS_PER_MS);
  const uint64_t limit_ns = cm_add_saturating(run->guest.last_event_ns, timeout_ns);
  if (run->clock.now_ns < limit_ns) {
    cm_clock_arm(run, limit_ns);
  } else {
    cm_end_in_stop(run, CM_STOP_TIMEOUT, cm_text_of("It waits for a promise that never settles."));
  }
}

void cm_job_check_sleep(cm_run *run) {
  if (!cm_run_is_job(run) || !cm_run_is_running(run) || !cm_guest_is_idle(run)) return;
  if (run->job.is_unattended && !expects_event(run)) check_stall(run);
  if (run->calls.under_way > 0 || !expects_event(run)) return;
  const uint64_t end_ns = cm_scale_saturating(run->settings.job_ms, CM_NS_PER_MS);
  const uint64_t wake_ns = cm_waits_next_ns(run);
  if (!run->job.is_unattended && wake_ns < run->clock.deadline.at_ns) return;
  if (run->waits.count == 0 && wake_ns > end_ns) {
    end_too_late(run, "The program's next timer is due after");
    return;
  }
  if (!run->job.is_unattended) leave_caller(run);
  /* Were the commit that parks it its first, a lost answer would leave in doubt whether there is a job. */
  if (!cm_run_is_running(run) || run->commits.durable_chunks == 0 || !is_worth_parking(run, wake_ns)) return;
  run->job.is_parked = true;
  run->job.wake_ns = wake_ns < end_ns ? wake_ns : end_ns;
  cm_end_in_interruption(run, cm_text_of("it sleeps in the store"));
}

bool cm_job_is_ended_by(const cm_run *run, const cm_message *message) {
  return message->kind == CM_MESSAGE_END &&
         cm_text_equal(cm_owned_text(message->name), cm_owned_text(run->record.run_id));
}

void cm_job_take_messages(cm_run *run, const cm_messages *messages) {
  cm_messages *known = &run->waits.messages;
  while (known->count < messages->count && cm_run_is_running(run)) {
    const cm_message *message = &messages->items[known->count];
    run->waits.may_match = true;
    if (!cm_messages_add(known, run->allocator, message)) {
      cm_end_out_of_memory(run);
    } else if (cm_job_is_ended_by(run, message)) {
      /* It ends as its record stands, so this needs neither an engine nor the run's tools. */
      run->replay.is_loading = false;
      cm_end_in_error(run, cm_owned_text(message->json));
    }
  }
}

void cm_job_survive(cm_run *run) {
  if (cm_run_is_job(run) && run->commits.durable_chunks > 0 && !run->closing.value.failed)
    run->closing.end = CM_END_INTERRUPTION;
}

void cm_job_keep(cm_run *run) {
  run->commits.is_wanted |= cm_run_is_job(run) && run->keeping.is_whole && !cm_commits_leave_untouched(run);
}

bool cm_job_goes_on(const cm_run *run) {
  return cm_run_is_job(run) && run->commits.is_wanted && !cm_commits_leave_untouched(run) &&
         (cm_run_is_running(run) || run->closing.end == CM_END_INTERRUPTION);
}
