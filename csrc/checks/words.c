#include "words.h"

#include <string.h>

#include "base/ascii.h"

/* An unbroken run of this many letters and digits is encoded data, which has `NaN` by chance. */
#define MIN_ENCODED_BYTES 64
/* As in "NaNms" and "InfinitykWh". */
#define MAX_UNIT_LETTERS 3
/* Of the text on each side of a word: what a message shows, and what must match. */
#define SHOWN_BYTES 30
#define MATCHED_BYTES 12
/* From the start of a refusal to the last word in it. */
#define REFUSAL_BYTES 400
/* These bound the time. Past them a word is taken to be meant. */
#define MAX_EXCUSES 256
#define MAX_SIGHTINGS 4096

/* lib/realms/prepare/words.ts looks for the same words in a program. */
enum { UNDEFINED, NOT_A_NUMBER, OBJECT, INVALID_DATE, INFINITE, INFINITE_SIGN, NATIVE_CODE, NIL, WORD_COUNT };

static const struct word {
  const char *text;
  size_t rare; /* the index of its least frequent byte, which is what the search looks for */
  const char *cause;
} WORDS[WORD_COUNT] = {
    [UNDEFINED] = {"undefined", 4, "a field or variable that does not exist was put into text"},
    [NOT_A_NUMBER] = {"NaN", 0, "arithmetic was done on something that is no number"},
    [OBJECT] = {"[object ", 3, "an object was put into text, and not one of its fields"},
    [INVALID_DATE] = {"Invalid Date", 0, "a date was made from a missing or unreadable value"},
    [INFINITE] = {"Infinity", 0, "something was divided by zero, or an empty list has no least or greatest"},
    [INFINITE_SIGN] = {"∞", 1, "something was divided by zero"},
    [NATIVE_CODE] = {"[native code]", 5, "a method was put into text without being called"},
    [NIL] = {"null", 1, "a field that has no value was put into text"}};

/* Where a word stands in a JSON text. */
typedef struct sighting {
  size_t word;
  size_t start;
  size_t end;
} sighting;

typedef struct cm_excuse {
  struct cm_excuse *next;
  size_t word;
  cm_text before; /* either may be empty, and then matches nothing */
  cm_text after;
  char text[2 * MATCHED_BYTES];
} cm_excuse;

static bool is_base64(char byte) { return cm_is_alphanumeric(byte) || cm_is_one_of(byte, "+/-_"); }

static bool is_at(cm_text json, size_t at, cm_text text) {
  return at <= json.length && json.length - at >= text.length &&
         memcmp(json.data + at, text.data, text.length) == 0;
}

static bool ends_at(cm_text json, size_t at, cm_text text) {
  return at >= text.length && is_at(json, at - text.length, text);
}

static char byte_at(cm_text json, size_t at) { return (char)(at < json.length ? json.data[at] : ' '); }

static bool is_encoded(cm_text json, size_t at) {
  size_t start = at;
  size_t end = at;
  while (start > 0 && at - start < MIN_ENCODED_BYTES && is_base64(json.data[start - 1])) start--;
  while (end < json.length && end - at < MIN_ENCODED_BYTES && is_base64(json.data[end])) end++;
  size_t capitals = 0;
  for (size_t index = start; index < end; index++)
    capitals += json.data[index] >= 'A' && json.data[index] <= 'Z';
  /* A long path or slug has few capitals. A short id has a digit beside the word. */
  return (end - start >= MIN_ENCODED_BYTES && capitals * 6 > end - start) ||
         cm_is_digit(byte_at(json, at - 1)) || cm_is_digit(byte_at(json, at + 3));
}

static size_t letters_at(cm_text json, size_t at, size_t limit) {
  size_t count = 0;
  while (count < limit && cm_is_letter(byte_at(json, at + count))) count++;
  return count;
}

