#include "loops.h"

#include "base/ascii.h"

/* From a `break` to the `catch` beside it. */
#define MAX_STATEMENT_BYTES 60
/* From a `for` to a `catch` in its body, and from there to its end. */
#define MAX_LOOP_BYTES 1000

static const char *const SIGNS_OF_RETRIES[] = {"ttempt", "TTEMPT", "etry",   "etries",
                                               "ETRY",   "ETRIES", " tries", NULL};
static const char *const SIGNS_OF_A_RETRY_LOOP[] = {"break", "return await", NULL};
static const char *const TESTS_OF_A_FLAG[] = {"&& !", "&&!", "; !", ";!", NULL};
static const char *const RAISINGS_OF_A_FLAG[] = {"= true", "=true", NULL};

typedef struct loop {
  cm_text head;
  cm_text body; /* up to the `catch`; empty if that is in no loop */
  cm_text rest; /* of the body, after the `catch` */
} loop;

static loop innermost_loop(const cm_handler *handler) {
  cm_text after = cm_text_prefix(handler->after, MAX_LOOP_BYTES);
  loop found = {cm_text_of(""), cm_text_of(""), cm_text_of("")};
  cm_text code = cm_source_last_bytes(cm_text_prefix(handler->before, handler->keyword_at), MAX_LOOP_BYTES);
  bool has_braces = false;
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if (!(cm_source_is(name, "for") || cm_source_is(name, "while")) || !cm_source_take_sign(&code, "("))
      continue;
    const cm_text head = cm_source_take_part(&code, "");
    const bool is_block = cm_source_take_sign(&code, "{");
    cm_text body = code;
    if (cm_source_take_part(&body, is_block ? "" : ";").length < code.length) continue;
    if (!is_block && !cm_source_starts_with(cm_text_trim(code), "try")) continue;
    found.head = head;
    found.body = code;
    has_braces = is_block;
  }
  if (has_braces) found.rest = cm_source_take_part(&after, "");
  return found;
}

/* Else the handler is in a function or another block, which is all that a `return` or `break` may leave. */
static bool is_balanced(cm_text code) {
  size_t opened = 0, closed = 0;
  for (size_t at = 0; at < code.length; at++) {
    opened += cm_is_one_of(code.data[at], "([{");
    closed += cm_is_one_of(code.data[at], ")]}");
  }
  return opened == closed;
}

/* The last `try` of the body has a `break` or `return` that depends on nothing but success. */
static bool leaves_in_try(cm_text body) {
  for (cm_text tried = cm_source_last_try(body); tried.length > 0;) {
    if (cm_source_leaves(cm_source_take_part(&tried, ";\n"))) return true;
  }
  return false;
}

/* As in `const paid = await pay().catch(() => null); if (paid) break`. */
static bool leaves_on_result(loop around) {
  cm_text rest = around.rest;
  if (!cm_source_is(cm_source_take_name(&rest), "if") || !cm_source_take_sign(&rest, "(")) return false;
  const cm_text test = cm_source_take_part(&rest, ""), result = cm_source_name_at(test, 0);
  /* With `if (text.includes('END'))` it searches. */
  return !cm_text_contains(test, cm_text_of("(")) && cm_source_awaits_into(around.body, result) &&
         cm_source_leaves(cm_source_take_name(&rest));
}

static cm_text first_incremented(cm_text code) {
  const char *start = code.data;
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    const cm_text before = {start, (size_t)(name.data - start)};
    if (cm_source_is(cm_source_last_bytes(before, 2), "++") || cm_source_take_sign(&code, "++") ||
        cm_source_take_sign(&code, "+="))
      return name;
  }
  return cm_text_of("");
}

bool cm_tries_are_named(cm_text code) { return cm_source_holds_any(code, SIGNS_OF_RETRIES); }

bool cm_loop_counts_tries(cm_text before) {
  const cm_handler place = {.before = before, .after = cm_text_of(""), .keyword_at = before.length};
  cm_text head = innermost_loop(&place).head;
  if (cm_tries_are_named(head)) return true;
  (void)cm_source_take_part(&head, "<");
  const cm_text bound = cm_source_take_name(&head);
  return bound.length == 1 && cm_is_one_of(bound.data[0], "2345");
}

cm_retry_loop cm_retry_loop_around(const cm_handler *handler) {
  const loop around = innermost_loop(handler);
  const cm_text last = cm_source_last_bytes(handler->before, MAX_STATEMENT_BYTES);
  const bool is_suggested = handler->is_catch && cm_source_holds_any(last, SIGNS_OF_A_RETRY_LOOP);
  const bool has_flag =
      cm_source_starts_with(around.head, "!") || cm_source_holds_any(around.head, TESTS_OF_A_FLAG);
  const bool is_left = around.body.length > 0 && is_balanced(around.body) &&
                       (handler->follows_way_out || leaves_in_try(around.body) || leaves_on_result(around) ||
                        (has_flag && cm_source_holds_any(last, RAISINGS_OF_A_FLAG)));
  cm_retry_loop found = {is_left || is_suggested, is_left || cm_tries_are_named(around.head), around.body,
                         cm_text_of("")};
  /* The call may be in the test. */
  if (around.body.length > 0) found.body.length += handler->before.length - handler->keyword_at;
  cm_text head = around.head;
  const cm_text keyword = cm_source_take_name(&head);
  /* A `const` mostly names the items of a batch, so it takes more than a suggestion. */
  if ((found.is_found && cm_source_is(keyword, "let")) || (is_left && cm_source_is(keyword, "const")))
    found.counter = cm_source_take_name(&head);
  const cm_text parts[] = {around.head, handler->body, around.rest, around.body};
  for (size_t at = 0; is_left && found.counter.length == 0 && at < sizeof parts / sizeof *parts; at++)
    found.counter = first_incremented(parts[at]);
  return found;
}
