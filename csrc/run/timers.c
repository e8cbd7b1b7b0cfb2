/* A program's timers. Their firings are events like replies. One that the program has cleared fires all the
 * same, and the guest ignores that. */
#include "state.h"

/* So that a flood of timers neither holds the host's thread nor piles up at the gate. */
#define MAX_TURNS_AHEAD 1024

void cm_timers_add(cm_run *run, cm_text delays) {
  while (delays.length > 0 && run->stage == CM_STAGE_RUNNING) {
    uint64_t delay_ms = 0;
    if (!cm_take_number(&delays, &delay_ms) || delay_ms > UINT32_MAX) {
      cm_run_protocol_broken(run);
      return;
    }
    if (cm_replay_takes_timer(run, delay_ms) || !cm_keep_afford(run, 0)) continue;
    const bool affordable = (uint64_t)run->record.timer_count * (sizeof(cm_timer) + sizeof(cm_ranked)) <=
                            run->settings.memory_bytes;
    cm_timer *timer = affordable ? cm_record_add_timer(&run->record, run->allocator) : NULL;
    if (timer == NULL) {
      cm_run_stop(run, CM_STOP_MEMORY, cm_text_of("in its timers"));
      return;
    }
    timer->delay_ms = (uint32_t)delay_ms;
    cm_history_match_timer(run, run->record.timer_count);
  }
}

void cm_timers_schedule(cm_run *run, uint32_t id) {
  const cm_timer *timer = &run->record.timers[id - 1];
  if (timer->origin.turn != 0) {
    cm_held_add_timer(run, id);
  } else if (!cm_heap_push(&run->timers.due, run->allocator, (cm_ranked){timer->due_ns, id})) {
    cm_run_out_of_memory(run);
  }
}

/* Those of one turn count from one moment, so that a pause between two cannot change their order. */
void cm_timers_arm(cm_run *run) {
  while (run->replay.turns == 0 && run->timers.armed < run->record.timer_count) {
    cm_timer *timer = &run->record.timers[run->timers.armed++];
    timer->due_ns = run->clock.now_ns + timer->delay_ms * CM_NS_PER_MS;
    cm_timers_schedule(run, run->timers.armed);
  }
}

uint64_t cm_timers_next_ns(const cm_run *run) {
  const bool guest_lags = run->record.event_count - run->record.turns_over >= MAX_TURNS_AHEAD;
  return run->stage != CM_STAGE_RUNNING || run->timers.due.count == 0 || guest_lags
             ? CM_NEVER
             : run->timers.due.items[0].rank;
}

void cm_timers_fire(cm_run *run) {
  while (cm_timers_next_ns(run) <= run->clock.now_ns)
    (cm_held_takes_all(run) ? cm_held_add_timer : cm_events_add_timer)(run, cm_heap_pop(&run->timers.due).id);
}
