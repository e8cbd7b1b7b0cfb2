/* A run's insides, shared by the files of this folder. A function that cannot go on notes why with
 * cm_run_fail, and leaves the record consistent; the run ends when the frame has been dealt with. */
#ifndef CM_RUN_STATE_H
#define CM_RUN_STATE_H

#include "base/deadline.h"
#include "base/heap.h"
#include "base/stops.h"
#include "journal.h"
#include "json/json.h"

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
  bool has_pending;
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

typedef struct cm_timers {
  uint32_t armed; /* those after it wait for the end of their turn */
  cm_heap due;
} cm_timers;

typedef struct cm_logs {
  cm_owned *entries;
  uint32_t count;
  uint32_t capacity;
  uint64_t bytes;
  bool full;
  cm_owned warnings[CM_MAX_WARNINGS];
  uint32_t warning_count;
  uint32_t warnings_of_program; /* before those that the outcome adds */
  uint32_t seen;                /* entries from the present engine */
  uint32_t taken;               /* from all engines, each once */
  uint32_t reported;            /* to observers, before a resume */
} cm_logs;

typedef struct cm_replay {
  uint32_t turns;      /* that the engine must catch up with, or 0 when it has */
  uint32_t turns_over; /* of which the record has every call */
  uint32_t calls_seen;
  uint32_t timers_seen;
  bool is_loading;     /* the record has come from a journal */
  uint64_t elapsed_ns; /* as that says */
} cm_replay;

/* How much of the record the journal has. */
typedef struct cm_saved {
  bool is_wanted;
  bool has_told_of_intent;
  bool has_told_of_reply;
  uint32_t chunks;
  uint32_t committed_chunks;
  uint32_t calls;
  uint32_t timers;
  uint32_t events;
  uint32_t warnings;
  uint32_t first_read_turn; /* whose readings have grown since, or 0 */
  uint64_t flushed_ns;
  cm_queue changed;    /* by `next_unsaved` */
  cm_queue intents;    /* for the next chunk */
  cm_queue committing; /* in the last */
  cm_buffer notes;
} cm_saved;

typedef struct cm_deed {
  const cm_call *call; /* its latest start, if it had any; NULL for a serial number that is no deed */
  cm_origin origin;
  bool claimed;
} cm_deed;

typedef struct cm_candidate {
  cm_text key;
  uint32_t attempt; /* 0 for a deed */
  uint32_t rank;
  uint32_t id;    /* of a call or a timer, or a deed's serial number */
  uint32_t taken; /* in the first of those with one key and attempt */
} cm_candidate;

typedef struct cm_history {
  cm_journal past;
  uint32_t first_own; /* the attempts from here on are this run before a resume; 0 if none is */
  uint32_t call_count;
  uint32_t last_stream;
  uint32_t unclaimed;
  cm_deed *deeds;         /* by serial number - 1 */
  uint32_t *last_anchors; /* by attempt - 1: no later call of it is an unclaimed anchor */
  cm_candidate *candidates;
  uint32_t candidate_count;
  uint32_t candidate_capacity;
  cm_buffer keys;
} cm_history;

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
  cm_replay replay;
  cm_saved saved;
  cm_history history;
  bool keeps_whole;
  cm_limit forgot_because;
  uint64_t kept_bytes;
  cm_heap held;
  uint64_t held_total;

  /* How it ends. */
  bool succeeded;
  bool paused;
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
  uint64_t with_host;      /* calls that hold a slot */
  uint64_t argument_bytes; /* of unanswered calls */
  uint32_t pending_count;
  bool has_gone_live; /* a call has needed its tool */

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
static inline bool cm_call_is_with_host(const cm_call *call) {
  return call->phase >= CM_PHASE_HANDED && call->phase <= CM_PHASE_STARTED;
}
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
/* For a run that has had this much time before. */
void cm_clock_skip(cm_run *run, uint64_t span_ns);
/* Gives it its whole timeout again. */
void cm_clock_restart(cm_run *run);
bool cm_clock_is_up(const cm_run *run);
bool cm_clock_waits_only_for_people(const cm_run *run);
void cm_clock_set_wait(cm_run *run, uint32_t id, cm_wait wait);
/* Stops or starts the timeout, and tells the host when to tick. */
void cm_clock_arm(cm_run *run);
void cm_clock_time_out(cm_run *run);

/* calls.c */
cm_text cm_call_tool_id(const cm_run *run, const cm_call *call);
void cm_calls_admit(cm_run *run, const cm_frame *frame);
void cm_queue_push(cm_run *run, cm_queue *queue, uint32_t id);
uint32_t cm_queue_pop(cm_run *run, cm_queue *queue);
void cm_calls_take_complaint(cm_run *run, cm_call *call);
/* Answers a call that is in the record, or queues it for the host. */
void cm_calls_dispatch(cm_run *run, uint32_t id);
/* Sends RUN_IDENTITY, if the call needs one. */
void cm_calls_identify(cm_run *run, uint32_t id);
void cm_calls_set_pending(cm_run *run, const cm_frame *frame);
bool cm_calls_are_all_pending(const cm_run *run);
cm_start cm_calls_start(cm_run *run, uint32_t id);
/* Hands over, or lets start, the calls that now may. */
void cm_calls_advance(cm_run *run);
/* Frees the call's slot and its lane. */
void cm_calls_leave_host(cm_run *run, uint32_t id);
bool cm_calls_await_guest(const cm_run *run);

