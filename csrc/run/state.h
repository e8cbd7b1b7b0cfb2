/* A run's insides, shared by the files of this folder. A function that cannot go on notes why with
 * cm_run_fail, and leaves the record consistent; the run ends when the frame has been dealt with. */
#ifndef CM_RUN_STATE_H
#define CM_RUN_STATE_H

#include "base/deadline.h"
#include "base/heap.h"
#include "base/stops.h"
#include "json/json.h"
#include "record.h"

typedef enum cm_stage {
  CM_STAGE_RUNNING,
  CM_STAGE_CLOSING, /* how it ends is decided */
  CM_STAGE_ENDED
} cm_stage;

typedef struct cm_queue {
  uint32_t first;
  uint32_t last;
} cm_queue;

typedef struct cm_lane {
  uint32_t lane;
  uint32_t last_call;
} cm_lane;

typedef struct cm_clock {
  uint64_t origin_ns; /* on the carrier's clock. All other times count from it */
  uint64_t now_ns;
  uint64_t attached_ns;
  uint64_t wake_ns; /* when the host is to tick */
  cm_deadline deadline;
  cm_wait unattached;              /* what the run waits for while it has no engine */
  uint32_t waiting[CM_WAIT_COUNT]; /* calls */
  uint32_t latest_waiter[CM_WAIT_COUNT];
  uint64_t spent_ns[CM_WAIT_COUNT];
} cm_clock;

typedef struct cm_timer {
  uint32_t delay_ms;
} cm_timer;

typedef struct cm_timers {
  cm_timer *all; /* by id - 1 */
  uint32_t count;
  uint32_t capacity;
  uint32_t armed; /* those after it wait for the end of their turn */
  cm_heap due;
} cm_timers;

#define CM_MAX_WARNINGS 20

typedef struct cm_logs {
  cm_owned *entries;
  uint32_t count;
  uint32_t capacity;
  uint64_t bytes;
  bool full;
  cm_owned warnings[CM_MAX_WARNINGS];
  uint32_t warning_count;
} cm_logs;

struct cm_run {
  cm_carrier carrier;
  const cm_allocator *allocator;
  const cm_catalog *catalog;
  cm_settings settings;
  cm_stage stage;
  cm_record record;
  cm_clock clock;
  cm_timers timers;
  cm_logs logs;

  /* How it ends. */
  bool succeeded;
  bool released;
  cm_stop stop;
  cm_buffer ending; /* the result or the error */

  cm_owned complaint; /* about the next call */
  bool complaint_is_final;
  cm_lane *lanes;
  uint32_t lane_count;
  uint32_t lane_capacity;
  cm_queue queued;
  cm_queue blocked;
  uint64_t with_host;  /* calls that hold a slot */
  uint64_t held_bytes; /* of the arguments of unanswered calls */

  bool attached;
  /* A failed call may end the program, so earlier calls do not start until this turn is over. */
  uint32_t doubtful_turn;
  uint32_t synced_turn;
  uint32_t last_reply_turn;
  uint64_t unread_bytes;
  bool backlogged;
};

static inline bool cm_run_has(const cm_run *run, enum cm_feature feature) {
  return (run->settings.features & feature) != 0;
}
static inline cm_call *cm_run_call(const cm_run *run, uint32_t id) { return &run->record.calls[id - 1]; }
static inline bool cm_guest_is_idle(const cm_run *run) {
  return run->attached && run->record.turns_over == run->record.event_count;
}

/* run.c */
void cm_run_emit(cm_run *run, cm_frame_type type, uint32_t id, uint32_t detail, cm_text text);
void cm_run_signal(cm_run *run, cm_frame_type type, uint32_t id, uint32_t detail);

/* clock.c */
void cm_clock_start(cm_run *run);
/* Reads the time, and books what has passed. */
void cm_clock_advance(cm_run *run);
bool cm_clock_is_up(const cm_run *run);
bool cm_clock_waits_only_for_people(const cm_run *run);
void cm_clock_set_wait(cm_run *run, uint32_t id, cm_wait wait);
/* Stops or starts the timeout, and tells the host when to tick. */
void cm_clock_arm(cm_run *run);
void cm_clock_time_out(cm_run *run);

