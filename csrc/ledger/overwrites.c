#include "overwrites.h"

#include "ties.h"

#define MAX_FIELDS 32
#define MAX_WRITES_OF_AN_ITEM 3

static const char *const METHODS_THAT_SET[] = {"PATCH", "PUT", "patch", "put", NULL};

/* The `UPDATE orders SET state` of an SQL statement. Empty for any other text. */
static cm_text column_set_by(cm_text statement) {
  if (!cm_source_starts_with(statement, "UPDATE ")) return cm_text_of("");
  const cm_text head = cm_source_take_part(&statement, "=");
  return cm_text_contains(head, cm_text_of("SET ")) ? head : cm_text_of("");
}

static bool says_to_set(const cm_field *field) {
  return cm_source_is_any(field->text, METHODS_THAT_SET) || column_set_by(field->text).length > 0;
}

bool cm_write_sets(const cm_entry *write) {
  bool sets = write->tool->name.sets;
  for (size_t at = 0; at < write->fields.count && at < MAX_FIELDS && !sets; at++)
    sets = says_to_set(&write->fields.of[at]);
  return sets;
}

static uint64_t place_of_failure(const cm_field *name) {
  return cm_place(CM_SHELF_LAST_FAILURE, name->value, 0);
}

void cm_overwrites_note(cm_book *book, const cm_entry *entry) {
  for (size_t at = 0; entry->write.state != CM_WRITE_DONE && at < entry->fields.count && at < MAX_FIELDS;
       at++) {
    if (cm_field_is_name(&entry->fields.of[at]))
      cm_book_raise_to(book, place_of_failure(&entry->fields.of[at]), entry->position);
  }
}

/* By a name that is this item's own, and not one that a whole batch has. */
static bool has_failed_since(const cm_book *book, const cm_entry *write) {
  for (size_t at = 0; at < write->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *name = &write->fields.of[at];
    if (cm_field_is_name(name) && cm_book_count(book, place_of_failure(name)) > write->position &&
        cm_book_count(book, cm_place_of_field(write->tool, name)) <= MAX_WRITES_OF_AN_ITEM)
      return true;
  }
  return false;
}

/* With `{ order, sku, qty }` another name is another line. With `{ ticket, to }` it is the value. */
static bool is_of_same_item(const cm_book *book, const cm_entry *later, const cm_entry *write) {
  const cm_overlap common = cm_overlap_of(book, later, write);
  bool has_only_names = true;
  cm_role best = CM_ROLE_NOISE;
  for (size_t at = 0; at < write->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *field = &write->fields.of[at];
    has_only_names &= cm_field_is_name(field) || field->role == CM_ROLE_NOISE;
    if (field->role > best && cm_fields_have(&later->fields, field)) best = field->role;
  }
  return common.shares_item && (!common.differs_in_name || (has_only_names && common.differing < best));
}

static bool overwrites(const cm_book *book, const cm_entry *later, const cm_entry *write) {
  return later->tool == write->tool && write->write.state == CM_WRITE_DONE && cm_write_sets(write) &&
         later->key.exact_hash != write->key.exact_hash && is_of_same_item(book, later, write);
}

static bool is_handlers_value(const cm_habits *habits, const cm_field *field) {
  char digits[CM_NUMBER_BYTES];
  return cm_habits_write_on_failure(habits, cm_leaf_text(field->leaf, digits));
}

/* Not an amount or a text, which may be added to what is there. */
static bool replaces_state(const cm_field *now, const cm_field *before) {
  const cm_text column = column_set_by(now->text);
  return cm_field_is_tie(now) || now->form == CM_FORM_FLAG ||
         (column.length > 0 && cm_text_equal(column, column_set_by(before->text)));
}

bool cm_write_sets_back(const cm_book *book, const cm_habits *habits, const cm_entry *later,
                        const cm_entry *write) {
  if (!overwrites(book, later, write)) return false;
  const bool is_restorer = cm_habits_restore_with(habits, write->tool->id);
  const bool may_follow_failure = is_restorer || has_failed_since(book, write);
  bool holds_more = false;
  for (size_t at = 0; at < later->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *now = &later->fields.of[at], *before = cm_fields_at(&write->fields, now->path);
    if (now->role == CM_ROLE_NOISE || cm_fields_have(&write->fields, now)) continue;
    holds_more = true;
    if (before == NULL) continue;
    /* A text that a handler spells is a report, and not what was there before. */
    if (replaces_state(now, before) ? may_follow_failure || is_handlers_value(habits, now)
                                    : is_restorer && !is_handlers_value(habits, now))
      return true;
  }
  /* Then it sets a value to null. */
  return !holds_more && may_follow_failure;
}

static bool turns(const cm_entry *write) {
  bool has_state = false;
  for (size_t at = 0; at < write->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *field = &write->fields.of[at];
    has_state |= field->role == CM_ROLE_CATEGORY || field->form == CM_FORM_FLAG ||
                 column_set_by(field->text).length > 0;
  }
  const cm_tool_name *name = &write->tool->name;
  return !name->pays && !name->sends && (name->turns || (has_state && cm_write_sets(write)));
}

bool cm_write_may_turn_back(const cm_book *book, const cm_habits *habits, const cm_entry *later,
                            const cm_entry *write) {
  if (later->tool == write->tool || !turns(write) || !turns(later) || !is_of_same_item(book, later, write))
    return false;
  bool follows_failure =
      cm_habits_call_only_on_failure(habits, later->tool->id) || has_failed_since(book, write);
  for (size_t at = 0; at < later->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *field = &later->fields.of[at];
    follows_failure |= !cm_fields_have(&write->fields, field) && is_handlers_value(habits, field);
  }
  return follows_failure;
}

static bool is_for_failure(const cm_habits *habits, const cm_field *field) {
  return is_handlers_value(habits, field) || cm_text_tells_of_failure(field->text);
}

bool cm_write_sets_right(const cm_book *book, const cm_habits *habits, const cm_entry *later,
                         const cm_entry *write) {
  if (!overwrites(book, later, write)) return false;
  for (size_t at = 0; at < write->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *before = &write->fields.of[at], *now = cm_fields_at(&later->fields, before->path);
    if (now != NULL && replaces_state(now, before) && is_for_failure(habits, before) &&
        !is_for_failure(habits, now))
      return true;
  }
  return false;
}
