#include "clock.h"

#include "ending.h"
#include "tally.h"

/* A timer that fires later than this was held up by the host's event loop. */
#define MAX_TIMER_LAG_NS (25 * CM_NS_PER_MS)

/* `$` stands for a tool's id. What follows `|` is left out once the run has made a write, since it is then
 * told to send the whole program again. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long sentences take two lines */
static const char *const WHERE_TIME_WENT[CM_WAIT_COUNT] = {
    [CM_WAIT_NONE] =
        "Look for a loop that never ends or a promise that never settles.| Run independent calls with "
        "Promise.all, or do less in one run.",
    [CM_WAIT_PERSON] = "It went on working while $ waited for a person.",
    [CM_WAIT_RATE] =
        "Most of the time went to waiting for the rate limit of $.| Make fewer calls in one run.",
    [CM_WAIT_SERIAL] =
        "Most of the time went to waiting for the serial group of $, which another run was using.",
    [CM_WAIT_CONCURRENCY] = "Most of the time went to waiting for the concurrency limit of $.",
    [CM_WAIT_RETRY] = "Most of the time went to waiting between attempts of $, which kept failing.",
    [CM_WAIT_QUEUE] =
        "Most of the time went to waiting in the host's queue, which is no fault of the program.",
    [CM_WAIT_SANDBOX] = "Most of the time went to waiting for a sandbox, which is no fault of the program.",
    [CM_WAIT_CHECK] = "Most of the time went to checking the program before it ran.",
    [CM_WAIT_TOOL] =
        "Most of the time went to calls of $.| Ask it for less, run independent calls with Promise.all, or "
        "do less in one run.",
    [CM_WAIT_TIMER] =
        "Most of the time went to the program's own timers. Wait less, and look for a loop that never ends.",
    [CM_WAIT_STORE] = "Most of the time went to waiting for the store, which is no fault of the program.",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
static const char STORE_IS_DOWN[] =
    "{\"name\":\"StoreError\",\"message\":\"The store did not answer within the run's timeout, so no further "
    "write was started.\"}";
static const char SERIAL_TOOL[] =
    "Most of the time went to calls of $, which run one at a time (serial).| Do less in one run.";

static uint64_t timeout_ns(const cm_run *run) {
  return cm_scale_saturating(run->settings.timeout_ms, CM_NS_PER_MS);
}

void cm_clock_start(cm_run *run) {
  cm_clock *clock = &run->clock;
  const cm_carrier *carrier = &run->host.carrier;
  clock->now_ns = cm_scale_saturating(run->settings.spent_us, 1000);
  /* These wrap around when a clock is younger than the run; only sums and differences are ever used. */
  clock->origin_ns = carrier->now_ns(carrier->context) - clock->now_ns;
  clock->origin_ms = run->settings.epoch_ms - clock->now_ns / CM_NS_PER_MS;
  clock->deadline = cm_deadline_after(0, timeout_ns(run));
  clock->tick_ns = CM_NEVER;
  clock->unattached = CM_WAIT_QUEUE;
}

void cm_clock_skip(cm_run *run, uint64_t span_ns) {
  cm_clock *clock = &run->clock;
  clock->origin_ns -= span_ns;
  clock->origin_ms -= span_ns / CM_NS_PER_MS;
  clock->now_ns += span_ns;
  clock->deadline.at_ns = cm_add_saturating(clock->deadline.at_ns, span_ns);
  clock->tick_ns = CM_NEVER;
}

void cm_clock_restart(cm_run *run) {
  run->clock.lag_ns = 0;
  run->clock.deadline = run->job.is_unattended
                            ? cm_deadline_after(0, cm_scale_saturating(run->settings.job_ms, CM_NS_PER_MS))
                            : cm_deadline_after(run->clock.now_ns, timeout_ns(run));
}

void cm_clock_leave_queue(cm_run *run) {
  cm_clock *clock = &run->clock;
  clock->deadline.at_ns = cm_add_saturating(clock->deadline.at_ns, clock->spent_ns[CM_WAIT_QUEUE]);
  clock->spent_ns[CM_WAIT_QUEUE] = 0;
}

uint64_t cm_clock_epoch_ms(const cm_run *run) {
  return run->clock.origin_ms + run->clock.now_ns / CM_NS_PER_MS;
}

uint64_t cm_clock_ns_at(const cm_run *run, uint64_t epoch_ms) {
  const uint64_t origin_ms = run->clock.origin_ms;
  return epoch_ms > origin_ms ? cm_scale_saturating(epoch_ms - origin_ms, CM_NS_PER_MS) : 0;
}

static cm_wait present_wait(const cm_run *run) {
  const cm_clock *clock = &run->clock;
  if (run->guest.engine == CM_ENGINE_AWAITED) return clock->unattached;
  if (run->commits.committing.first != 0 || (run->judging.is_requested && !run->judging.is_open))
    return CM_WAIT_STORE;
  for (cm_wait wait = CM_WAIT_RATE; wait <= CM_WAIT_RETRY; wait++) {
    if (clock->waiting[wait] > 0) return wait;
  }
  if (run->calls.with_host > clock->waiting[CM_WAIT_PERSON]) return CM_WAIT_TOOL;
  return run->timers.due.count > 0 && cm_guest_is_idle(run) ? CM_WAIT_TIMER : CM_WAIT_NONE;
}

/* While one of the run's tools is at work, it may be what blocks the host. */
static uint64_t timer_lag_ns(const cm_run *run, uint64_t now_ns) {
  if (!cm_run_is_running(run) || run->timers.due.count == 0 || run->calls.under_way > 0) return 0;
  const uint64_t due_ns = run->timers.due.items[0].rank;
  if (due_ns < run->clock.now_ns || due_ns >= run->clock.deadline.at_ns) return 0;
  return now_ns > due_ns + MAX_TIMER_LAG_NS ? now_ns - due_ns : 0;
}

void cm_clock_advance(cm_run *run) {
  cm_clock *clock = &run->clock;
  const uint64_t now_ns = run->host.carrier.now_ns(run->host.carrier.context) - clock->origin_ns;
  if (!clock->deadline.paused) {
    const uint64_t lag_ns = timer_lag_ns(run, now_ns);
    clock->deadline.at_ns = cm_add_saturating(clock->deadline.at_ns, lag_ns);
    clock->lag_ns += lag_ns;
    clock->spent_ns[present_wait(run)] += now_ns - clock->now_ns - lag_ns;
  }
  clock->now_ns = now_ns;
}

void cm_clock_forfeit_lag(cm_run *run) {
  run->clock.deadline.at_ns -= run->clock.lag_ns;
  run->clock.lag_ns = 0;
}

bool cm_clock_is_up(const cm_run *run) {
  return cm_deadline_left_ns(&run->clock.deadline, run->clock.now_ns) == 0;
}

bool cm_clock_waits_only_for_people(const cm_run *run) {
  return run->calls.with_host > 0 && run->calls.with_host == run->clock.waiting[CM_WAIT_PERSON];
}

void cm_clock_set_wait(cm_run *run, uint32_t id, cm_wait wait) {
  cm_call *call = cm_run_call(run, id);
  if (call->work.wait != CM_WAIT_NONE) run->clock.waiting[call->work.wait]--;
  if (wait != CM_WAIT_NONE) run->clock.waiting[wait]++;
  run->clock.latest_waiter[wait] = id;
  call->work.wait = (uint8_t)wait;
}

void cm_clock_arm(cm_run *run, uint64_t due_ns) {
  cm_clock *clock = &run->clock;
  const bool stands_still = cm_run_is_running(run) && !cm_clock_is_up(run) &&
                            (run->guest.engine == CM_ENGINE_MISSED ||
                             (cm_clock_waits_only_for_people(run) && cm_guest_is_idle(run)));
  cm_deadline_set_paused(&clock->deadline, stands_still, clock->now_ns);
  if (!stands_still && clock->deadline.at_ns < due_ns) due_ns = clock->deadline.at_ns;
  if (due_ns >= clock->tick_ns) return;
  clock->tick_ns = due_ns;
  const uint64_t wait_ms = due_ns > clock->now_ns ? (due_ns - clock->now_ns - 1) / CM_NS_PER_MS + 1 : 0;
  cm_run_notify(run, CM_NOTICE_TICK, wait_ms < INT32_MAX ? (uint32_t)wait_ms : INT32_MAX, 0);
}

static const cm_call *slowest_tool(const cm_run *run) {
  cm_tallies tallies;
  cm_tally(run, false, cm_call_duration_ns, &tallies);
  size_t slowest = 0;
  for (size_t at = 1; at < tallies.count; at++) {
    if (tallies.of[at].amount > tallies.of[slowest].amount) slowest = at;
  }
  return tallies.count > 0 ? tallies.of[slowest].first : NULL;
}

static bool is_store_down(const cm_run *run, cm_wait most) {
  if (run->judging.is_requested && !run->judging.is_open) return most == CM_WAIT_STORE;
  return run->commits.committing.first != 0 &&
         run->clock.now_ns - run->commits.flushed_ns >= run->clock.spent_ns[most] / 2;
}

static bool has_made_write(const cm_run *run) {
  for (uint32_t id = 1; id <= run->record.call_count && run->judging.ledger != NULL; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->write && call->effect == CM_EFFECT_DONE && !call->was_skipped) return true;
  }
  return false;
}

