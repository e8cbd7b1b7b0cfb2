/* Writes, filed under hashes, so that no look-up depends on how many there are. */
#ifndef CM_LEDGER_BOOK_H
#define CM_LEDGER_BOOK_H

#include "fields.h"
#include "ledger.h"

#define CM_MAX_COMPANIONS 4

typedef struct cm_tally_of_writes {
  uint32_t all;
  uint32_t not_done;
} cm_tally_of_writes;

/* What the ledger has learnt of one tool. Positions count from 1. */
typedef struct cm_tool_facts {
  cm_text id;
  uint64_t hash;
  cm_tool_name name;
  bool cleans_up;    /* its name says nothing, but the program calls it where a rollback would be */
  bool may_clean_up; /* only handlers call it, for a rollback or a fallback */
  bool is_in_source; /* known only if it has earlier writes, as is the next */
  bool is_in_handler;
  struct cm_tool_facts *next;

  cm_tally_of_writes earlier;
  bool has_unretried; /* some are of runs that `retryOf` does not reach */
  uint32_t first_position;
  uint32_t last_run; /* of those that are retried, the last that made a write of it */
  const struct cm_entry *first_standing;
  struct cm_entry *last_standing;
  const struct cm_entry *next_untied; /* while fallbacks are searched for, from the last write back */
  uint32_t distinct;                  /* earlier writes that differ in more than noise */
  cm_role identifying_role;           /* the least that can tell them apart */

  /* Each was done for an item for which this one was, so neither is a fallback for the other. */
  const struct cm_tool_facts *companions[CM_MAX_COMPANIONS];

  cm_tally_of_writes own;
  uint32_t own_failed;     /* those that are known to have had no effect */
  uint32_t own_gone_wrong; /* those that are not done, or are overtaken and still under way */
  uint32_t own_judged_at;  /* the position of this run's last write of it, made or not */
  uint32_t own_new_at;     /* and of the last that was made */
  uint64_t own_fields;     /* the hash of that one */
  uint32_t rerun_turn;     /* in which a call last failed after which the program may come back to it */
  bool has_skipped_items;  /* this run's writes of it spell their items as the earlier ones do */
  bool own_differ;         /* this run has made writes of it with different arguments */
} cm_tool_facts;

typedef struct cm_entry {
  cm_write write;
  cm_tool_facts *tool;
  const cm_json *arguments; /* parsed */
  cm_key key;
  cm_fields fields;
  cm_fields items;   /* those of its fields that it lists */
  uint64_t business; /* the hash of its identifying arguments */
  uint32_t position; /* among the earlier writes, or among this run's */
  uint32_t run;      /* the place of the last earlier run that made or skipped it */
  uint32_t met_at;   /* when it did, counted over all that earlier runs made or skipped */
  uint32_t made_in_run;
  uint32_t used_items; /* by writes that were skipped for it */
  uint32_t visit;      /* of the last search that met it */
  struct cm_entry *next;
  const struct cm_entry *fallback; /* was made in place of this one, which failed */
  const cm_tool_facts *overlapped; /* had a write under way when this closing write was made */
  const struct cm_entry *taken_back_by;
  cm_fields reply_fields;    /* only if some earlier write may be a rollback */
  bool is_surely_taken_back; /* names or values show it, and not only a place in the program */
  bool is_rollback;
  bool is_fallback;      /* by its values, of a write that failed */
  bool is_matched;       /* it is used up, and leaves every list */
  bool is_accounted_for; /* a write can still be the same as this one, but no longer alike */
  bool is_loosely_taken;
  bool is_own;
  bool is_under_way;
  bool is_in_doubt;     /* the program may take it for not made */
  bool was_tried_again; /* with the same arguments, since it is in doubt */
} cm_entry;

typedef struct cm_entry_filter {
  /* False for an earlier write that the caller has reason to pass over. */
  bool (*counts)(const void *context, const cm_entry *earlier);
  const void *context;
} cm_entry_filter;

typedef struct cm_entry_list {
  struct cm_link *first;
  struct cm_link **end;
  uint32_t count; /* of all that were ever filed */
} cm_entry_list;

/* What a hash is a hash of. */
typedef enum cm_shelf {
  CM_SHELF_EXACT = 1,
  CM_SHELF_OUTLINE,
  CM_SHELF_BLANK,
  CM_SHELF_IDENTITY,
  CM_SHELF_BUT_FOR_NOISE,
  CM_SHELF_TOOL,
  CM_SHELF_CUT,
  CM_SHELF_PATH,
  CM_SHELF_VALUE_AT_PATH,
  CM_SHELF_VALUE_OF_TOOL,
  CM_SHELF_VALUE,
  CM_SHELF_LISTED_ITEM,
  CM_SHELF_USED_ITEM,
  CM_SHELF_DISTINCT,
  CM_SHELF_BUSINESS,
  CM_SHELF_PROSE,
  CM_SHELF_WORD,
  CM_SHELF_WORD_COUNT,
  CM_SHELF_HOLDERS,
  CM_SHELF_HOLDERS_OF_TOOL,
  CM_SHELF_LAST_RUN_OF_VALUE,
  CM_SHELF_LAST_RUN_OF_WRITE,
  CM_SHELF_LAST_FAILURE,
  CM_SHELF_UNDOABLE,
  CM_SHELF_ROLLBACK_OF_WRITE,
  CM_SHELF_ROLLBACK_BY_NAME
} cm_shelf;

/* Under each key it holds a list, a count or a record, as the shelf has it. */
typedef cm_table cm_book;

uint64_t cm_place(cm_shelf shelf, uint64_t first, uint64_t second);
/* Of the writes of a tool that hold this value in this member. */
uint64_t cm_place_of_field(const cm_tool_facts *tool, const cm_field *field);

void cm_book_file(cm_book *book, uint64_t place, cm_entry *entry);
/* Adds one to a count, and returns that. */
uint32_t cm_book_raise(cm_book *book, uint64_t place);
/* Makes a count at least `least`. */
void cm_book_raise_to(cm_book *book, uint64_t place, uint32_t least);
uint32_t cm_book_count(const cm_book *book, uint64_t place);

/* Goes through the first `budget` entries of a list that are not matched. */
typedef struct cm_walk {
  cm_entry_list *list;
  struct cm_link **at;
  uint32_t budget;
  bool skips_accounted; /* those that are accounted for leave the list too */
} cm_walk;

cm_walk cm_book_walk(const cm_book *book, uint64_t place, uint32_t budget);
/* NULL at the end. */
cm_entry *cm_walk_next(cm_walk *walk);

/* `rank` keeps apart entries that are searched in turn, such as the done and the failed. */
void cm_book_file_same(cm_book *book, uint64_t rank, cm_entry *entry);
/* The first that `write` is the same as, of the ranks from `first_rank` to `last_rank`. */
cm_entry *cm_book_find_same(const cm_book *book, uint64_t first_rank, uint64_t last_rank,
                            const cm_entry *write);

/* It is done or unknown. */
bool cm_entry_may_stand(const cm_entry *entry);
bool cm_entries_share_run(const cm_entry *one, const cm_entry *other);
/* It is done, but the program may have taken it back. */
bool cm_entry_is_taken_back(const cm_entry *entry);
/* Their tool's `identity` says that they are different business. */
bool cm_identities_differ(const cm_entry *write, const cm_entry *other);

#endif
