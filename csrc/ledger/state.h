/* What the ledger's own files share. */
#ifndef CM_LEDGER_STATE_H
#define CM_LEDGER_STATE_H

#include "book.h"
#include "likeness.h"
#include "twins.h"

/* The order in which earlier writes are searched for the same. */
typedef enum cm_rank {
  CM_RANK_RETRIED_DONE,
  CM_RANK_RETRIED_CONFIRMED, /* unknown, and `skip` names it. A `repeat` that names an equal one is then stale
                              */
  CM_RANK_RETRIED_UNKNOWN,
  CM_RANK_DONE,
  CM_RANK_UNKNOWN,
  CM_RANK_TAKEN_BACK,
  CM_RANK_FAILED
} cm_rank;

typedef struct cm_permission {
  cm_text name;
  cm_permit permit;
  struct cm_permission *next;
} cm_permission;

/* A write that this run has let start. */
typedef struct cm_own_write {
  cm_entry entry;
  cm_owned arguments; /* until it is settled */
  struct cm_own_write *previous;
  bool has_started;     /* known only of one that repeats an earlier write */
  bool may_stand_still; /* it repeats an unknown write, which its own failure does not undo */
} cm_own_write;

struct cm_ledger {
  const cm_allocator *allocator;
  cm_pool pool;
  cm_pool scratch; /* for the write that is being judged */
  cm_text run_id;
  cm_text source;
  cm_finder finder;

  cm_table tools_by_id;
  cm_tool_facts *tools;
  cm_table permissions_by_name;
  cm_permission *permissions;
  cm_permission *last_permission;

  cm_entry **earlier; /* oldest first */
  uint32_t earlier_count;
  uint32_t earlier_capacity;
  uint32_t met_count; /* with those that were met more than once */
  cm_table earlier_by_call;
  cm_book book; /* of the earlier writes, filed when the first write comes */
  bool is_filed;
  uint32_t searches; /* for an alike write, so far */
  cm_twins twins;
  cm_text retried_run_id; /* the last */
  uint32_t retried_runs;

  bool has_started_write;
  cm_own_write *last_own;
  const cm_own_write *last_before_timer;
  cm_table own_by_call;
  /* Writes that the program may take for not made: unknown ones, and those that a timer overtook. */
  cm_book doubts;
  cm_book unanswered; /* see unanswered.c */
  cm_table reruns;    /* see reruns.c */
  bool has_failure;   /* since it holds a write */
  uint32_t position;  /* of the last write that was judged */
  uint32_t turn;      /* in which that was called */

  cm_buffer arguments; /* of the last verdict */
  cm_buffer generated;
  cm_buffer reply;
};

/* entries.c */

/* Never 0, which stands for no tool. */
uint64_t cm_hash_of_tool(cm_text id);
cm_tool_facts *cm_ledger_tool(cm_ledger *ledger, cm_text id);
/* NULL if the ledger has met no write of it. */
const cm_tool_facts *cm_ledger_find_tool(const cm_ledger *ledger, cm_text id);
/* Fills in the key and the fields of an entry that has its write and its tool. */
void cm_entry_analyse(cm_ledger *ledger, cm_entry *entry, cm_pool *pool);
/* Of a call that this run makes now. */
cm_entry cm_entry_of_call(cm_ledger *ledger, const cm_write *call, cm_tool_facts *tool, cm_pool *pool);
void cm_ledger_file_earlier(cm_ledger *ledger);
cm_entry *cm_ledger_find_call(const cm_ledger *ledger, cm_text call_id);
/* NULL when the caller has decided nothing about `earlier`. */
const cm_permission *cm_ledger_permission(const cm_ledger *ledger, const cm_entry *earlier);

const cm_permission *cm_ledger_permission_named(const cm_ledger *ledger, cm_text name);

/* own.c */

/* Its times were read no earlier than `from_ms`, which for a repeated write lies in an earlier run. */
void cm_own_start(cm_ledger *ledger, const cm_write *write, uint64_t from_ms);
/* This run's write with the call id, or else an earlier one. */
cm_entry *cm_ledger_find_any_call(const cm_ledger *ledger, cm_text call_id);
void cm_own_doubt(cm_ledger *ledger, cm_entry *entry);
/* Given again, this name in `repeat` would let a write by that this run has made, or may have. */
bool cm_own_has_used_repeat(const cm_ledger *ledger, cm_text name);

/* unanswered.c */

