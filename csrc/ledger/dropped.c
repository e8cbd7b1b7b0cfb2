#include "dropped.h"

#include "ties.h"

void cm_dropped_learn(cm_ledger *ledger) {
  const cm_functions functions = {.toolbox = ledger->finder.habits.toolbox};
  for (cm_text code = ledger->source, name;
       ledger->earlier_count > 0 && (name = cm_source_take_name(&code)).length > 0;) {
    const cm_text id = cm_tool_named(&functions, name).id;
    if (id.length > 0 && cm_ledger_find_tool(ledger, id) != NULL)
      cm_ledger_tool(ledger, id)->is_in_source = true;
  }
}

/* What says what it does: a raw request's URL, or else its tool. */
static cm_text name_of_work(const cm_entry *write) {
  for (size_t at = 0; write->tool->name.is_request && at < write->fields.count && at < CM_MAX_TIES; at++) {
    if (cm_field_is_url(&write->fields.of[at])) return write->fields.of[at].text;
  }
  return write->tool->id;
}

/* Not so a payment's approval, receipt or shipment, which have its amount too. */
static bool may_pay(const cm_tool_name *name) {
  return !name->follows_work && !name->turns && !name->serves &&
         (name->does == CM_DEED_NONE || name->does == CM_DEED_MONEY);
}

static bool may_do_the_same(const cm_book *book, const cm_entry *write, const cm_entry *earlier) {
  /* A bulk write still covers its other items. */
  const bool is_taken = (earlier->is_accounted_for || earlier->is_loosely_taken) && earlier->items.count == 0;
  if (earlier->tool->is_in_source || earlier->tool == write->tool || is_taken ||
      earlier->write.is_concurrent || cm_tools_are_companions(write->tool, earlier->tool))
    return false;
  const cm_text work = name_of_work(write), earlier_work = name_of_work(earlier);
  const cm_tool_name now = cm_read_tool_name(work), before = cm_read_tool_name(earlier_work);
  const cm_overlap common = cm_overlap_of(book, write, earlier);
  if (now.undoes != before.undoes || common.differs_in_name) return false;
  if (write->tool->name.is_request != earlier->tool->name.is_request &&
      cm_names_are_variants(work, earlier_work))
    return true;
  const bool both_may_pay = (now.pays || before.pays) && may_pay(&now) && may_pay(&before);
  return common.shares_item && (common.shares_prose || (common.shares_quantity && both_may_pay));
}

const cm_entry *cm_dropped_find(const cm_book *book, const cm_entry *write, cm_entry_filter filter) {
  /* Nothing would say which items of a bulk write are done, so a skip would lose the others. */
  for (size_t at = 0; write->items.count == 0 && at < write->fields.count && at < CM_MAX_TIES; at++) {
    cm_field item = write->fields.of[at];
    if (!cm_field_is_name(&item) && !item.is_in_url) continue;
    item.role = CM_ROLE_ITEM;
    cm_walk walks[] = {cm_ties_walk(book, &item, CM_MAX_TIES),
                       cm_book_walk(book, cm_place(CM_SHELF_LISTED_ITEM, item.value, 0), CM_MAX_TIES)};
    for (size_t walk = 0; walk < sizeof walks / sizeof *walks; walk++) {
      for (const cm_entry *earlier; (earlier = cm_walk_next(&walks[walk])) != NULL;) {
        if (may_do_the_same(book, write, earlier) && filter.counts(filter.context, earlier)) return earlier;
      }
    }
  }
  return NULL;
}
