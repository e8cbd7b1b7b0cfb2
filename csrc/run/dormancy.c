#include "dormancy.h"

#include "events.h"

/* What a fresh engine costs beside the program's own CPU time. */
#define ENGINE_NS CM_NS_PER_MS
/* A wait must have lasted this many times as long as the replay after it would. */
#define WAIT_PER_REPLAY 100
/* The same, and the shortest wait, while other runs have no engine. */
#define WAIT_PER_REPLAY_IF_YIELDING 10
#define LEAST_WAIT_IF_YIELDING_NS (50 * CM_NS_PER_MS)
/* After this many times the bar has doubled, so that replays cannot grow with the square of a run's calls. */
#define DOUBLING_COUNT 10

static uint64_t least_wait_ns(const cm_run *run) {
  const cm_dormancy *dormancy = &run->dormancy;
  uint64_t least_ns = cm_scale_saturating(run->settings.dormant_after_ms, CM_NS_PER_MS);
  if (least_ns == 0) return 0;
  if (dormancy->yields && least_ns > LEAST_WAIT_IF_YIELDING_NS) least_ns = LEAST_WAIT_IF_YIELDING_NS;
  const uint64_t factor = (dormancy->yields ? WAIT_PER_REPLAY_IF_YIELDING : WAIT_PER_REPLAY) *
                          ((uint64_t)DOUBLING_COUNT + dormancy->count) / DOUBLING_COUNT;
  const uint64_t earned_ns = cm_scale_saturating(ENGINE_NS + dormancy->cpu_ns, factor);
  return earned_ns > least_ns ? earned_ns : least_ns;
}

uint64_t cm_dormancy_due_ns(const cm_run *run) {
  const bool may = cm_run_is_running(run) && cm_run_has(run, CM_GOES_DORMANT) && run->keeping.is_whole &&
                   run->guest.engine == CM_ENGINE_ATTACHED && run->replay.turns == 0;
  const bool waits = run->calls.under_way > 0 || run->timers.due.count > 0;
  return may && waits ? cm_add_saturating(run->guest.last_event_ns, least_wait_ns(run)) : CM_NEVER;
}

void cm_dormancy_check(cm_run *run) {
  if (cm_dormancy_due_ns(run) > run->clock.now_ns) return;
  if (!cm_guest_is_idle(run)) {
    cm_events_sync(run);
    return;
  }
  run->guest.engine = CM_ENGINE_DORMANT;
  run->dormancy.count++;
  run->dormancy.yields = false;
  cm_run_notify(run, CM_NOTICE_DORMANT, 0, 0);
}
