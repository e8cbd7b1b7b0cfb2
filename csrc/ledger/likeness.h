/* A name for one way in which writes are alike, for `skip` and `repeat`.
 *
 * Of `{ slip, dosh }`, nothing says which is the item. One write may then be alike because it was reworded,
 * and the next because two slips have one amount. A caller who has seen the first has not decided on the
 * second, so the stop offers this name in place of the tool's. A name that a later release makes differently
 * decides nothing, so the run stops again. */
#ifndef CM_LEDGER_LIKENESS_H
#define CM_LEDGER_LIKENESS_H

#include "book.h"

#define CM_LIKENESS_BYTES sizeof "alike-01234567"

typedef struct cm_likeness {
  char names[2][CM_LIKENESS_BYTES]; /* for each cm_permit. Mostly they are equal */
} cm_likeness;

/* Which earlier writes a name is for. */
typedef enum cm_likeness_scope {
  CM_LIKE_THIS_WRITE,
  CM_LIKE_DONE_WRITES, /* of its tool */
  CM_LIKE_FIRST_TRIES, /* its tool's writes that are in doubt within the run */
  CM_LIKE_MADE_TRIES,  /* those that the run has made, where it seems to try again with this write's tool */
  /* Any, for a bulk write of this tool with some items that they have, or with none. */
  CM_LIKE_SOME_ITEMS,
  CM_LIKE_NO_ITEMS,
  CM_LIKE_OVERTAKEN /* those of its tool that the run has made, while a timer fired */
} cm_likeness_scope;

/* Equal for pairs of one scope that differ in the same naming members. */
cm_likeness cm_likeness_of(cm_likeness_scope scope, const cm_entry *write, const cm_entry *earlier);
/* For the scopes that are about the items of `write`. */
cm_likeness cm_likeness_of_bulk(cm_likeness_scope scope, const cm_entry *write);
bool cm_is_likeness_name(cm_text name);
/* Several of its arguments have an equal claim to say which business it is. */
bool cm_likeness_is_needed(const cm_book *book, const cm_entry *earlier);

#endif
