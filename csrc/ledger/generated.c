#include "generated.h"

#include <string.h>

#include "base/ascii.h"
#include "base/hash.h"
#include "json/json_text.h"

/* 32 MB of slots. Past that, no further id counts as generated. */
#define MAX_GIVEN_TOKENS ((size_t)1 << 20)
#define MIN_RANDOM_DIGITS 4
#define MIN_RANDOM_FRACTION_DIGITS 12
#define MIN_RANDOM_WORD_BYTES 5
#define MAX_RANDOM_WORD_BYTES 128
/* How far from now a time may lie that was reckoned from the clock, such as a due date. */
#define MAX_OFFSET_MS (400 * CM_MS_PER_DAY)
/* From a reading of the clock to the write that holds it. */
#define MAX_READING_AGE_MS 250

enum power { CLOCK = 1, UUIDS = 2, HEX_WORDS = 4, BASE36_WORDS = 8, INTEGERS = 16, ODD_WORDS = 32 };
#define WORDS (HEX_WORDS | BASE36_WORDS | INTEGERS | ODD_WORDS)

void cm_finder_init(cm_finder *finder, cm_pool *pool, uint64_t started_ms) {
  *finder = (cm_finder){.pool = pool,
                        .given.pool = pool,
                        .generated.pool = pool,
                        .numbers.pool = pool,
                        .started_ms = started_ms,
                        .now_ms = started_ms};
}

void cm_finder_clear(cm_finder *finder) {
  cm_table_clear(&finder->given);
  cm_table_clear(&finder->generated);
  cm_table_clear(&finder->numbers);
}

static bool has(cm_text source, const char *part) { return cm_text_contains(source, cm_text_of(part)); }

static unsigned powers_of(cm_text source) {
  const bool has_clock = has(source, "Date") && (has(source, ".now") || has(source, "Date()") ||
                                                 has(source, "new Date;") || has(source, "new Date)"));
  const bool has_chance =
      has(source, "Math.random") || has(source, "randomUUID") || has(source, "getRandomV");
  unsigned powers = has_clock ? CLOCK : 0;
  if ((has_clock || has_chance) && has(source, "toString(36)")) powers |= BASE36_WORDS;
  if (has(source, "Math.random") || has(source, "getRandomV") || (has_clock && has(source, ".slice(-")))
    powers |= ODD_WORDS;
  if (!has_chance) return powers;
  const bool cuts_uuids = has(source, "randomUUID") && (has(source, ".slice(") || has(source, ".substr") ||
                                                        has(source, ".split(") || has(source, ".replace"));
  /* A digest looks like chance, and is made from data. */
  if ((cuts_uuids || has(source, "toString(16)") || has(source, "hex")) && !has(source, "digest"))
    powers |= HEX_WORDS;
  if (has(source, "Math.random") && (has(source, "floor(") || has(source, "round("))) powers |= INTEGERS;
  return powers | UUIDS;
}

static bool could_be_generated(const cm_finder *finder, const cm_token *token) {
  const unsigned needed = token->kind == CM_TOKEN_WORD ? WORDS : token->kind == CM_TOKEN_UUID ? UUIDS : CLOCK;
  return (finder->powers & needed) != 0;
}

bool cm_finder_has_chance(const cm_finder *finder) { return (finder->powers & WORDS) != 0; }

void cm_finder_note_given(cm_finder *finder, cm_text text) {
  const bool keeps_all = finder->keeps_all;
  if (finder->powers == 0 && !keeps_all) return;
  for (cm_token token; !finder->is_overwhelmed && cm_take_token(&text, true, &token);) {
    if (!keeps_all && !could_be_generated(finder, &token)) continue;
    cm_table_put(&finder->given, cm_hash_folded(token.text), finder);
    /* Programs shorten the UUIDs that they read, too. */
    if (token.kind == CM_TOKEN_UUID && keeps_all)
      cm_table_put(&finder->given, cm_hash_folded((cm_text){token.text.data, 8}), finder);
    finder->is_overwhelmed = finder->given.count >= MAX_GIVEN_TOKENS;
  }
}

