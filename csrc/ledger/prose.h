/* For writes that only a text tells apart, as posts to one channel: whether a text is an earlier one
 * reworded, or the next of a series. */
#ifndef CM_LEDGER_PROSE_H
#define CM_LEDGER_PROSE_H

#include "book.h"

/* The first so many are read. */
#define CM_MAX_PROSE_WORDS 64

/* Learns from the words of an earlier write whose `business` is set. */
void cm_prose_file(cm_book *book, const cm_finder *finder, cm_entry *entry);
/* Where the earlier writes of this business are filed that share a rare word with `write`. Gives their count.
 */
size_t cm_prose_places(const cm_book *book, const cm_finder *finder, const cm_entry *write, uint64_t business,
                       uint64_t places[CM_MAX_PROSE_WORDS]);
/* True only if earlier texts show what varies in such a text, and these two differ in that. */
bool cm_prose_tells_apart(const cm_book *book, const cm_finder *finder, const cm_entry *write,
                          const cm_entry *earlier);

#endif
