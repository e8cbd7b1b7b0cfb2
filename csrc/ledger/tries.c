#include "tries.h"

#include "base/ascii.h"
#include "loops.h"

#define MAX_EXPRESSION_BYTES 200
#define MAX_CALL_BYTES 400
/* These bound the time that a huge source takes. */
#define MAX_CALLBACKS 256
#define MAX_COUNTERS 256
#define MAX_CALLS_IN_A_HANDLER 16

static const char *const NAMES_OF_THE_TRY[] = {"attempt", "attempts",   "attemptNo", "attemptNumber", "tries",
                                               "retry",   "retryCount", "retries",   "isRetry",       NULL};

/* Such a reading is not known for a time, and two of them may differ as little as two items' numbers. */
static bool reads_a_fast_clock(cm_text name, cm_text code) {
  if (cm_source_is(name, "performance")) return cm_source_starts_with(code, "performance.now");
  return cm_source_is(name, "Date") && cm_source_take_sign(&code, "Date.now()") &&
         cm_source_take_sign(&code, "%");
}

/* Reads the expression at the start of `code`. An object's members and a function's body are read apart.
 * `counter` is a further name of the try, or empty. */
static bool varies_by_try(cm_text code, cm_text counter) {
  bool is_in_template = false;
  for (size_t at = 0, depth = 0; at < code.length; at++) {
    const char byte = code.data[at];
    const cm_text name = cm_source_name_at(code, at), rest = cm_source_from(code, at);
    /* In `orders[next++]` it picks an item. */
    if (byte == '+' && depth == 0 && cm_source_starts_with(rest, "++")) return true;
    if (reads_a_fast_clock(name, rest)) return true;
    if (name.length > 0) {
      at += name.length - 1;
      const bool is_holder = at + 1 < code.length && cm_is_one_of(code.data[at + 1], ".[(");
      if (!is_holder && (cm_text_equal(name, counter) || cm_source_is_any(name, NAMES_OF_THE_TRY)))
        return true;
    } else if (byte == '\'' || byte == '"') {
      at = cm_source_skip_text(code, at + 1, byte);
    } else if (byte == '`' || (byte == '}' && is_in_template)) {
      at = cm_source_skip_text(code, at + 1, '`');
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

static void note_calculated(cm_tries *tries, cm_text code, cm_text counter) {
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if ((cm_source_take_sign(&code, ":") || cm_source_take_assignment(&code)) &&
        varies_by_try(cm_text_prefix(code, MAX_EXPRESSION_BYTES), counter))
      cm_note_name(tries->per_try, name);
  }
}

/* The counter is noted too, since `{ counter }` makes it a member. */
static void follow_counter(cm_tries *tries, cm_text code, cm_text counter) {
  if (counter.length == 0 || tries->counters_followed++ >= MAX_COUNTERS) return;
  cm_note_name(tries->per_try, counter);
  note_calculated(tries, code, counter);
}

/* Takes the next call off the front of `code`, up to its `(`. Gives the function's name, or nothing. */
static cm_text take_call(cm_text *code) {
  cm_text name;
  do {
    name = cm_source_take_name(code);
  } while (name.length > 0 && !cm_source_take_sign(code, "("));
  return name;
}

/* `code` follows the `(` of a call. */
static cm_text arguments_in(cm_text code) { return cm_source_take_part(&code, ""); }

/* Follows it in the helpers that `code` gives it to. NOLINTNEXTLINE(misc-no-recursion) */
static void follow_into_helpers(cm_tries *tries, cm_text code, cm_text counter, int depth) {
  if (counter.length == 0 || depth == CM_MAX_HELPER_DEPTH) return;
  for (cm_text name; tries->counters_followed < MAX_COUNTERS && (name = take_call(&code)).length > 0;) {
    const cm_helper *called = cm_helper_named(tries->functions, name);
    if (called == NULL || !called->writes) continue;
    cm_text arguments = arguments_in(code);
    for (cm_helper callee = *called; callee.parameters.length > 0;) {
      const cm_text parameter = cm_helper_take_parameter(&callee);
      if (!cm_text_equal(cm_text_trim(cm_source_take_part(&arguments, ",")), counter)) continue;
      follow_counter(tries, callee.body, parameter);
      follow_into_helpers(tries, callee.body, parameter, depth + 1);
    }
  }
}

static bool find_last_call(cm_text code, cm_text function, cm_text *arguments) {
  cm_text last = {NULL, 0};
  for (cm_text name; (name = take_call(&code)).length > 0;) {
    if (cm_text_equal(name, function)) last = code;
  }
  if (last.data != NULL) *arguments = arguments_in(last);
  return last.data != NULL;
}

/* What the second call spells differently changes with the try, and so does what `callee` makes of it. */
static void note_differences(cm_tries *tries, cm_text first, cm_text second, cm_helper callee) {
  cm_text members = second;
  for (cm_text name; (name = cm_source_take_name(&members)).length > 0;) {
    cm_text rest = {name.data, name.length + members.length};
    if (cm_source_starts_with(members, ":") &&
        !cm_text_contains(first, cm_text_trim(cm_source_take_part(&rest, ","))))
      follow_counter(tries, callee.body, name);
  }
  while (callee.parameters.length > 0) {
    const cm_text parameter = cm_helper_take_parameter(&callee);
    const cm_text before = cm_text_trim(cm_source_take_part(&first, ","));
    const cm_text now = cm_text_trim(cm_source_take_part(&second, ","));
    if (!cm_text_equal(now, before) && !cm_text_equal(now, parameter))
      follow_counter(tries, callee.body, parameter);
  }
}

static bool is_given_to(const cm_helper *helper, cm_text function) {
  return helper != NULL && cm_helper_has_parameter(helper, function);
}

static bool calls_what_it_is_given(const cm_helper *helper, cm_text code) {
  for (cm_text name; (name = take_call(&code)).length > 0;) {
    if (is_given_to(helper, name)) return true;
  }
  return false;
}

/* `name(second)` calls the tool or the helper that was tried, or the helper that the handler is in. */
static bool note_second_call(cm_tries *tries, const cm_handler *handler, cm_text name, cm_text second) {
  const cm_helper *around = cm_helper_around(tries->functions, name);
  const cm_helper *callee = cm_helper_named(tries->functions, name);
  const cm_helper none = {.name = name, .parameters = cm_text_of(""), .body = cm_text_of(""), .writes = true};
  const bool is_recursion = callee != NULL && callee == around;
  cm_text first = is_recursion ? callee->parameters : cm_text_of("");
  if (!is_recursion && !find_last_call(cm_source_last_bytes(handler->before, MAX_CALL_BYTES), name, &first))
    return false;
  const cm_named_tool tool = cm_tool_named(tries->functions, name);
  if (tool.id.length > 0) {
    if (handler->is_catch && cm_source_repeats_arguments(second, first))
      cm_blocks_add(tries->blocks, tries->functions,
                    cm_source_last_try(cm_source_last_bytes(handler->before, CM_MAX_HELPER_BYTES)));
    if (tool.writes) note_differences(tries, first, second, none);
    return tool.writes;
  }
  if (is_given_to(around, name)) {
    cm_note_name(&tries->wrappers, around->name);
    return true;
  }
  if (callee == NULL) return false;
  const cm_text tried =
      is_recursion ? (cm_text){callee->body.data, (size_t)(name.data - callee->body.data)} : callee->body;
  if (is_recursion && calls_what_it_is_given(callee, tried)) cm_note_name(&tries->wrappers, name);
  cm_blocks_add(tries->blocks, tries->functions, tried);
  if (!callee->writes) return false;
  note_differences(tries, first, second, *callee);
  return true;
}

static bool awaits(cm_text code, cm_text variable) {
  for (cm_text name; variable.length > 0 && (name = cm_source_take_name(&code)).length > 0;) {
    if (cm_source_is(name, "await") && cm_text_equal(cm_source_take_name(&code), variable)) return true;
  }
  return false;
}

static bool note_loop(cm_tries *tries, const cm_handler *handler) {
  const cm_retry_loop loop = cm_retry_loop_around(handler);
  const cm_helper *around = cm_helper_around(tries->functions, loop.body);
  const bool wraps = calls_what_it_is_given(around, loop.body);
  /* A loop that only reads until it finds something is a search. */
  if (!handler->is_catch && !wraps && !cm_code_writes(tries->functions, loop.body)) return false;
  follow_counter(tries, loop.body, loop.counter);
  if (!loop.is_certain) return loop.is_found;
  tries->tries_ways |= awaits(loop.body, loop.counter);
  follow_into_helpers(tries, loop.body, loop.counter, 0);
  cm_blocks_add(tries->blocks, tries->functions, loop.body);
  if (wraps) cm_note_name(&tries->wrappers, around->name);
  return true;
}

bool cm_tries_note_handler(cm_tries *tries, const cm_handler *handler) {
  bool is_found = (handler->is_catch || handler->follows_way_out) && note_loop(tries, handler);
  cm_text code = cm_text_prefix(handler->body, MAX_CALL_BYTES);
  /* As in `pay().catch(pay)`. */
  if (cm_helper_named(tries->functions, code) != NULL)
    return note_second_call(tries, handler, code, cm_text_of("")) || is_found;
  cm_text name;
  for (size_t calls = 0; calls < MAX_CALLS_IN_A_HANDLER && (name = take_call(&code)).length > 0; calls++)
    is_found |= note_second_call(tries, handler, name, arguments_in(code));
  return is_found;
}

/* In `withRetry((n) => …)`, the callback is a block and `n` counts the tries. */
static void note_callbacks(cm_tries *tries, cm_text source) {
  cm_text code = source;
  size_t calls = 0;
  for (cm_text name; calls < MAX_CALLBACKS && (name = cm_source_take_name(&code)).length > 0;) {
    if (!(cm_tries_are_named(name) || cm_is_noted_name(&tries->wrappers, name))) continue;
    const cm_helper *wrapper = cm_helper_named(tries->functions, name);
    if ((wrapper != NULL && wrapper->name.data == name.data) || !cm_source_take_sign(&code, "(")) continue;
    calls++;
    cm_text arguments = arguments_in(cm_text_prefix(code, CM_MAX_HELPER_BYTES));
    cm_blocks_add(tries->blocks, tries->functions, arguments);
    const cm_text first = cm_text_trim(cm_source_take_part(&arguments, ","));
    const cm_helper *named = cm_helper_named(tries->functions, first);
    cm_helper callback = named != NULL ? *named : cm_helper_read(first);
    const cm_text counter = cm_helper_take_parameter(&callback);
    /* `withRetry(pay, order)` and `safePay = withRetry(pay)` give it the item. */
    const cm_text before = cm_text_trim(cm_source_last_bytes(
        (cm_text){source.data, (size_t)(name.data - source.data)}, MAX_EXPRESSION_BYTES));
    const bool gets_item = (named != NULL && arguments.length > 0) || cm_source_ends_with(before, "=");
    if (!gets_item && cm_code_writes(tries->functions, callback.body))
      follow_counter(tries, callback.body, counter);
  }
}

void cm_tries_note_rest(cm_tries *tries, cm_text source) {
  note_calculated(tries, source, cm_text_of(""));
  note_callbacks(tries, source);
}
