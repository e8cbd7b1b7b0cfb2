/* One run of one program, on the host's thread. It keeps the run's record, and so outlives any engine, and it
 * makes every decision: which call may start, which event comes next, when the engine can go, how it ends.
 *
 * The host calls the functions below, and hears back through notices. Each function does nothing where it no
 * longer applies, so the host need not know whether the run has just ended. A text that one returns lasts
 * until the next call. The build turns this header into lib/core/constants.ts. */
#ifndef CM_RUN_H
#define CM_RUN_H

#include "base/settings.h"
#include "catalog/catalog.h"
#include "record/record.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_run cm_run;

/* `id` is a call's, where the notice is about one. */
#define CM_NOTICES(X)                                                                                       \
  X(CALL)         /* to perform. detail: tool * CM_MARKS_END + marks; extra: its serial; text: arguments */ \
  X(IDENTIFY)     /* answer with cm_run_identify. detail: the tool; text: arguments */                      \
  X(NEEDS_LEDGER) /* answer with cm_run_add_earlier for each unfinished run, then cm_run_open_ledger */     \
  X(MAY_START)    /* cm_run_start is worth asking again */                                                  \
  X(BACKLOG)      /* detail: whether to hold replies back, as the guest has much to read */                 \
  X(TICK)         /* id: milliseconds until cm_run_tick */                                                  \
  X(UNSAVED)      /* it is time to commit a chunk. detail: 1 if the run waits for that */                   \
  X(FORGOT)       /* the record is no longer whole */                                                       \
  X(DORMANT)      /* the run goes on waiting without its engine */                                          \
  X(WAKE)         /* a dormant run needs an engine again */                                                 \
  X(UNATTENDED)   /* a job outlasts its caller, who is to get cm_run_progress once a chunk is durable */    \
  X(SKIPPED)      /* as CALL, for one that the host never got. These three need CM_REPORTS_EVENTS */        \
  X(SETTLED)      /* detail: its cm_call_status; text: its error, if any */                                 \
  X(LOG)          /* text: one entry */                                                                     \
  X(RELEASE)      /* how the run ends is decided, and it needs no engine again */                           \
  X(ENDED)        /* the outcome can be had. detail: 1 if its journal needs a last chunk; text: any error */

/* What the time goes to. The host tells of those before TOOL. */
#define CM_WAITS(X) \
  X(NONE)           \
  X(PERSON) X(RATE) X(SERIAL) X(CONCURRENCY) X(RETRY) X(QUEUE) X(SANDBOX) X(CHECK) X(TOOL) X(TIMER) X(STORE)

/* How a run takes up a journal. RESTART is the resume of a run that cannot be replayed: a retry under the
 * same id, which carries the decisions over. */
#define CM_SEQUELS(X) X(RETRY) X(RESUME) X(RESTART)

/* GO on to start the call; ASK for a decision first; or leave it, as it is DENIED or otherwise SETTLED. */
#define CM_CLEARANCES(X) X(SETTLED) X(GO) X(ASK) X(DENIED)

/* After GO the call counts as having reached its tool. LATER: wait for the notice MAY_START. */
#define CM_STARTS(X) X(NEVER) X(GO) X(LATER)

#define CM_ENUMERATOR(name) CM_NOTICE_##name,
typedef enum cm_notice_kind { CM_NOTICES(CM_ENUMERATOR) } cm_notice_kind;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name) CM_WAIT_##name,
typedef enum cm_wait { CM_WAITS(CM_ENUMERATOR) CM_WAIT_COUNT } cm_wait;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name) CM_SEQUEL_##name,
typedef enum cm_sequel { CM_SEQUELS(CM_ENUMERATOR) } cm_sequel;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name) CM_CLEARANCE_##name,
typedef enum cm_clearance { CM_CLEARANCES(CM_ENUMERATOR) } cm_clearance;
#undef CM_ENUMERATOR
#define CM_ENUMERATOR(name) CM_START_##name,
typedef enum cm_start { CM_STARTS(CM_ENUMERATOR) } cm_start;
#undef CM_ENUMERATOR

