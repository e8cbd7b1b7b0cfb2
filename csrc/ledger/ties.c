#include "ties.h"

#include "alike.h"

static bool is_content(const cm_field *field) {
  return cm_field_is_amount(field) || field->role == CM_ROLE_PROSE;
}

static void add_shared(cm_overlap *common, const cm_field *field, bool tells_apart) {
  common->shared++;
  common->shares_name |= cm_field_is_name(field);
  common->shares_quantity |= cm_field_is_amount(field);
  common->shares_prose |= field->role == CM_ROLE_PROSE;
  if (tells_apart && field->role > common->telling) common->telling = field->role;
}

static void add_differing(cm_overlap *common, const cm_field *field, const cm_field *now) {
  common->differs_in_quantity |= field->role == CM_ROLE_QUANTITY;
  if (!cm_field_is_name(field)) return;
  common->differs_in_name = true;
  if (field->form == now->form && field->role > common->differing) common->differing = field->role;
}

cm_overlap cm_overlap_of(const cm_book *book, const cm_entry *write, const cm_entry *other) {
  cm_overlap common = {0};
  cm_role best = CM_ROLE_OTHER;
  for (size_t at = 0; at < other->fields.count; at++) {
    if (other->fields.of[at].role > best) best = other->fields.of[at].role;
  }
  for (size_t at = 0; at < other->fields.count; at++) {
    const cm_field *field = &other->fields.of[at];
    if (field->role == CM_ROLE_NOISE) continue;
    const cm_field *now = cm_fields_at(&write->fields, field->path);
    const cm_field *moved = now != NULL ? NULL : cm_fields_find_value(&write->fields, field->value);
    /* An amount of 7 is not order 7. */
    if (now != NULL
            ? cm_fields_have(&write->fields, field)
            : moved != NULL && (moved->role == CM_ROLE_QUANTITY) == (field->role == CM_ROLE_QUANTITY)) {
      add_shared(&common, field, cm_field_tells_apart(book, other->tool, field));
      common.shares_item |= field->role == best;
    } else if (now != NULL) {
      add_differing(&common, field, now);
    }
  }
  return common;
}

void cm_ties_file(cm_book *book, cm_entry *entry) {
  for (size_t at = 0; at < entry->items.count && cm_entry_may_stand(entry); at++)
    cm_book_file(book, cm_place(CM_SHELF_LISTED_ITEM, entry->items.of[at].value, 0), entry);
  for (size_t at = 0, ties = 0, contents = 0; at < entry->fields.count && ties < CM_MAX_TIES; at++) {
    const cm_field *field = &entry->fields.of[at];
    if (cm_entry_may_stand(entry) &&
        (cm_field_is_name(field) || (is_content(field) && contents++ < CM_MAX_TIES)))
      cm_book_file(book, cm_place(CM_SHELF_VALUE, field->value, cm_field_is_name(field)), entry);
    if (field->is_in_url && entry->items.count == 0 && cm_entry_may_stand(entry))
      cm_book_file(book, cm_place(CM_SHELF_LISTED_ITEM, field->value, 0), entry);
    if (!cm_field_is_tie(field)) continue;
    ties++;
    cm_book_raise(book, cm_place(CM_SHELF_HOLDERS, field->value, 0));
    cm_book_raise(book, cm_place(CM_SHELF_HOLDERS_OF_TOOL, field->value, entry->tool->hash));
  }
}

cm_walk cm_ties_walk(const cm_book *book, const cm_field *field, uint32_t budget) {
  return cm_book_walk(book, cm_place(CM_SHELF_VALUE, field->value, cm_field_is_name(field)), budget);
}

static cm_entry *find_by(bool (*is_wanted)(const cm_field *field), const cm_book *book, const cm_entry *write,
                         cm_tie_test *test) {
  for (size_t at = 0, ties = 0; at < write->fields.count && ties < CM_MAX_TIES; at++) {
    const cm_field *field = &write->fields.of[at];
    if (!is_wanted(field)) continue;
    ties++;
    cm_walk walk = cm_ties_walk(book, field, CM_MAX_TIES);
    for (cm_entry *tied; (tied = cm_walk_next(&walk)) != NULL;) {
      if (test(book, write, tied)) return tied;
    }
  }
  return NULL;
}

cm_entry *cm_ties_find(const cm_book *book, const cm_entry *write, cm_tie_test *test) {
  cm_entry *named = find_by(cm_field_is_name, book, write, test);
  return named != NULL ? named : find_by(is_content, book, write, test);
}

bool cm_tools_are_companions(const cm_tool_facts *a, const cm_tool_facts *b) {
  for (size_t at = 0; at < CM_MAX_COMPANIONS; at++) {
    if (a->companions[at] == b || b->companions[at] == a) return true;
  }
  return false;
}

static bool is_new_companion(const cm_book *book, const cm_entry *done, const cm_entry *tied) {
  if (tied->tool == done->tool || tied->write.state != CM_WRITE_DONE ||
      cm_tools_are_companions(done->tool, tied->tool))
    return false;
  const cm_overlap common = cm_overlap_of(book, done, tied);
  return common.shares_item && !common.differs_in_name;
}

void cm_ties_learn_companions(const cm_book *book, const cm_entry *entry) {
  const cm_tool_facts **companions = entry->tool->companions;
  if (entry->write.state != CM_WRITE_DONE || companions[CM_MAX_COMPANIONS - 1] != NULL) return;
  const cm_entry *tied = find_by(cm_field_is_name, book, entry, is_new_companion);
  while (*companions != NULL) companions++;
  if (tied != NULL) *companions = tied->tool;
}