void cm_finder_note_source(cm_finder *finder, cm_text source) {
  finder->powers |= powers_of(source);
  const bool may_retry_with_clock = finder->habits.catches && (finder->powers & CLOCK) != 0;
  /* A program that loads another may gain its powers. */
  finder->keeps_all |= cm_finder_has_chance(finder) || finder->habits.retries || may_retry_with_clock ||
                       has(source, "runProgram");
  cm_finder_note_given(finder, source);
}

/* Takes the next digits off the front of `text`, and gives their hash, or 0. Padding does not count. */
static uint64_t take_number(cm_text *text) {
  const char *end = text->data + text->length;
  const char *start = text->data;
  while (start < end && !cm_is_digit(*start)) start++;
  while (start + 1 < end && *start == '0' && cm_is_digit(start[1])) start++;
  const char *rest = start;
  while (rest < end && cm_is_digit(*rest)) rest++;
  *text = (cm_text){rest, (size_t)(end - rest)};
  return rest > start ? cm_hash_text((cm_text){start, (size_t)(rest - start)}) | 1 : 0;
}

uint64_t cm_last_number(cm_text text) {
  uint64_t last = 0;
  for (uint64_t number; text.length > 0 && (number = take_number(&text)) != 0;) last = number;
  return last;
}

static cm_number_origin NUMBER_ORIGINS[] = {CM_CALCULATED, CM_FROM_SOURCE, CM_FROM_REPLY};

static void note_numbers(cm_finder *finder, cm_text text, cm_number_origin origin) {
  for (uint64_t number;
       text.length > 0 && finder->numbers.count < MAX_GIVEN_TOKENS && (number = take_number(&text)) != 0;)
    cm_table_put(&finder->numbers, number, &NUMBER_ORIGINS[origin]);
}

void cm_finder_track_numbers(cm_finder *finder, cm_text source) {
  finder->tracks_numbers = true;
  note_numbers(finder, source, CM_FROM_SOURCE);
}

cm_number_origin cm_finder_origin_of(const cm_finder *finder, uint64_t number) {
  const cm_number_origin *found = cm_table_get(&finder->numbers, number);
  return found != NULL ? *found : number == 0 ? CM_FROM_SOURCE : CM_CALCULATED;
}

void cm_finder_note_reply(cm_finder *finder, cm_text reply) {
  cm_finder_note_given(finder, reply);
  if (finder->tracks_numbers) note_numbers(finder, reply, CM_FROM_REPLY);
}

bool cm_finder_was_given(const cm_finder *finder, cm_text token) {
  return finder->is_overwhelmed || cm_table_get(&finder->given, cm_hash_folded(token)) != NULL;
}

/* A calendar and stored data give such times. So does the clock, when it is itself at that very second. */
static bool is_round(const cm_token *time, int64_t now_ms) {
  if (time->time_ms % CM_MS_PER_MINUTE == 0) return true;
  if (time->unit_ms != 1 || time->time_ms % CM_MS_PER_SECOND != 0) return false;
  const int64_t read_ago_ms =
      (now_ms + CM_CLOCK_SLACK_MS + CM_MS_PER_MINUTE - time->time_ms % CM_MS_PER_MINUTE) % CM_MS_PER_MINUTE;
  return read_ago_ms > MAX_READING_AGE_MS;
}

static cm_certainty judge_time(const cm_finder *finder, const cm_token *token) {
  const int64_t now_ms = (int64_t)finder->now_ms;
  /* A reply may well hold the present too. */
  if (token->time_ms + token->unit_ms + CM_CLOCK_SLACK_MS > (int64_t)finder->started_ms &&
      token->time_ms <= now_ms + CM_CLOCK_SLACK_MS)
    return CM_SURELY_GENERATED;
  const bool is_near = token->time_ms > now_ms - MAX_OFFSET_MS && token->time_ms < now_ms + MAX_OFFSET_MS;
  if (token->unit_ms > CM_MS_PER_SECOND || !(is_near || token->kind == CM_TOKEN_TIME_OF_DAY) ||
      cm_finder_was_given(finder, token->text)) {
    return CM_NOT_GENERATED;
  }
  return is_round(token, now_ms) ? CM_PERHAPS_GENERATED : CM_SURELY_GENERATED;
}

