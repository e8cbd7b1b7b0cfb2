/* What ties writes to one another across tools: the values that they have in common. */
#ifndef CM_LEDGER_TIES_H
#define CM_LEDGER_TIES_H

#include "book.h"

/* So many of a write's values are looked at, and so many of the writes that hold one. */
#define CM_MAX_TIES 16

static inline bool cm_field_is_tie(const cm_field *field) { return field->role >= CM_ROLE_CATEGORY; }

typedef struct cm_overlap {
  size_t shared;
  bool shares_name; /* of an item, a party or the like */
  bool shares_item; /* the name that says most */
  bool shares_quantity;
  bool shares_prose;
  bool differs_in_name;
  bool differs_in_quantity;
  /* The roles that say most, of the names that differ and of the shared values that tell writes apart. A
   * phone number and an address may be one party's, so they do not count as differing here. */
  cm_role differing;
  cm_role telling;
} cm_overlap;

/* `other` is of `book`. */
cm_overlap cm_overlap_of(const cm_book *book, const cm_entry *write, const cm_entry *other);

/* Files a write under the values by which others can be tied to it. */
void cm_ties_file(cm_book *book, cm_entry *entry);

/* Through the writes that hold this value, and may stand. */
cm_walk cm_ties_walk(const cm_book *book, const cm_field *field, uint32_t budget);

typedef bool cm_tie_test(const cm_book *book, const cm_entry *write, const cm_entry *tied);
/* The first write that passes `test` and holds one of the names of `write`, or else an amount or text. */
cm_entry *cm_ties_find(const cm_book *book, const cm_entry *write, cm_tie_test *test);

/* Learns from an earlier write, before it is filed, with which other tools its item was dealt with. */
void cm_ties_learn_companions(const cm_book *book, const cm_entry *entry);
bool cm_tools_are_companions(const cm_tool_facts *a, const cm_tool_facts *b);

#endif
