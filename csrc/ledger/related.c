#include "related.h"

#include "alike.h"

#define MAX_HOLDERS 16
#define MAX_TIES 16
#define MAX_UNDER_WAY 64

/* What two writes have in common. */
typedef struct overlap {
  size_t shared;
  bool shares_name; /* of an item, a party or the like */
  bool shares_item; /* the name that says most */
  bool shares_quantity;
  bool differs_in_quantity;
  /* The roles that say most, of the names that differ and of the shared ones that tell writes apart. */
  cm_role differing;
  cm_role telling;
} overlap;

typedef bool tie_test(const cm_book *book, const cm_entry *write, const cm_entry *tied);

static bool is_tie(const cm_field *field) { return field->role >= CM_ROLE_CATEGORY; }

/* `other` is of `book`. */
static overlap measure(const cm_book *book, const cm_entry *write, const cm_entry *other) {
  overlap result = {0};
  cm_role best = CM_ROLE_OTHER;
  for (size_t at = 0; at < other->fields.count; at++) {
    if (other->fields.of[at].role > best) best = other->fields.of[at].role;
  }
  for (size_t at = 0; at < other->fields.count; at++) {
    const cm_field *field = &other->fields.of[at];
    if (field->role == CM_ROLE_NOISE) continue;
    const bool has_path = cm_fields_at(&write->fields, field->path) != NULL;
    const cm_field *moved = has_path ? NULL : cm_fields_find_value(&write->fields, field->value);
    const bool is_quantity = field->role == CM_ROLE_QUANTITY;
    /* An amount of 7 is not order 7. */
    if (has_path ? cm_fields_have(&write->fields, field)
                 : moved != NULL && (moved->role == CM_ROLE_QUANTITY) == is_quantity) {
      result.shared++;
      result.shares_name |= cm_field_is_name(field);
      result.shares_item |= field->role == best;
      result.shares_quantity |= is_quantity && field->form != CM_FORM_FLAG;
      if (field->role > result.telling && cm_field_tells_apart(book, other->tool, field))
        result.telling = field->role;
    } else if (has_path) {
      if (cm_field_is_name(field) && field->role > result.differing) result.differing = field->role;
      result.differs_in_quantity |= is_quantity;
    }
  }
  return result;
}

static bool differs_in_name(const overlap *common) { return common->differing != CM_ROLE_NOISE; }

/* Another tool mostly wants its own account, token or reference for the same item. */
static bool are_other_business(const overlap *common) { return common->differing > common->telling; }

void cm_related_file(cm_book *book, cm_entry *entry) {
  for (size_t at = 0, ties = 0; at < entry->fields.count && ties < MAX_TIES; at++) {
    const cm_field *field = &entry->fields.of[at];
    if (!is_tie(field)) continue;
    ties++;
    cm_book_raise(book, cm_place(CM_SHELF_HOLDERS, field->value, 0));
    cm_book_raise(book, cm_place(CM_SHELF_HOLDERS_OF_TOOL, field->value, entry->tool->hash));
    if (cm_field_is_name(field) && cm_entry_may_stand(entry))
      cm_book_file(book, cm_place(CM_SHELF_VALUE, field->value, 0), entry);
  }
}

/* The first write that holds one of the names of `write` and passes `test`. */
static cm_entry *find_tied(const cm_book *book, const cm_entry *write, tie_test *test) {
  for (size_t at = 0, ties = 0; at < write->fields.count && ties < MAX_TIES; at++) {
    if (!cm_field_is_name(&write->fields.of[at])) continue;
    ties++;
    cm_walk walk = cm_book_walk(book, cm_place(CM_SHELF_VALUE, write->fields.of[at].value, 0), MAX_HOLDERS);
    for (cm_entry *tied; (tied = cm_walk_next(&walk)) != NULL;) {
      if (test(book, write, tied)) return tied;
    }
  }
  return NULL;
}

static bool are_companions(const cm_tool_facts *a, const cm_tool_facts *b) {
  for (size_t at = 0; at < CM_MAX_COMPANIONS; at++) {
    if (a->companions[at] == b || b->companions[at] == a) return true;
  }
  return false;
}