enum cm_mark {
  CM_MARK_RAW = 1,
  CM_MARK_WRITE = 2,
  CM_MARK_KEEPS_ID = 4,       /* cm_run_call_id has its callId, which does not follow from its serial */
  CM_MARK_NEEDS_CLEARANCE = 8 /* even if its tool needs no approval */
};
#define CM_MARKS_END 16

typedef struct cm_notice {
  cm_notice_kind kind;
  uint32_t id;
  uint32_t detail;
  uint32_t extra;
  cm_text text;
} cm_notice;

/* The bindings queue a notice among the frames, as one whose type is this much more than its kind. */
#define CM_FIRST_NOTICE 256

typedef struct cm_host {
  cm_carrier carrier; /* emits the events for the engine */
  /* Gets the carrier's context. The notice is valid during the call, which must not call the run. */
  void (*notify)(void *context, const cm_notice *notice);
} cm_host;

/* Copies `host` and `settings`; `catalog` must outlive the run. NULL when out of memory. The clock starts. */
cm_run *cm_run_new(const cm_host *host, const cm_catalog *catalog, const cm_settings *settings);
void cm_run_free(cm_run *run);

/* These three set the run up, in this order, and send no notice. Then comes the first cm_run_tick. */

void cm_run_begin(cm_run *run, cm_text run_id, cm_text program);
/* Makes the run the next attempt of a journal, or with RESUME its last. */
void cm_run_load(cm_run *run, cm_sequel sequel, uint32_t attempt_count, cm_text journal);
/* `name` is a tool or an earlier write's callId, which is to be repeated, or else skipped. */
void cm_run_permit(cm_run *run, bool repeats, cm_text name);

/* The ledger. A run that has loaded a journal must be given it before its first engine. */

/* The journal of another run of the conversation. As a rule it guards nothing if it has finished cleanly. */
void cm_run_add_earlier(cm_run *run, bool even_if_finished, cm_text journal);
void cm_run_open_ledger(cm_run *run);
void cm_run_identify(cm_run *run, uint32_t id, cm_text identity);

/* The engine. */

/* An engine is ready, and is given the events so far. `start` is the text of EVENT_START. */
void cm_run_attach(cm_run *run, cm_text start);
/* The engine is gone, and another may be attached. */
void cm_run_detach(cm_run *run);
/* Others wait for an engine, so this run is to go dormant sooner than it would. */
void cm_run_yield(cm_run *run);
/* A frame of the gate's. That may be in another process, so it is checked again as far as that is cheap. */
void cm_run_receive(cm_run *run, uint32_t type, uint32_t id, uint32_t detail, cm_text text);
void cm_run_tick(cm_run *run);

/* A call that the host has been given. */

cm_text cm_run_call_id(cm_run *run, uint32_t id);
/* What it waits for from now on. With `id` 0, what the run waits for while it has no engine. */
void cm_run_wait(cm_run *run, uint32_t id, cm_wait wait);
/* Adds to the labels that its tool has in the catalog. Each has a line feed after it. */
void cm_run_label(cm_run *run, uint32_t id, cm_text labels);
/* To be asked first, in a run that may meet labels. If untrusted text steers the call, so that it needs an
 * approval of its own, this says where: "/to has text from readInbox". */
cm_text cm_run_steering(cm_run *run, uint32_t id, cm_text json);
/* The arguments that the last question about it showed, if there was one. */
cm_text cm_run_shown(cm_run *run, uint32_t id);
/* Whether it may go on with the arguments `shown`. After ASK comes cm_run_postpone, cm_run_refuse, or this
 * again once a decision has been made. */
cm_clearance cm_run_clear(cm_run *run, uint32_t id, cm_need need, cm_text shown);
/* `decision` is `{approved, remaining?, reason?, by?}`. Before the first engine, `id` is that of a pending
 * call of the loaded journal. */
