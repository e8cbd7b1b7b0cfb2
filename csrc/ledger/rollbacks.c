#include "rollbacks.h"

#include "overwrites.h"
#include "reversals.h"
#include "ties.h"

#define MAX_NAMES 64
#define MAX_HOLDERS 64
#define MAX_WRITES_BACK 1024
#define MAX_READ_REPLY_BYTES 4096

static bool holds(const cm_entry *write, const cm_field *name) {
  return cm_fields_find_value(&write->fields, name->value) != NULL ||
         cm_fields_find_value(&write->reply_fields, name->value) != NULL;
}

/* Its reply gave an id that nothing else is likely to have. */
static bool gave_id(const cm_entry *write, const cm_field *name) {
  return name->form != CM_FORM_DIGITS && cm_fields_find_value(&write->fields, name->value) == NULL;
}

/* Of a list, one item is enough. */
static bool holds_at_path(const cm_entry *write, const cm_fields *fields, uint64_t path) {
  for (size_t at = 0; at < fields->count && at < MAX_NAMES; at++) {
    if (fields->of[at].path == path && holds(write, &fields->of[at])) return true;
  }
  return false;
}

/* Not so when it credits another account, or removes another label. */
static bool is_about(const cm_entry *undoing, const cm_entry *write) {
  const cm_fields *fields = &undoing->fields;
  for (size_t at = 0; at < fields->count && at < MAX_NAMES; at++) {
    const cm_field *field = &fields->of[at];
    const bool must_hold =
        field->role >= CM_ROLE_PARTY ||
        (field->role >= CM_ROLE_CATEGORY && cm_fields_at(&write->fields, field->path) != NULL);
    const bool is_first_of_path = at == 0 || fields->of[at - 1].path != field->path;
    if (must_hold && is_first_of_path && !holds_at_path(write, fields, field->path)) return false;
  }
  return true;
}

static bool may_undo(const cm_tool_facts *tool) {
  return tool->name.undoes != CM_DEED_NONE || tool->cleans_up;
}

/* Both hold `name`. */
static bool takes_back(const cm_entry *undoing, const cm_entry *write, const cm_field *name) {
  const cm_tool_name *tool = &write->tool->name, *other = &undoing->tool->name;
  if (may_undo(write->tool)) return false;
  if (undoing->tool->is_in_handler && cm_write_reverses(undoing, write) && is_about(undoing, write))
    return true;
  if (!may_undo(undoing->tool)) return false;
  if (undoing->tool->cleans_up) return !tool->reports && is_about(undoing, write);
  return (cm_name_undoes(other, tool) || (tool->does != CM_DEED_NONE && gave_id(write, name))) &&
         is_about(undoing, write);
}

static void file_by_names(cm_book *book, cm_shelf shelf, const cm_fields *fields, cm_entry *entry) {
  for (size_t at = 0; at < fields->count && at < MAX_NAMES; at++) {
    if (cm_field_is_name(&fields->of[at]))
      cm_book_file(book, cm_place(shelf, fields->of[at].value, 0), entry);
  }
}

static uint64_t place_of_rollbacks(const cm_entry *write) {
  return cm_place(CM_SHELF_ROLLBACK_OF_WRITE, write->tool->hash, write->fields.hash);
}

/* `undoing` may as well be a fallback or a report, so it stays guarded as any other write is. */
static void mark_perhaps_taken_back(cm_book *book, cm_entry *undoing, cm_entry *write) {
  write->taken_back_by = undoing;
  cm_book_file(book, place_of_rollbacks(write), undoing);
}

static void mark_taken_back(cm_book *book, cm_entry *undoing, cm_entry *write) {
  const bool is_sure = !undoing->tool->cleans_up;
  if (write->taken_back_by != NULL && (write->is_surely_taken_back || !is_sure)) return;
  write->is_surely_taken_back = is_sure;
  mark_perhaps_taken_back(book, undoing, write);
  if (!undoing->is_rollback) file_by_names(book, CM_SHELF_ROLLBACK_BY_NAME, &undoing->fields, undoing);
  /* After a write that failed it may be a fallback, such as a credit in place of a payment. */
  undoing->is_rollback |= cm_entry_may_stand(write);
}

