#include "timers.h"

#include "clock.h"
#include "ending.h"
#include "events.h"
#include "keeping.h"
#include "recalling.h"

/* So that a flood of timers neither holds the host's thread nor piles up at the gate. */
#define MAX_TURNS_AHEAD 1024

void cm_timers_add(cm_run *run, uint64_t delay_ms) {
  if (!cm_keep_afford(run, 0)) return;
  const bool affordable = (uint64_t)run->record.timer_count * (sizeof(cm_timer) + sizeof(cm_ranked)) <=
                          run->settings.memory_bytes;
  cm_timer *timer = affordable ? cm_record_add_timer(&run->record, run->allocator) : NULL;
  if (timer == NULL) {
    cm_end_in_stop(run, CM_STOP_MEMORY, cm_text_of("in its timers"));
  } else {
    timer->delay_ms = delay_ms;
  }
}

void cm_timers_schedule(cm_run *run, uint32_t id) {
  if (!cm_heap_push(&run->timers.due, run->allocator, (cm_ranked){run->record.timers[id - 1].due_ns, id}))
    cm_end_out_of_memory(run);
}

/* A timer that is set beside a call may be its timeout, and must take its full time. */
static bool is_plain_wait(const cm_run *run, uint32_t turn) {
  const cm_record *record = &run->record;
  return record->timer_count == record->timers_armed + 1 && run->calls.under_way + run->waits.count == 0 &&
         turn == record->event_count && record->calls[record->call_count - 1].turn < turn;
}

/* Those of one turn count from one moment, so that a pause between two cannot change their order. */
void cm_timers_arm(cm_run *run, uint32_t turn) {
  cm_record *record = &run->record;
  cm_timers *timers = &run->timers;
  const bool has_credit = timers->credit_ms > 0 && is_plain_wait(run, turn);
  const bool is_slept = record->timer_count == record->timers_armed + 1 && run->calls.under_way == 0 &&
                        cm_recalls_sleep(run, record->timer_count);
  while (record->timers_armed < record->timer_count) {
    cm_timer *timer = &record->timers[record->timers_armed++];
    const uint64_t waited_ms = !has_credit                           ? 0
                               : timers->credit_ms < timer->delay_ms ? timers->credit_ms
                                                                     : timer->delay_ms;
    timers->credit_ms -= waited_ms;
    timers->has_used_credit |= has_credit;
    timer->due_ns = run->clock.now_ns + (is_slept ? 0 : timer->delay_ms - waited_ms) * CM_NS_PER_MS;
    cm_timers_schedule(run, record->timers_armed);
  }
}

uint64_t cm_timers_next_ns(const cm_run *run) {
  const bool guest_lags = run->record.event_count - run->guest.turns_over >= MAX_TURNS_AHEAD;
  return !cm_run_is_running(run) || run->timers.due.count == 0 || guest_lags ? CM_NEVER
                                                                             : run->timers.due.items[0].rank;
}

void cm_timers_fire(cm_run *run, uint64_t until_ns) {
  while (cm_timers_next_ns(run) <= until_ns) cm_events_add_timer(run, cm_heap_pop(&run->timers.due).id);
}

void cm_timers_note_skip(cm_run *run, uint64_t at_ms) {
  const uint64_t now_ms = cm_clock_epoch_ms(run);
  run->timers.credit_ms = at_ms != 0 && at_ms < now_ms ? now_ms - at_ms : 0;
  run->timers.has_used_credit = false;
}

void cm_timers_note_live_call(cm_run *run, const cm_call *call) {
  if (call->write || run->timers.has_used_credit) run->timers.credit_ms = 0;
}