/* replies.c */
void cm_replies_answer(cm_run *run, uint32_t id, cm_call_status status, cm_text reply);
void cm_replies_settle(cm_run *run, const cm_frame *frame);
void cm_replies_refuse(cm_run *run, uint32_t id, cm_call_status status, const char *name, cm_text message);
void cm_replies_note_refusal(cm_run *run, const cm_frame *frame);

/* events.c */
void cm_events_attach(cm_run *run, cm_text start);
/* Sends an event that is in the record. */
void cm_events_send(cm_run *run, uint32_t turn, cm_text text);
void cm_events_add_readings(cm_run *run, const cm_frame *frame);
void cm_events_add_reply(cm_run *run, uint32_t id, cm_text reply);
void cm_events_add_timer(cm_run *run, uint32_t id);
/* The guest has got as far as `turn`, or with `over`, to its end. False if there is no such turn. */
bool cm_events_reach(cm_run *run, uint32_t turn, bool over);
/* Asks the guest to say when it is idle, if anything depends on that. */
void cm_events_sync(cm_run *run);

/* timers.c */
void cm_timers_add(cm_run *run, cm_text delays);
void cm_timers_schedule(cm_run *run, uint32_t id);
void cm_timers_arm(cm_run *run);
void cm_timers_fire(cm_run *run);
/* CM_NEVER when there is none, or the guest must catch up first. */
uint64_t cm_timers_next_ns(const cm_run *run);

/* keeping.c */
/* Books an entry. False, with the run ended, when it must be recorded and does not fit. */
bool cm_keep_afford(cm_run *run, size_t bytes);
/* Of a call whose arguments the host has, or will never need. */
void cm_keep_arguments(cm_run *run, cm_call *call);
/* Of a call that has been answered. */
void cm_keep_values(cm_run *run, cm_call *call, cm_text reply);
/* False when out of memory. */
bool cm_keep_brief(const cm_run *run, bool wanted, cm_text json, cm_owned *kept);
/* Stops keeping the whole record. False, with the run ended, when a journal needs it. */
bool cm_keep_give_up(cm_run *run, cm_limit why);
/* Ends the run unless its record is whole. */
bool cm_keep_require_whole(cm_run *run);

/* replay.c. Those that take something return whether it belonged to the replay. */
void cm_replay_begin(cm_run *run, cm_text start);
bool cm_replay_takes_call(cm_run *run, const cm_frame *frame, const cm_tool *tool);
bool cm_replay_takes_timer(cm_run *run, uint64_t delay_ms);
bool cm_replay_takes_ending(cm_run *run, const cm_frame *frame);
void cm_replay_check_progress(cm_run *run);

/* history.c */
void cm_history_load(cm_run *run, const cm_frame *frame);
/* Gives the call its serial number, and its match and origin if it has any. */
void cm_history_match_call(cm_run *run, uint32_t id);
void cm_history_match_timer(cm_run *run, uint32_t id);
cm_origin cm_history_start(cm_run *run);
/* Whether a write that is still unmatched came in or after that turn. */
bool cm_history_binds(cm_run *run, cm_origin origin);
void cm_history_clear(cm_run *run);

/* retry.c */
/* False when the call is to reach its tool. */
bool cm_retry_answers(cm_run *run, uint32_t id);
/* Adds `,"replayed":[…]`, and warns of writes that were left unmatched. */
void cm_retry_report(cm_buffer *outcome, cm_run *run);

/* held.c */
/* Whether even a live event must wait for its place. */
bool cm_held_takes_all(const cm_run *run);
/* Before the call is answered, this keeps its place. */
void cm_held_add_reply(cm_run *run, uint32_t id);
void cm_held_add_timer(cm_run *run, uint32_t id);
bool cm_held_is_ready(const cm_run *run);
void cm_held_release(cm_run *run);

/* commits.c */
bool cm_commits_are_needed(const cm_run *run);
void cm_commits_await_intent(cm_run *run, uint32_t id);
void cm_commits_note_reply(cm_run *run, const cm_call *call);
/* Tells the host when intents are ready to be committed. */
void cm_commits_ask(cm_run *run);
/* The host's frames about the journal. */
void cm_commits_take(cm_run *run, const cm_frame *frame);

/* journal_write.c */
void cm_journal_add_note(cm_run *run, cm_text note);
/* The call has changed. */
void cm_journal_mark(cm_run *run, uint32_t id);
/* A late chunk with nothing to say is empty. */
void cm_journal_add_chunk(cm_buffer *out, cm_run *run, bool is_late);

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
void cm_run_pause(cm_run *run);
void cm_run_out_of_memory(cm_run *run);
void cm_run_protocol_broken(cm_run *run);
/* Lets the engine go, and sends the outcome, unless that may wait for writes. */
void cm_run_close(cm_run *run, bool at_once);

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
void cm_add_milliseconds(cm_buffer *out, const char *key, uint64_t span_ns);
void cm_add_trace(cm_buffer *out, const cm_run *run);
void cm_add_call_counts(cm_buffer *out, cm_run *run);
void cm_warn_of_caught_failures(cm_run *run);

/* writes.c */
/* How much of a value `writes` ever shows. */
#define CM_SHOWN_VALUE_BYTES 2048
cm_text cm_effect_name(cm_effect effect);
/* Adds `,"writes":[…]`, if there were any. */
void cm_add_writes(cm_buffer *out, const cm_run *run);
/* Adds `{name, message}`, each cut down to about `limit` bytes, for the text of an error. */
void cm_add_brief_error(cm_buffer *out, cm_text error, size_t limit);
/* Adds its message alone, unquoted. */
void cm_add_error_message(cm_buffer *out, cm_text error, size_t limit);

#endif
