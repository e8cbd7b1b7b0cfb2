/* Whether lib/prepare/mistakes.ts could have a warning for the program. It knows no scopes, and errs towards
 * yes. A new warning there needs its counterpart here. */
#include "parser.h"

enum role {
  IS_ASYNC_FUNCTION = 1 << 0,
  IS_PROMISE = 1 << 1,
  IS_COLLECTION = 1 << 2,
  HOLDS_CALL = 1 << 3,
  CALL_IS_STORED = 1 << 4,
  CALL_IS_TESTED = 1 << 5,
  IS_TESTED = 1 << 6,
  IS_CALLBACK = 1 << 7,
  IS_READ = 1 << 8
};

static const char *const NOT_AWAITING[] = {"forEach",  "filter",        "find", "findIndex",
                                           "findLast", "findLastIndex", "some", "every",
                                           "sort",     "toSorted",      NULL};
static const char *const READING[] = {"keys", "values", "entries", "stringify", NULL};
static const char *const COMBINING[] = {"all", "allSettled", "any", "race", NULL};

static bool has_both(unsigned roles, unsigned first, unsigned second) {
  return (roles & first) != 0 && (roles & second) != 0;
}

static void add_role(cm_suspicion *suspicion, const cm_token *name, enum role role) {
  uint32_t hash = 0;
  for (const char *at = name->spelling; *at != '\0'; at++) hash = hash * 31 + (unsigned char)*at;
  const unsigned roles = suspicion->roles[hash % CM_ROLE_SLOTS] |= (uint16_t)role;
  suspicion->raised |= has_both(roles, IS_ASYNC_FUNCTION, IS_CALLBACK | CALL_IS_TESTED) ||
                       has_both(roles, IS_PROMISE, IS_TESTED) || has_both(roles, IS_COLLECTION, IS_READ);
  suspicion->stores_async_call |= has_both(roles, IS_ASYNC_FUNCTION, CALL_IS_STORED);
  suspicion->tests_stored_call |= has_both(roles, HOLDS_CALL, IS_TESTED);
}

/* `value` is used in a way that is wrong for `wrong`. */
static void note_use(cm_parser *parser, const cm_shape *value, enum role use, cm_form wrong) {
  parser->suspicion.raised |= value->form == wrong;
  if (value->form == CM_FORM_NAME) add_role(&parser->suspicion, &value->word, use);
}

static bool is_method(const cm_shape *callee, const char *const *names) {
  return callee->form == CM_FORM_MEMBER && cm_is_among(&callee->word, names);
}

void cm_note_declaration(cm_parser *parser, const cm_token *name, const cm_shape *value) {
  cm_suspicion *suspicion = &parser->suspicion;
  if (value->form == CM_FORM_ASYNC_FUNCTION) add_role(suspicion, name, IS_ASYNC_FUNCTION);
  if (value->form == CM_FORM_PROMISE) add_role(suspicion, name, IS_PROMISE);
  if (value->form == CM_FORM_COLLECTION) add_role(suspicion, name, IS_COLLECTION);
  if (value->form != CM_FORM_CALL) return;
  add_role(suspicion, name, HOLDS_CALL);
  add_role(suspicion, &value->word, CALL_IS_STORED);
}

void cm_note_test(cm_parser *parser, const cm_shape *value) {
  note_use(parser, value, IS_TESTED, CM_FORM_PROMISE);
  if (value->form == CM_FORM_CALL) add_role(&parser->suspicion, &value->word, CALL_IS_TESTED);
}

void cm_note_literal_item(cm_parser *parser, const cm_shape *value) {
  if (parser->suspicion.readers > 0) note_use(parser, value, IS_READ, CM_FORM_COLLECTION);
}

void cm_note_call(cm_parser *parser, const cm_shape *callee) {
  if (is_method(callee, READING)) parser->suspicion.readers++;
}

void cm_note_first_argument(cm_parser *parser, const cm_shape *callee, const cm_shape *argument) {
  if (is_method(callee, NOT_AWAITING)) note_use(parser, argument, IS_CALLBACK, CM_FORM_ASYNC_FUNCTION);
  if (!is_method(callee, READING)) return;
  cm_note_literal_item(parser, argument);
  cm_note_test(parser, argument);
  parser->suspicion.readers--;
}

cm_shape cm_shape_of_call(const cm_shape *callee) {
  const bool is_name = callee->form == CM_FORM_NAME;
  if (callee->form == CM_FORM_ASYNC_FUNCTION || is_method(callee, COMBINING) ||
      (is_name && cm_may_name_tool(&callee->word))) {
    return (cm_shape){.form = CM_FORM_PROMISE};
  }
  return (cm_shape){.form = is_name ? CM_FORM_CALL : CM_FORM_OTHER, .word = callee->word};
}

bool cm_may_hold_mistake(const cm_parser *parser) {
  const cm_suspicion *suspicion = &parser->suspicion;
  return suspicion->raised || (suspicion->stores_async_call && suspicion->tests_stored_call);
}