static bool is_new_companion(const cm_book *book, const cm_entry *done, const cm_entry *tied) {
  if (tied->tool == done->tool || tied->write.state != CM_WRITE_DONE ||
      are_companions(done->tool, tied->tool))
    return false;
  const overlap common = measure(book, done, tied);
  return common.shares_item && !differs_in_name(&common);
}

static uint64_t place_of_last_run(const cm_entry *entry) {
  return cm_place(CM_SHELF_LAST_RUN_OF_WRITE, entry->tool->hash, entry->fields.hash);
}

void cm_related_learn(cm_book *book, const cm_entry *entry) {
  if (entry->made_in_run > 0) cm_related_note_made(book, entry, entry->made_in_run);
  if (entry->run > 0) cm_book_raise_to(book, place_of_last_run(entry), entry->run);
  if (entry->made_in_run > entry->tool->last_run) entry->tool->last_run = entry->made_in_run;
  const cm_tool_facts **companions = entry->tool->companions;
  if (entry->write.state != CM_WRITE_DONE || companions[CM_MAX_COMPANIONS - 1] != NULL) return;
  const cm_entry *tied = find_tied(book, entry, is_new_companion);
  while (*companions != NULL) companions++;
  if (tied != NULL) *companions = tied->tool;
}

static bool are_sisters(const cm_tool_facts *a, const cm_tool_facts *b) {
  return a->name.verb == b->name.verb;
}

/* A tool that was used more often than `first` went wrong is a step of its own, unless it does the same thing
 * with the same amount. */
static bool may_take_over(const cm_tool_facts *second, uint32_t uses, const cm_tool_facts *first,
                          uint32_t failures, const overlap *common) {
  if (are_companions(first, second)) return false;
  if (are_sisters(first, second) && common->shares_quantity) return true;
  const bool only_reports = second->name.reports && !(second->name.sends && first->name.sends);
  return !only_reports && uses <= failures;
}

static bool may_be_fallback(const cm_entry *failed, const cm_entry *later, const overlap *common) {
  if (later->tool == failed->tool || later->position < failed->position || !cm_entry_may_stand(later) ||
      (later->is_rollback && !later->tool->cleans_up))
    return false;
  const bool is_linked =
      common->shares_name || common->shares_quantity || are_sisters(failed->tool, later->tool);
  return is_linked && may_take_over(later->tool, later->tool->earlier.all, failed->tool,
                                    failed->tool->earlier.not_done, common);
}

static bool is_fallback(const cm_book *book, const cm_entry *failed, const cm_entry *later) {
  const overlap common = measure(book, later, failed);
  return !are_other_business(&common) && may_be_fallback(failed, later, &common);
}

/* `later` came from a handler, and answers no earlier failure, whatever names it holds. */
static bool is_from_handler_of(const cm_book *book, const cm_habits *habits, const cm_entry *failed,
                               const cm_entry *later) {
  const overlap common = measure(book, later, failed);
  return cm_habits_call_on_failure(habits, later->tool->id) && common.shared > 0 &&
         later->write.start_ns >= failed->write.end_ns && !failed->follows_failure &&
         may_be_fallback(failed, later, &common);
}

const cm_entry *cm_related_find_fallback(const cm_book *book, const cm_habits *habits,
                                         const cm_entry *failed) {
  const cm_entry *next = failed->next;
  if (next != NULL && is_fallback(book, failed, next)) return next;
  const cm_entry *tied = find_tied(book, failed, is_fallback);
  return tied == NULL && next != NULL && is_from_handler_of(book, habits, failed, next) ? next : tied;
}

static bool is_other_way(const cm_book *book, const cm_entry *write, const cm_entry *earlier) {
  if (earlier->tool == write->tool || earlier->is_accounted_for || !are_sisters(earlier->tool, write->tool))
    return false;
  const overlap common = measure(book, write, earlier);
  return common.shares_name && common.shares_quantity && !are_other_business(&common) &&
         !are_companions(write->tool, earlier->tool);
}

cm_entry *cm_related_find_other_way(const cm_book *book, const cm_entry *write) {
  return find_tied(book, write, is_other_way);
}

