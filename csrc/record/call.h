/* One call of a tool, as the record has it.
 *
 * A call is in exactly one state, and changes it only through cm_call_move, which knows every legal step.
 * Beside the state, its effect says what became of the tool's work, and its status what the program saw. */
#ifndef CM_RECORD_CALL_H
#define CM_RECORD_CALL_H

#include "base/buffer.h"
#include "base/frame.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cm_call_state {
  CM_STATE_RECORDED,   /* nothing is decided about it, until the engine has caught up with the record */
  CM_STATE_UNJUDGED,   /* it waits for the ledger, or behind a call that does */
  CM_STATE_QUEUED,     /* it waits for a slot with the host, or behind a call of its serial group */
  CM_STATE_HANDED,     /* the host validates it, asks for approval, or waits for its rate */
  CM_STATE_BLOCKED,    /* the host would start it, but the program may be about to fail */
  CM_STATE_COMMITTING, /* the host would start it, but the store must first know that it may have started */
  CM_STATE_STARTED,    /* its tool is at work */
  CM_STATE_LISTENING,  /* it is a `waitFor`, and has had no signal yet */
  CM_STATE_PENDING,    /* it waits for a resume: for a decision, or behind a call that needs one */
  CM_STATE_ANSWERED,   /* it has its reply or error */
  CM_STATE_COUNT
} cm_call_state;

/* Journals hold the numbers of these two lists. */
typedef enum cm_effect {
  CM_EFFECT_NONE, /* the tool was not reached */
  CM_EFFECT_UNKNOWN,
  CM_EFFECT_DONE,
  CM_EFFECT_FAILED,
  CM_EFFECT_REFUSED, /* failed, and a server may remember that under the call's id */
  CM_EFFECT_COUNT
} cm_effect;

#define CM_CALL_STATUSES(X) \
  X(SKIPPED, "skipped")     \
  X(ABORTED, "aborted")     \
  X(OK, "ok")               \
  X(ERROR, "error")         \
  X(INVALID, "invalid")     \
  X(DENIED, "denied")       \
  X(NOT_ALLOWED, "not-allowed")

#define CM_ENUMERATOR(name, text) CM_CALL_##name,
typedef enum cm_call_status { CM_CALL_STATUSES(CM_ENUMERATOR) CM_CALL_STATUS_COUNT } cm_call_status;
#undef CM_ENUMERATOR

/* How a call ended, as far as its tool goes. */
typedef struct cm_verdict {
  cm_effect effect;
  bool rejects;
  cm_owned reply;
} cm_verdict;

/* How the undo of a write has gone. Its effect is UNKNOWN from its intent on. */
typedef struct cm_undo {
  cm_effect effect;
  uint32_t refusals; /* after each, the next try needs another callId */
  cm_owned reply;    /* its result or error */
} cm_undo;

/* What the ledger made of a call. Most calls have none. */
typedef struct cm_judgement {
  bool keeps_id;           /* `earlier_id` is its own callId too */
  bool is_cut;             /* the arguments were too large to keep, and are shortened */
  cm_owned earlier_id;     /* the callId of the earlier write that it matched */
  cm_owned identity;       /* what its tool's `identity` gave */
  cm_owned generated;      /* the ids and times in its arguments that the program made up */
  cm_owned sent_arguments; /* only if they differ from the program's, as an old id took a new one's place */
} cm_judgement;

/* What a running run notes about a call. No journal has it. */
typedef struct cm_call_work {
  uint32_t tool;         /* in the catalog, or CM_NO_TOOL */
  uint32_t next;         /* id of the call behind it in its queue, or 0 */
  uint32_t next_in_lane; /* id of the call that waits for this one, or 0 */
  uint8_t wait;          /* a cm_wait */
  bool is_let_run;       /* by the ledger, which is to hear how it ends */
  bool repeats;          /* it follows a start whose outcome is unknown */
  bool is_reported;      /* observers have heard of it, or will */
  bool reply_is_refused; /* by the gate, which gave the program an error in its place */
  bool is_traced;        /* the host has asked whether untrusted text steers it */
  bool is_steered;       /* and it does */
  bool is_as_if_shown;   /* a question showed it, but for references and generated ids */
  bool complaint_is_final;
  cm_owned complaint; /* the gate's: about the arguments until it is answered, then about the reply */
} cm_call_work;

typedef struct cm_call {
  cm_call_state state;
  cm_call_status status; /* so far. See cm_call_status_seen */
  cm_effect effect;
  uint32_t serial;       /* its place among the calls of a run and its retries */
  uint32_t turn;         /* in which it was made */
  uint32_t event;        /* the turn that its reply began, or 0 */
  uint32_t start_order;  /* among the calls with an effect */
  uint32_t question;     /* the latest about it, or 0 */
  uint32_t next_unsaved; /* see cm_record_touch */
  uint32_t reply_chunk;  /* the number of the chunk that has its reply, or 0 */
  bool write;
  bool raw;
  bool has_intent;   /* the journal says, or will, that it may have started */
  bool was_pending;  /* for a decision */
  bool was_skipped;  /* it ended as an earlier write had, and did not reach its tool */
  uint64_t start_ns; /* on the run's clock */
  uint64_t end_ns;
  uint64_t started_at_ms; /* since the epoch, or 0 */
  size_t argument_bytes;
  size_t result_bytes;
  cm_text tool_id; /* borrowed from the catalog, or from `name` */
  cm_owned name;
  cm_owned arguments; /* as the program wrote them */
  cm_owned reply;
  cm_owned labels; /* each with a line feed after it */
  cm_judgement *judgement;
  cm_verdict *late; /* what a host learned after it had let go of the run, or NULL */
  cm_undo *undo;    /* NULL until one is begun */
  cm_call_work work;
} cm_call;

/* False, with nothing changed, for a step that no call may take. */
bool cm_call_move(cm_call *call, cm_call_state to);

static inline bool cm_call_is_with_host(const cm_call *call) {
  return call->state >= CM_STATE_HANDED && call->state <= CM_STATE_STARTED;
}
static inline bool cm_call_rejects(const cm_call *call) {
  return call->state == CM_STATE_ANSWERED && call->status != CM_CALL_OK;
}
/* A preview has answered it, and its tool has not run. */
static inline bool cm_call_has_stand_in(const cm_call *call) {
  return call->state == CM_STATE_ANSWERED && cm_is_stand_in(cm_owned_text(call->reply));
}
/* The gate's refusal of a reply is not part of the record, since a replay brings it again. */
static inline cm_call_status cm_call_status_seen(const cm_call *call) {
  if (cm_call_has_stand_in(call)) return CM_CALL_SKIPPED;
  return call->work.reply_is_refused ? CM_CALL_ERROR : call->status;
}
static inline bool cm_effect_is_failure(cm_effect effect) {
  return effect == CM_EFFECT_FAILED || effect == CM_EFFECT_REFUSED;
}

/* The best that is known. The reply is borrowed, and is absent unless `*has_reply`. */
cm_verdict cm_call_verdict(const cm_call *call, bool *has_reply);
/* As its tool gets them. */
cm_text cm_call_sent_arguments(const cm_call *call);
/* Adds its callId: that of the write that it repeats, or else `journal_id`, a dash and its serial number. */
void cm_call_add_id(cm_buffer *out, const cm_call *call, cm_text journal_id);
/* Makes an empty one if it has none. NULL when out of memory. */
cm_judgement *cm_call_judgement(cm_call *call, const cm_allocator *allocator);
void cm_call_clear(cm_call *call, const cm_allocator *allocator);

#ifdef __cplusplus
}
#endif

#endif
