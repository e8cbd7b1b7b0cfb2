/* The record holds all that a run needs to go on: a fresh engine that is given its events, in their order,
 * makes the same calls again and ends up where the last one was.
 *
 * A turn is what the program does from one event (the start, a reply, a timer) to the next. Turns, calls,
 * timers, questions and decisions each count from 1, and 0 means none. Nothing here acts: csrc/run does. */
#ifndef CM_RECORD_H
#define CM_RECORD_H

#include "base/frame.h"
#include "call.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CM_MAX_WARNINGS 20
/* Of a timer: 34 years, which is still far from overflowing as nanoseconds. */
#define CM_MAX_DELAY_MS ((uint64_t)1 << 40)

/* Journals hold the numbers of these three lists. */

/* What a run waits for when its program has nothing to do. */
#define CM_SUSPENSIONS(X) \
  X(NONE, "none") X(TOOL, "tool") X(PERSON, "person") X(TIMER, "timer") X(EVENT, "event")

/* How a run has left its host. */
#define CM_ENDINGS(X)                                                           \
  X(NONE, "none") /* it runs, or is interrupted */                              \
  X(PAUSED, "paused")                                                           \
  X(FAILED, "failed")                                                           \
  X(UNFINISHED, "unfinished") /* it has succeeded, and left something undone */ \
  X(FINISHED, "finished")

/* Why a call needs approval. A decision with `remaining` covers what the tool itself asks for, what a policy
 * asks for if it answered the policy, and never the last. */
#define CM_NEEDS(X) X(NONE) X(APPROVAL) X(POLICY) X(OWN_APPROVAL)

#define CM_ENUMERATOR(name, text) CM_SUSPENSION_##name,
typedef enum cm_suspension { CM_SUSPENSIONS(CM_ENUMERATOR) CM_SUSPENSION_COUNT } cm_suspension;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name, text) CM_ENDING_##name,
typedef enum cm_ending { CM_ENDINGS(CM_ENUMERATOR) CM_ENDING_COUNT } cm_ending;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name) CM_NEED_##name,
typedef enum cm_need { CM_NEEDS(CM_ENUMERATOR) CM_NEED_COUNT } cm_need;
#undef CM_ENUMERATOR

typedef struct cm_timer {
  uint64_t delay_ms;
  uint32_t event; /* the turn that it began, or 0 */
  uint64_t due_ns;
} cm_timer;

typedef struct cm_event {
  uint32_t type; /* EVENT_START, EVENT_RESULT, EVENT_ERROR or EVENT_TIMER */
  uint32_t id;
  uint32_t stream; /* of the turn's random numbers */
  uint32_t readings_length;
  size_t readings_at; /* what the turn read from the clock, in the record's `readings` */
} cm_event;

/* A call was put to approval. */
typedef struct cm_question {
  uint32_t call;
  uint32_t decision;
  cm_need need;
  cm_owned shown; /* the arguments that a decision covers */
} cm_question;

typedef struct cm_decision {
  uint32_t question;      /* 0 for one that was carried over, and only stands for its tool */
  uint32_t next_standing; /* see cm_record_standing */
  bool approved;
  bool remaining; /* it stands for the tool's later calls too */
  uint64_t at_ms; /* since the epoch, or 0 */
  cm_owned tool_id;
  cm_owned reason;
  cm_owned by;
} cm_decision;

/* How far the program had got, and what it waited for, when the record was last saved. */
typedef struct cm_progress {
  uint32_t turns_over; /* the record has every call of these */
  uint32_t log_count;
  uint64_t elapsed_ns; /* on the run's clock, which stands still during a pause */
  uint64_t at_ms;      /* the same moment, since the epoch */
  cm_suspension suspension;
} cm_progress;

/* How much of each list the journal has. */
typedef struct cm_saved {
  uint32_t chunks;
  uint32_t calls;
  uint32_t timers;
  uint32_t events;
  uint32_t questions;
  uint32_t decisions;
  uint32_t warnings;
  uint32_t first_read_turn; /* whose readings have grown since, or 0 */
  uint32_t first_changed;   /* a list of saved calls that have changed since */
  uint32_t last_changed;
  uint64_t bytes;
} cm_saved;

/* Zeroed, it is empty. The lists move when they grow. */
typedef struct cm_record {
  cm_owned run_id;
  cm_owned terms;        /* the host's JSON: the program, its seed, and what its replay needs */
  uint64_t began_at_ms;  /* since the epoch, or 0 */
  uint32_t attempt;      /* its place in the journal that a run shares with its retries */
  uint32_t calls_before; /* in earlier attempts */

  cm_call *calls;
  uint32_t call_count;
  uint32_t call_capacity;
  uint32_t start_count;
  cm_timer *timers;
  uint32_t timer_count;
  uint32_t timer_capacity;
  uint32_t timers_armed; /* later ones have no due time until their turn is over */
  cm_event *events;
  uint32_t event_count;
  uint32_t event_capacity;
  cm_buffer readings;
  cm_question *questions;
  uint32_t question_count;
  uint32_t question_capacity;
  cm_decision *decisions;
  uint32_t decision_count;
  uint32_t decision_capacity;
  uint32_t last_standing;
  cm_owned warnings[CM_MAX_WARNINGS];
  uint32_t warning_count;

  cm_progress progress;
  cm_ending ending;
  bool has_paused;
  bool shows_plan;  /* its pending calls are a plan. Only its outcome keeps that */
  cm_owned outcome; /* JSON, with an ending */
  cm_saved saved;
} cm_record;

static inline cm_call *cm_record_call(const cm_record *record, uint32_t id) { return &record->calls[id - 1]; }
/* NULL when there is no such call. */
static inline cm_call *cm_record_find_call(const cm_record *record, uint64_t id) {
  return id > 0 && id <= record->call_count ? &record->calls[id - 1] : NULL;
}

/* Each adds a zeroed entry. NULL when out of memory. */
cm_call *cm_record_add_call(cm_record *record, const cm_allocator *allocator);
cm_timer *cm_record_add_timer(cm_record *record, const cm_allocator *allocator);
cm_event *cm_record_add_event(cm_record *record, const cm_allocator *allocator);

/* A call has changed, so the next chunk of the journal must have it again. */
void cm_record_touch(cm_record *record, uint32_t id);

/* Adds to what a turn has read from the clock. False when out of memory. */
bool cm_record_add_readings(cm_record *record, const cm_allocator *allocator, uint32_t turn,
                            cm_text readings);
cm_text cm_record_readings(const cm_record *record, uint32_t turn);

/* The question takes the place of any earlier one about the call. False when out of memory. */
bool cm_record_ask(cm_record *record, const cm_allocator *allocator, uint32_t id, cm_need need,
                   cm_text shown);
/* Copies `decision` with its texts, which it may have borrowed. False when out of memory. */
bool cm_record_decide(cm_record *record, const cm_allocator *allocator, cm_decision decision);
/* Each is NULL when there is none. */
const cm_question *cm_record_question(const cm_record *record, const cm_call *call);
const cm_decision *cm_record_decision(const cm_record *record, const cm_call *call);
/* The first decision with `remaining` about a tool. */
const cm_decision *cm_record_standing(const cm_record *record, cm_text tool_id);
/* Whether a resume is to bring the call's decision. */
bool cm_record_is_pending(const cm_record *record, const cm_call *call);

void cm_record_clear(cm_record *record, const cm_allocator *allocator);

#ifdef __cplusplus
}
#endif

#endif
