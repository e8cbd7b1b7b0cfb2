/* The record of a run: its calls, and the events that its program was given, in order. */
#ifndef CM_RUN_RECORD_H
#define CM_RUN_RECORD_H

#include "base/buffer.h"
#include "run.h"

typedef enum cm_effect {
  CM_EFFECT_NONE, /* the tool was not reached */
  CM_EFFECT_UNKNOWN,
  CM_EFFECT_DONE,
  CM_EFFECT_FAILED,
  CM_EFFECT_COUNT
} cm_effect;

typedef enum cm_phase {
  CM_PHASE_QUEUED,  /* for a slot, or behind its lane */
  CM_PHASE_HANDED,  /* the host validates it, asks for approval, or waits for its turn */
  CM_PHASE_BLOCKED, /* the host would start it, and may not yet */
  CM_PHASE_STARTED,
  CM_PHASE_ANSWERED
} cm_phase;

typedef struct cm_call {
  uint32_t tool;         /* in the catalog, or CM_NO_TOOL */
  uint32_t turn;         /* in which it was made */
  uint32_t event;        /* that gave the program its reply, or 0 */
  uint32_t start_order;  /* among the calls with an effect */
  uint32_t next;         /* id of the call behind it in its queue, or 0 */
  uint32_t next_in_lane; /* id of the call that waits for this one, or 0 */
  cm_phase phase;
  cm_call_status status; /* what would be reported if the run ended now */
  cm_effect effect;
  cm_wait wait;
  bool write;
  bool raw;
  bool rejects;      /* its reply is an error */
  uint64_t start_ns; /* on the run's clock */
  uint64_t end_ns;
  size_t argument_bytes;
  size_t result_bytes;
  cm_owned name; /* only when the catalog cannot give it */
  cm_owned arguments;
  cm_owned reply;
  cm_owned complaint; /* the gate's: about the arguments until it is answered, then about the reply */
} cm_call;

/* Each begins a turn. */
typedef struct cm_event {
  uint32_t type; /* EVENT_START, EVENT_RESULT, EVENT_ERROR or EVENT_TIMER */
  uint32_t id;
  uint32_t stream; /* of the turn's random numbers */
  uint64_t at_ns;
} cm_event;

/* Zeroed, it is empty. Both lists move when they grow. */
typedef struct cm_record {
  cm_call *calls; /* by id - 1 */
  uint32_t call_count;
  uint32_t call_capacity;
  cm_event *events; /* by turn - 1 */
  uint32_t event_count;
  uint32_t event_capacity;
  uint32_t turns_over;
  uint32_t start_count;
} cm_record;

/* Each adds a zeroed entry. NULL when out of memory. */
cm_call *cm_record_add_call(cm_record *record, const cm_allocator *allocator);
cm_event *cm_record_add_event(cm_record *record, const cm_allocator *allocator);
void cm_record_clear(cm_record *record, const cm_allocator *allocator);

#endif
