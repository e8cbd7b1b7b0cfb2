#include "spelling.h"

#include <string.h>

#include "base/ascii.h"
#include "base/hash.h"

#define MAX_LETTERS 64
/* Shorter words that are one letter apart are usually two words. */
#define MIN_TYPO_LETTERS 6
#define MIN_STEM_LETTERS 4
/* September 2001 and March 2096. */
#define FIRST_SECONDS 1000000000U
#define LAST_SECONDS 3980000000U

/* Whatever is not ASCII counts as a letter. */
static bool is_letter(char byte) { return cm_is_letter(byte) || (byte & 0x80); }
static bool is_separator(char byte) { return byte == ' ' || byte == '_' || byte == '-'; }

/* What is between a string's quotes and outer spaces. Empty for any other token. */
static cm_text contents_of(cm_text token) {
  if (token.length < 2 || token.data[0] != '"') return cm_text_of("");
  cm_text text = {token.data + 1, token.length - 2};
  while (text.length > 0 && text.data[text.length - 1] == ' ') text.length--;
  while (text.length > 0 && text.data[0] == ' ') text = (cm_text){text.data + 1, text.length - 1};
  return text;
}

static bool is_listed(cm_text text, const char *const *words) {
  for (; *words != NULL; words++) {
    size_t at = 0;
    while (at < text.length && (*words)[at] != '\0' && cm_to_lower(text.data[at]) == (*words)[at]) at++;
    if (at == text.length && (*words)[at] == '\0') return true;
  }
  return false;
}

static bool is_number_text(cm_text text) {
  size_t at = 0;
  while (at < text.length && at < 2 && (text.data[at] == '-' || text.data[at] == '$')) at++;
  if (at == text.length || !cm_is_digit(text.data[at])) return false;
  while (at < text.length && (cm_is_digit(text.data[at]) || text.data[at] == '.' || text.data[at] == ','))
    at++;
  return at == text.length;
}

uint32_t cm_whole_part(cm_text token) {
  uint64_t whole = 0;
  for (size_t at = 0; at < token.length && cm_is_digit(token.data[at]) && whole < UINT32_MAX; at++)
    whole = whole * 10 + (uint64_t)(token.data[at] - '0');
  return whole < UINT32_MAX ? (uint32_t)whole : UINT32_MAX;
}

unsigned cm_trait_of(cm_text token) {
  static const char *const YES[] = {"true", "yes", "y", NULL};
  static const char *const NO[] = {"false", "no", "n", NULL};
  if (token.length == 0 || cm_text_equal(token, cm_text_of("0"))) return 0;
  if (cm_is_digit(token.data[0]) || token.data[0] == '-') {
    const uint32_t whole = cm_whole_part(token);
    return whole >= FIRST_SECONDS && whole <= LAST_SECONDS ? CM_NUMBER_SECONDS : CM_NUMBER_OTHER;
  }
  if (token.length > MAX_LETTERS) return CM_TEXT_OTHER;
  const cm_text text = contents_of(token);
  if (text.length == 0) return 0;
  if (is_number_text(text)) return CM_TEXT_NUMBER;
  return is_listed(text, YES) ? CM_TEXT_YES : is_listed(text, NO) ? CM_TEXT_NO : CM_TEXT_OTHER;
}

/* In lower case and without separators, save a last one, which tells the grade "A-" from "A". Empty for a
 * text that is too long or has no letter. */
static cm_text plain_form(cm_text token, char out[MAX_LETTERS]) {
  const cm_text text = token.length <= MAX_LETTERS ? contents_of(token) : cm_text_of("");
  size_t length = 0;
  bool has_letter = false;
  for (size_t at = 0; at < text.length; at++) {
    has_letter |= is_letter(text.data[at]);
    if (!is_separator(text.data[at]) || at == 0 || at + 1 == text.length)
      out[length++] = cm_to_lower(text.data[at]);
  }
  return (cm_text){out, has_letter ? length : 0};
}

uint64_t cm_spelling_of(cm_text token) {
  char letters[MAX_LETTERS] = {0};
  const cm_text form = plain_form(token, letters);
  return form.length > 0 ? cm_hash_text(form) | 1 : 0;
}

bool cm_are_word_forms(cm_text a, cm_text b) {
  static const char *const ENDINGS[] = {"d", "ed", "led", "ped", "s", "es", "ing", "ful", NULL};
  char letters[2][MAX_LETTERS] = {{0}};
  const cm_text forms[] = {plain_form(a, letters[0]), plain_form(b, letters[1])};
  const cm_text shorter = forms[forms[1].length < forms[0].length];
  const cm_text longer = forms[forms[1].length >= forms[0].length];
  size_t same = 0;
  while (same < shorter.length && shorter.data[same] == longer.data[same]) same++;
  if (same == longer.length || same < MIN_STEM_LETTERS - 1) return false;
  if (same == shorter.length)
    return same >= MIN_STEM_LETTERS &&
           is_listed((cm_text){longer.data + same, longer.length - same}, ENDINGS);
  /* One more letter, or the British `s` for `z`. Any other change may make another word of it. */
  const size_t skipped = longer.length - shorter.length;
  const bool is_s_for_z = skipped == 0 && strchr("sz", shorter.data[same]) && strchr("sz", longer.data[same]);
  if (longer.length < MIN_TYPO_LETTERS || !(is_s_for_z || (skipped == 1 && is_letter(longer.data[same]))))
    return false;
  return memcmp(shorter.data + same + 1 - skipped, longer.data + same + 1, longer.length - same - 1) == 0;
}

/* Takes the first word off a key. Empty when there is none left. */
static cm_text take_word(cm_text *key) {
  size_t start = 0;
  while (start < key->length && !is_letter(key->data[start]) && !cm_is_digit(key->data[start])) start++;
  size_t end = start;
  while (end < key->length && (is_letter(key->data[end]) || cm_is_digit(key->data[end])) &&
         !(end > start && cm_is_upper(key->data[end]) && !cm_is_upper(key->data[end - 1])))
    end++;
  const cm_text word = {key->data + start, end - start};
  *key = (cm_text){key->data + end, key->length - end};
  return word;
}

static bool starts_with_words(cm_text name, cm_text part) {
  for (cm_text wanted = take_word(&part); wanted.length > 0; wanted = take_word(&part)) {
    const cm_text word = take_word(&name);
    if (word.length != wanted.length) return false;
    for (size_t at = 0; at < word.length; at++) {
      if (cm_to_lower(word.data[at]) != cm_to_lower(wanted.data[at])) return false;
    }
  }
  return true;
}

bool cm_key_has_words(cm_text name, cm_text part) {
  cm_text rest = part;
  if (take_word(&rest).length == 0) return false;
  do {
    if (starts_with_words(name, part)) return true;
  } while (take_word(&name).length > 0);
  return false;
}

bool cm_key_has_any(cm_text name, const char *const *words) {
  for (cm_text word = take_word(&name); word.length > 0; word = take_word(&name)) {
    if (is_listed(word, words)) return true;
  }
  return false;
}
