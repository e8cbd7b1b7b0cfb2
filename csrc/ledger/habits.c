#include "habits.h"

#include <string.h>

#include "base/ascii.h"
#include "base/hash.h"

#define TOOL_PREFIX "external_"
#define MAX_EXPRESSION_BYTES 200
#define MAX_CALL_BYTES 400
#define MAX_BLOCK_BYTES 2000
/* Bounds the time that a huge source takes. */
#define MAX_CATCHES 256
/* From a `break` to the `catch` that follows it. */
#define MAX_STATEMENT_BYTES 60
/* From a `for` to the `try` that is its body. */
#define MAX_LOOP_HEAD_BYTES 160

static const char *const SIGNS_OF_RETRIES[] = {"ttempt", "TTEMPT", "etry",   "etries",
                                               "ETRY",   "ETRIES", " tries", NULL};
static const char *const SIGNS_OF_GIVING_UP[] = {".race(", ".any(",         "reject(", "reject)",
                                                 "rej)",   ".then(resolve", "abort",   NULL};
static const char *const WAYS_OUT_OF_A_LOOP[] = {"break", "return await", NULL};
static const char *const NAMES_OF_THE_TRY[] = {"attempt", "attempts",   "attemptNo", "attemptNumber", "tries",
                                               "retry",   "retryCount", "retries",   "isRetry",       NULL};

static bool holds_any(cm_text text, const char *const *signs) {
  while (*signs != NULL && !cm_text_contains(text, cm_text_of(*signs))) signs++;
  return *signs != NULL;
}

static bool is_any(cm_text word, const char *const *names) {
  while (*names != NULL && !cm_text_equal(word, cm_text_of(*names))) names++;
  return *names != NULL;
}

static bool is_noted(const cm_noted_names *names, cm_text name) {
  const uint64_t hash = names->count > 0 ? cm_hash_text(name) : 0;
  for (size_t at = 0; at < names->count; at++) {
    if (names->hashes[at] == hash) return true;
  }
  return false;
}

static void note(cm_noted_names *names, cm_text name) {
  if (names->count < CM_MAX_NOTED_NAMES && !is_noted(names, name))
    names->hashes[names->count++] = cm_hash_text(name);
}

/* Empty if no name starts there. */
static cm_text name_at(cm_text text, size_t start) {
  size_t end = start;
  while (end < text.length &&
         (cm_is_letter(text.data[end]) || cm_is_digit(text.data[end]) || text.data[end] == '_'))
    end++;
  return (cm_text){text.data + start, end - start};
}

/* The first byte from `at` on that is no space, or 0. Moves `at` there. */
static char next_sign(cm_text text, size_t *at) {
  while (*at < text.length && text.data[*at] == ' ') ++*at;
  return (char)(*at < text.length ? text.data[*at] : '\0');
}

/* Moves past the text of a string, or of a template up to its next `${`. */
static size_t skip_text(cm_text code, size_t at, char quote) {
  while (at < code.length && code.data[at] != quote && (quote != '`' || code.data[at] != '$'))
    at += code.data[at] == '\\' ? 2 : 1;
  return at;
}

static cm_text from(cm_text text, size_t at) { return (cm_text){text.data + at, text.length - at}; }

static bool starts_with(cm_text text, const char *start) {
  const cm_text wanted = cm_text_of(start);
  return cm_text_equal(cm_text_prefix(text, wanted.length), wanted);
}

/* Reads the expression at the start of `code`. An object's members and a function's body are read apart.
 * `counter` is a further name of the try, or empty. */
static bool varies_by_try(cm_text code, cm_text counter) {
  bool is_in_template = false;
  for (size_t at = 0, depth = 0; at < code.length; at++) {
    const char byte = code.data[at];
    const cm_text name = name_at(code, at);
    /* In `orders[next++]` it picks an item. */
    if ((depth == 0 && starts_with(from(code, at), "++")) || starts_with(from(code, at), "performance.now"))
      return true;
    if (name.length > 0) {
      at += name.length - 1;
      const bool is_holder = at + 1 < code.length && cm_is_one_of(code.data[at + 1], ".[(");
      if (!is_holder && (cm_text_equal(name, counter) || is_any(name, NAMES_OF_THE_TRY))) return true;
    } else if (byte == '\'' || byte == '"') {
      at = skip_text(code, at + 1, byte);
    } else if (byte == '`' || (byte == '}' && is_in_template)) {
      at = skip_text(code, at + 1, '`');
      is_in_template = at < code.length && code.data[at] == '$';
      at += is_in_template;
    } else if (byte == '(' || byte == '[') {
      depth++;
    } else if (byte == '{' || (depth == 0 && cm_is_one_of(byte, ",;})]\n"))) {
      return false;
    } else if (byte == ')' || byte == ']') {
      depth--;
    }
  }
  return false;
}

