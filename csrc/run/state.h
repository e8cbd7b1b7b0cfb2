/* A run's insides, shared by the files of this folder. Unless a function says otherwise, the caller holds
 * the run's lock and the run has not ended. */
#ifndef CM_RUN_STATE_H
#define CM_RUN_STATE_H

#include <stdatomic.h>

#include "base/deadline.h"
#include "json/json.h"
#include "run.h"

#define CM_CALL_STATUSES(X) \
  X(SKIPPED, "skipped")     \
  X(ABORTED, "aborted")     \
  X(OK, "ok")               \
  X(ERROR, "error")         \
  X(INVALID, "invalid")     \
  X(DENIED, "denied")       \
  X(NOT_ALLOWED, "not-allowed")

/* What would be reported if the run ended now: a waiting call is SKIPPED, a running one ABORTED. */
#define CM_CALL_ENUMERATOR(name, text) CM_CALL_##name,
typedef enum cm_call_status { CM_CALL_STATUSES(CM_CALL_ENUMERATOR) } cm_call_status;
#undef CM_CALL_ENUMERATOR

/* Text that belongs to the run's allocator. */
typedef struct cm_owned {
  char *data;
  size_t length;
} cm_owned;

typedef struct cm_call {
  uint32_t tool;
  cm_call_status status;
  uint32_t next;         /* id of the call behind it in its queue, or 0 */
  uint32_t next_in_lane; /* id of the call that waits for this one, or 0 */
  uint64_t start_ns;
  uint64_t end_ns;
  size_t argument_bytes;
  size_t result_bytes;
  cm_owned text; /* its arguments while it waits, then its reply until that is delivered */
  cm_owned note; /* the core's complaint, kept for an own validator's verdict; or an unknown tool's name */
} cm_call;

typedef struct cm_queue {
  uint32_t first;
  uint32_t last;
} cm_queue;

typedef struct cm_lane {
  uint32_t lane;
  uint32_t last_call;
} cm_lane;

#define CM_MAX_WARNINGS 20

typedef struct cm_journal {
  cm_buffer logs; /* quoted, with commas between */
  size_t log_lines;
  size_t log_bytes;
  atomic_bool logs_full;
  cm_buffer warnings; /* the same */
  size_t warning_ends[CM_MAX_WARNINGS];
  size_t warning_count;
} cm_journal;

struct cm_run {
  cm_carrier carrier;
  const cm_catalog *catalog;
  cm_settings settings;
  atomic_bool ended;
  uint64_t start_ns;
  cm_deadline deadline;
  cm_journal journal;

  cm_call *calls; /* by id - 1; moves when it grows */
  uint32_t call_count;
  uint32_t call_capacity;
  cm_lane *lanes;
  uint32_t lane_count;
  cm_queue waiting;
  cm_queue replies;
  uint64_t running;
  uint64_t held_bytes; /* of arguments and replies on their way */

  /* A failed call may end the program, so nothing starts until the guest has acted on its reply. */
  uint32_t replies_queued;
  uint32_t replies_delivered;
  uint32_t replies_acted_on;
  uint32_t last_failed_reply;

  cm_owned delivered; /* belongs to the guest's thread */
};

/* run.c. These need no lock. */
void cm_run_lock(cm_run *run);
void cm_run_unlock(cm_run *run);
uint64_t cm_run_now(const cm_run *run);
size_t cm_frame_value_bytes(const cm_frame *frame, cm_text value);
/* False when out of memory. */
bool cm_own(const cm_run *run, cm_text text, cm_owned *owned);
void cm_disown(const cm_run *run, cm_owned *owned);
/* Takes the lock and ends the run if its timeout has passed. Returns false, unlocked, once it has ended. */
bool cm_run_enter(cm_run *run, uint64_t now_ns);
/* Under the lock. */
void cm_run_emit(cm_run *run, cm_frame_type type, uint32_t id, uint32_t detail, cm_text text);

/* Working memory for checking one value. Most fit into `storage`. */
typedef struct cm_scratch {
  cm_arena arena;
  cm_buffer message;
  _Alignas(16) char storage[4096];
} cm_scratch;

void cm_scratch_init(cm_scratch *scratch, const cm_run *run);
void cm_scratch_clear(cm_scratch *scratch);

/* admit.c, reply.c and finish.c: these take the lock themselves. */
void cm_run_admit_call(cm_run *run, const cm_frame *frame, const cm_engine *engine);
void cm_run_settle_call(cm_run *run, const cm_frame *frame);
void cm_run_succeed(cm_run *run, const cm_frame *frame);
void cm_run_fail(cm_run *run, const cm_frame *frame);

/* calls.c. Each ends the run when memory runs out. */
cm_call *cm_run_call(const cm_run *run, uint32_t id);
/* NULL when the run has ended instead. */
cm_call *cm_calls_add(cm_run *run, uint32_t tool, size_t argument_bytes, uint64_t now_ns);
void cm_calls_schedule(cm_run *run, uint32_t id, cm_text arguments);
/* Takes `reply` over. */
void cm_calls_answer(cm_run *run, uint32_t id, cm_call_status status, cm_owned reply, uint64_t now_ns);
/* The id of the oldest undelivered reply, taken off its queue, or 0. */
uint32_t cm_calls_take_reply(cm_run *run);
void cm_calls_start_waiting(cm_run *run, uint64_t now_ns);
void cm_calls_clear(cm_run *run);
/* `{name, message, tool}`, as the program will see it. Needs no lock. False when out of memory. */
bool cm_refusal_json(const cm_run *run, const char *name, cm_text tool, const cm_buffer *message,
                     cm_owned *json);
cm_text cm_call_tool_id(const cm_run *run, const cm_call *call);

/* journal.c */
void cm_journal_log(cm_run *run, const cm_frame *frame);
void cm_journal_warn(cm_journal *journal, cm_text warning);

/* outcome.c */
typedef struct cm_failure {
  cm_text name;
  cm_text message;
  uint32_t line; /* 0 when unknown */
  uint32_t column;
  cm_stop stop;
} cm_failure;

void cm_end_with_result(cm_run *run, cm_text result);
void cm_end_with_failure(cm_run *run, const cm_failure *failure);

/* report.c */
void cm_add_trace(cm_buffer *out, const cm_run *run, uint64_t now_ns);
/* Returns false when there were too many kinds of call to list them all. */
bool cm_add_call_counts(cm_buffer *out, const cm_run *run);

/* stops.c: the errors that a program cannot catch. */
typedef enum cm_limit {
  CM_LIMIT_PROGRAM,
  CM_LIMIT_CALLS,
  CM_LIMIT_ARGUMENTS,
  CM_LIMIT_TOOL_RESULT,
  CM_LIMIT_RESULT,
  CM_LIMIT_IMAGES
} cm_limit;

void cm_end_with_stop(cm_run *run, cm_stop stop, cm_text cause);
/* `subject` is the tool's id, or how the result starts. */
void cm_end_past_limit(cm_run *run, cm_limit limit, uint64_t amount, cm_text subject);
/* For a check of `what` + `tool` that gave no verdict: CM_NOMEM, CM_TOO_DEEP, CM_STOPPED, or broken JSON. */
void cm_end_unchecked(cm_run *run, cm_status status, const char *what, cm_text tool);
void cm_end_out_of_memory(cm_run *run);
void cm_end_protocol_broken(cm_run *run);

#endif
