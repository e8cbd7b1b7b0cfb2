/* What sets a lenient schema apart, besides going on past a refusal. */
#include <string.h>

#include "base/ascii.h"
#include "compiler.h"

static bool is_foreign_escape(char letter, char next) {
  if (letter == 'x') return next == '{';
  /* JavaScript reads these as plain letters. */
  return cm_is_one_of(letter, "AZzGKQEhHRXNUVCaegol");
}

/* The engine falls back on the older syntax, where `\p{L}` is four characters and `\u{41}` is no "A". */
static bool compiles_as_unicode(cm_compiler *compiler, cm_text pattern) {
  static const char start[] = "^\\u{41}$|(?!)(?:";
  const size_t length = sizeof start - 1 + pattern.length + 1;
  char *probe = cm_arena_take(&compiler->temporary, length);
  if (probe == NULL) return cm_compiler_got(compiler, false);
  memcpy(probe, start, sizeof start - 1);
  memcpy(probe + sizeof start - 1, pattern.data, pattern.length);
  probe[length - 1] = ')';
  const cm_engine *engine = compiler->engine;
  return engine->match(engine->context, (cm_text){probe, length}, (cm_text){"A", 1}) == CM_MATCH_YES;
}

bool cm_is_foreign_pattern(cm_compiler *compiler, cm_text pattern) {
  const char *text = pattern.data;
  const size_t length = pattern.length;
  bool has_property = false;
  bool in_class = false;
  for (size_t at = 0; at < length; at++) {
    const char next = (char)(at + 1 < length ? text[at + 1] : '\0');
    if (text[at] == '\\') {
      if (is_foreign_escape(next, (char)(at + 2 < length ? text[at + 2] : '\0'))) return true;
      has_property |= next == 'p' || next == 'P';
      at++;
    } else if (in_class) {
      /* A POSIX class, or Java's intersection. */
      if ((text[at] == '[' && next == ':') || (text[at] == '&' && next == '&')) return true;
      in_class = text[at] != ']';
    } else if (text[at] == '[') {
      /* Elsewhere a bracket that comes first is a member. */
      if (next == ']' || (next == '^' && at + 2 < length && text[at + 2] == ']')) return true;
      in_class = true;
    } else if (text[at] == '{' && next == ',') {
      return true;
    }
  }
  return has_property && !compiles_as_unicode(compiler, pattern);
}

void cm_relax_node(const cm_compiler *compiler, cm_schema *node) {
  if ((node->admits & (CM_TYPE_INTEGER | CM_TYPE_STRING)) == CM_TYPE_INTEGER) {
    const bool takes_any = compiler->leniency == CM_LENIENT_ARGUMENTS && !(node->admits & CM_TYPE_FRACTION);
    node->digits = takes_any ? CM_DIGITS_ANY : CM_DIGITS_LONG;
  }
  cm_logic_rules *logic = node->logic;
  if (logic != NULL) logic->may_overlap = true;
  if (!compiler->has_skipped) return;
  /* These refuse a value because a subschema passes it, or did not look at all of it. */
  if (node->array != NULL) node->array->contained.max = SIZE_MAX;
  if (logic == NULL) return;
  logic->negated = logic->condition = NULL;
  logic->unevaluated_items = logic->unevaluated_properties = NULL;
}
