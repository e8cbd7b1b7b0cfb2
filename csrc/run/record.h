/* The record of a run: its calls and timers, and the events that its program was given, in order. */
#ifndef CM_RUN_RECORD_H
#define CM_RUN_RECORD_H

#include "base/buffer.h"
#include "run.h"

/* Journals hold these numbers. */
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
  CM_PHASE_PENDING,  /* until a resume */
  CM_PHASE_RECORDED, /* until the replay has caught up */
  CM_PHASE_ANSWERED
} cm_phase;

typedef enum cm_intent { CM_INTENT_NONE, CM_INTENT_WANTED, CM_INTENT_DURABLE } cm_intent;

/* The turn that the same reply or timer began in an earlier attempt. Both count from 1; zeroed, there is
 * none. */
typedef struct cm_origin {
  uint32_t attempt;
  uint32_t turn;
} cm_origin;

/* How a call ended, as far as its tool goes. */
typedef struct cm_verdict {
  cm_effect effect;
  bool rejects;
  cm_owned reply;
} cm_verdict;

typedef struct cm_call {
  uint32_t tool;         /* in the catalog, or CM_NO_TOOL */
  uint32_t serial;       /* its place in the chain of attempts, or that of the call that it repeats */
  uint32_t turn;         /* in which it was made */
  uint32_t event;        /* that gave the program its reply, or 0 */
  uint32_t start_order;  /* among the calls with an effect */
  uint32_t next;         /* id of the call behind it in its queue, or 0 */
  uint32_t next_in_lane; /* id of the call that waits for this one, or 0 */
  uint32_t next_unsaved; /* id of the next call that has changed since the last chunk, or 0 */
  uint32_t reply_chunk;  /* the number of the chunk that has its reply, or 0 */
  cm_phase phase;
  cm_call_status status; /* what would be reported if the run ended now */
  cm_effect effect;
  cm_intent intent;
  cm_wait wait;
  cm_origin origin;
  bool write;
  bool raw;
  bool complaint_is_final;
  bool rejects;      /* its reply is an error */
  bool asked;        /* it has been pending */
  bool replayed;     /* it ended as an earlier call had, and did not reach its tool */
  bool repeats;      /* it follows a start whose outcome is unknown */
  bool unreported;   /* observers have not heard of it */
  bool unsaved;      /* it is in the list of those that have changed */
  bool held;         /* it has its place among the held events */
  bool written_off;  /* the run ended while it waited for another attempt */
  uint64_t start_ns; /* on the run's clock */
  uint64_t end_ns;
  size_t argument_bytes;
  size_t result_bytes;
  const struct cm_call *match; /* in an earlier attempt */
  cm_verdict *late;            /* what a host learned after it had let go of the run, or NULL */
  cm_owned name;               /* only when the catalog cannot give it */
  cm_owned arguments;
  cm_owned reply;
  cm_owned complaint; /* the gate's: about the arguments until it is answered, then about the reply */
} cm_call;

typedef struct cm_timer {
  uint32_t delay_ms;
  uint32_t event; /* that fired it, or 0 */
  uint64_t due_ns;
  cm_origin origin;
} cm_timer;

/* Each begins a turn. */
typedef struct cm_event {
  uint32_t type; /* EVENT_START, EVENT_RESULT, EVENT_ERROR or EVENT_TIMER */
  uint32_t id;
  uint32_t stream; /* of the turn's random numbers */
  uint32_t readings_length;
  size_t readings_at; /* what the turn read from the clock, in the record's `readings` */
} cm_event;

/* Zeroed, it is empty. The lists move when they grow. */
typedef struct cm_record {
  cm_call *calls; /* by id - 1 */
  uint32_t call_count;
  uint32_t call_capacity;
  cm_timer *timers; /* by id - 1 */
  uint32_t timer_count;
  uint32_t timer_capacity;
  cm_event *events; /* by turn - 1 */
  uint32_t event_count;
  uint32_t event_capacity;
  cm_buffer readings;
  uint32_t turns_over;
  uint32_t start_count;
} cm_record;

/* Each adds a zeroed entry. NULL when out of memory. */
cm_call *cm_record_add_call(cm_record *record, const cm_allocator *allocator);
cm_timer *cm_record_add_timer(cm_record *record, const cm_allocator *allocator);
cm_event *cm_record_add_event(cm_record *record, const cm_allocator *allocator);
/* Adds to what a turn has read from the clock. False when out of memory. */
bool cm_record_add_readings(cm_record *record, const cm_allocator *allocator, uint32_t turn,
                            cm_text readings);
cm_text cm_record_readings(const cm_record *record, uint32_t turn);
void cm_record_clear(cm_record *record, const cm_allocator *allocator);

/* The best that is known. The reply is borrowed, and is absent unless `*has_reply`. */
cm_verdict cm_call_verdict(const cm_call *call, bool *has_reply);

#endif
