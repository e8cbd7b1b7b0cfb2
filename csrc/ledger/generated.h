/* Finds the ids and times that a program generated, and keeps which new id stands for which old one.
 *
 * A token is generated when the source can make such a thing, and neither the source nor a reply held it
 * before the program first used it. That needs nothing from the engine, so it holds on every transport. To
 * miss one is safe: the write is then not the same, but alike or redrawn, and the run stops. */
#ifndef CM_LEDGER_GENERATED_H
#define CM_LEDGER_GENERATED_H

#include "base/buffer.h"
#include "base/table.h"
#include "habits.h"
#include "tokens.h"

/* The core's wall clock and a program's are read apart, and rounded. */
#define CM_CLOCK_SLACK_MS 20

typedef enum cm_certainty {
  CM_NOT_GENERATED,
  CM_PERHAPS_GENERATED, /* chance can give it, but so can counting: `a12345`, a time on the full minute */
  CM_LIKELY_GENERATED,  /* chance or a calculation: a long number, a word in mixed case */
  CM_SURELY_GENERATED
} cm_certainty;

/* A token that this run or an earlier one generated. */
typedef struct cm_generated {
  cm_text text;
  cm_certainty certainty;
  uint64_t first_tool;             /* of the first write that held it. 0 until there is one */
  struct cm_generated *stands_for; /* the id of the earlier write that was taken in place of one with this */
  struct cm_generated *stood_for_by;
  bool is_own;        /* this run generated it */
  bool is_written;    /* a tool has got it, so it names a thing of its own */
  bool stood_for_two; /* as when two ids are made from the clock within one millisecond */
} cm_generated;

typedef struct cm_finder {
  cm_pool *pool;
  cm_table given;     /* tokens of the source and of replies */
  cm_table generated; /* of cm_generated */
  cm_table numbers;   /* of the same, once there are earlier writes */
  bool tracks_numbers;
  unsigned powers; /* what the source can generate */
  uint64_t started_ms;
  uint64_t now_ms;
  cm_habits habits;    /* a ledger learns them from each source first. A plan needs none */
  bool keeps_all;      /* `given` holds every word, and not only those that the source could generate */
  bool is_overwhelmed; /* replies held more tokens than are kept */
  bool has_aliases;
} cm_finder;

void cm_finder_init(cm_finder *finder, cm_pool *pool, uint64_t started_ms);
void cm_finder_clear(cm_finder *finder);

void cm_finder_note_source(cm_finder *finder, cm_text source);
void cm_finder_note_reply(cm_finder *finder, cm_text reply);
/* As for a reply, but the program has not seen it. */
void cm_finder_note_given(cm_finder *finder, cm_text text);
bool cm_finder_was_given(const cm_finder *finder, cm_text token);
/* The source can make random words or numbers. */
bool cm_finder_has_chance(const cm_finder *finder);
/* Decides on the tokens of `json`, which the program has made. */
void cm_finder_search(cm_finder *finder, cm_text json);

/* A number that the program was not given is calculated, perhaps from what an earlier write has changed. */
typedef enum cm_number_origin { CM_CALCULATED, CM_FROM_SOURCE, CM_FROM_REPLY } cm_number_origin;
void cm_finder_track_numbers(cm_finder *finder, cm_text source);
/* The hash of the last digits in `text`, or 0 if it has none. */
uint64_t cm_last_number(cm_text text);
cm_number_origin cm_finder_origin_of(const cm_finder *finder, uint64_t number);

/* NULL unless it was generated. */
cm_generated *cm_finder_get(const cm_finder *finder, cm_text token);
/* Takes the word of a record that it was generated. NULL when out of memory. */
cm_generated *cm_finder_add(cm_finder *finder, cm_text token, cm_certainty certainty);
void cm_finder_let_stand_for(cm_finder *finder, cm_generated *new_id, cm_generated *old_id);

/* Whether `token`, within `value`, names a thing. A time that only says when stays live in a retry. `key` is
 * the member's, and `value` a string's text or NULL data for a number. */
bool cm_token_is_name(const cm_token *token, cm_text key, cm_text value);
/* A write of another tool held it first, so it refers to what that write made. */
bool cm_generated_is_reference(const cm_generated *generated, uint64_t tool);
/* The id that is sent in place of `generated`: itself or an old one. `tool` is 0 unless a write holds it. */
cm_generated *cm_generated_resolve(cm_generated *generated, uint64_t tool);
/* Adds `json` with each name resolved. False, with nothing added, if that changes nothing. */
bool cm_finder_translate(const cm_finder *finder, cm_text json, uint64_t tool, cm_buffer *out);

#endif