static void learn_per_try_names(cm_habits *habits, cm_text code, cm_text counter) {
  for (size_t at = 0; at < code.length;) {
    const cm_text name = name_at(code, at);
    at += name.length > 0 ? name.length : 1;
    if (name.length == 0 || !cm_is_one_of(next_sign(code, &at), ":=")) continue;
    const cm_text value = cm_text_prefix(from(code, at + 1), MAX_EXPRESSION_BYTES);
    const bool is_assigned = value.length > 0 && !cm_is_one_of(value.data[0], "=>");
    if (is_assigned && varies_by_try(value, counter)) note(&habits->per_try, name);
  }
}

static cm_text until(cm_text text, const char *end) {
  size_t length = 0;
  while (length < text.length && !starts_with(from(text, length), end)) length++;
  return (cm_text){text.data, length};
}

/* `code` starts at a `catch`. Gives it up to the end of its block or its parentheses. */
static cm_text handler_in(cm_text code) {
  for (size_t at = 0, depth = 0; at < code.length; at++) {
    depth += cm_is_one_of(code.data[at], "({");
    if (!cm_is_one_of(code.data[at], ")}") || (depth > 0 && --depth > 0)) continue;
    size_t next = at + 1;
    if (next_sign(code, &next) != '{') return (cm_text){code.data, at + 1};
  }
  return code;
}

/* Where a `catch` calls the tool that was tried, the members that it spells differently change with the try.
 */
static void learn_second_call(cm_habits *habits, cm_text tried, cm_text handler) {
  const cm_text lead = until(handler, TOOL_PREFIX);
  const cm_text tool = name_at(handler, lead.length);
  if (tool.length == 0 || !cm_text_contains(tried, tool)) return;
  habits->retries = true;
  const cm_text call = until(from(handler, lead.length), "})");
  for (size_t at = 0; at < call.length;) {
    const cm_text name = name_at(call, at);
    const cm_text member = cm_text_trim(until(from(call, at), ","));
    at += name.length > 0 ? name.length : 1;
    if (name.length > 0 && starts_with(from(call, at), ":") && !cm_text_contains(tried, member))
      note(&habits->per_try, name);
  }
}

static void learn_cleaners(cm_habits *habits, cm_text before, cm_text handler) {
  for (size_t at = 0; at < handler.length;) {
    const cm_text name = name_at(handler, at);
    at += name.length > 0 ? name.length : 1;
    if (starts_with(name, TOOL_PREFIX) && cm_text_contains(from(handler, at), cm_text_of("throw ")) &&
        !cm_text_contains(before, name))
      note(&habits->cleaners, from(name, strlen(TOOL_PREFIX)));
  }
}

static cm_text last_bytes(cm_text text, size_t count) {
  return text.length > count ? from(text, text.length - count) : text;
}

/* `for (let i = 0; …) try { …; break } catch` is a retry loop, whatever its counter is called. */
static void learn_from_catches(cm_habits *habits, cm_text source) {
  cm_text counter = {"", 0};
  size_t loop_at = 0;
  for (size_t at = 0, catches = 0; at < source.length && catches < MAX_CATCHES;) {
    const cm_text name = name_at(source, at);
    if (starts_with(from(source, at), "(let ")) {
      loop_at = at;
      counter = name_at(source, at + strlen("(let "));
    } else if (cm_text_equal(name, cm_text_of("try")) && at - loop_at > MAX_LOOP_HEAD_BYTES) {
      counter.length = 0;
    } else if (cm_text_equal(name, cm_text_of("catch"))) {
      const cm_text before = {source.data, at};
      const bool is_loop = holds_any(last_bytes(before, MAX_STATEMENT_BYTES), WAYS_OUT_OF_A_LOOP);
      habits->retries |= is_loop;
      if (is_loop && counter.length > 0) learn_per_try_names(habits, from(before, loop_at), counter);
      const cm_text handler = handler_in(cm_text_prefix(from(source, at), MAX_BLOCK_BYTES));
      learn_second_call(habits, last_bytes(before, MAX_CALL_BYTES), cm_text_prefix(handler, MAX_CALL_BYTES));
      learn_cleaners(habits, last_bytes(before, MAX_BLOCK_BYTES), handler);
      counter.length = 0;
      catches++;
    }
    at += name.length > 0 ? name.length : 1;
  }
}

void cm_habits_learn(cm_habits *habits, cm_text source) {
  habits->retries |= holds_any(source, SIGNS_OF_RETRIES);
  habits->gives_up |= holds_any(source, SIGNS_OF_GIVING_UP);
  habits->catches |= cm_text_contains(source, cm_text_of("catch"));
  if (!habits->retries && !habits->catches) return;
  learn_from_catches(habits, source);
  learn_per_try_names(habits, source, cm_text_of(""));
}

bool cm_habits_vary_by_try(const cm_habits *habits, cm_text name) { return is_noted(&habits->per_try, name); }

bool cm_habits_clean_up_with(const cm_habits *habits, cm_text tool) {
  return is_noted(&habits->cleaners, tool);
}
