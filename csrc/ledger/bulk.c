#include "bulk.h"

#include "alike.h"
#include "ties.h"

#define MAX_PATHS 64

static uint64_t place_of_use(const cm_entry *holder, const cm_field *item) {
  return cm_place(CM_SHELF_USED_ITEM, holder->position, item->value);
}

static bool is_used(const cm_book *book, const cm_entry *holder, const cm_field *item) {
  return cm_book_count(book, place_of_use(holder, item)) > 0;
}

static bool do_the_same(const cm_tool_facts *a, const cm_tool_facts *b) {
  if (a == b) return true;
  if (cm_tools_are_companions(a, b) || a->name.undoes != b->name.undoes ||
      (a->name.reports != b->name.reports && a->name.verb != b->name.verb))
    return false;
  return (a->name.pays && b->name.pays) || cm_names_are_variants(a->id, b->id);
}

/* Goes through the earlier writes that do the same to one item. */
typedef struct holders {
  const cm_book *book;
  const cm_entry *write;
  const cm_field *item;
  cm_walk in_lists;
  cm_walk alone;
} holders;

/* Not so when it adds the same labels to another issue. */
static bool agree_outside_lists(const holders *all, const cm_entry *holder, cm_role least) {
  const cm_entry *write = all->write;
  for (size_t at = 0, paths = 0; at < write->fields.count && paths < MAX_PATHS; paths++) {
    const cm_field *field = &write->fields.of[at];
    at = cm_fields_end_of_path(&write->fields, at);
    if (field->is_in_list || field->role < least) continue;
    const cm_field *before = cm_fields_at(&holder->fields, field->path);
    if (before == NULL || before->is_in_list || cm_fields_have(&holder->fields, field)) continue;
    /* The `to` of one mail may be in the `bcc` of the other. */
    const cm_field *listed = all->item->is_in_list ? all->item : holder->items.of;
    const bool is_item = field->value == all->item->value || before->value == all->item->value;
    if (is_item && listed != NULL && listed->role >= field->role) continue;
    /* `/orders/7/refund` does what `/refunds/batch` does. */
    const bool is_one_a_list = (write->items.count > 0) != (holder->items.count > 0);
    if (!is_one_a_list || !cm_field_is_url(field) || !cm_names_are_variants(field->text, before->text))
      return false;
  }
  return true;
}

static holders holders_of(const cm_book *book, const cm_entry *write, const cm_field *item) {
  return (holders){book, write, item,
                   cm_book_walk(book, cm_place(CM_SHELF_LISTED_ITEM, item->value, 0), CM_MAX_TIES),
                   cm_ties_walk(book, item, item->is_in_list ? CM_MAX_TIES : 0)};
}

static cm_entry *next_holder(holders *all) {
  for (;;) {
    cm_entry *holder = cm_walk_next(&all->in_lists);
    if (holder == NULL) holder = cm_walk_next(&all->alone);
    if (holder == NULL) return NULL;
    if (!all->item->is_in_list && holder->items.count == 0) continue;
    const bool is_told_apart = holder->tool == all->write->tool && cm_identities_differ(all->write, holder);
    if (!is_told_apart && !holder->is_rollback && do_the_same(all->write->tool, holder->tool) &&
        agree_outside_lists(all, holder, CM_ROLE_OTHER))
      return holder;
  }
}

static bool may_be_item(const cm_field *field) {
  return cm_field_is_name(field) || field->is_row || field->is_in_url;
}

/* What a write that has no list may be about. */
static cm_fields items_or_names(const cm_entry *write) {
  return write->items.count > 0 ? write->items : write->fields;
}

typedef bool holder_test(const holders *all, const cm_entry *holder);

static cm_entry *find_holder(const cm_book *book, const cm_entry *write, holder_test *test,
                             const cm_entry_filter *filter) {
  const cm_fields items = items_or_names(write);
  for (size_t at = 0; at < items.count; at++) {
    if (!may_be_item(&items.of[at])) continue;
    holders all = holders_of(book, write, &items.of[at]);
    for (cm_entry *holder; (holder = next_holder(&all)) != NULL;) {
      if (test(&all, holder) && (filter == NULL || filter->counts(filter->context, holder))) return holder;
    }
  }
  return NULL;
}

/* Its hash also says what is done to it. */
static bool is_sql_row(const cm_field *item) { return item->is_row && item->leaf == NULL; }

static bool is_open(const holders *all, const cm_entry *holder) {
  if (is_used(all->book, holder, all->item)) return false;
  if (holder->is_accounted_for || holder->is_loosely_taken) return holder->items.count > 0;
  /* Between two lists of one tool, what tells its writes apart decides: all may have the same tags. */
  return holder->tool != all->write->tool || is_sql_row(all->item) || !all->item->is_in_list ||
         holder->items.count == 0;
}

