#include "redrawn.h"

#include <cJSON.h>
#include <string.h>

#include "base/ascii.h"

#define MAX_FILED_FIELDS 32
#define MAX_CANDIDATES 64
#define MAX_ARBITRARY_CANDIDATES 4
#define MAX_COUNT_DIGITS 18
#define MAX_TRY_NUMBER 5
/* A second try adds or moves no more. */
#define MAX_ODD_MEMBERS 8
/* Chance can well give a word this short that some reply holds too. */
#define MAX_COMMON_WORD_BYTES 4
/* What ids in base 64 and the like hold beside letters and digits. */
#define SIGNS_IN_IDS "-_+/="

typedef struct comparison {
  const cm_finder *finder;
  const cm_entry *write;
  const cm_entry *doubt;
  bool is_lost;            /* the program has been told that `doubt` is unknown */
  bool may_be_retry;       /* `write` was called after that, or after a timer overtook `doubt` */
  bool is_retry_due;       /* and the program has a retry loop, which has not yet tried the same again */
  bool has_per_try_member; /* so that one numbers the tries, and no other */
  cm_role shared;          /* the role that says most, of the values that both hold */
} comparison;

static cm_text leading_letters(cm_text word) {
  size_t count = 0;
  while (count < word.length && cm_is_letter(word.data[count])) count++;
  return (cm_text){word.data, count};
}

/* The 12 of `INV0012`. Any other text is given back. */
static cm_text number_in(cm_text word) {
  size_t start = leading_letters(word).length;
  while (start + 1 < word.length && word.data[start] == '0') start++;
  const cm_text number = {word.data + start, word.length - start};
  return cm_is_digits(number) ? number : word;
}

/* A calculated value counts too, unless something suggests that it would change between two tries. */
static bool is_given(const comparison *pair, cm_text word) {
  const cm_finder *finder = pair->finder;
  const bool is_suspect = pair->is_lost || pair->is_retry_due || cm_finder_has_chance(finder);
  return word.length == 0 || !finder->keeps_all || !is_suspect || cm_finder_was_given(finder, word) ||
         cm_finder_was_given(finder, number_in(word));
}

static bool read_count(cm_text word, uint64_t *count) {
  const cm_text digits = number_in(word);
  if (!cm_is_digits(digits) || digits.length > MAX_COUNT_DIGITS) return false;
  for (size_t at = 0; at < digits.length; at++) *count = *count * 10 + (uint64_t)(digits.data[at] - '0');
  return true;
}

static bool read_counts(cm_text now, cm_text before, uint64_t *count, uint64_t *earlier) {
  return read_count(now, count) && read_count(before, earlier) &&
         cm_text_equal(leading_letters(now), leading_letters(before));
}

/* A count moves by no more than the writes that have come since. */
static bool are_counted(const comparison *pair, cm_text now, cm_text before) {
  uint64_t count = 0, earlier = 0;
  if (!read_counts(now, before, &count, &earlier)) return false;
  const uint64_t writes = pair->doubt->is_own ? pair->write->position - pair->doubt->position : 1;
  return (count > earlier ? count - earlier : earlier - count) <= writes;
}

static bool may_number_tries(cm_text now, cm_text before) {
  uint64_t count = 0, earlier = 0;
  return read_counts(now, before, &count, &earlier) && count == earlier + 1 && count <= MAX_TRY_NUMBER;
}

/* Random digits can read as a time, but they have no punctuation. */
static bool is_spelt_as_time(const cm_token *token) {
  return token->unit_ms != 0 && !cm_is_digits(token->text);
}

static bool tokens_tell_apart(const comparison *pair, const cm_token *now, const cm_token *before,
                              cm_role role) {
  const cm_finder *finder = pair->finder;
  const bool may_count_tries = pair->is_retry_due && role != CM_ROLE_ITEM && !pair->has_per_try_member;
  if (may_count_tries && may_number_tries(now->text, before->text)) return false;
  cm_generated *generated = cm_finder_get(finder, now->text);
  /* The first try was sent with the old id that this one stands for. */
  if (generated != NULL &&
      cm_text_equal(cm_generated_resolve(generated, pair->write->key.tool)->text, before->text))
    return false;
  if (now->unit_ms != 0 && before->unit_ms != 0 && generated != NULL &&
      cm_finder_get(finder, before->text) != NULL) {
    return !cm_time_moved_with_clock(&pair->write->key, now, &pair->doubt->key, before);
  }
  if (is_spelt_as_time(now) ||
      (generated != NULL && cm_generated_is_reference(generated, pair->write->key.tool)))
    return true;
  if (generated != NULL && generated->certainty == CM_SURELY_GENERATED) return false;
  /* A reply or an error may have echoed the earlier id, so that alone says nothing. */
  const bool is_data =
      is_given(pair, now->text) && (now->text.length > MAX_COMMON_WORD_BYTES || is_given(pair, before->text));
  return is_data || (!(may_count_tries && pair->is_lost) && are_counted(pair, now->text, before->text));
}