void cm_run_decide(cm_run *run, uint32_t id, cm_text decision);
void cm_run_postpone(cm_run *run, uint32_t id);
cm_start cm_run_start(cm_run *run, uint32_t id);
/* Its tool has returned, so its effect stands whatever becomes of the reply. */
void cm_run_returned(cm_run *run, uint32_t id);
/* Each of these four answers it. `effect` counts only if it has started. */
void cm_run_reply(cm_run *run, uint32_t id, cm_effect effect, cm_text json);
void cm_run_reply_too_large(cm_run *run, uint32_t id, uint32_t bytes);
void cm_run_reject(cm_run *run, uint32_t id, cm_effect effect, cm_text error);
/* `status` is INVALID or DENIED: its tool did nothing. */
void cm_run_refuse(cm_run *run, uint32_t id, cm_call_status status, cm_text message);

/* What a policy is told. */

/* Those of the replies so far. Each has a line feed after it. */
cm_text cm_run_labels(cm_run *run);
/* JSON: for the pointer of each string in `json`, the tools whose replies held it. Empty on failure. */
cm_text cm_run_origins(cm_run *run, cm_text json);
/* `{writes: [{id, tool, args}], next}`: from the call `first` on, the writes that this host was never handed,
 * as they were skipped or made before a resume. `next` is the call to ask from the next time. */
cm_text cm_run_writes_from(cm_run *run, uint32_t first);

/* Ending it from outside. */

void cm_run_stop(cm_run *run, cm_stop stop, cm_text cause);
void cm_run_fail(cm_run *run, cm_text error);
/* For a shutdown. A stored run is left for another host to resume. */
void cm_run_interrupt(cm_run *run, cm_text cause);
/* The same, and the writes under way get `grace_ms`, also where the run was already ending. */
void cm_run_drain(cm_run *run, uint32_t grace_ms, cm_text cause);
/* For a fault of the host or the store. A stored job is interrupted, and any other run fails. */
void cm_run_let_go(cm_run *run, cm_text error);

/* Jobs: see job.h. */

/* Part of the set-up, for a job that no caller waits for. */
void cm_run_unattend(cm_run *run);
/* Takes the messages that are new in the run's journal. */
void cm_run_read_messages(cm_run *run, cm_text journal);
/* The outcome for a caller who does not wait for the end. */
cm_text cm_run_progress(cm_run *run);

/* The journal. */

/* The host cannot afford a whole record. */
void cm_run_forget(cm_run *run);
/* Before the first chunk: what a replay needs beside the record, as JSON that the core does not read. */
void cm_run_set_terms(cm_run *run, cm_text terms);
/* What to append under the lease. After the notice ENDED it closes the attempt. Empty when the journal is to
 * stay as it is: a resume has not caught up yet, or nothing has run. */
cm_text cm_run_chunk(cm_run *run);
/* All chunks so far are durable. */
void cm_run_committed(cm_run *run);
/* What to append without the lease: how writes ended, if no durable chunk says so. Often empty. */
cm_text cm_run_late_chunk(cm_run *run);

/* The outcome. The first four may come after the notice ENDED too. */

void cm_run_log(cm_run *run, cm_text entry);
void cm_run_warn(cm_run *run, cm_text warning);
/* A warning that a later resume does not repeat. */
void cm_run_remark(cm_run *run, cm_text remark);
/* The result was too large, and the host has saved it under `key`, unless there is a `problem`. */
void cm_run_note_saved_result(cm_run *run, cm_text key, cm_text problem);
/* The closing chunk could not be committed. */
void cm_run_note_unsaved(cm_run *run, cm_text name, cm_text message);
/* These three are JSON. The summary is the `Summary` of lib/durable/run-keeper.ts. */
cm_text cm_run_outcome(cm_run *run);
cm_text cm_run_summary(cm_run *run);
cm_text cm_run_trace(cm_run *run);

#ifdef __cplusplus
}
#endif

#endif