static cm_certainty judge_word(const cm_finder *finder, cm_text word) {
  size_t digits = 0, hex_digits = 0, capitals = 0, leading_letters = 0;
  for (size_t at = 0; at < word.length; at++) {
    digits += cm_is_digit(word.data[at]);
    hex_digits += cm_hex_digit(word.data[at]) >= 0;
    capitals += word.data[at] != cm_to_lower(word.data[at]);
    leading_letters += digits == 0;
  }
  if (word.length > MAX_RANDOM_WORD_BYTES || cm_finder_was_given(finder, word)) return CM_NOT_GENERATED;
  if (digits == word.length) {
    const size_t least = finder->powers & INTEGERS ? MIN_RANDOM_DIGITS : MIN_RANDOM_WORD_BYTES + 1;
    return digits >= least ? CM_LIKELY_GENERATED : CM_NOT_GENERATED;
  }
  const bool is_possible = (finder->powers & BASE36_WORDS) != 0 ||
                           ((finder->powers & HEX_WORDS) != 0 && hex_digits == word.length);
  const bool has_one_case = capitals == 0 || capitals == word.length - digits;
  if (word.length < MIN_RANDOM_WORD_BYTES) return CM_NOT_GENERATED;
  const bool may_be_counted =
      digits > 0 && leading_letters + digits == word.length &&
      (leading_letters <= 2 || cm_finder_was_given(finder, (cm_text){word.data, leading_letters}));
  if (is_possible && has_one_case) return may_be_counted ? CM_PERHAPS_GENERATED : CM_SURELY_GENERATED;
  return (finder->powers & ODD_WORDS) != 0 && !may_be_counted ? CM_LIKELY_GENERATED : CM_NOT_GENERATED;
}

/* What Math.random() gives, as it is. */
static bool is_random_fraction(const cm_finder *finder, const cm_token *token, const char *start) {
  const cm_text digits = token->text;
  if ((finder->powers & ODD_WORDS) == 0 || digits.length < MIN_RANDOM_FRACTION_DIGITS ||
      digits.data - start < 2 || !cm_is_digits(digits))
    return false;
  const bool is_below_one = digits.data - start == 2 || !cm_is_digit(digits.data[-3]);
  return is_below_one && memcmp(digits.data - 2, "0.", 2) == 0 && !cm_finder_was_given(finder, digits);
}

static cm_certainty judge(const cm_finder *finder, const cm_token *token, const char *start) {
  if (is_random_fraction(finder, token, start)) return CM_SURELY_GENERATED;
  if (token->kind == CM_TOKEN_WORD) return judge_word(finder, token->text);
  if (token->kind != CM_TOKEN_UUID) return judge_time(finder, token);
  return cm_finder_was_given(finder, token->text) ? CM_NOT_GENERATED : CM_SURELY_GENERATED;
}

void cm_finder_search(cm_finder *finder, cm_text json) {
  if (finder->powers == 0) return;
  const char *start = json.data;
  for (cm_token token; cm_take_token(&json, true, &token);) {
    const cm_certainty certainty =
        could_be_generated(finder, &token) ? judge(finder, &token, start) : CM_NOT_GENERATED;
    cm_generated *generated =
        certainty != CM_NOT_GENERATED ? cm_finder_add(finder, token.text, certainty) : NULL;
    if (generated != NULL) generated->is_own = true;
  }
}