/* Gives what lay before the token. At the end the token is empty. */
static cm_text take_token(cm_text *rest, cm_token *token) {
  const cm_text all = *rest;
  if (cm_take_token(rest, false, token)) return (cm_text){all.data, (size_t)(token->text.data - all.data)};
  *rest = (cm_text){all.data + all.length, 0};
  *token = (cm_token){.text = *rest};
  return all;
}

/* An id that begins like a time is more than one token. */
static void drop_rest_of_word(cm_text *rest) {
  while (rest->length > 0 && cm_is_alphanumeric(*rest->data))
    *rest = (cm_text){rest->data + 1, rest->length - 1};
}

static bool may_be_in_id(cm_text gap) {
  for (size_t at = 0; at < gap.length; at++) {
    if (!cm_is_one_of(gap.data[at], SIGNS_IN_IDS)) return false;
  }
  return true;
}

static bool texts_tell_apart(const comparison *pair, cm_text now, cm_text before, cm_role role) {
  while (now.length + before.length > 0) {
    cm_token token, earlier;
    const cm_text gap = take_token(&now, &token);
    const cm_text earlier_gap = take_token(&before, &earlier);
    if (!cm_text_equal(gap, earlier_gap) && !(may_be_in_id(gap) && may_be_in_id(earlier_gap))) return true;
    if (cm_text_equal(token.text, earlier.text)) continue;
    if (tokens_tell_apart(pair, &token, &earlier, role)) return true;
    drop_rest_of_word(&now);
    drop_rest_of_word(&before);
  }
  return false;
}

/* It says how a write is made, where a shared value says which one it is. */
static bool is_detail(const comparison *pair, const cm_json *leaf, cm_role role) {
  if (role == CM_ROLE_QUANTITY) return cJSON_IsNumber(leaf) && pair->shared >= CM_ROLE_OTHER;
  if (role == CM_ROLE_CATEGORY) return pair->shared >= CM_ROLE_PARTY;
  return role == CM_ROLE_PROSE && pair->shared == CM_ROLE_ITEM;
}

static bool leaves_tell_apart(const comparison *pair, const cm_json *now, const cm_json *before,
                              cm_role role) {
  char digits[CM_NUMBER_BYTES], earlier_digits[CM_NUMBER_BYTES];
  const cm_text text = cm_leaf_text(now, digits);
  const cm_text earlier = cm_leaf_text(before, earlier_digits);
  if (role == CM_ROLE_NOISE || cm_text_equal(text, earlier)) return false;
  const bool is_switch = cJSON_IsBool(now) || text.length == 0 || earlier.length == 0;
  if (pair->may_be_retry && is_switch) return false;
  /* A timer may overtake a write by chance, and a sound program should not be stopped for that. */
  if (pair->may_be_retry && pair->is_lost && (is_detail(pair, now, role) || cm_text_extends(text, earlier)))
    return false;
  const bool is_amount = role == CM_ROLE_QUANTITY && cJSON_IsNumber(now) && !pair->is_retry_due;
  return is_amount || now->type != before->type || texts_tell_apart(pair, text, earlier, role);
}

static bool values_tell_apart(const comparison *pair, const cm_json *now, const cm_json *before,
                              cm_role role);

/* One line of a program mostly made both tries, so their members come in one order.
 * NOLINTNEXTLINE(misc-no-recursion) */
