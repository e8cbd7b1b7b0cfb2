/* One run of one program, on the host's thread. It keeps the run's one record, and so outlives any engine:
 * each call and its effect, the order of events, the clock, the logs and the outcome. */
#ifndef CM_RUN_H
#define CM_RUN_H

#include "base/settings.h"
#include "catalog/catalog.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_run cm_run;

/* lib/core/frames.ts mirrors these three lists. */
#define CM_CALL_STATUSES(X) \
  X(SKIPPED, "skipped")     \
  X(ABORTED, "aborted")     \
  X(OK, "ok")               \
  X(ERROR, "error")         \
  X(INVALID, "invalid")     \
  X(DENIED, "denied")       \
  X(NOT_ALLOWED, "not-allowed")

/* What the time goes to. The host tells of those before TOOL. */
#define CM_WAITS(X) \
  X(NONE)           \
  X(PERSON) X(RATE) X(SERIAL) X(CONCURRENCY) X(RETRY) X(QUEUE) X(SANDBOX) X(CHECK) X(TOOL) X(TIMER) X(STORE)

/* The answers to HOST_START. After GO the call counts as having reached its tool. LATER: wait for
 * RUN_MAY_START. */
#define CM_STARTS(X) X(NEVER) X(GO) X(LATER)

#define CM_ENUMERATOR(name, text) CM_CALL_##name,
typedef enum cm_call_status { CM_CALL_STATUSES(CM_ENUMERATOR) CM_CALL_STATUS_COUNT } cm_call_status;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name) CM_WAIT_##name,
typedef enum cm_wait { CM_WAITS(CM_ENUMERATOR) CM_WAIT_COUNT } cm_wait;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name) CM_START_##name,
typedef enum cm_start { CM_STARTS(CM_ENUMERATOR) } cm_start;
#undef CM_ENUMERATOR

enum cm_call_marks {
  CM_MARK_RAW = 1,
  CM_MARK_APPROVED = 2,      /* it repeats a call that had started */
  CM_MARK_BEHIND_PENDING = 4 /* in its lane */
};

/* Copies `carrier` and `settings`; `catalog` must outlive the run. NULL when out of memory. The clock starts
 * here, and the first frame to feed is HOST_TICK. */
cm_run *cm_run_new(const cm_carrier *carrier, const cm_catalog *catalog, const cm_settings *settings);
void cm_run_free(cm_run *run);

/* Takes frames from the host and from the gate. The gate may be in another process, so what it sends is
 * checked again as far as that is cheap: the allowlist, sizes and counts. Emits RUN_ frames for the host, and
 * EVENT_ frames for the gate. The answer means something only for HOST_START. */
cm_start cm_run_feed(cm_run *run, const cm_frame *frame);

/* As cm_gate_text_cap. */
size_t cm_run_text_cap(const cm_run *run, uint32_t type);

#ifdef __cplusplus
}
#endif

#endif