/* For a write of another tool. */
static bool may_replace(const cm_entry *write, uint32_t uses, const cm_entry *first, uint32_t failures,
                        const overlap *common) {
  return (are_sisters(first->tool, write->tool) || common->shared > 1) &&
         may_take_over(write->tool, uses, first->tool, failures, common);
}

static bool is_replaced(const cm_book *doubts, const cm_entry *write, const cm_entry *doubt) {
  if (doubt->is_under_way && doubt->tool == write->tool) return false;
  const overlap common = measure(doubts, write, doubt);
  if (!common.shares_name) return false;
  /* The same money, by another method. */
  if (doubt->tool == write->tool)
    return common.shares_quantity && !differs_in_name(&common) && !common.differs_in_quantity;
  return !are_other_business(&common) &&
         may_replace(write, write->tool->own.all + 1, doubt, doubt->tool->own.not_done + doubt->is_under_way,
                     &common);
}

cm_entry *cm_related_find_replaced(const cm_book *doubts, const cm_entry *write) {
  return find_tied(doubts, write, is_replaced);
}

static bool is_replaceable(const cm_book *book, const cm_entry *write, const cm_entry *tied) {
  const overlap common = measure(book, write, tied);
  return tied->tool != write->tool && !are_other_business(&common) && may_replace(write, 1, tied, 1, &common);
}

/* Once each plain failure of a tool has had its fallback, one more is for a write in doubt, whatever names it
 * holds. */
static cm_entry *find_unhandled(const cm_book *book, const cm_tool_facts *tool, const cm_entry *write) {
  if (tool == write->tool || write->tool->own.all < tool->own_failed) return NULL;
  cm_walk walk = cm_book_walk(book, cm_place(CM_SHELF_TOOL, tool->hash, 0), MAX_HOLDERS);
  for (cm_entry *doubt; (doubt = cm_walk_next(&walk)) != NULL;) {
    const overlap common = measure(book, write, doubt);
    if (common.shared > 0 && may_replace(write, 1, doubt, 1, &common)) return doubt;
  }
  return NULL;
}

cm_entry *cm_related_find_replaceable(const cm_book *book, const cm_tool_facts *tools,
                                      const cm_entry *write) {
  cm_entry *found = find_tied(book, write, is_replaceable);
  for (const cm_tool_facts *tool = tools; tool != NULL && found == NULL; tool = tool->next)
    found = find_unhandled(book, tool, write);
  return found;
}

void cm_related_note_made(cm_book *book, const cm_entry *write, uint32_t run) {
  for (size_t at = 0, ties = 0; at < write->fields.count && ties < MAX_TIES; at++) {
    if (!is_tie(&write->fields.of[at])) continue;
    ties++;
    cm_book_raise_to(
        book, cm_place(CM_SHELF_LAST_RUN_OF_VALUE, write->fields.of[at].value, write->tool->hash), run);
  }
}

/* Whether `other` is of the kind that `closing` acts on. */
static bool is_staged(const cm_entry *other, const cm_entry *closing) {
  return other->tool != closing->tool && !other->tool->name.reports &&
         other->tool->first_position < closing->position && cm_entry_may_stand(other);
}

static bool closes_all(const cm_tool_facts *tool) { return tool->name.closes && tool->distinct <= 1; }

const cm_tool_facts *cm_related_find_overlapped(cm_entry *const *earlier, uint32_t count,
                                                const cm_entry *closing) {
  if (!closes_all(closing->tool)) return NULL;
  const uint32_t place = closing->position;
  for (uint32_t at = place > MAX_UNDER_WAY ? place - MAX_UNDER_WAY : 0;
       at < count && at < place + MAX_UNDER_WAY; at++) {
    const cm_entry *other = earlier[at];
    if (is_staged(other, closing) && cm_entries_share_run(other, closing) &&
        other->write.end_ns > closing->write.start_ns &&
        (at < place || other->write.start_ns < closing->write.end_ns))
      return other->tool;
  }
  return NULL;
}

/* A run that came to `later` first was stopped at `closing`, so to skip that was its caller's decision. */
static bool was_waived(const cm_entry *later, const cm_entry *closing) {
  return later->run == closing->run && later->met_at < closing->met_at;
}

