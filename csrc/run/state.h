/* A run's insides. The modules of this folder each look after one part, and call only those listed before
 * them: ending, logs, tracing, keeping, tally, clock, events, recalling, timers, steps, commits, replies,
 * waits, job, approvals, carrying, saved_values, earlier, judging, holding, calls, replay, frames, dormancy,
 * then report, writes, snippet, advice, progress and outcome, and closing. run.c is above them all.
 *
 * A function that cannot go on decides how the run ends (ending.h) and leaves the record consistent. The run
 * closes when the host's call has been dealt with. */
#ifndef CM_RUN_STATE_H
#define CM_RUN_STATE_H

#include "base/deadline.h"
#include "base/heap.h"
#include "base/stops.h"
#include "ledger/ledger.h"
#include "origins/origins.h"
#include "record/messages.h"
#include "run.h"

typedef enum cm_stage {
  CM_STAGE_RUNNING,
  CM_STAGE_CLOSING, /* how it ends is decided, and it waits for the writes that are under way */
  CM_STAGE_ENDED
} cm_stage;

typedef enum cm_end { CM_END_FAILURE, CM_END_SUCCESS, CM_END_PAUSE, CM_END_INTERRUPTION } cm_end;

typedef enum cm_engine_state {
  CM_ENGINE_AWAITED, /* the run has had none */
  CM_ENGINE_ATTACHED,
  CM_ENGINE_DORMANT, /* it has none and needs none, as its program has seen every event */
  CM_ENGINE_MISSED   /* it waits for another */
} cm_engine_state;

/* Of calls, linked by `work.next`. Zeroed, it is empty. */
typedef struct cm_queue {
  uint32_t first;
  uint32_t last;
} cm_queue;

/* A serial group. */
typedef struct cm_lane {
  uint32_t lane;
  uint32_t last_call;
  bool has_pending;
} cm_lane;

typedef struct cm_clock {
  uint64_t origin_ns; /* on the carrier's clock. All other times count from it */
  uint64_t origin_ms; /* the same moment, since the epoch */
  uint64_t now_ns;
  uint64_t attached_ns;
  uint64_t tick_ns; /* when the host is to tick */
  cm_deadline deadline;
  uint64_t lag_ns;                 /* by which that has been put off: see cm_clock_forfeit_lag */
  cm_wait unattached;              /* what the run waits for while it has no engine */
  uint32_t waiting[CM_WAIT_COUNT]; /* calls */
  uint32_t latest_waiter[CM_WAIT_COUNT];
  uint64_t spent_ns[CM_WAIT_COUNT];
} cm_clock;

typedef struct cm_timers {
  cm_heap due;
  uint64_t credit_ms; /* how long ago a skipped write was made, less what has been waited since */
  bool has_used_credit;
} cm_timers;

typedef struct cm_open_wait {
  uint32_t call;
  cm_text name;    /* as JSON, borrowed from the call's arguments */
  uint64_t due_ns; /* or CM_NEVER */
} cm_open_wait;

typedef struct cm_waits {
  cm_messages messages; /* of the journal, as far as this host has read it */
  cm_open_wait *open;   /* in the order of their calls */
  uint32_t count;
  uint32_t capacity;
  uint64_t first_due_ns;
  bool may_match; /* there is a new message or a new wait */
} cm_waits;

typedef struct cm_job {
  bool is_unattended;
  bool is_parked;
  uint64_t wake_ns; /* once it is parked */
} cm_job;

typedef struct cm_logs {
  cm_owned *entries;
  uint32_t count;
  uint32_t capacity;
  uint64_t bytes;
  bool full;
  uint32_t seen;     /* entries from the present engine */
  uint32_t taken;    /* from all engines, each once */
  uint32_t reported; /* to observers, before a resume */
  cm_buffer remarks; /* JSON strings, with commas between */
} cm_logs;

typedef struct cm_keeping {
  bool is_whole;
  cm_limit forgot_because;
  uint64_t bytes;
  uint64_t write_bytes; /* once it is not whole */
} cm_keeping;

/* How far the guest has got. */
typedef struct cm_guest {
  cm_engine_state engine;
  uint32_t turns_over;
  /* A failed call may end the program, so earlier calls do not start until this turn is over. */
  uint32_t doubtful_turn;
  uint32_t synced_turn;
  uint32_t last_reply_turn;
  uint32_t last_stream; /* of random numbers: no two turns share one */
  uint64_t last_event_ns;
  uint64_t unread_bytes;
  bool backlogged;
  cm_owned complaint; /* the gate's, about the next call */
  bool complaint_is_final;
  cm_owned shapes; /* the gate's latest report */
} cm_guest;

typedef struct cm_calls {
  cm_queue unjudged;
  cm_queue queued;
  cm_queue blocked;
  cm_lane *lanes;
  uint32_t lane_count;
  uint32_t lane_capacity;
  uint32_t under_way;      /* from UNJUDGED to STARTED */
  uint32_t with_host;      /* those of them that hold a slot */
  uint64_t argument_bytes; /* of those under way */
  uint32_t pending_count;  /* that wait for a decision */
} cm_calls;

typedef struct cm_commits {
  bool is_wanted; /* the store has the run, or is about to */
  bool has_told_of_intent;
  bool has_told_of_reply;
  uint32_t durable_chunks;
  uint64_t flushed_ns;
  cm_queue intents;    /* for the next chunk */
  cm_queue committing; /* in the last */
} cm_commits;

typedef struct cm_saved_value {
  cm_owned key;
  bool was_found; /* the run looked before it saved */
} cm_saved_value;

