/* Operators. With no tree to build, their precedence hardly matters. */
#include "parser.h"

static const char *const PREFIXES[] = {"!", "-", "+", "~", "typeof", "void", "delete", "await", NULL};
static const char *const LOGICAL[] = {"&&", "||", "??", NULL};
static const char *const BINARY[] = {"+", "-",  "*",  "/", "%", "**", "==", "===",        "!=", "!==",
                                     "<", "<=", "<<", "&", "|", "^",  "in", "instanceof", NULL};
static const char *const ASSIGNING[] = {
    "=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", "&=", "|=", "^=", "&&=", "||=", "?\?=", NULL};
static const cm_shape OTHER = {.form = CM_FORM_OTHER};

static bool at_update(const cm_parser *parser) { return cm_at(parser, "++") || cm_at(parser, "--"); }

static cm_shape parse_update(cm_parser *parser) {
  const bool is_prefix = at_update(parser);
  if (is_prefix) cm_advance(parser);
  const cm_shape operand = cm_parse_operand(parser);
  if (!is_prefix && (!at_update(parser) || parser->at.token.on_new_line)) return operand;
  if (!is_prefix) cm_advance(parser);
  if (!operand.assignable) cm_decline(parser);
  return OTHER;
}

static cm_shape parse_unary(cm_parser *parser) {
  const cm_token prefix = parser->at.token;
  if (!cm_is_among(&prefix, PREFIXES)) return parse_update(parser);
  if (cm_is(&prefix, "await") && !parser->in_async) cm_decline(parser);
  if (!cm_descend(parser)) return OTHER;
  cm_advance(parser);
  const cm_shape operand = parse_unary(parser);
  if (cm_is(&prefix, "!")) cm_note_test(parser, &operand);
  /* The program asks whether a tool exists. */
  if (cm_is(&prefix, "typeof") && operand.form == CM_FORM_NAME && cm_may_name_tool(&operand.word)) {
    cm_decline(parser);
  }
  cm_ascend(parser);
  return OTHER;
}

/* Takes `>`, `>=`, `>>` or `>>>`, which come as single signs. */
static void take_greater_than(cm_parser *parser) {
  cm_token *token = &parser->at.token;
  while (token->end - token->start < 3 && cm_unit_at(parser->source, token->end) == '>') token->end++;
  if (cm_unit_at(parser->source, token->end) == '=' && token->end++ > token->start + 1) cm_decline(parser);
  cm_advance(parser);
  /* An earlier `<` may have opened type arguments of a kind that types.c does not know. */
  const bool may_end_types =
      token->on_new_line || cm_at(parser, "(") || cm_at(parser, "`") || token->spelling[0] == '/';
  if (parser->saw_less_than && may_end_types) cm_decline(parser);
}

static bool accept_binary_operator(cm_parser *parser) {
  if (cm_at(parser, ">")) {
    take_greater_than(parser);
    return true;
  }
  if (!cm_is_among(&parser->at.token, BINARY)) return false;
  parser->saw_less_than |= cm_at(parser, "<") || cm_at(parser, "<<");
  cm_advance(parser);
  return true;
}

static bool erase_assertion(cm_parser *parser) {
  const bool is_cast = cm_at(parser, "as");
  if ((!is_cast && !cm_at(parser, "satisfies")) || parser->at.token.on_new_line) return false;
  const uint32_t start = parser->at.previous_end;
  cm_advance(parser);
  if (!is_cast || !cm_accept(parser, "const")) {
    cm_parse_type(parser);
  } else if (cm_at(parser, "[") || cm_at(parser, ".")) {
    cm_decline(parser);
  }
  cm_blank_from(parser, start);
  return true;
}

/* All that binds more tightly than `&&`. */
static cm_shape parse_binary(cm_parser *parser) {
  cm_shape shape = parse_unary(parser);
  while (accept_binary_operator(parser)) {
    parse_unary(parser);
    shape = OTHER;
  }
  while (erase_assertion(parser)) shape.assignable = false;
  /* `a + b as T * c` would need parentheses. */
  if (accept_binary_operator(parser)) cm_decline(parser);
  return shape;
}

static cm_shape parse_conditional(cm_parser *parser) {
  cm_shape shape = parse_binary(parser);
  while (cm_is_among(&parser->at.token, LOGICAL)) {
    cm_note_test(parser, &shape);
    cm_advance(parser);
    shape = parse_binary(parser);
    cm_note_test(parser, &shape);
    shape = OTHER;
  }
  if (!cm_accept(parser, "?")) return shape;
  cm_note_test(parser, &shape);
  cm_parse_assignment(parser);
  cm_expect(parser, ":");
  cm_parse_assignment(parser);
  return OTHER;
}

cm_shape cm_parse_assignment(cm_parser *parser) {
  cm_shape shape = OTHER;
  if (!cm_descend(parser)) return shape;
  if (!cm_parse_arrow(parser, &shape)) {
    shape = parse_conditional(parser);
    if (cm_is_among(&parser->at.token, ASSIGNING)) {
      if (!shape.assignable) cm_decline(parser);
      cm_advance(parser);
      cm_parse_assignment(parser);
      shape = OTHER;
    }
  }
  cm_ascend(parser);
  return shape;
}

cm_shape cm_parse_expression(cm_parser *parser) {
  cm_shape shape = cm_parse_assignment(parser);
  while (cm_accept(parser, ",")) {
    cm_parse_assignment(parser);
    shape = OTHER;
  }
  return shape;
}
