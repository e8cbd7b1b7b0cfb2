/* A write's `generated` is a list of marks, each a sign and a text, ended by `|`. Stores keep it.
 *
 *   @1893456000000   its times were read from the clock no earlier than this
 *   + ! ? token      was surely, likely or perhaps generated
 *   >new>old         the new id stands for the old one
 *   = ~ ^ % call id  how it took an earlier write: see cm_taking */
#include <string.h>

#include "state.h"

/* Ids are paired by their place. Where the outlines differ, so many are tried. */
#define MAX_PAIRED_BLANKS 64

static const char CERTAINTY_SIGNS[] = " ?!+";
static const char TAKING_SIGNS[] = " =~^%";

static void add_mark(cm_buffer *marks, char sign, cm_text text) {
  cm_buffer_add(marks, (cm_text){&sign, 1});
  cm_buffer_add(marks, text);
  cm_buffer_add_string(marks, "|");
}

void cm_marks_add_tokens(cm_ledger *ledger, cm_text json, uint64_t from_ms) {
  bool has_time = false;
  for (cm_token token; ledger->finder.generated.count > 0 && cm_take_token(&json, true, &token);) {
    const cm_generated *generated = cm_finder_get(&ledger->finder, token.text);
    if (generated == NULL) continue;
    add_mark(&ledger->generated, CERTAINTY_SIGNS[generated->certainty], token.text);
    has_time |= token.unit_ms != 0;
  }
  if (!has_time) return;
  cm_buffer_add_string(&ledger->generated, "@");
  cm_buffer_add_integer(&ledger->generated, from_ms);
  cm_buffer_add_string(&ledger->generated, "|");
}

void cm_marks_add_translated(cm_ledger *ledger, cm_text json, uint64_t from_ms) {
  int64_t oldest_by_ms = 0;
  cm_text rest = json;
  for (cm_token old, own; cm_take_token(&rest, true, &old);) {
    const cm_generated *generated = old.unit_ms != 0 ? cm_finder_get(&ledger->finder, old.text) : NULL;
    if (generated == NULL || generated->stood_for_by == NULL) continue;
    cm_text stand_in = generated->stood_for_by->text;
    if (cm_take_token(&stand_in, false, &own) && own.time_ms - old.time_ms > oldest_by_ms)
      oldest_by_ms = own.time_ms - old.time_ms;
  }
  cm_marks_add_tokens(ledger, json,
                      (uint64_t)oldest_by_ms < from_ms ? from_ms - (uint64_t)oldest_by_ms : from_ms);
}

static const cm_blank *counterpart(const cm_key *key, size_t at, const cm_key *earlier) {
  if (key->outline_hash == earlier->outline_hash && at < earlier->blank_count) return &earlier->blanks[at];
  if (at >= MAX_PAIRED_BLANKS) return NULL;
  const cm_blank *blank = &key->blanks[at];
  size_t before = 0;
  for (size_t other = 0; other < at; other++)
    before += key->blanks[other].path == blank->path && key->blanks[other].token.kind == blank->token.kind;
  for (size_t other = 0; other < earlier->blank_count && other < MAX_PAIRED_BLANKS; other++) {
    const cm_blank *old = &earlier->blanks[other];
    if (old->path == blank->path && old->token.kind == blank->token.kind && before-- == 0) return old;
  }
  return NULL;
}

void cm_marks_add_aliases(cm_ledger *ledger, const cm_entry *write, const cm_entry *earlier) {
  for (size_t at = 0; at < write->key.blank_count; at++) {
    const cm_blank *blank = &write->key.blanks[at];
    cm_generated *new_id = blank->generated;
    if (new_id == NULL || !new_id->is_own || new_id->is_written || !blank->is_name) continue;
    const cm_blank *old = counterpart(&write->key, at, &earlier->key);
    if (old == NULL || old->generated == NULL || old->generated == new_id ||
        old->generated == new_id->stands_for)
      continue;
    cm_buffer_add_string(&ledger->generated, ">");
    cm_buffer_add(&ledger->generated, new_id->text);
    add_mark(&ledger->generated, '>', old->generated->text);
    cm_finder_let_stand_for(&ledger->finder, new_id, old->generated);
  }
}

