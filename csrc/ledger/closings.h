/* A closing write, such as `submit`, acts on the writes before it, so a retry that adds to those needs it
 * again. */
#ifndef CM_LEDGER_CLOSINGS_H
#define CM_LEDGER_CLOSINGS_H

#include "book.h"

/* Learns when an earlier write that may stand was made. */
void cm_closings_learn(cm_book *book, const cm_entry *entry);
/* Notes that a write was made in the retried run with this place, or in CM_THIS_RUN. */
#define CM_THIS_RUN UINT32_MAX
void cm_closings_note_made(cm_book *book, const cm_entry *write, uint32_t run);

/* The tool of one of the `earlier` writes that was under way while `closing` was, or NULL. */
const cm_tool_facts *cm_closings_find_overlapped(cm_entry *const *earlier, uint32_t count,
                                                 const cm_entry *closing);
/* A tool with which a later run, such as this one, has made a write that `done` would close, or NULL. */
const cm_tool_facts *cm_closings_find_unclosed(const cm_book *book, const cm_tool_facts *tools,
                                               const cm_entry *done);

#endif