static bool members_tell_apart(const comparison *pair, const cm_json *now, const cm_json *before,
                               cm_role role) {
  const cm_json *expected = before->child;
  size_t common = 0, odd = 0;
  for (const cm_json *member = now->child; member != NULL; member = member->next) {
    const bool is_in_place = expected != NULL && strcmp(member->string, expected->string) == 0;
    if (!is_in_place && (!pair->may_be_retry || ++odd > MAX_ODD_MEMBERS)) return true;
    const cm_json *earlier =
        is_in_place ? expected : cJSON_GetObjectItemCaseSensitive(before, member->string);
    if (earlier == NULL) continue;
    common++;
    expected = earlier->next;
    const cm_text name = cm_text_of(member->string);
    if (pair->may_be_retry && cm_habits_vary_by_try(&pair->finder->habits, name)) continue;
    if (values_tell_apart(pair, member, earlier, cm_role_of_name(name, role))) return true;
  }
  return pair->may_be_retry ? common == 0 : expected != NULL;
}

/* The parser has bounded the depth. NOLINTNEXTLINE(misc-no-recursion) */
static bool values_tell_apart(const comparison *pair, const cm_json *now, const cm_json *before,
                              cm_role role) {
  if (now->child == NULL && before->child == NULL) return leaves_tell_apart(pair, now, before, role);
  if (now->child == NULL || before->child == NULL) return !pair->may_be_retry;
  if (now->type != before->type) return true;
  if (cJSON_IsObject(now)) return members_tell_apart(pair, now, before, role);
  const cm_json *item = now->child, *earlier = before->child;
  for (; item != NULL && earlier != NULL; item = item->next, earlier = earlier->next) {
    if (values_tell_apart(pair, item, earlier, role)) return true;
  }
  /* A second try may send half the list. */
  return !pair->may_be_retry && (item != NULL || earlier != NULL);
}

void cm_redrawn_file(cm_book *doubts, cm_entry *doubt) {
  cm_book_file(doubts, cm_place(CM_SHELF_TOOL, doubt->key.tool, 0), doubt);
  for (size_t at = 0; at < doubt->fields.count && at < MAX_FILED_FIELDS; at++) {
    const cm_field *field = &doubt->fields.of[at];
    if (field->role != CM_ROLE_NOISE) cm_book_file(doubts, cm_place_of_field(doubt->tool, field), doubt);
  }
}

static comparison compare(const cm_finder *finder, const cm_entry *write, const cm_entry *doubt) {
  comparison pair = {.finder = finder, .write = write, .doubt = doubt};
  const bool came_together = write->write.turn != 0 && write->write.turn == doubt->write.turn;
  pair.is_lost = doubt->write.state == CM_WRITE_UNKNOWN && !doubt->is_under_way;
  pair.may_be_retry = !came_together && (pair.is_lost || write->write.follows_timer);
  pair.is_retry_due = pair.may_be_retry && finder->habits.retries && !doubt->was_tried_again;
  for (size_t at = 0; at < doubt->fields.count && at < MAX_FILED_FIELDS; at++) {
    const cm_field *field = &doubt->fields.of[at];
    pair.has_per_try_member |= field->is_per_try;
    if (field->role > pair.shared && cm_fields_have(&write->fields, field)) pair.shared = field->role;
  }
  return pair;
}

static const cm_entry *find_in(cm_walk walk, const cm_finder *finder, const cm_entry *write) {
  for (const cm_entry *doubt; (doubt = cm_walk_next(&walk)) != NULL;) {
    const comparison pair = compare(finder, write, doubt);
    if ((pair.may_be_retry || cm_finder_has_chance(finder)) && !cm_identities_differ(write, doubt) &&
        !values_tell_apart(&pair, write->arguments, doubt->arguments, CM_ROLE_OTHER))
      return doubt;
  }
  return NULL;
}

const cm_entry *cm_redrawn_find(const cm_book *doubts, const cm_finder *finder, const cm_entry *write) {
  if (doubts->count == 0) return NULL;
  for (size_t at = 0; at < write->fields.count && at < MAX_FILED_FIELDS; at++) {
    const cm_walk walk =
        cm_book_walk(doubts, cm_place_of_field(write->tool, &write->fields.of[at]), MAX_CANDIDATES);
    /* A value that many hold does not say which write it is. */
    if (walk.list == NULL || walk.list->count > MAX_CANDIDATES) continue;
    const cm_entry *doubt = find_in(walk, finder, write);
    if (doubt != NULL) return doubt;
  }
  /* Where no value does, any of them will do. */
  return find_in(cm_book_walk(doubts, cm_place(CM_SHELF_TOOL, write->key.tool, 0), MAX_ARBITRARY_CANDIDATES),
                 finder, write);
}