/* What a run has written since it last committed or rolled back. */
static void link_transaction(cm_ledger *ledger, cm_entry *undoing) {
  for (uint32_t at = undoing->position - 1; at > 0; at--) {
    cm_entry *write = ledger->earlier[at - 1];
    const cm_tool_name *tool = &write->tool->name;
    if (write->write.state == CM_WRITE_UNDONE) continue;
    if (tool->undoes == CM_DEED_ANY && cm_entry_may_stand(write)) return;
    if (!cm_entries_share_run(write, undoing)) continue;
    if (tool->closes && cm_entry_may_stand(write)) return;
    bool has_names = false, shares_name = false;
    for (size_t field = 0; field < undoing->fields.count && field < MAX_NAMES; field++) {
      if (!cm_field_is_name(&undoing->fields.of[field])) continue;
      has_names = true;
      shares_name |= holds(write, &undoing->fields.of[field]);
    }
    if (has_names ? shares_name : !tool->reports) mark_taken_back(&ledger->book, undoing, write);
  }
}

/* What another program undoes is its own business, which a retry must not do over. */
static bool are_of_one_chain(const cm_entry *one, const cm_entry *other) {
  return cm_entries_share_run(one, other) || (one->write.is_retried && other->write.is_retried);
}

/* With either sign. */
static bool share_an_amount(const cm_entry *later, const cm_entry *write) {
  for (size_t at = 0; at < later->fields.count && at < MAX_NAMES; at++) {
    const cm_field *amount = &later->fields.of[at];
    for (size_t other = 0; cm_field_is_amount(amount) && other < write->fields.count && other < MAX_NAMES;
         other++) {
      if (cm_field_is_amount(&write->fields.of[other]) && write->fields.of[other].number == amount->number)
        return true;
    }
  }
  return false;
}

/* A tool that is named for other work, as `createAdjustment` is, must move what the write moved. */
static bool may_clean_up_after(const cm_entry *later, const cm_entry *write) {
  const cm_tool_name *name = &later->tool->name, *before = &write->tool->name;
  if (!later->tool->may_clean_up || write->tool->may_clean_up || before->reports || !is_about(later, write))
    return false;
  return (name->deed == 0 && !name->pays) ||
         ((before->pays || before->does > CM_DEED_THING) && share_an_amount(later, write));
}

/* No name says that `later` undoes anything, but a handler has made it for the same item. */
static bool may_take_back(const cm_ledger *ledger, const cm_entry *later, const cm_entry *write) {
  return later->tool->is_in_handler && write->write.state == CM_WRITE_DONE && write->taken_back_by == NULL &&
         (may_clean_up_after(later, write) ||
          cm_write_may_turn_back(&ledger->book, &ledger->finder.habits, later, write));
}

static void link_named(cm_ledger *ledger, cm_entry *undoing) {
  cm_book *book = &ledger->book;
  for (size_t at = 0; at < undoing->fields.count && at < MAX_NAMES; at++) {
    const cm_field *name = &undoing->fields.of[at];
    cm_walk walk = cm_book_walk(book, cm_place(CM_SHELF_UNDOABLE, name->value, 0), MAX_HOLDERS);
    for (cm_entry *write; cm_field_is_tie(name) && (write = cm_walk_next(&walk)) != NULL;) {
      if (!are_of_one_chain(undoing, write)) continue;
      if (takes_back(undoing, write, name)) {
        mark_taken_back(book, undoing, write);
      } else if (may_take_back(ledger, undoing, write)) {
        mark_perhaps_taken_back(book, undoing, write);
      }
    }
  }
}

/* Of an item's writes, the last is the one that is set back. */
static void link_overwritten(cm_ledger *ledger, cm_entry *later) {
  cm_entry *last = NULL;
  for (size_t at = 0; at < later->fields.count && at < MAX_NAMES; at++) {
    cm_walk walk =
        cm_book_walk(&ledger->book, cm_place(CM_SHELF_UNDOABLE, later->fields.of[at].value, 0), MAX_HOLDERS);
    for (cm_entry *write; (write = cm_walk_next(&walk)) != NULL;) {
      if ((last == NULL || write->position > last->position) && are_of_one_chain(later, write) &&
          cm_write_sets_back(&ledger->book, &ledger->finder.habits, later, write))
        last = write;
    }
  }
  if (last != NULL) mark_taken_back(&ledger->book, later, last);
}