/* `closed_in` is the last run that made or skipped such a write. One that skipped it has decided. */
static const cm_tool_facts *find_still_overlapped(const cm_entry *closing, uint32_t closed_in) {
  return closed_in <= closing->made_in_run ? closing->overlapped : NULL;
}

/* The tool of a write that came after `closing` and was never closed, but comes before it in this run. */
static const cm_tool_facts *find_latecomer(const cm_entry *closing, uint32_t closed_in) {
  if (!closes_all(closing->tool)) return NULL;
  const cm_tool_facts *found = NULL;
  for (const cm_entry *later = closing->next; later != NULL; later = later->next) {
    if (later->tool == closing->tool && cm_entry_may_stand(later)) {
      if (later->made_in_run <= closing->made_in_run) return NULL;
      closing = later;
      found = find_still_overlapped(later, closed_in);
    }
    const bool is_of_its_runs = later->made_in_run > 0 || cm_entries_share_run(later, closing);
    /* A program that has come to no write of that tool has worked them all off. */
    const bool comes_first = later->is_accounted_for || later->tool->own_judged_at == 0;
    if (comes_first && is_of_its_runs && is_staged(later, closing) && !was_waived(later, closing))
      found = later->tool;
  }
  return found;
}

/* Whether `done` came after writes of `tool`, and the new ones belong to what it closed. */
static bool closes(const cm_book *book, const cm_entry *done, uint32_t closed_in, const cm_tool_facts *tool) {
  const cm_tool_facts *closer = done->tool;
  const bool came_before = tool->first_position != 0 && tool->first_position < done->position;
  if (!came_before && !closer->name.closes) return false;
  bool is_tied = false, gathers = false;
  for (size_t at = 0; at < done->fields.count && at < MAX_TIES; at++) {
    const uint64_t value = done->fields.of[at].value;
    if (!is_tie(&done->fields.of[at])) continue;
    const uint32_t holders = cm_book_count(book, cm_place(CM_SHELF_HOLDERS_OF_TOOL, value, tool->hash));
    const bool is_held_anew =
        cm_book_count(book, cm_place(CM_SHELF_LAST_RUN_OF_VALUE, value, tool->hash)) > closed_in;
    if (holders > 0 && !is_held_anew) return false;

    if (!cm_field_identifies(book, closer, &done->fields.of[at])) continue;
    const uint32_t closers = cm_book_count(book, cm_place(CM_SHELF_HOLDERS_OF_TOOL, value, closer->hash));
    is_tied |= cm_book_count(book, cm_place(CM_SHELF_HOLDERS, value, 0)) > closers;
    gathers |= is_held_anew && holders > 1 && closers == 1;
  }
  if (closer->name.closes) return true;
  if (is_tied) return gathers && !closer->name.sends;
  /* Writes that differ from one another each belong to an item of their own. */
  const bool recurs = cm_book_count(book, cm_place(CM_SHELF_DISTINCT, closer->hash, done->fields.hash)) > 1;
  const bool is_only_kind =
      !closer->own_differ && (closer->own_new_at == 0 || closer->own_fields == done->fields.hash);
  return (closer->distinct == 1 && is_only_kind) || (recurs && closer->distinct * 2 <= closer->earlier.all);
}

const cm_tool_facts *cm_related_find_unclosed(const cm_book *book, const cm_tool_facts *tools,
                                              const cm_entry *done) {
  const cm_tool_facts *closer = done->tool;
  const uint32_t closed_in = cm_book_count(book, place_of_last_run(done));
  if (closer->own_new_at == 0) {
    const cm_tool_facts *missed = find_still_overlapped(done, closed_in);
    if (missed == NULL) missed = find_latecomer(done, closed_in);
    if (missed != NULL) return missed;
  }
  /* One that closes several things, each under its name, has not closed this one by closing another. */
  const uint32_t since = closer->distinct > 1 && closer->name.closes ? 0 : closer->own_judged_at;
  for (const cm_tool_facts *tool = tools; tool != NULL; tool = tool->next) {
    const bool is_new = tool->own_new_at > since || (since == 0 && tool->last_run > closed_in);
    if (tool != closer && is_new && !tool->name.reports && closes(book, done, closed_in, tool)) return tool;
  }
  return NULL;
}