void cm_clock_time_out(cm_run *run) {
  if (!cm_run_is_running(run)) return;
  const cm_clock *clock = &run->clock;
  cm_wait most = CM_WAIT_NONE;
  for (cm_wait wait = CM_WAIT_NONE; wait < CM_WAIT_COUNT; wait++) {
    if (clock->spent_ns[wait] > clock->spent_ns[most]) most = wait;
  }
  if (is_store_down(run, most)) cm_end_in_error(run, cm_text_of(STORE_IS_DOWN));
  const cm_call *call = most == CM_WAIT_TOOL ? slowest_tool(run)
                                             : cm_record_find_call(&run->record, clock->latest_waiter[most]);
  const cm_tool *tool = most == CM_WAIT_TOOL && call != NULL ? cm_run_tool(run, call) : NULL;
  cm_buffer cause = {.allocator = run->allocator};
  for (const char *at = tool != NULL && tool->lane != 0 ? SERIAL_TOOL : WHERE_TIME_WENT[most]; *at != '\0';
       at++) {
    if (*at == '|' && has_made_write(run)) break;
    if (*at == '$') cm_buffer_add(&cause, call != NULL ? call->tool_id : cm_text_of("a tool"));
    if (*at != '$' && *at != '|') cm_buffer_add(&cause, (cm_text){at, 1});
  }
  cm_end_in_stop(run, CM_STOP_TIMEOUT, cm_buffer_text(&cause));
  cm_buffer_clear(&cause);
}