const cm_entry *cm_bulk_find(const cm_book *book, const cm_entry *write, cm_entry_filter filter) {
  return find_holder(book, write, is_open, &filter);
}

static bool is_regrouped(const holders *all, const cm_entry *doubt) {
  const cm_entry *write = all->write;
  const bool came_together = write->write.turn != 0 && write->write.turn == doubt->write.turn;
  return !came_together && (write->tool != doubt->tool || write->items.count != doubt->items.count) &&
         (is_sql_row(all->item) || agree_outside_lists(all, doubt, CM_ROLE_PROSE));
}

cm_entry *cm_bulk_find_regrouped(const cm_book *doubts, const cm_entry *write) {
  return find_holder(doubts, write, is_regrouped, NULL);
}

/* Several may have it, as two orders have one product, and the others are still to be matched. */
static void use_item(cm_book *book, holders all, const cm_entry *skipped) {
  cm_entry *chosen = NULL;
  for (cm_entry *holder; (holder = next_holder(&all)) != NULL;) {
    if ((chosen == NULL || holder == skipped) && !is_used(book, holder, all.item)) chosen = holder;
  }
  if (chosen == NULL) return;
  all.write->tool->has_skipped_items = true;
  cm_book_raise(book, place_of_use(chosen, all.item));
  chosen->is_loosely_taken |= ++chosen->used_items >= chosen->items.count;
}

void cm_bulk_note_skip(cm_ledger *ledger, const cm_write *write) {
  const cm_entry *skipped = cm_ledger_find_call(ledger, write->call_id);
  if (skipped == NULL || skipped->is_matched || !cm_ledger_was_waived(write->generated)) return;
  cm_entry asked = cm_entry_of_call(ledger, write, cm_ledger_tool(ledger, write->tool), &ledger->scratch);
  cm_twins_swap(&ledger->twins, &ledger->book, &asked, &ledger->scratch);
  const cm_fields items = items_or_names(&asked);
  for (size_t at = 0; at < items.count; at++) {
    if (may_be_item(&items.of[at]))
      use_item(&ledger->book, holders_of(&ledger->book, &asked, &items.of[at]), skipped);
  }
}

cm_item_state cm_bulk_state_of(const cm_ledger *ledger, const cm_entry *write, const cm_field *item) {
  cm_item_state state = CM_ITEM_NEW;
  holders all = holders_of(&ledger->book, write, item);
  for (const cm_entry *holder; (holder = next_holder(&all)) != NULL;) {
    if (cm_entry_is_taken_back(holder)) continue;
    const cm_permission *permission = cm_ledger_permission(ledger, holder);
    if (holder->write.state == CM_WRITE_DONE || (permission != NULL && permission->permit == CM_PERMIT_SKIP))
      return CM_ITEM_DONE;
    if (permission == NULL) state = CM_ITEM_UNKNOWN;
  }
  return state;
}

cm_coverage cm_bulk_coverage(const cm_ledger *ledger, const cm_entry *write) {
  cm_coverage coverage = {0};
  for (size_t at = 0; at < write->items.count; at++)
    coverage.items[cm_bulk_state_of(ledger, write, &write->items.of[at])]++;
  return coverage;
}

bool cm_coverage_is_partial(cm_coverage coverage) {
  const size_t *items = coverage.items;
  return (items[CM_ITEM_DONE] > 0) + (items[CM_ITEM_UNKNOWN] > 0) + (items[CM_ITEM_NEW] > 0) > 1;
}

/* As when one block of a message is reworded. */
static bool has_changed_a_row(const cm_entry *write, const cm_entry *alike) {
  size_t kept = 0;
  for (size_t at = 0; at < alike->items.count; at++)
    kept += cm_fields_have(&write->items, &alike->items.of[at]);
  return kept > 0 && kept < alike->items.count && write->items.count == alike->items.count;
}

bool cm_bulk_is_one_thing(const cm_book *book, const cm_entry *write, const cm_entry *alike) {
  const cm_field *item = write->items.of;
  if (item == NULL || alike->is_accounted_for || alike->is_loosely_taken) return false;
  if (item->is_row) return has_changed_a_row(write, alike);
  for (size_t at = 0; at < write->fields.count; at++) {
    const cm_field *field = &write->fields.of[at];
    if (field->role > item->role && cm_fields_have(&alike->fields, field) &&
        cm_field_identifies(book, alike->tool, field))
      return true;
  }
  return false;
}
