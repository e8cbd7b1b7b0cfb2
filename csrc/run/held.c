/* In a retry, events keep the order that they had before, since a write's arguments may depend on it. They
 * wait here, and go out one at a time, each when the guest has made all the calls that the last one leads to.
 */
#include "state.h"

#define TIMER_BIT 0x80000000U
/* Those on which no write depends follow those on which one may, whatever their attempts. */
#define FIRST_FREE_RANK ((uint64_t)1 << 62)
/* Events that had no turn before follow all that had, as they come. */
#define FIRST_NEW_RANK ((uint64_t)1 << 63)

static uint64_t rank_of(cm_run *run, cm_origin origin) {
  if (origin.turn == 0) return FIRST_NEW_RANK + run->held_total++;
  const uint64_t place = (uint64_t)(run->history.past.count - origin.attempt) << 32 | origin.turn;
  return cm_history_binds(run, origin) ? place : FIRST_FREE_RANK + place;
}

static void hold(cm_run *run, uint32_t id, cm_origin origin) {
  const uint64_t rank = rank_of(run, origin);
  if (!cm_heap_push(&run->held, run->allocator, (cm_ranked){rank, id})) cm_run_out_of_memory(run);
}

bool cm_held_takes_all(const cm_run *run) {
  return run->keeps_whole && (run->held.count > 0 || run->history.unclaimed > 0);
}

void cm_held_add_reply(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  if (!call->held) hold(run, id, call->origin);
  call->held = true;
}

void cm_held_add_timer(cm_run *run, uint32_t id) {
  hold(run, id | TIMER_BIT, run->record.timers[id - 1].origin);
}

bool cm_held_is_ready(const cm_run *run) {
  if (run->held.count == 0) return false;
  const uint32_t id = run->held.items[0].id;
  return (id & TIMER_BIT) != 0 || cm_run_call(run, id)->phase == CM_PHASE_ANSWERED;
}

static void release_timer(cm_run *run, uint32_t id) {
  cm_timer *timer = &run->record.timers[id - 1];
  /* Once tools are at work, a wait that no write depends on is about them, as in polling or a race. */
  if (timer->origin.turn != 0 && run->has_gone_live && !cm_history_binds(run, timer->origin)) {
    timer->origin = (cm_origin){0, 0};
    cm_timers_schedule(run, id);
  } else {
    cm_events_add_timer(run, id);
  }
}

void cm_held_release(cm_run *run) {
  while (run->stage == CM_STAGE_RUNNING && cm_guest_is_idle(run) && cm_held_is_ready(run)) {
    const uint32_t id = cm_heap_pop(&run->held).id;
    if (id & TIMER_BIT) {
      release_timer(run, id & ~TIMER_BIT);
    } else {
      cm_events_add_reply(run, id, cm_owned_text(cm_run_call(run, id)->reply));
    }
  }
}