/* `write` has the program's arguments, and the call id of the write whose reply it got. */
void cm_unanswered_note_skip(cm_ledger *ledger, const cm_write *write);
/* The write of which `write` may be a second try or the fallback, or NULL. Says if the program got its reply.
 */
const cm_entry *cm_unanswered_find(const cm_ledger *ledger, const cm_entry *write, bool *is_misread);

/* reruns.c */

/* `write` has been let run, or skipped. */
void cm_reruns_note_write(cm_ledger *ledger, const cm_write *write, cm_tool_facts *tool);
/* Gives a settled write of this run a copy of what may be needed of it. */
void cm_reruns_keep(cm_ledger *ledger, cm_entry *done, cm_text arguments, cm_text reply);
/* The write that `write` would make again because a later call has failed, or NULL. */
const cm_entry *cm_reruns_find_same(const cm_ledger *ledger, const cm_entry *write);
/* The same, but with other amounts or times, as when they are calculated from a read or the clock. */
const cm_entry *cm_reruns_find_alike(const cm_ledger *ledger, const cm_entry *write);

/* marks.c: a write's `generated`, which says what it generated and which earlier write it took. */

typedef enum cm_taking {
  CM_TAKES_NOTHING,
  CM_TAKES_WHOLLY,  /* the earlier write is matched */
  CM_TAKES_ACCOUNT, /* it is accounted for */
  CM_TAKES_DOUBT,   /* it is accounted for, and the program is told that it is unknown */
  CM_TAKES_LOOSELY  /* a write that is more like it can still take it, and is not made either */
} cm_taking;

/* Marks the generated tokens of `json`, which was made after `from_ms`. */
void cm_marks_add_tokens(cm_ledger *ledger, cm_text json, uint64_t from_ms);
/* The same for arguments in which old ids stand for new ones. A time among those was read that much earlier.
 */
void cm_marks_add_translated(cm_ledger *ledger, cm_text json, uint64_t from_ms);
/* Marks that the ids of `write` stand for those of `earlier`. */
void cm_marks_add_aliases(cm_ledger *ledger, const cm_entry *write, const cm_entry *earlier);
void cm_marks_add_taking(cm_ledger *ledger, cm_taking taking, const cm_entry *earlier);
/* Learns which tokens were generated. Returns from when on, or 0 if it holds no time. */
uint64_t cm_marks_learn(cm_ledger *ledger, cm_text marks, uint64_t tool, bool is_own);
/* Does what the marks of one of this run's writes say. Judging and replay both go through here. Returns as
 * cm_marks_learn does. */
uint64_t cm_marks_apply(cm_ledger *ledger, cm_text marks, uint64_t tool);

/* errors.c: each puts the error in `reply`. */

#define CM_MAX_SHOWN_BYTES 400

typedef enum cm_stop_reason {
  CM_STOPS_AS_SAME,
  CM_STOPS_AS_ALIKE,
  CM_STOPS_AS_ALIKE_TO_UNKNOWN, /* and not close to it, so that its call id cannot skip this write */
  CM_STOPS_AS_FALLEN_BACK,      /* `earlier` failed, and its fallback was made */
  CM_STOPS_AS_FALLBACK,         /* it would take the place of `earlier`, which may have taken effect */
  CM_STOPS_AS_UNANSWERED,       /* it may take the place of `earlier`, whose reply the program did not get */
  CM_STOPS_AS_MISREAD,          /* or whose reply lacks what the program looks for */
  CM_STOPS_AS_OVERTAKEN,   /* it is `earlier` once more, which the program may or may not have waited for */
  CM_STOPS_AS_RERUN,       /* it is `earlier` once more, since a later call failed */
  CM_STOPS_AS_PARTLY_DONE, /* see bulk.h */
  CM_STOPS_AS_OTHER_ITEMS,
  CM_STOPS_AS_TAKEN_BACK,
  CM_STOPS_AS_CLOSING
} cm_stop_reason;

/* Names for a stop to offer in place of the tool's. Each may be empty. */
typedef struct cm_offered_likeness {
  cm_likeness of_pair;
  cm_likeness of_first_tries; /* without it, a run that only seems to try again would stop each time */
} cm_offered_likeness;

void cm_errors_add_stop(cm_ledger *ledger, cm_stop_reason reason, const cm_entry *write,
                        const cm_entry *earlier, const cm_offered_likeness *likeness);
void cm_errors_add_unknown(cm_ledger *ledger, const cm_entry *earlier);

#endif
