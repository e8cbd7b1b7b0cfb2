#include "closings.h"

#include "alike.h"
#include "ties.h"

#define MAX_UNDER_WAY 64

static uint64_t place_of_last_run(const cm_entry *entry) {
  return cm_place(CM_SHELF_LAST_RUN_OF_WRITE, entry->tool->hash, entry->fields.hash);
}

void cm_closings_learn(cm_book *book, const cm_entry *entry) {
  if (entry->made_in_run > 0) cm_closings_note_made(book, entry, entry->made_in_run);
  if (entry->run > 0) cm_book_raise_to(book, place_of_last_run(entry), entry->run);
  if (entry->made_in_run > entry->tool->last_run) entry->tool->last_run = entry->made_in_run;
}

void cm_closings_note_made(cm_book *book, const cm_entry *write, uint32_t run) {
  for (size_t at = 0, ties = 0; at < write->fields.count && ties < CM_MAX_TIES; at++) {
    if (!cm_field_is_tie(&write->fields.of[at])) continue;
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

const cm_tool_facts *cm_closings_find_overlapped(cm_entry *const *earlier, uint32_t count,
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
  for (size_t at = 0; at < done->fields.count && at < CM_MAX_TIES; at++) {
    const uint64_t value = done->fields.of[at].value;
    if (!cm_field_is_tie(&done->fields.of[at])) continue;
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

const cm_tool_facts *cm_closings_find_unclosed(const cm_book *book, const cm_tool_facts *tools,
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
