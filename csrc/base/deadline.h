/* A timeout that can be paused. Time is passed in, and sums saturate. */
#ifndef CM_DEADLINE_H
#define CM_DEADLINE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_deadline {
  uint64_t at_ns;
  uint64_t paused_at_ns;
  bool paused;
} cm_deadline;

uint64_t cm_add_saturating(uint64_t a, uint64_t b);
uint64_t cm_scale_saturating(uint64_t value, uint64_t factor);

cm_deadline cm_deadline_after(uint64_t now_ns, uint64_t span_ns);
void cm_deadline_set_paused(cm_deadline *deadline, bool paused, uint64_t now_ns);
/* Does not shrink during a pause. */
uint64_t cm_deadline_left_ns(const cm_deadline *deadline, uint64_t now_ns);

#ifdef __cplusplus
}
#endif

#endif
