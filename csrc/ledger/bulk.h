/* Writes that hold a list of items. A retry may group those another way: one by one, all at once, or in other
 * chunks. So one earlier write can cover several of the retry's, and one of those may be covered in part. */
#ifndef CM_LEDGER_BULK_H
#define CM_LEDGER_BULK_H

#include "state.h"

/* An earlier write that has an item of `write`, where either holds it in a list, or NULL. */
const cm_entry *cm_bulk_find(const cm_book *book, const cm_entry *write, cm_entry_filter filter);
/* The same, among the writes that the program may take for not made, and now sends singly or in halves. */
cm_entry *cm_bulk_find_regrouped(const cm_book *doubts, const cm_entry *write);
/* `write` has been skipped, which uses up its items in the earlier writes that have them. */
void cm_bulk_note_skip(cm_ledger *ledger, const cm_write *write);

typedef enum cm_item_state { CM_ITEM_DONE, CM_ITEM_UNKNOWN, CM_ITEM_NEW, CM_ITEM_STATES } cm_item_state;

/* `item` is among those of `write`. */
cm_item_state cm_bulk_state_of(const cm_ledger *ledger, const cm_entry *write, const cm_field *item);

/* How many of a write's items are in each state. */
typedef struct cm_coverage {
  size_t items[CM_ITEM_STATES];
} cm_coverage;

cm_coverage cm_bulk_coverage(const cm_ledger *ledger, const cm_entry *write);
/* Its items are not all in one state, so that neither to skip it nor to make it is right. */
bool cm_coverage_is_partial(cm_coverage coverage);
/* The list is only a part of what both are about, as the lines of an invoice or the copies of a mail are. */
bool cm_bulk_is_one_thing(const cm_book *book, const cm_entry *write, const cm_entry *alike);

#endif
