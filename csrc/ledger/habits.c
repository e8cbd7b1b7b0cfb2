#include "habits.h"

#include "base/ascii.h"

#define MAX_BLOCK_BYTES 2000
#define MAX_NEARBY_BYTES 8000
/* Bounds the time that a huge source takes. */
#define MAX_CATCHES 256

static const char *const SIGNS_OF_GIVING_UP[] = {".race(", ".any(",         "reject(", "reject)",
                                                 "rej)",   ".then(resolve", "abort",   NULL};

/* `code` follows a `catch`. Gives it up to the end of its block or its parentheses. */
static cm_text handler_in(cm_text code) {
  for (size_t at = 0, depth = 0; at < code.length; at++) {
    depth += cm_is_one_of(code.data[at], "({");
    if (!cm_is_one_of(code.data[at], ")}") || (depth > 0 && --depth > 0)) continue;
    cm_text rest = cm_source_from(code, at + 1);
    if (!cm_source_take_sign(&rest, "{")) return (cm_text){code.data, at + 1};
  }
  return code;
}

static void note_tools(cm_habits *habits, const cm_catch *caught) {
  const cm_text before = cm_source_last_bytes(caught->before, MAX_BLOCK_BYTES);
  cm_text code = caught->handler;
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if (!cm_source_starts_with(name, CM_FUNCTION_PREFIX)) continue;
    const cm_text tool = cm_source_from(name, strlen(CM_FUNCTION_PREFIX));
    cm_note_name(&habits->in_catch, tool);
    if (cm_text_contains(code, cm_text_of("throw ")) && !cm_text_contains(before, name))
      cm_note_name(&habits->cleaners, tool);
  }
}

static void learn_from_catches(cm_habits *habits, cm_text source) {
  cm_text code = source;
  size_t catches = 0;
  for (cm_text name; catches < MAX_CATCHES && (name = cm_source_take_name(&code)).length > 0;) {
    if (!cm_source_is(name, "catch")) continue;
    catches++;
    const size_t at = (size_t)(name.data - source.data);
    const cm_text handler = handler_in(cm_text_prefix(code, MAX_BLOCK_BYTES));
    const cm_catch caught = {
        .before = {source.data, at},
        .handler = handler,
        .after = cm_source_from(code, handler.length),
        .nearby = cm_source_last_bytes(cm_text_prefix(source, at + MAX_BLOCK_BYTES), MAX_NEARBY_BYTES)};
    habits->retries |= cm_tries_note_caught(&habits->per_try, &caught);
    note_tools(habits, &caught);
  }
}

void cm_habits_learn(cm_habits *habits, cm_text source) {
  habits->retries |= cm_tries_are_named(source);
  habits->gives_up |= cm_source_holds_any(source, SIGNS_OF_GIVING_UP);
  habits->catches |= cm_text_contains(source, cm_text_of("catch"));
  if (!habits->retries && !habits->catches) return;
  learn_from_catches(habits, source);
  cm_tries_note_named(&habits->per_try, source);
}

bool cm_habits_vary_by_try(const cm_habits *habits, cm_text name) {
  return cm_is_noted_name(&habits->per_try.names, name);
}

bool cm_habits_call_in_catch(const cm_habits *habits, cm_text tool) {
  return cm_is_noted_name(&habits->in_catch, tool);
}

bool cm_habits_clean_up_with(const cm_habits *habits, cm_text tool) {
  return cm_is_noted_name(&habits->cleaners, tool);
}
