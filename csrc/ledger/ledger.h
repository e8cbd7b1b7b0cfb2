/* The ledger keeps a program from repeating a write. It holds each write, before it starts, against the
 * writes of earlier runs and against the run's own, and when in doubt it stops the run.
 *
 * One ledger serves one run. It copies what it is given. Once an allocation has failed, every function that
 * gives a status gives CM_NOMEM, so a caller need only check the judgement that lets a write start. */
#ifndef CM_LEDGER_H
#define CM_LEDGER_H

#include "base/buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_ledger cm_ledger;

typedef enum cm_write_state {
  CM_WRITE_UNKNOWN,
  CM_WRITE_DONE,
  CM_WRITE_FAILED,  /* also one that never started */
  CM_WRITE_REFUSED, /* failed, and a server may remember that under its call id */
  CM_WRITE_UNDONE
} cm_write_state;

typedef struct cm_write {
  cm_text run_id; /* what `retryOf` takes to reach it */
  cm_text call_id;
  cm_text tool;
  cm_text arguments; /* JSON, as the tool got it */
  cm_text identity;  /* what the tool's `identity` gave, or empty */
  cm_text generated; /* as its verdict gave it */
  cm_text reply;     /* JSON: the result if done, else the error. May be empty */
  uint64_t at_ms;    /* by the wall clock, when it first started. 0 if its record has no times */
  uint64_t start_ns; /* from the call to its answer, on its run's clock. Only of earlier writes */
  uint64_t end_ns;
  uint32_t turn; /* of the program, in which it called this. 0 if that is not known */
  cm_write_state state;
  bool follows_timer; /* the program came to it from a timer, with at most reads in between */
  bool is_idempotent;
  bool is_retried;     /* `retryOf` reaches it */
  bool was_skipped;    /* it was answered with CM_LEDGER_SKIP or CM_LEDGER_THROW, and did not run */
  bool reply_is_error; /* it is done, but its reply was lost or refused, and `reply` says so */
  bool may_be_undone;  /* it is unknown because its undo is. Its key would then only fetch the old answer */
  bool was_unknown;    /* when its run ended, so a caller may still take it for that */
  bool is_cut;         /* `arguments` are shortened, so any write of its tool may be the same */
  bool is_concurrent;  /* its run was still going when this job began, so this is no mend of it */
} cm_write;

typedef enum cm_ledger_action {
  CM_LEDGER_RUN,
  CM_LEDGER_SKIP,  /* the call resolves with `reply` */
  CM_LEDGER_THROW, /* the call rejects with `reply` */
  CM_LEDGER_STOP   /* the run fails with `reply`, a RepeatError */
} cm_ledger_action;

/* Its texts last until the ledger is next called. */
typedef struct cm_ledger_verdict {
  cm_ledger_action action;
  cm_text call_id;      /* the one that was proposed, or that of the earlier write which this one is */
  cm_text arguments;    /* for the tool: the program's, with generated ids replaced by those they stand for */
  cm_text generated;    /* one line, often empty, to be recorded with the write whatever the action */
  cm_text reply;        /* JSON. Empty for undefined */
  uint64_t at_ms;       /* of the write that `call_id` names */
  cm_write_state state; /* of that write, unless it is to run */
  bool is_repeat;       /* it runs although it may have taken effect before */
  bool is_listed;       /* this run has made that write itself, or has been told before that it is unknown */
} cm_ledger_verdict;

typedef enum cm_permit { CM_PERMIT_SKIP, CM_PERMIT_REPEAT } cm_permit;

typedef struct cm_named_tool {
  cm_text id; /* empty if there is none */
  bool writes;
} cm_named_tool;

/* Says which tool a program calls by the name `function`. */
typedef struct cm_toolbox {
  cm_named_tool (*find)(const void *context, cm_text function);
  const void *context;
} cm_toolbox;

/* `started_ms` is the wall clock when the run first began. NULL when out of memory. */
cm_ledger *cm_ledger_new(const cm_allocator *allocator, cm_text run_id, uint64_t started_ms,
                         cm_toolbox toolbox);
