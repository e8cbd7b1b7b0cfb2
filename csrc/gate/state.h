/* A gate's insides, shared by the files of this folder. Each function takes the lock itself, if it needs it.
 */
#ifndef CM_GATE_STATE_H
#define CM_GATE_STATE_H

#include <stdatomic.h>

#include "base/stops.h"
#include "checks/checks.h"
#include "gate.h"
#include "json/json.h"

typedef struct cm_queued_event {
  struct cm_queued_event *next;
  cm_frame frame;
  char text[];
} cm_queued_event;

struct cm_gate {
  cm_carrier carrier;
  const cm_catalog *catalog;
  cm_settings settings;
  uint64_t opened_ns;
  atomic_bool ended;
  atomic_bool logs_full;

  /* Under the lock. */
  cm_queued_event *first_event;
  cm_queued_event *last_event;

  /* The rest belongs to the guest's thread. */
  cm_checks *checks;
  uint32_t shape_reports;
  cm_queued_event *delivered;
  cm_buffer substitute; /* for the delivered reply: its refusal, or a stand-in with its schema */
  uint32_t *called;     /* by call id - 1: what cm_catalog_find gave */
  uint32_t call_count;
  uint32_t call_capacity;
  uint64_t log_lines;
  uint64_t log_bytes;
};

/* Working memory for checking one value. Most fit into `storage`. */
typedef struct cm_scratch {
  cm_arena arena;
  cm_buffer message;
  const cm_json *value; /* once it has been parsed */
  _Alignas(16) char storage[4096];
} cm_scratch;

/* gate.c */
void cm_scratch_init(cm_scratch *scratch, const cm_gate *gate);
void cm_scratch_clear(cm_scratch *scratch);
/* Parses `json` and checks it. A mismatch gives CM_OK, with `preamble` and the reason in the scratch's
 * message. */
cm_status cm_gate_validate(const cm_gate *gate, const cm_tool *tool, const struct cm_schema *schema,
                           cm_text json, const char *preamble, const cm_engine *engine, cm_scratch *scratch);
/* Does nothing once the gate has ended. */
void cm_gate_emit(cm_gate *gate, cm_frame_type type, uint32_t id, uint32_t detail, cm_text text);

/* admit.c */
void cm_gate_admit_call(cm_gate *gate, const cm_frame *frame, const cm_engine *engine);

/* findings.c: what the checks have to say. Only on the guest's thread. */
/* The run may end at any time without asking the gate, so the host gets shapes as they grow. */
void cm_gate_report_shapes(cm_gate *gate);
/* Once the program has ended. */
void cm_gate_report_findings(cm_gate *gate);

/* finish.c: the ways to end. */
void cm_gate_succeed(cm_gate *gate, const cm_frame *frame);
void cm_gate_fail(cm_gate *gate, const cm_frame *frame);
void cm_gate_stop(cm_gate *gate, uint32_t stop, cm_text cause);
void cm_gate_pass_limit(cm_gate *gate, cm_limit limit, uint64_t amount, cm_text subject);
/* For a check of `what` + `tool` that gave no verdict: CM_NOMEM, CM_TOO_DEEP, CM_STOPPED, or broken JSON. */
void cm_gate_end_unchecked(cm_gate *gate, cm_status status, const char *what, cm_text tool);

/* events.c */
void cm_gate_queue_event(cm_gate *gate, const cm_frame *frame);

static inline void cm_gate_lock(cm_gate *gate) {
  if (gate->carrier.lock != NULL) gate->carrier.lock(gate->carrier.context);
}

static inline void cm_gate_unlock(cm_gate *gate) {
  if (gate->carrier.unlock != NULL) gate->carrier.unlock(gate->carrier.context);
}

#endif
