#include "tally.h"

static bool belong_together(const cm_call *a, const cm_call *b, bool by_status) {
  return cm_text_equal(a->tool_id, b->tool_id) &&
         (!by_status || cm_call_status_seen(a) == cm_call_status_seen(b));
}

void cm_tally(const cm_run *run, bool by_status, uint64_t (*weigh)(const cm_run *, const cm_call *),
              cm_tallies *tallies) {
  tallies->count = 0;
  tallies->overflowed = false;
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    const uint64_t weight = weigh(run, call);
    if (weight == 0) continue;
    size_t at = 0;
    while (at < tallies->count && !belong_together(tallies->of[at].first, call, by_status)) at++;
    if (at == CM_MAX_TALLIES) {
      tallies->overflowed = true;
    } else if (at == tallies->count) {
      tallies->of[at].first = call;
      tallies->of[tallies->count++].amount = weight;
    } else {
      tallies->of[at].amount += weight;
    }
  }
}

uint64_t cm_call_duration_ns(const cm_run *run, const cm_call *call) {
  const uint64_t end_ns = cm_call_is_with_host(call) ? run->clock.now_ns : call->end_ns;
  return end_ns > call->start_ns ? end_ns - call->start_ns : 0;
}