void cm_ledger_free(cm_ledger *ledger);

/* What the program was given cannot be something that it generated. The source (UTF-8) comes first, then each
 * reply, to a read or a write, as the program gets it. A reply costs nothing unless there are earlier writes,
 * or the source uses the clock or randomness. */
void cm_ledger_note_source(cm_ledger *ledger, cm_text source);
void cm_ledger_note_reply(cm_ledger *ledger, cm_text reply);

/* Oldest first, and all before the first judgement. One with the call id of an earlier one supersedes it. */
void cm_ledger_add_earlier(cm_ledger *ledger, const cm_write *write);
/* `name` is a tool, a call id or a likeness that a stop offered. Each outweighs those before it, and skipping
 * outweighs repeating. */
void cm_ledger_permit(cm_ledger *ledger, cm_permit permit, cm_text name);
/* Walks the permits that name no earlier write or its tool. `*cursor` starts as NULL. False at the end. */
bool cm_ledger_next_idle_permit(const cm_ledger *ledger, const void **cursor, cm_text *name);
bool cm_ledger_has_earlier(const cm_ledger *ledger);

/* Reads `call_id` (a new one), `tool`, `arguments` (the program's), `identity`, `is_idempotent`, `turn`,
 * `follows_timer` and `at_ms` (now). A write that may run counts as under way until it is settled. Fails only
 * with CM_NOMEM. */
cm_status cm_ledger_judge(cm_ledger *ledger, const cm_write *write, cm_ledger_verdict *verdict);
/* In place of judging, when a run is replayed: `write` has the verdict's call id, arguments, `generated` and
 * time; a skipped one has the program's arguments. One that ran is under way again until it is settled. */
void cm_ledger_restore(cm_ledger *ledger, const cm_write *write, cm_ledger_action action);
/* A write has reached its tool, so the run will be kept, and a stop can name it for `retryOf`. `call_id` is
 * only needed of one that repeats an earlier write. */
void cm_ledger_note_start(cm_ledger *ledger, cm_text call_id);
/* What became of a write that was let run. One that was denied or invalid has failed. */
void cm_ledger_settle(cm_ledger *ledger, cm_text call_id, cm_write_state state, cm_text reply);
/* `reply` lacks what the program looks for in a reply of `tool`. */
bool cm_ledger_is_misread(const cm_ledger *ledger, cm_text tool, cm_text reply);
/* A write is done, but its `reply` is misread, or is an error in place of its own. Also reads
 * `reply_is_error`, `call_id`, `tool`, `arguments` (the program's), `identity` and `turn`. */
void cm_ledger_note_unanswered(cm_ledger *ledger, const cm_write *write);
/* A read or a write of the tool `failed` has gone wrong, which the program learns in `turn`. */
void cm_ledger_note_failure(cm_ledger *ledger, cm_text failed, cm_text arguments, uint32_t turn);
/* A timer of the program has fired, so it may have given up on the writes that are under way. */
void cm_ledger_note_timer(cm_ledger *ledger);

/* Adds `json`, a read's arguments or the result, with generated ids replaced by those that they stand for.
 * False, with nothing added, when there are none. Every read passes through here, in a replay too: an id that
 * a reply echoes is otherwise taken for data. */
bool cm_ledger_translate(cm_ledger *ledger, cm_text json, cm_buffer *out);

/* Whether an unknown write of an idempotent tool, first started at `at_ms`, is still safe to make again. */
bool cm_ledger_may_repeat_unasked(uint64_t at_ms, uint64_t now_ms);

/* Whether a skipped write with this `generated` was only alike to the one that it was taken for. */
bool cm_ledger_was_waived(cm_text generated);

/* Walks the writes that `retryOf` reaches, may have taken effect and were not matched by this run. `*cursor`
 * starts at 0. NULL at the end. */
const cm_write *cm_ledger_next_unmatched(const cm_ledger *ledger, uint32_t *cursor);

#ifdef __cplusplus
}
#endif

#endif