/* Whether the bytes are the word, and no part of a longer one such as `isNaN`. May move the end. */
static bool is_whole(cm_text json, sighting *found) {
  const char before = byte_at(json, found->start - 1);
  const bool continues_word = cm_is_letter(before) && byte_at(json, found->start - 2) != '\\';
  const size_t letters = letters_at(json, found->end, MATCHED_BYTES);
  switch (found->word) {
    case OBJECT:
      found->end += letters + 1;
      return byte_at(json, found->end - 1) == ']';
    case NIL:
      /* Not where JSON and SQL have it. */
      return !continues_word && letters == 0 && found->start > 0 && !cm_is_one_of(before, ":,[_") &&
             !ends_at(json, found->start, cm_text_of("= "));
    case NOT_A_NUMBER:
    case INFINITE:
      return !continues_word && (found->word == INFINITE || !is_encoded(json, found->start)) &&
             (letters <= MAX_UNIT_LETTERS || is_at(json, found->end, cm_text_of(WORDS[found->word].text)));
    default:
      return true;
  }
}

/* Moves `found`, whose end starts as 0, to the next place of its word. */
static bool find_next(cm_text json, sighting *found) {
  const struct word *word = &WORDS[found->word];
  const cm_text text = cm_text_of(word->text);
  for (size_t from = found->end + word->rare; from < json.length;) {
    const char *rare = memchr(json.data + from, word->text[word->rare], json.length - from);
    if (rare == NULL) break;
    from = (size_t)(rare - json.data) + 1;
    found->start = from - 1 - word->rare;
    found->end = found->start + text.length;
    if (json.data[found->start] == text.data[0] && is_at(json, found->start, text) && is_whole(json, found))
      return true;
  }
  return false;
}

/* Text without a letter or digit says nothing of where a word came from. */
static cm_text if_telling(cm_text text) {
  for (size_t at = 0; at < text.length; at++) {
    if (cm_is_alphanumeric(text.data[at]) || (text.data[at] & 0x80)) return text;
  }
  return (cm_text){text.data, 0};
}

/* These two stop at a quote or an escape, which are spelt otherwise once JSON is put into a string. */
static cm_text text_before(cm_text json, size_t at) {
  size_t start = at;
  while (start > 0 && at - start < MATCHED_BYTES && !cm_is_one_of(json.data[start - 1], "\"\\") &&
         byte_at(json, start - 2) != '\\')
    start--;
  return if_telling((cm_text){json.data + start, at - start});
}

static cm_text text_after(cm_text json, size_t at) {
  size_t end = at;
  while (end < json.length && end - at < MATCHED_BYTES && !cm_is_one_of(json.data[end], "\"\\")) end++;
  return if_telling((cm_text){json.data + at, end - at});
}

void cm_words_watch(cm_words *words, cm_cuts cuts, bool decodes) {
  words->watched = (1U << WORD_COUNT) - 1;
  words->unsure = decodes ? words->watched : 0;
  words->cuts = cuts;
}

/* False when the word is to pass everywhere: it stood alone, or there is no room. */
static bool add_excuse(cm_words *words, cm_text json, const sighting *found, cm_arena *arena) {
  const cm_text before = text_before(json, found->start);
  const cm_text after = text_after(json, found->end);
  if (before.length + after.length == 0 || ++words->sightings > MAX_SIGHTINGS) return false;
  for (const cm_excuse *old = words->excuses; old != NULL; old = old->next) {
    if (old->word == found->word && cm_text_equal(old->before, before) && cm_text_equal(old->after, after))
      return true;
  }
  cm_excuse *excuse = words->excuse_count++ < MAX_EXCUSES ? cm_arena_take(arena, sizeof *excuse) : NULL;
  if (excuse == NULL) return false;
  excuse->next = words->excuses;
  excuse->word = found->word;
  excuse->before = (cm_text){memcpy(excuse->text, before.data, before.length), before.length};
  excuse->after = (cm_text){memcpy(excuse->text + MATCHED_BYTES, after.data, after.length), after.length};
  words->excuses = excuse;
  return true;
}

void cm_words_see(cm_words *words, cm_text json, bool is_programs, cm_arena *arena) {
  for (size_t word = 0; word < WORD_COUNT; word++) {
    const unsigned bit = 1U << word;
    for (sighting found = {.word = word}; (words->watched & bit) && find_next(json, &found);) {
      if (!add_excuse(words, json, &found, arena)) words->watched &= ~bit;
      const bool is_outermost =
          text_before(json, found.start).length == 0 || text_after(json, found.end).length == 0;
      if (!is_programs && words->cuts >= (is_outermost ? CM_CUTS_ENDS : CM_CUTS_ANYWHERE))
        words->unsure |= bit;
    }
  }
}

