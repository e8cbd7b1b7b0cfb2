/* A rollback may only set a value back, with the tool that set it: `update({ id, status: 'open' })` after
 * `update({ id, status: 'paid' })`. The next step looks just like that, so something must show a failure. */
#ifndef CM_LEDGER_OVERWRITES_H
#define CM_LEDGER_OVERWRITES_H

#include "book.h"

/* It sets values, so that a later write can replace them. */
bool cm_write_sets(const cm_entry *write);
/* Call it for each earlier write in turn, before asking about a later one. */
void cm_overwrites_note(cm_book *book, const cm_entry *entry);
bool cm_write_sets_back(const cm_book *book, const cm_habits *habits, const cm_entry *later,
                        const cm_entry *write);
/* The same with another tool, as with `setStatus` after `approve`. Nothing shows that both set one value. */
bool cm_write_may_turn_back(const cm_book *book, const cm_habits *habits, const cm_entry *later,
                            const cm_entry *write);
/* `write` set the state that a handler gives, such as `failed`, and `later` sets another. That repeats
 * nothing. */
bool cm_write_sets_right(const cm_book *book, const cm_habits *habits, const cm_entry *later,
                         const cm_entry *write);

#endif
