#include "fallbacks.h"

#include "bulk.h"
#include "ties.h"

static bool are_sisters(const cm_tool_facts *a, const cm_tool_facts *b) {
  return a->name.verb == b->name.verb;
}

/* Another tool mostly wants its own account, token or reference for the same item. */
static bool are_other_business(const cm_overlap *common) { return common->differing > common->telling; }

/* A tool that was used more often than `first` went wrong is a step of its own, unless it does the same thing
 * with the same amount. */
static bool may_take_over(const cm_tool_facts *second, uint32_t uses, const cm_tool_facts *first,
                          uint32_t failures, const cm_overlap *common) {
  if (cm_tools_are_companions(first, second)) return false;
  if (are_sisters(first, second) && common->shares_quantity &&
      (!common->differs_in_name || second->is_in_handler))
    return true;
  const bool only_reports = second->name.reports && !(second->name.sends && first->name.sends);
  return !only_reports && uses <= failures;
}

/* What else a program does about a failure: it tells of it, notes it, cleans up or finishes. */
static bool is_aftermath(const cm_tool_facts *second, const cm_tool_facts *first) {
  const cm_tool_name *name = &second->name, *failed = &first->name;
  const bool is_of_its_kind = are_sisters(first, second) && name->keeps_books == failed->keeps_books &&
                              name->closes == failed->closes;
  return (name->undoes != CM_DEED_NONE && failed->undoes == CM_DEED_NONE) || second->cleans_up ||
         (!is_of_its_kind && (name->reports || name->keeps_books || name->closes));
}

/* Two tools may name one item in different ways, and have only its amount or text in common. */
static bool share_content(const cm_tool_facts *second, const cm_tool_facts *first, const cm_overlap *common) {
  return (common->shares_quantity || common->shares_prose) && !is_aftermath(second, first);
}

/* The same text, to a phone number and to an address. */
static bool is_same_message(const cm_overlap *common) {
  return common->shares_prose && common->differs_in_name && common->differing == CM_ROLE_NOISE;
}

static bool may_follow(const cm_entry *failed, const cm_entry *later, const cm_overlap *common) {
  if (later->position < failed->position || !cm_entry_may_stand(later)) return false;
  if (later->tool == failed->tool) return is_same_message(common);
  return (!later->is_rollback || later->tool->cleans_up) &&
         may_take_over(later->tool, later->tool->earlier.all, failed->tool, failed->tool->earlier.not_done,
                       common);
}

static bool is_fallback(const cm_book *book, const cm_entry *failed, const cm_entry *later) {
  const cm_overlap common = cm_overlap_of(book, later, failed);
  const bool is_linked =
      common.shares_name || share_content(later->tool, failed->tool, &common) ||
      (later == failed->next && (common.shares_quantity || are_sisters(failed->tool, later->tool)));
  return is_linked && !are_other_business(&common) && may_follow(failed, later, &common);
}

/* The first write after `failed` that a handler has made, and that no value ties to another failure. */
static const cm_entry *find_untied(const cm_ledger *ledger, const cm_entry *failed) {
  const cm_entry *found = NULL;
  for (const cm_tool_facts *tool = ledger->tools; tool != NULL; tool = tool->next) {
    const cm_entry *later = tool->next_untied;
    if (later == NULL || is_aftermath(tool, failed->tool) ||
        (found != NULL && found->position < later->position))
      continue;
    const cm_overlap common = cm_overlap_of(&ledger->book, later, failed);
    if (may_follow(failed, later, &common)) found = later;
  }
  return found;
}

static bool has_failed(const cm_entry *entry) {
  return !cm_entry_may_stand(entry) && entry->write.state != CM_WRITE_UNDONE;
}

void cm_fallbacks_find(cm_ledger *ledger) {
  const cm_book *book = &ledger->book;
  if (ledger->pool.failed) return;
  for (uint32_t at = 0; at < ledger->earlier_count; at++) {
    cm_entry *entry = ledger->earlier[at];
    if (!has_failed(entry)) continue;
    const bool is_next = entry->next != NULL && is_fallback(book, entry, entry->next);
    cm_entry *fallback = is_next ? entry->next : cm_ties_find(book, entry, is_fallback);
    if (fallback != NULL) fallback->is_fallback = true;
    entry->fallback = fallback;
  }
  for (uint32_t at = ledger->earlier_count; at-- > 0;) {
    cm_entry *entry = ledger->earlier[at];
    if (has_failed(entry) && entry->fallback == NULL) entry->fallback = find_untied(ledger, entry);
    if (cm_entry_may_stand(entry) && !entry->is_fallback && entry->tool->is_in_handler)
      entry->tool->next_untied = entry;
  }
}

