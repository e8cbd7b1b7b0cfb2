/* Two ids of one thing, as the `id` and the `number` of an order are. A mend may go by the other one, and
 * only the replies, which hold both in one object, then show that it is about what an earlier write was. */
#ifndef CM_LEDGER_TWINS_H
#define CM_LEDGER_TWINS_H

#include "book.h"

typedef struct cm_twins {
  cm_table table;
  size_t read_bytes;
} cm_twins;

void cm_twins_note_reply(cm_twins *twins, const cm_finder *finder, cm_text reply);
/* Gives `write` new fields, in which each id is the twin that writes of `book` go by. False if it has none.
 */
bool cm_twins_swap(const cm_twins *twins, const cm_book *book, cm_entry *write, cm_pool *pool);

#endif
