#include "handlers.h"

#include "base/ascii.h"
#include "uses.h"

#define MAX_BODY_BYTES 2000
/* These bound the time that a huge source takes. */
#define MAX_CATCHES 256
#define MAX_TESTS 512

static const char *const SIGNS_OF_FAILURE[] = {" == null", " === null", " === undefined", " === false",
                                               "!== true", "!== '",     "!== \"",         "instanceof Error",
                                               ".error",   NULL};
static const char *const SIGNS_OF_SUCCESS[] = {".ok", ".success", "await ", NULL};

/* `body` and `after` lie in the source, and `before` ends at `end`. */
static cm_handler handler_at(const cm_handler_walk *walk, const char *end, cm_text body) {
  const size_t body_end = (size_t)(body.data - walk->source.data) + body.length;
  return (cm_handler){.before = {walk->source.data, (size_t)(end - walk->source.data)},
                      .body = body,
                      .after = cm_source_from(walk->source, body_end + 1)};
}

static cm_handler read_catch(const cm_handler_walk *walk, cm_text keyword) {
  cm_text code = cm_text_prefix(walk->rest, MAX_BODY_BYTES);
  cm_text body = cm_text_prefix(code, 0);
  if (cm_source_take_sign(&code, "(")) body = cm_source_take_part(&code, "");
  if (cm_source_take_sign(&code, "{")) body = cm_source_take_part(&code, "");
  cm_handler handler = handler_at(walk, keyword.data, body);
  handler.keyword_at = handler.before.length;
  handler.is_catch = true;
  return handler;
}

/* `test` makes a call, or starts with a variable that has just got a result. */
static bool tests_a_result(const cm_handler_walk *walk, cm_text test) {
  if (cm_text_contains(test, cm_text_of("await "))) return true;
  const cm_text before = {walk->source.data, (size_t)(test.data - walk->source.data)};
  return cm_source_awaits_into(cm_source_last_bytes(before, CM_MAX_RESULT_AGE_BYTES),
                               cm_source_take_name(&test));
}

/* Whether `code` assigns to `flag`, and then whether that raises it. */
static bool sets(cm_text code, cm_text flag, bool *is_raised) {
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if (!cm_text_equal(name, flag) || !cm_source_take_assignment(&code)) continue;
    *is_raised = !cm_source_is_empty_value(cm_source_take_name(&code));
    return true;
  }
  return false;
}

/* As in `try { …; ok = true } catch {} if (!ok)`, and `catch { failed = true } if (failed)`. */
static bool tests_for_a_catch(const cm_handler_walk *walk, cm_text test) {
  const cm_text caught = walk->last_catch;
  const bool is_negated = cm_source_take_sign(&test, "!");
  if (caught.data == NULL || test.data < caught.data + caught.length ||
      test.data > caught.data + caught.length + CM_MAX_RESULT_AGE_BYTES)
    return false;
  bool is_raised = false;
  if (sets(caught, test, &is_raised)) return is_raised != is_negated;
  const cm_text before = {walk->source.data, (size_t)(caught.data - walk->source.data)};
  return sets(cm_source_last_try(cm_source_last_bytes(before, MAX_BODY_BYTES)), test, &is_raised) &&
         is_raised == is_negated;
}

static bool read_if(const cm_handler_walk *walk, cm_text keyword, cm_handler *handler) {
  cm_text code = cm_text_prefix(walk->rest, MAX_BODY_BYTES);
  if (!cm_source_take_sign(&code, "(")) return false;
  const cm_text test = cm_text_trim(cm_source_take_part(&code, ""));
  const bool follows_catch = tests_for_a_catch(walk, test);
  if (!follows_catch && !tests_a_result(walk, test)) return false;
  cm_text body = cm_source_take_body(&code);
  bool follows_way_out = false;
  if (!follows_catch && cm_source_starts_with(test, "!") == cm_source_holds_any(test, SIGNS_OF_FAILURE)) {
    /* The branch is for success, so the handler is what comes in its place. */
    if (cm_text_contains(test, cm_text_of(".")) && !cm_source_holds_any(test, SIGNS_OF_SUCCESS) &&
        !cm_is_flag_of_success(cm_source_last_name(test)))
      return false;
    const bool has_else = cm_source_take_sign(&code, "else");
    follows_way_out = cm_source_leaves(body);
    if (!has_else && !follows_way_out) return false;
    body = has_else ? cm_source_take_body(&code) : cm_source_take_part(&code, "");
  }
  *handler = handler_at(walk, test.data + test.length, body);
  handler->keyword_at = (size_t)(keyword.data - walk->source.data);
  handler->follows_way_out = follows_way_out;
  return true;
}

/* `sign` is the `??` or `||` before an `await`. */
static bool read_alternative(const cm_handler_walk *walk, const char *sign, cm_handler *handler) {
  const cm_text before = cm_text_trim(cm_source_last_bytes(
      (cm_text){walk->source.data, (size_t)(sign - walk->source.data)}, CM_MAX_RESULT_AGE_BYTES));
  if (!cm_source_ends_with(before, ")") && !tests_a_result(walk, cm_source_last_name(before))) return false;
  cm_text code = cm_text_prefix(walk->rest, MAX_BODY_BYTES);
  *handler = handler_at(walk, sign, cm_source_take_part(&code, ";\n"));
  return true;
}

/* Where the `??` or `||` of `gap`, the text between two names, begins. NULL if it has none. */
static const char *find_alternative(cm_text gap) {
  for (size_t at = 0; at + 1 < gap.length; at++) {
    if (cm_is_one_of(gap.data[at], "?|") && gap.data[at + 1] == gap.data[at]) return gap.data + at;
  }
  return NULL;
}

cm_handler_walk cm_handlers_walk(cm_text source) {
  return (cm_handler_walk){.source = source, .rest = source};
}

bool cm_handlers_next(cm_handler_walk *walk, cm_handler *handler) {
  for (;;) {
    const char *gap = walk->rest.data;
    const cm_text name = cm_source_take_name(&walk->rest);
    if (name.length == 0) return false;
    if (cm_source_is(name, "catch") && walk->catches++ < MAX_CATCHES) {
      *handler = read_catch(walk, name);
      walk->last_catch = handler->body;
      return true;
    }
    if (cm_source_is(name, "if") && walk->tests++ < MAX_TESTS && read_if(walk, name, handler)) return true;
    const char *sign =
        cm_source_is(name, "await") ? find_alternative((cm_text){gap, (size_t)(name.data - gap)}) : NULL;
    if (sign != NULL && walk->tests++ < MAX_TESTS && read_alternative(walk, sign, handler)) return true;
  }
}
