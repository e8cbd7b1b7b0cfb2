/* Writes that bear on one another across tools: a fallback, which is made in place of another write, and a
 * closing write, which acts on those before it. */
#ifndef CM_LEDGER_RELATED_H
#define CM_LEDGER_RELATED_H

#include "book.h"

/* Files a write under the values by which other tools' writes can be tied to it. */
void cm_related_file(cm_book *book, cm_entry *entry);

/* Learns from a write that may stand, before it is filed: when it was made, and with which other tools. */
void cm_related_learn(cm_book *book, const cm_entry *entry);

/* The tool of one of the `earlier` writes that was under way while `closing` was, or NULL. */
const cm_tool_facts *cm_related_find_overlapped(cm_entry *const *earlier, uint32_t count,
                                                const cm_entry *closing);

/* The later write that may have been made in place of `failed`, or NULL. */
const cm_entry *cm_related_find_fallback(const cm_book *book, const cm_habits *habits,
                                         const cm_entry *failed);
/* An earlier write that did with a sister tool what `write` is about to do, or NULL. */
cm_entry *cm_related_find_other_way(const cm_book *book, const cm_entry *write);
/* A write of `doubts`, this run's unknown writes, for which `write` may be the fallback, or NULL. */
cm_entry *cm_related_find_replaced(const cm_book *doubts, const cm_entry *write);
/* The same, for a write that is known to follow an error, however often its tool is used. */
cm_entry *cm_related_find_replaceable(const cm_book *book, const cm_tool_facts *tools, const cm_entry *write);

/* Notes that a write was made in the retried run with this place, or in CM_THIS_RUN. */
#define CM_THIS_RUN UINT32_MAX
void cm_related_note_made(cm_book *book, const cm_entry *write, uint32_t run);
/* A tool with which a later run, such as this one, has made a write that `done` would close, or NULL. */
const cm_tool_facts *cm_related_find_unclosed(const cm_book *book, const cm_tool_facts *tools,
                                              const cm_entry *done);

#endif