static void link_deleted(cm_ledger *ledger, cm_entry *undoing) {
  const cm_field *url = cm_write_deleted_url(undoing);
  for (uint32_t back = 1; url != NULL && back < undoing->position && back <= MAX_WRITES_BACK; back++) {
    cm_entry *write = ledger->earlier[undoing->position - 1 - back];
    if (write->tool == undoing->tool && !write->is_rollback && are_of_one_chain(undoing, write) &&
        cm_write_is_behind_url(write, url))
      mark_taken_back(&ledger->book, undoing, write);
  }
}

static void file_undoable(cm_ledger *ledger, cm_entry *write) {
  const cm_text reply = write->write.reply;
  if (write->write.state == CM_WRITE_DONE && reply.length > 0 && reply.length <= MAX_READ_REPLY_BYTES) {
    cm_entry answer = {.write = {.arguments = reply, .at_ms = write->write.at_ms}, .tool = write->tool};
    cm_entry_analyse(ledger, &answer, &ledger->pool);
    write->reply_fields = answer.fields;
  }
  file_by_names(&ledger->book, CM_SHELF_UNDOABLE, &write->fields, write);
  file_by_names(&ledger->book, CM_SHELF_UNDOABLE, &write->reply_fields, write);
}

/* Where one run came to both, that order is the program's own, and a retry may follow it again. */
static void use_up(cm_entry *rollback, const cm_entry *write) {
  rollback->is_matched |= write->is_own || rollback->run < write->made_in_run;
}

void cm_rollbacks_note_made(cm_book *book, const cm_entry *write) {
  cm_walk walk = cm_book_walk(book, place_of_rollbacks(write), MAX_HOLDERS);
  for (cm_entry *rollback; (rollback = cm_walk_next(&walk)) != NULL;) use_up(rollback, write);
  for (size_t at = 0; at < write->fields.count && at < MAX_NAMES; at++) {
    const cm_field *name = &write->fields.of[at];
    walk = cm_book_walk(book, cm_place(CM_SHELF_ROLLBACK_BY_NAME, name->value, 0), MAX_HOLDERS);
    for (cm_entry *rollback; cm_field_is_name(name) && (rollback = cm_walk_next(&walk)) != NULL;) {
      if (takes_back(rollback, write, name)) use_up(rollback, write);
    }
  }
}

/* A tool that is named like one which has failed is its fallback. */
static bool may_clean_up(const cm_ledger *ledger, const cm_tool_facts *tool) {
  const cm_tool_name *name = &tool->name;
  if (name->follows_work || !cm_habits_call_only_on_failure(&ledger->finder.habits, tool->id)) return false;
  for (const cm_tool_facts *other = ledger->tools; other != NULL; other = other->next) {
    if (other != tool && other->earlier.not_done > 0 && other->name.verb == name->verb) return false;
  }
  return true;
}

void cm_rollbacks_find(cm_ledger *ledger) {
  bool has_undoing = false;
  for (uint32_t at = 0; at < ledger->earlier_count && !has_undoing; at++)
    has_undoing = ledger->earlier[at]->tool->earlier.all > 1 && cm_write_sets(ledger->earlier[at]);
  for (cm_tool_facts *tool = ledger->tools; tool != NULL; tool = tool->next) {
    const cm_tool_name *name = &tool->name;
    tool->cleans_up =
        name->deed == 0 && !name->reports && cm_habits_clean_up_with(&ledger->finder.habits, tool->id);
    tool->may_clean_up = may_clean_up(ledger, tool);
    has_undoing |= tool->earlier.all > 0 && (may_undo(tool) || tool->is_in_handler);
  }
  for (uint32_t at = 0; has_undoing && at < ledger->earlier_count && !ledger->pool.failed; at++) {
    cm_entry *entry = ledger->earlier[at];
    if (entry->write.state == CM_WRITE_UNDONE) continue;
    if (cm_entry_may_stand(entry) && cm_write_sets(entry)) link_overwritten(ledger, entry);
    cm_overwrites_note(&ledger->book, entry);
    if (may_undo(entry->tool) && cm_entry_may_stand(entry)) {
      link_named(ledger, entry);
      if (entry->tool->name.undoes == CM_DEED_ANY) link_transaction(ledger, entry);
      continue;
    }
    if (entry->tool->is_in_handler && cm_entry_may_stand(entry)) {
      link_named(ledger, entry);
      link_deleted(ledger, entry);
    }
    if (entry->is_rollback) continue;
    if (cm_entry_may_stand(entry)) cm_rollbacks_note_made(&ledger->book, entry);
    file_undoable(ledger, entry);
  }
}
