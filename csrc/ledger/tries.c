#include "tries.h"

#include "base/ascii.h"
#include "loops.h"

#define MAX_EXPRESSION_BYTES 200
#define MAX_CALL_BYTES 400
#define MAX_HELPER_BYTES 1000
/* These bound the time that a huge source takes. */
#define MAX_CALLBACKS 256
#define MAX_COUNTERS 256
#define MAX_CALLS_IN_A_CATCH 16

static const char *const SIGNS_OF_RETRIES[] = {"ttempt", "TTEMPT", "etry",   "etries",
                                               "ETRY",   "ETRIES", " tries", NULL};
static const char *const NAMES_OF_THE_TRY[] = {"attempt", "attempts",   "attemptNo", "attemptNumber", "tries",
                                               "retry",   "retryCount", "retries",   "isRetry",       NULL};

static bool is_any(cm_text name, const char *const *words) {
  while (*words != NULL && (name.data[0] != **words || !cm_source_is(name, *words))) words++;
  return *words != NULL;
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
    if (byte == 'p' && cm_source_starts_with(rest, "performance.now")) return true;
    if (name.length > 0) {
      at += name.length - 1;
      const bool is_holder = at + 1 < code.length && cm_is_one_of(code.data[at + 1], ".[(");
      if (!is_holder && (cm_text_equal(name, counter) || is_any(name, NAMES_OF_THE_TRY))) return true;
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

static void note_calculated(cm_per_try *per_try, cm_text code, cm_text counter) {
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if ((cm_source_take_sign(&code, ":") || cm_source_take_assignment(&code)) &&
        varies_by_try(cm_text_prefix(code, MAX_EXPRESSION_BYTES), counter))
      cm_note_name(&per_try->names, name);
  }
}

/* The counter is noted too, since `{ counter }` makes it a member. */
static void follow_counter(cm_per_try *per_try, cm_text code, cm_text counter) {
  if (counter.length == 0 || per_try->counters_followed++ >= MAX_COUNTERS) return;
  cm_note_name(&per_try->names, counter);
  note_calculated(per_try, code, counter);
}

/* Takes the next call off the front of `code`, up to its `(`. Gives the function's name, or nothing. */
static cm_text take_call(cm_text *code, cm_text *arguments) {
  cm_text name;
  do {
    name = cm_source_take_name(code);
  } while (name.length > 0 && !cm_source_take_sign(code, "("));
  cm_text rest = *code;
  *arguments = cm_source_take_part(&rest, "");
  return name;
}

static bool find_last_call(cm_text code, cm_text function, cm_text *arguments) {
  bool is_found = false;
  for (cm_text name, given; (name = take_call(&code, &given)).length > 0;) {
    if (!cm_text_equal(name, function)) continue;
    *arguments = given;
    is_found = true;
  }
  return is_found;
}

/* A function of the program's own. */
typedef struct helper {
  cm_text parameters;
  cm_text body;
} helper;

static bool calls_a_tool(helper function) {
  return cm_text_contains(function.body, cm_text_of(CM_FUNCTION_PREFIX));
}

/* Empty for one that is destructured. */
static cm_text take_parameter(helper *function) {
  return cm_source_name_at(cm_text_trim(cm_source_take_part(&function->parameters, ",")), 0);
}

/* `code` follows the name in `function name(…) {…}` or `name = (…) => …`. */
static helper read_helper(cm_text code) {
  (void)cm_source_take_sign(&code, "async");
  (void)cm_source_take_sign(&code, "function");
  const cm_text parameters =
      cm_source_take_sign(&code, "(") ? cm_source_take_part(&code, "") : cm_source_take_name(&code);
  while (code.length > 0 && !cm_is_one_of(code.data[0], "{;\n") && !cm_source_starts_with(code, "=>"))
    code = cm_source_from(code, 1);
  (void)cm_source_take_sign(&code, "=>");
  code = cm_text_trim(code);
  const char *ends = cm_source_take_sign(&code, "{") ? "" : ";\n";
  return (helper){parameters, cm_source_take_part(&code, ends)};
}

static bool find_helper(cm_text code, cm_text function, helper *found) {
  for (cm_text name, last = {"", 0}; (name = cm_source_take_name(&code)).length > 0; last = name) {
    if (!cm_text_equal(name, function) ||
        !(cm_source_is(last, "function") || cm_source_take_assignment(&code)))
      continue;
    *found = read_helper(cm_text_prefix(code, MAX_HELPER_BYTES));
    return calls_a_tool(*found);
  }
  return false;
}

/* What the second call spells differently changes with the try, and so does what `callee` makes of it. */
static void note_differences(cm_per_try *per_try, cm_text first, cm_text second, helper callee) {
  cm_text members = second;
  for (cm_text name; (name = cm_source_take_name(&members)).length > 0;) {
    cm_text rest = {name.data, name.length + members.length};
    if (cm_source_starts_with(members, ":") &&
        !cm_text_contains(first, cm_text_trim(cm_source_take_part(&rest, ","))))
      follow_counter(per_try, callee.body, name);
  }
  while (callee.parameters.length > 0) {
    const cm_text parameter = take_parameter(&callee);
    const cm_text before = cm_text_trim(cm_source_take_part(&first, ","));
    const cm_text now = cm_text_trim(cm_source_take_part(&second, ","));
    if (!cm_text_equal(now, before) && !cm_text_equal(now, parameter))
      follow_counter(per_try, callee.body, parameter);
  }
}

/* The `catch` calls the tool or the helper that was tried, or the helper that it is in. */
static bool note_second_calls(cm_per_try *per_try, const cm_catch *caught) {
  const cm_text tried = cm_source_last_bytes(caught->before, MAX_CALL_BYTES);
  cm_text code = cm_text_prefix(caught->handler, MAX_CALL_BYTES);
  bool is_found = false;
  cm_text name, second;
  for (size_t calls = 0; calls < MAX_CALLS_IN_A_CATCH && (name = take_call(&code, &second)).length > 0;
       calls++) {
    helper callee = {cm_text_of(""), cm_text_of("")};
    const bool is_tool = cm_source_starts_with(name, CM_FUNCTION_PREFIX);
    if (!is_tool && !find_helper(caught->nearby, name, &callee)) continue;
    const bool is_inside =
        !is_tool && name.data > callee.body.data && name.data < callee.body.data + callee.body.length;
    cm_text first = callee.parameters;
    if (!is_inside && !find_last_call(tried, name, &first)) continue;
    note_differences(per_try, first, second, callee);
    is_found = true;
  }
  return is_found;
}

bool cm_tries_note_caught(cm_per_try *per_try, const cm_catch *caught) {
  const cm_retry_loop loop = cm_retry_loop_around(caught);
  follow_counter(per_try, loop.body, loop.counter);
  return note_second_calls(per_try, caught) || loop.is_found;
}

bool cm_tries_are_named(cm_text code) { return cm_source_holds_any(code, SIGNS_OF_RETRIES); }

/* The `n` of `withRetry((n) => …)`. */
static void note_callbacks(cm_per_try *per_try, cm_text code) {
  size_t calls = 0;
  for (cm_text name; calls < MAX_CALLBACKS && (name = cm_source_take_name(&code)).length > 0;) {
    if (!cm_tries_are_named(name) || !cm_source_take_sign(&code, "(")) continue;
    calls++;
    cm_text arguments = cm_text_prefix(code, MAX_HELPER_BYTES);
    helper callback = read_helper(cm_source_take_part(&arguments, ","));
    const cm_text counter = take_parameter(&callback);
    if (calls_a_tool(callback)) follow_counter(per_try, callback.body, counter);
  }
}

void cm_tries_note_named(cm_per_try *per_try, cm_text source) {
  note_calculated(per_try, source, cm_text_of(""));
  note_callbacks(per_try, source);
}
