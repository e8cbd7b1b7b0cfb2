/* The words that JavaScript writes where a value was missing or of the wrong type. */
#include <string.h>

#include "state.h"

/* An unbroken run of this many letters and digits is encoded data, which has `NaN` by chance. */
#define MIN_ENCODED_BYTES 64
/* As in "NaNms". */
#define MAX_UNIT_LETTERS 2
#define CONTEXT_BYTES 30

static const struct word {
  const char *text;
  size_t rare; /* the index of its least frequent letter, which is what the search looks for */
  const char *cause;
} WORDS[] = {{"undefined", 4, "a field or variable that does not exist was put into text"},
             {"NaN", 0, "arithmetic was done on something that is no number"},
             {"[object Object]", 3, "an object was put into text, and not one of its fields"}};
#define WORD_COUNT (sizeof WORDS / sizeof *WORDS)

static bool is_letter(char byte) { return (byte | ' ') >= 'a' && (byte | ' ') <= 'z'; }

static bool is_base64(char byte) {
  return is_letter(byte) || (byte >= '0' && byte <= '9') || byte == '+' || byte == '/' || byte == '-' ||
         byte == '_';
}

static bool is_at(cm_text json, size_t at, cm_text word) {
  return at <= json.length && json.length - at >= word.length &&
         memcmp(json.data + at, word.data, word.length) == 0;
}

static bool is_encoded(cm_text json, size_t at) {
  size_t start = at;
  size_t end = at;
  while (start > 0 && at - start < MIN_ENCODED_BYTES && is_base64(json.data[start - 1])) start--;
  while (end < json.length && end - at < MIN_ENCODED_BYTES && is_base64(json.data[end])) end++;
  size_t capitals = 0;
  for (size_t index = start; index < end; index++)
    capitals += json.data[index] >= 'A' && json.data[index] <= 'Z';
  /* A long path or slug has few capitals. A short id has a digit beside the word. */
  const int before = at > 0 ? json.data[at - 1] : ' ';
  const int after = at + 3 < json.length ? json.data[at + 3] : ' ';
  return (end - start >= MIN_ENCODED_BYTES && capitals * 6 > end - start) ||
         (before >= '0' && before <= '9') || (after >= '0' && after <= '9');
}

/* A program may pass on an error that it has caught, in the engine's own words. */
static bool is_in_engine_message(cm_text json, size_t at) {
  static const char *const PHRASES[] = {"properties of undefined",        "' of undefined",
                                        "' as it is undefined",           "undefined is not iterable",
                                        "undefined is not a function",    "undefined or null to object",
                                        "undefined\\\" is not valid JSON"};
  for (size_t index = 0; index < sizeof PHRASES / sizeof *PHRASES; index++) {
    const size_t before = (size_t)(strstr(PHRASES[index], "undefined") - PHRASES[index]);
    if (at >= before && is_at(json, at - before, cm_text_of(PHRASES[index]))) return true;
  }
  return false;
}

/* Not part of a longer word, as in `isNaN`, unless that is the same word again. */
static bool stands_alone(cm_text json, size_t at, cm_text word) {
  if (word.data[0] == '[') return true;
  const bool after_escape = at >= 2 && json.data[at - 2] == '\\';
  if (at > 0 && is_letter(json.data[at - 1]) && !after_escape) return false;
  const size_t end = at + word.length;
  size_t letters = 0;
  while (letters <= MAX_UNIT_LETTERS && end + letters < json.length && is_letter(json.data[end + letters]))
    letters++;
  if (letters > (word.data[0] == 'N' ? MAX_UNIT_LETTERS : 0) && !is_at(json, end, word)) return false;
  return word.data[0] != 'N' || !is_encoded(json, at);
}

/* Where the word next stands, or SIZE_MAX. */
static size_t find(cm_text json, size_t start, const struct word *word) {
  const cm_text text = cm_text_of(word->text);
  for (size_t from = start + word->rare; from < json.length;) {
    const char *letter = memchr(json.data + from, word->text[word->rare], json.length - from);
    if (letter == NULL) break;
    from = (size_t)(letter - json.data) + 1;
    const size_t at = from - 1 - word->rare;
    if (json.data[at] == text.data[0] && is_at(json, at, text) && stands_alone(json, at, text)) return at;
  }
  return SIZE_MAX;
}

unsigned cm_words_in(cm_text json, unsigned wanted) {
  unsigned found = 0;
  for (size_t index = 0; index < WORD_COUNT; index++) {
    if ((wanted >> index & 1) && find(json, 0, &WORDS[index]) != SIZE_MAX) found |= 1U << index;
  }
  return found;
}

static void add_context(cm_buffer *message, cm_text json, size_t at, size_t length) {
  const size_t start = cm_text_prefix(json, at > CONTEXT_BYTES ? at - CONTEXT_BYTES : 0).length;
  const size_t end = cm_text_prefix(json, at + length + CONTEXT_BYTES).length;
  if (start > 0) cm_buffer_add_string(message, "…");
  cm_buffer_add(message, (cm_text){json.data + start, end - start});
  if (end < json.length) cm_buffer_add_string(message, "…");
}

bool cm_admit_words(const cm_checks *checks, uint32_t tool, cm_text arguments, cm_buffer *message) {
  for (size_t index = 0; index < WORD_COUNT; index++) {
    const struct word *word = &WORDS[index];
    size_t at = checks->watched_words >> index & 1 ? find(arguments, 0, word) : SIZE_MAX;
    while (at != SIZE_MAX && is_in_engine_message(arguments, at)) at = find(arguments, at + 1, word);
    if (at == SIZE_MAX) continue;
    cm_buffer_add(message, cm_catalog_tool(checks->catalog, tool)->id);
    cm_buffer_add_string(message, " did not run: its arguments have \"");
    cm_buffer_add_string(message, word->text);
    cm_buffer_add_string(message, "\" in ");
    add_context(message, arguments, at, strlen(word->text));
    cm_buffer_add_string(message, " Probably ");
    cm_buffer_add_string(message, word->cause);
    cm_buffer_add_string(message, ". If the word is meant, write it in a string literal.");
    return false;
  }
  return true;
}