static bool may_be_other_way(const cm_entry *write, const cm_entry *earlier) {
  return earlier->tool != write->tool && !earlier->is_accounted_for &&
         !cm_tools_are_companions(write->tool, earlier->tool);
}

static bool is_sister_way(const cm_book *book, const cm_entry *write, const cm_entry *earlier) {
  if (!may_be_other_way(write, earlier) || !are_sisters(earlier->tool, write->tool)) return false;
  const cm_overlap common = cm_overlap_of(book, write, earlier);
  return common.shares_name && common.shares_quantity && !common.differs_in_name;
}

/* A mend may bring in another tool for the same work. One for the next step has another name, or other
 * content. */
static bool is_mended_way(const cm_book *book, const cm_entry *write, const cm_entry *earlier) {
  const cm_tool_name *name = &write->tool->name, *before = &earlier->tool->name;
  if (!may_be_other_way(write, earlier) || name->undoes != before->undoes || name->reports != before->reports)
    return false;
  const cm_overlap common = cm_overlap_of(book, write, earlier);
  const bool is_sister = are_sisters(earlier->tool, write->tool);
  if (is_sister && name->sends && is_same_message(&common)) return true;
  return common.shares_name && !are_other_business(&common) &&
         (((is_sister || (name->pays && before->pays)) && common.shares_quantity) ||
          cm_names_are_variants(write->tool->id, earlier->tool->id));
}

cm_entry *cm_fallbacks_find_other_way(const cm_book *book, const cm_entry *write, bool is_new) {
  cm_entry *found = cm_ties_find(book, write, is_sister_way);
  return found == NULL && is_new ? cm_ties_find(book, write, is_mended_way) : found;
}

/* The same money, by another method or from another card. */
static bool is_same_payment(const cm_overlap *common) {
  const bool is_of_one_item = common->telling == CM_ROLE_ITEM && common->differing == CM_ROLE_PARTY;
  return common->shares_name && common->shares_quantity && !common->differs_in_quantity &&
         (!common->differs_in_name || is_of_one_item);
}

static bool may_replace(const cm_entry *write, uint32_t uses, const cm_entry *doubt, uint32_t failures,
                        const cm_overlap *common) {
  const bool is_linked =
      (common->shares_name && (are_sisters(doubt->tool, write->tool) || common->shared > 1)) ||
      share_content(write->tool, doubt->tool, common);
  return is_linked && !are_other_business(common) &&
         may_take_over(write->tool, uses, doubt->tool, failures, common);
}

static bool is_replaced(const cm_book *doubts, const cm_entry *write, const cm_entry *doubt) {
  const cm_overlap common = cm_overlap_of(doubts, write, doubt);
  if (doubt->tool == write->tool)
    return !doubt->is_under_way && (is_same_payment(&common) || is_same_message(&common));
  return may_replace(write, write->tool->own.all + 1, doubt, doubt->tool->own.not_done + doubt->is_under_way,
                     &common);
}

/* A handler's write follows an error, however often its tool is used. */
static bool is_replaced_by_handler(const cm_book *doubts, const cm_entry *write, const cm_entry *doubt) {
  const cm_overlap common = cm_overlap_of(doubts, write, doubt);
  return doubt->tool != write->tool && common.shares_name && may_replace(write, 1, doubt, 1, &common);
}

/* Once each plain failure of `tool` has had its fallback, a handler's next write is for one in doubt,
 * whatever it holds. */
static cm_entry *find_unhandled(const cm_book *doubts, const cm_tool_facts *tool, const cm_entry *write) {
  const cm_tool_facts *second = write->tool;
  if (tool == second || second->own.all < tool->own_failed || is_aftermath(second, tool)) return NULL;
  cm_walk walk = cm_book_walk(doubts, cm_place(CM_SHELF_TOOL, tool->hash, 0), 1);
  cm_entry *doubt = cm_walk_next(&walk);
  if (doubt == NULL) return NULL;
  const cm_overlap common = cm_overlap_of(doubts, write, doubt);
  return may_take_over(second, second->own.all + 1, tool, tool->own_failed + walk.list->count, &common)
             ? doubt
             : NULL;
}

cm_entry *cm_fallbacks_find_replaced(const cm_ledger *ledger, const cm_book *doubts, const cm_entry *write) {
  cm_entry *found = cm_ties_find(doubts, write, is_replaced);
  if (found == NULL) found = cm_bulk_find_regrouped(doubts, write);
  if (found != NULL || !cm_habits_call_on_failure(&ledger->finder.habits, write->tool->id)) return found;
  found = cm_ties_find(doubts, write, is_replaced_by_handler);
  for (const cm_tool_facts *tool = ledger->tools; tool != NULL && found == NULL; tool = tool->next)
    found = find_unhandled(doubts, tool, write);
  return found;
}