typedef struct cm_judging {
  cm_ledger *ledger;
  bool is_requested;
  bool is_open;
  uint32_t last_timer_turn;
  bool has_earlier_writes; /* in its own journal */
  uint32_t identifying;    /* the call whose identity the host has been asked for */
  uint32_t identified;
  cm_saved_value *values;
  uint32_t value_count;
  uint32_t value_capacity;
  bool has_listed_values;
} cm_judging;

typedef struct cm_tracing {
  cm_origins *origins; /* or NULL */
  uint32_t turns;      /* whose replies it has */
  cm_owned met;        /* the labels of all replies, also those of earlier attempts */
} cm_tracing;

typedef struct cm_replay {
  uint32_t turns; /* that the engine must catch up with, or 0 when it has */
  uint32_t calls_seen;
  uint32_t timers_seen;
  bool is_loading; /* the record has come from a journal, and no engine has caught up with it */
  bool keeps_time; /* the time since it was saved counts for its timers */
} cm_replay;

typedef struct cm_dormancy {
  uint64_t cpu_ns; /* what the guest has used, and a replay would */
  uint32_t count;
  bool yields;
} cm_dormancy;

/* The journal that the run has taken up, if any. */
typedef struct cm_past {
  cm_owned journal_id;
  cm_owned last_run_id;
  cm_record *restarted;           /* the attempt whose decisions it carries over, or NULL */
  struct cm_allowlist *allowlist; /* of the calls that were shown in that, once one is needed */
  uint32_t real_turns;      /* of that, before its first stand-in. 0 unless it is recalled (recalling.h) */
  uint32_t last_write_turn; /* in which that made the last of the run's writes, or 0 */
} cm_past;

typedef struct cm_preview {
  uint32_t first_held; /* 0 while the attempt is live */
  uint32_t pending_count;
  uint32_t idle_steps; /* since the last held write */
  bool has_departed;   /* from the plan that was shown */
  bool has_read;
  struct cm_provenance *provenance; /* once a stand-in has been put into a string */
  uint32_t known_turns;             /* whose replies that has */
} cm_preview;

typedef struct cm_closing {
  cm_end end;
  bool is_released;
  bool is_repeat;  /* the ledger has stopped it, and the error says how to go on */
  bool is_unsaved; /* the store has not confirmed its end */
  bool has_warned;
  uint64_t grace_ns; /* what a host that drains gives the writes under way, or 0 */
  cm_buffer value;   /* the result or the error */
} cm_closing;

struct cm_run {
  cm_host host;
  const cm_allocator *allocator;
  const cm_catalog *catalog;
  cm_settings settings;
  cm_owned program;
  cm_stage stage;
  cm_record record;
  cm_past past;
  cm_clock clock;
  cm_timers timers;
  cm_waits waits;
  cm_job job;
  cm_logs logs;
  cm_keeping keeping;
  cm_guest guest;
  cm_calls calls;
  cm_commits commits;
  cm_judging judging;
  cm_tracing tracing;
  cm_replay replay;
  cm_dormancy dormancy;
  cm_preview preview;
  cm_closing closing;
  cm_buffer answer; /* the text that the host has last asked for */
};

static inline bool cm_run_has(const cm_run *run, enum cm_feature feature) {
  return (run->settings.features & feature) != 0;
}
static inline bool cm_run_is_job(const cm_run *run) { return run->settings.job_ms > 0; }
static inline bool cm_run_is_running(const cm_run *run) { return run->stage == CM_STAGE_RUNNING; }
static inline cm_call *cm_run_call(const cm_run *run, uint32_t id) {
  return cm_record_call(&run->record, id);
}
/* NULL for a call of a function that is no tool's. */
static inline const cm_tool *cm_run_tool(const cm_run *run, const cm_call *call) {
  return call->work.tool != CM_NO_TOOL ? cm_catalog_tool(run->catalog, call->work.tool) : NULL;
}
/* Its calls are named after it. */
static inline cm_text cm_run_journal_id(const cm_run *run) {
  return cm_owned_text(run->past.journal_id.length > 0 ? run->past.journal_id : run->record.run_id);
}
/* The program has dealt with every event. */
static inline bool cm_guest_is_idle(const cm_run *run) {
  const cm_engine_state engine = run->guest.engine;
  return (engine == CM_ENGINE_ATTACHED || engine == CM_ENGINE_DORMANT) &&
         run->guest.turns_over == run->record.event_count;
}

/* The timer that began `turn` has fired. */
static inline void cm_run_note_timer(cm_run *run, uint32_t turn) {
  run->judging.last_timer_turn = turn;
  if (run->judging.ledger != NULL) cm_ledger_note_timer(run->judging.ledger);
}

/* The reply to `runProgram` is a saved program, whose ids and times count as this one's. */
static inline void cm_run_note_reply(cm_run *run, const cm_call *call, cm_text reply) {
  const bool is_source = cm_text_equal(call->tool_id, cm_text_of("runProgram"));
  (is_source ? cm_ledger_note_source : cm_ledger_note_reply)(run->judging.ledger, reply);
  if (cm_call_rejects(call) || (call->effect != CM_EFFECT_NONE && call->effect != CM_EFFECT_DONE))
    cm_ledger_note_failure(run->judging.ledger, call->tool_id, cm_call_sent_arguments(call), call->event);
}

static inline void cm_run_tell(cm_run *run, cm_notice_kind kind, uint32_t id, uint32_t detail, cm_text text) {
  const cm_notice notice = {.kind = kind, .id = id, .detail = detail, .text = text};
  run->host.notify(run->host.carrier.context, &notice);
}
/* For a notice without a text. */
static inline void cm_run_notify(cm_run *run, cm_notice_kind kind, uint32_t id, uint32_t detail) {
  cm_run_tell(run, kind, id, detail, cm_text_of(""));
}

#endif
