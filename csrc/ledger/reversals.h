/* Whether a write does the opposite of an earlier one, although its tool is not named for undoing things. */
#ifndef CM_LEDGER_REVERSALS_H
#define CM_LEDGER_REVERSALS_H

#include "book.h"

/* By its tool's name, or with the same tool by a negated amount or by two values that have changed places. */
bool cm_write_reverses(const cm_entry *later, const cm_entry *write);

/* The URL of a request whose method is DELETE, or NULL. */
const cm_field *cm_write_deleted_url(const cm_entry *request);
/* `write` was sent to it, or was answered with the id that it holds. */
bool cm_write_is_behind_url(const cm_entry *write, const cm_field *url);

#endif
