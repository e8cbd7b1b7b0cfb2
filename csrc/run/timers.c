/* A program's timers. Their firings are events like replies. One that the program has cleared fires all the
 * same, and the guest ignores that. */
#include "state.h"

/* So that a flood of timers neither holds the host's thread nor piles up at the gate. */
#define MAX_TURNS_AHEAD 1024

void cm_timers_add(cm_run *run, cm_text delays) {
  cm_timers *timers = &run->timers;
  while (delays.length > 0) {
    uint64_t delay_ms = 0;
    if (!cm_take_number(&delays, &delay_ms) || delay_ms > UINT32_MAX) {
      cm_run_protocol_broken(run);
      return;
    }
    const bool affordable =
        (uint64_t)timers->count * (sizeof(cm_timer) + sizeof(cm_ranked)) <= run->settings.memory_bytes;
    cm_timer *all = affordable
                        ? cm_grow(run->allocator, timers->all, timers->count, &timers->capacity, sizeof *all)
                        : NULL;
    if (all == NULL) {
      cm_run_stop(run, CM_STOP_MEMORY, cm_text_of("in its timers"));
      return;
    }
    timers->all = all;
    all[timers->count++] = (cm_timer){.delay_ms = (uint32_t)delay_ms};
  }
}

/* Those of one turn count from one moment, so that a pause between two cannot change their order. */
void cm_timers_arm(cm_run *run) {
  cm_timers *timers = &run->timers;
  while (timers->armed < timers->count) {
    const uint64_t due_ns = run->clock.now_ns + timers->all[timers->armed].delay_ms * CM_NS_PER_MS;
    if (!cm_heap_push(&timers->due, run->allocator, (cm_ranked){due_ns, ++timers->armed}))
      cm_run_out_of_memory(run);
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
    cm_events_add_timer(run, cm_heap_pop(&run->timers.due).id);
}

void cm_timers_clear(cm_run *run) {
  cm_release(run->allocator, run->timers.all);
  cm_release(run->allocator, run->timers.due.items);
  run->timers = (cm_timers){.all = NULL};
}