cm_generated *cm_finder_get(const cm_finder *finder, cm_text token) {
  cm_generated *found =
      finder->generated.count > 0 ? cm_table_get(&finder->generated, cm_hash_text(token)) : NULL;
  return found != NULL && cm_text_equal(found->text, token) ? found : NULL;
}

cm_generated *cm_finder_add(cm_finder *finder, cm_text token, cm_certainty certainty) {
  cm_generated *generated = cm_table_ensure(&finder->generated, cm_hash_text(token), sizeof *generated);
  if (generated != NULL && generated->certainty == CM_NOT_GENERATED)
    *generated = (cm_generated){.text = cm_pool_copy(finder->pool, token), .certainty = certainty};
  return generated;
}

void cm_finder_let_stand_for(cm_finder *finder, cm_generated *new_id, cm_generated *old_id) {
  new_id->stood_for_two |= new_id->stands_for != NULL && new_id->stands_for != old_id;
  new_id->stands_for = old_id;
  old_id->stood_for_by = new_id;
  finder->has_aliases = true;
}

bool cm_token_is_name(const cm_token *token, cm_text key, cm_text value) {
  if (token->unit_ms == 0) return value.data != NULL || token->text.length >= MIN_RANDOM_FRACTION_DIGITS;
  const char *tail = key.length >= 2 ? key.data + key.length - 2 : "  ";
  const bool is_under_id = cm_to_lower(tail[0]) == 'i' && cm_to_lower(tail[1]) == 'd';
  if (is_under_id || value.data == NULL) return is_under_id;
  /* `report-2030-01-01.csv` is a name. Neither a sentence nor a time with its `Z` is one. */
  if (token->kind == CM_TOKEN_EPOCH) return true;
  return value.length > token->text.length + 1 && memchr(value.data, ' ', value.length) == NULL;
}

bool cm_generated_is_reference(const cm_generated *generated, uint64_t tool) {
  return generated->first_tool != 0 && generated->first_tool != tool;
}

cm_generated *cm_generated_resolve(cm_generated *generated, uint64_t tool) {
  const bool is_yet_another = generated->stood_for_two && generated->first_tool == tool;
  return generated->stands_for == NULL || is_yet_another ? generated : generated->stands_for;
}

typedef struct translation {
  const cm_finder *finder;
  uint64_t tool;
  cm_buffer *out;
  const char *copied; /* up to here */
} translation;

static void translate_part(translation *work, cm_text part, cm_text key, bool is_string) {
  const cm_text value = is_string ? part : (cm_text){NULL, 0};
  for (cm_token token; cm_take_token(&part, true, &token);) {
    cm_generated *generated = cm_finder_get(work->finder, token.text);
    if (generated == NULL) continue;
    const cm_generated *resolved = cm_generated_resolve(generated, work->tool);
    if (resolved == generated || !cm_token_is_name(&token, key, value)) continue;
    cm_buffer_add(work->out, (cm_text){work->copied, (size_t)(token.text.data - work->copied)});
    cm_buffer_add(work->out, resolved->text);
    work->copied = part.data;
  }
}

bool cm_finder_translate(const cm_finder *finder, cm_text json, uint64_t tool, cm_buffer *out) {
  if (!finder->has_aliases || json.length == 0) return false;
  translation work = {finder, tool, out, json.data};
  const char *end = json.data + json.length;
  cm_text key = {"", 0};
  for (const char *at = json.data; at < end;) {
    const char *quote = memchr(at, '"', (size_t)(end - at));
    translate_part(&work, (cm_text){at, (size_t)((quote != NULL ? quote : end) - at)}, key, false);
    if (quote == NULL || quote + 1 == end) break;
    const char *close = cm_json_string_end(quote + 1, end);
    const cm_text string = {quote + 1, (size_t)(close - quote - 1)};
    translate_part(&work, string, key, true);
    at = close + 1;
    if (at < end && *at == ':') key = string;
  }
  if (work.copied == json.data) return false;
  cm_buffer_add(out, (cm_text){work.copied, (size_t)(end - work.copied)});
  return true;
}