void cm_marks_add_taking(cm_ledger *ledger, cm_taking taking, const cm_entry *earlier) {
  if (taking != CM_TAKES_NOTHING) add_mark(&ledger->generated, TAKING_SIGNS[taking], earlier->write.call_id);
}

/* Takes the text up to `end` off the front of `rest`, and `end` too. */
static cm_text take_until(cm_text *rest, char end) {
  const char *found = rest->length > 0 ? memchr(rest->data, end, rest->length) : NULL;
  const cm_text taken = {rest->data, found != NULL ? (size_t)(found - rest->data) : rest->length};
  const size_t length = taken.length + (found != NULL);
  if (length > 0) *rest = (cm_text){rest->data + length, rest->length - length};
  return taken;
}

/* The place of `sign` among `signs`, or 0. */
static int index_of(char sign, const char *signs) {
  const char *found = sign != '\0' ? strchr(signs, sign) : NULL;
  return found != NULL ? (int)(found - signs) : 0;
}

static void apply_taking(cm_ledger *ledger, cm_taking taking, cm_text call_id) {
  cm_entry *earlier = cm_ledger_find_any_call(ledger, call_id);
  if (earlier == NULL) return;
  earlier->is_matched |= taking == CM_TAKES_WHOLLY;
  earlier->is_loosely_taken |= taking == CM_TAKES_LOOSELY;
  earlier->is_accounted_for |= taking != CM_TAKES_LOOSELY;
  if (taking != CM_TAKES_DOUBT) return;
  earlier->was_tried_again = earlier->is_in_doubt;
  if (earlier->is_in_doubt) return;
  /* An earlier run's write now counts as this run's first try. */
  earlier->write.turn = ledger->turn;
  earlier->tool->own.not_done++;
  cm_own_doubt(ledger, earlier);
}

static void apply_alias(cm_finder *finder, cm_text pair) {
  cm_generated *new_id = cm_finder_get(finder, take_until(&pair, '>'));
  cm_generated *old_id = cm_finder_get(finder, pair);
  if (new_id != NULL && old_id != NULL) cm_finder_let_stand_for(finder, new_id, old_id);
}

uint64_t cm_marks_learn(cm_ledger *ledger, cm_text marks, uint64_t tool, bool is_own) {
  uint64_t from_ms = 0;
  while (marks.length > 0) {
    const char sign = marks.data[0];
    marks = (cm_text){marks.data + 1, marks.length - 1};
    cm_text number = marks;
    if (sign == '@' && !cm_take_number(&number, &from_ms)) from_ms = 0;
    const cm_text text = take_until(&marks, '|');
    const int certainty = index_of(sign, CERTAINTY_SIGNS);
    if (certainty == 0) continue;
    const bool is_known = cm_finder_get(&ledger->finder, text) != NULL;
    cm_generated *generated = cm_finder_add(&ledger->finder, text, (cm_certainty)certainty);
    if (generated == NULL) break;
    generated->is_own |= is_own && !is_known;
    if (generated->first_tool == 0) generated->first_tool = tool;
  }
  return from_ms;
}

uint64_t cm_marks_apply(cm_ledger *ledger, cm_text marks, uint64_t tool) {
  const uint64_t from_ms = cm_marks_learn(ledger, marks, tool, true);
  while (marks.length > 0) {
    const char sign = marks.data[0];
    marks = (cm_text){marks.data + 1, marks.length - 1};
    const cm_text text = take_until(&marks, '|');
    const int taking = index_of(sign, TAKING_SIGNS);
    if (taking != 0) apply_taking(ledger, (cm_taking)taking, text);
    if (sign == '>') apply_alias(&ledger->finder, text);
  }
  return from_ms;
}

bool cm_ledger_was_waived(cm_text generated) {
  while (generated.length > 0) {
    const cm_text mark = take_until(&generated, '|');
    const int taking = mark.length > 0 ? index_of(mark.data[0], TAKING_SIGNS) : 0;
    if (taking == CM_TAKES_ACCOUNT || taking == CM_TAKES_LOOSELY) return true;
  }
  return false;
}
