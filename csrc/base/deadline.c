#include "deadline.h"

uint64_t cm_add_saturating(uint64_t a, uint64_t b) { return a > UINT64_MAX - b ? UINT64_MAX : a + b; }

uint64_t cm_scale_saturating(uint64_t value, uint64_t factor) {
  return factor != 0 && value > UINT64_MAX / factor ? UINT64_MAX : value * factor;
}

cm_deadline cm_deadline_after(uint64_t now_ns, uint64_t span_ns) {
  return (cm_deadline){.at_ns = cm_add_saturating(now_ns, span_ns)};
}

void cm_deadline_set_paused(cm_deadline *deadline, bool paused, uint64_t now_ns) {
  if (deadline->paused) deadline->at_ns = cm_add_saturating(deadline->at_ns, now_ns - deadline->paused_at_ns);
  deadline->paused = paused;
  deadline->paused_at_ns = now_ns;
}

uint64_t cm_deadline_left_ns(const cm_deadline *deadline, uint64_t now_ns) {
  if (deadline->paused) now_ns = deadline->paused_at_ns;
  return now_ns < deadline->at_ns ? deadline->at_ns - now_ns : 0;
}
