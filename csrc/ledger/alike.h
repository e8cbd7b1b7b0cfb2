/* Whether a write may be the same business as an earlier one of its tool, although it is not the same.
 *
 * An argument identifies when its name allows that and the tool's earlier writes differ in it. Two writes are
 * alike when no identifying argument differs, or when they share one that tells the earlier writes apart and
 * that says at least as much as any in which they differ. So one order with another recipient is alike, and
 * one recipient with another order is new, unless the program has calculated its number. Where only a text
 * tells the earlier writes apart, its words decide. */
#ifndef CM_LEDGER_ALIKE_H
#define CM_LEDGER_ALIKE_H

#include "book.h"

/* First each earlier write is learnt from, then those are filed that a write can be alike to. */
void cm_alike_learn(cm_book *book, const cm_entry *entry);
void cm_alike_file(cm_book *book, const cm_finder *finder, cm_entry *entry);

bool cm_field_identifies(const cm_book *book, const cm_tool_facts *tool, const cm_field *field);
/* Few of the tool's writes hold one value there, as far as the book has learnt. */
bool cm_field_tells_apart(const cm_book *book, const cm_tool_facts *tool, const cm_field *field);

typedef struct cm_alike_search {
  const cm_book *book;
  const cm_finder *finder;
  const cm_entry *write;
  bool may_be_respelt; /* not so if an earlier run has tried the very same */
  uint32_t visit;      /* higher than that of any search before */
  cm_entry_filter filter;
} cm_alike_search;

/* NULL when the write is new. */
cm_entry *cm_alike_find(const cm_alike_search *search);

#endif