bool cm_quotes_refusal(cm_text json) { return cm_text_contains(json, cm_text_of(CM_REFUSED_VALUE)); }

/* A program may pass on an error that it has caught, in the engine's words or in ours. */
static bool is_in_error_message(cm_text json, const sighting *found) {
  static const char *const BEFORE[] = {"properties of ", "' of ", "' as it is ", "convert undefined or "};
  static const char *const AFTER[] = {" is not iterable", " is not a function", " or null to object",
                                      " cannot be converted", "\\\" is not valid JSON"};
  for (size_t index = 0; index < sizeof BEFORE / sizeof *BEFORE; index++) {
    if (ends_at(json, found->start, cm_text_of(BEFORE[index]))) return true;
  }
  for (size_t index = 0; index < sizeof AFTER / sizeof *AFTER; index++) {
    if (is_at(json, found->end, cm_text_of(AFTER[index]))) return true;
  }
  const size_t reach = found->start < REFUSAL_BYTES ? found->start : REFUSAL_BYTES;
  return cm_quotes_refusal((cm_text){json.data + found->start - reach, reach});
}

static bool is_excused(const cm_words *words, cm_text json, const sighting *found) {
  for (const cm_excuse *excuse = words->excuses; excuse != NULL; excuse = excuse->next) {
    if (excuse->word != found->word) continue;
    if (excuse->before.length > 0 && ends_at(json, found->start, excuse->before)) return true;
    if (excuse->after.length > 0 && is_at(json, found->end, excuse->after)) return true;
  }
  return is_in_error_message(json, found);
}

static bool find_stray(const cm_words *words, cm_text json, sighting *found) {
  for (size_t count = 0; count < MAX_SIGHTINGS && find_next(json, found); count++) {
    if (!is_excused(words, json, found)) return true;
  }
  return false;
}

static cm_text word_at(cm_text json, const sighting *found) {
  return (cm_text){json.data + found->start, found->end - found->start};
}

static void add_finding(cm_buffer *message, cm_text json, const sighting *found) {
  const size_t start =
      cm_text_prefix(json, found->start > SHOWN_BYTES ? found->start - SHOWN_BYTES : 0).length;
  const size_t end = cm_text_prefix(json, found->end + SHOWN_BYTES).length;
  const cm_text word = word_at(json, found);
  cm_buffer_add_string(message, "\"");
  cm_buffer_add(message, word);
  cm_buffer_add_string(message, start > 0 ? "\" in …" : "\" in ");
  cm_buffer_add(message, (cm_text){json.data + start, end - start});
  cm_buffer_add_string(message, end < json.length ? "… Probably " : " Probably ");
  const bool is_promise = cm_text_equal(word, cm_text_of("[object Promise]"));
  cm_buffer_add_string(message, is_promise ? "an `await` is missing" : WORDS[found->word].cause);
  cm_buffer_add_string(message, ".");
}

bool cm_words_admit(cm_words *words, cm_text tool_id, cm_text arguments, cm_buffer *message) {
  sighting doubtful = {.word = WORD_COUNT};
  for (size_t word = 0; word < WORD_COUNT; word++) {
    sighting found = {.word = word};
    if ((words->watched >> word & 1) == 0 || !find_stray(words, arguments, &found)) continue;
    /* SQL, YAML and code have `null` by right. */
    if (word == NIL || (words->unsure >> word & 1)) {
      if (doubtful.word == WORD_COUNT) doubtful = found;
      continue;
    }
    cm_buffer_add(message, tool_id);
    cm_buffer_add_string(message, CM_REFUSED_VALUE);
    add_finding(message, arguments, &found);
    cm_buffer_add_string(message, " If the word is meant, put it into the text from a string literal: '");
    cm_buffer_add(message, word_at(arguments, &found));
    cm_buffer_add_string(message, "'.");
    return false;
  }
  if (doubtful.word < WORD_COUNT) {
    words->watched &= ~(1U << doubtful.word);
    cm_buffer_add(message, tool_id);
    cm_buffer_add_string(message, " was sent ");
    add_finding(message, arguments, &doubtful);
  }
  return true;
}