/* calls.c */
cm_text cm_call_tool_id(const cm_run *run, const cm_call *call);
void cm_calls_admit(cm_run *run, const cm_frame *frame);
cm_start cm_calls_start(cm_run *run, uint32_t id);
/* Hands over, or lets start, the calls that now may. */
void cm_calls_advance(cm_run *run);
/* Frees the call's slot and its lane. */
void cm_calls_leave_host(cm_run *run, uint32_t id);
bool cm_calls_await_guest(const cm_run *run);

/* replies.c */
void cm_replies_settle(cm_run *run, const cm_frame *frame);
void cm_replies_refuse(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text message);
void cm_replies_note_refusal(cm_run *run, const cm_frame *frame);

/* events.c */
void cm_events_attach(cm_run *run, cm_text start);
void cm_events_add_reply(cm_run *run, uint32_t id, cm_text reply);
void cm_events_add_timer(cm_run *run, uint32_t id);
/* The guest has got as far as `turn`, or with `over`, to its end. False if there is no such turn. */
bool cm_events_reach(cm_run *run, uint32_t turn, bool over);
/* Asks the guest to say when it is idle, if anything depends on that. */
void cm_events_sync(cm_run *run);

/* timers.c */
void cm_timers_add(cm_run *run, cm_text delays);
void cm_timers_arm(cm_run *run);
void cm_timers_fire(cm_run *run);
/* CM_NEVER when there is none, or the guest must catch up first. */
uint64_t cm_timers_next_ns(const cm_run *run);
void cm_timers_clear(cm_run *run);

/* logs.c */
void cm_logs_add(cm_run *run, const cm_frame *frame);
void cm_logs_warn(cm_run *run, cm_text warning);
void cm_logs_write(cm_buffer *outcome, const cm_logs *logs);
void cm_logs_clear(cm_run *run);

/* outcome.c. The first ending counts. */
void cm_run_succeed(cm_run *run, cm_text result);
void cm_run_fail(cm_run *run, cm_stop stop, cm_text error);
void cm_run_stop(cm_run *run, uint32_t stop, cm_text cause);
void cm_run_pass_limit(cm_run *run, cm_limit limit, uint64_t amount, cm_text subject);
void cm_run_out_of_memory(cm_run *run);
void cm_run_protocol_broken(cm_run *run);
/* Lets the engine go, and sends the outcome. */
void cm_run_close(cm_run *run);

/* report.c */
#define CM_MAX_TALLIES 50

typedef struct cm_tallies {
  struct {
    const cm_call *first;
    uint64_t amount;
  } of[CM_MAX_TALLIES];
  size_t count;
  bool overflowed;
} cm_tallies;

/* Adds up `weigh` for each tool, or each tool and status. A call that weighs nothing is left out. */
void cm_tally(const cm_run *run, bool by_status, uint64_t (*weigh)(const cm_run *, const cm_call *),
              cm_tallies *tallies);
uint64_t cm_call_duration_ns(const cm_run *run, const cm_call *call);
/* Adds `{"tool":…`, after a comma unless it is the first of its list, and leaves the object open. */
void cm_open_call(cm_buffer *out, cm_text tool_id);
void cm_add_member(cm_buffer *out, const char *key, uint64_t value);
void cm_add_trace(cm_buffer *out, const cm_run *run);
void cm_add_call_counts(cm_buffer *out, cm_run *run);
void cm_warn_of_caught_failures(cm_run *run);

/* writes.c */
/* How much of a value `writes` ever shows. */
#define CM_SHOWN_VALUE_BYTES 2048
/* Adds `,"writes":[…]`, if there were any. */
void cm_add_writes(cm_buffer *out, const cm_run *run);
/* Adds `{name, message}`, each cut down to about `limit` bytes, for the text of an error. */
void cm_add_brief_error(cm_buffer *out, cm_text error, size_t limit);
/* Adds its message alone, unquoted. */
void cm_add_error_message(cm_buffer *out, cm_text error, size_t limit);

#endif
