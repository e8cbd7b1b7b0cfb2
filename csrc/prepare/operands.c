/* Literals, names, members and calls. */
#include "parser.h"

static const char *const CONSTANTS[] = {"true", "false", "null", NULL};
static const cm_shape OTHER = {.form = CM_FORM_OTHER};

static void parse_template(cm_parser *parser) {
  for (;;) {
    cm_set_token(parser, cm_scan_template(parser->source, parser->at.token.start));
    const bool is_head = parser->at.token.kind == CM_TOKEN_TEMPLATE_HEAD;
    cm_advance(parser);
    if (!is_head) return;
    cm_parse_expression(parser);
    if (!cm_at(parser, "}")) break;
  }
  cm_decline(parser);
}

static void parse_item(cm_parser *parser) {
  const cm_shape item = cm_parse_assignment(parser);
  cm_note_literal_item(parser, &item);
}

static void parse_array(cm_parser *parser) {
  for (size_t index = 0; cm_next_item(parser, "]", index); index++) {
    if (cm_accept(parser, "...")) {
      cm_parse_assignment(parser);
    } else if (!cm_at(parser, ",")) {
      parse_item(parser);
    }
  }
}

static void parse_property(cm_parser *parser) {
  const cm_token next = cm_peek(parser);
  if (cm_is(&next, ",") || cm_is(&next, "}")) {
    cm_note_literal_item(parser, &(cm_shape){.form = CM_FORM_NAME, .word = cm_take_variable(parser)});
    return;
  }
  const bool is_async = next.kind == CM_TOKEN_WORD && !next.on_new_line && cm_accept(parser, "async");
  cm_parse_property_key(parser);
  if (!is_async && cm_accept(parser, ":")) {
    parse_item(parser);
  } else {
    cm_parse_function(parser, is_async);
  }
}

static void parse_object(cm_parser *parser) {
  for (size_t index = 0; cm_next_item(parser, "}", index); index++) {
    if (cm_accept(parser, "...")) {
      cm_parse_assignment(parser);
    } else {
      parse_property(parser);
    }
  }
}

static void parse_arguments(cm_parser *parser, const cm_shape *callee) {
  cm_expect(parser, "(");
  for (size_t index = 0; cm_next_item(parser, ")", index); index++) {
    const bool is_first = !cm_accept(parser, "...") && index == 0;
    if (is_first) cm_note_call(parser, callee);
    const cm_shape argument = cm_parse_assignment(parser);
    if (is_first) cm_note_first_argument(parser, callee, &argument);
  }
}

/* False, with nothing taken, when the `<` is a comparison. */
static bool erase_type_arguments(cm_parser *parser) {
  const cm_place start = parser->at;
  cm_parse_type_arguments(parser);
  if (!cm_keep_or_rewind(parser, &start)) return false;
  cm_blank_from(parser, start.token.start);
  return true;
}

static cm_shape parse_new(cm_parser *parser) {
  const cm_token name = cm_take_variable(parser);
  while (cm_accept(parser, ".")) cm_take_name(parser);
  if (cm_at(parser, "<")) erase_type_arguments(parser);
  parse_arguments(parser, &OTHER);
  return cm_is(&name, "Map") || cm_is(&name, "Set") ? (cm_shape){.form = CM_FORM_COLLECTION} : OTHER;
}

static cm_shape parse_function_expression(cm_parser *parser) {
  const bool is_async = cm_accept_async(parser);
  cm_expect(parser, "function");
  if (parser->at.token.kind == CM_TOKEN_WORD) cm_take_binding(parser);
  cm_parse_function(parser, is_async);
  return is_async ? (cm_shape){.form = CM_FORM_ASYNC_FUNCTION} : OTHER;
}

static cm_shape parse_literal(cm_parser *parser) {
  const size_t edits_before = parser->at.edit_count;
  if (cm_accept(parser, "[")) {
    parse_array(parser);
  } else {
    cm_expect(parser, "{");
    parse_object(parser);
  }
  /* Erasing could turn what is no pattern into one. */
  return (cm_shape){.form = CM_FORM_LITERAL, .assignable = parser->at.edit_count == edits_before};
}

static cm_shape parse_primary(cm_parser *parser) {
  const cm_token *token = &parser->at.token;
  if (cm_at(parser, "[") || cm_at(parser, "{")) return parse_literal(parser);
  if (cm_at(parser, "function") || cm_at(parser, "async")) return parse_function_expression(parser);
  if (cm_accept(parser, "new")) return parse_new(parser);
  if (cm_accept(parser, "(")) {
    cm_shape inner = cm_parse_expression(parser);
    cm_expect(parser, ")");
    inner.assignable = false;
    return inner;
  }
  if (token->spelling[0] == '/') {
    cm_set_token(parser, cm_scan_regex(parser->source, token->start));
    cm_advance(parser);
  } else if (cm_at(parser, "`")) {
    parse_template(parser);
  } else if (token->kind == CM_TOKEN_STRING || token->kind == CM_TOKEN_NUMBER ||
             cm_is_among(token, CONSTANTS)) {
    cm_advance(parser);
  } else {
    return (cm_shape){.form = CM_FORM_NAME, .word = cm_take_variable(parser), .assignable = true};
  }
  return OTHER;
}

static cm_shape parse_property_name(cm_parser *parser) {
  const cm_shape member = {.form = CM_FORM_MEMBER, .word = parser->at.token, .assignable = true};
  if (member.word.kind != CM_TOKEN_WORD) cm_decline(parser);
  cm_advance(parser);
  return member;
}

cm_shape cm_parse_operand(cm_parser *parser) {
  cm_shape shape = parse_primary(parser);
  for (;;) {
    const bool is_optional = cm_accept(parser, "?.");
    if (cm_accept(parser, "[")) {
      cm_parse_expression(parser);
      cm_expect(parser, "]");
      shape = (cm_shape){.form = CM_FORM_OTHER, .assignable = true};
    } else if (cm_at(parser, "(") || (!is_optional && cm_at(parser, "<") && erase_type_arguments(parser))) {
      parse_arguments(parser, &shape);
      shape = cm_shape_of_call(&shape);
    } else if (is_optional || cm_accept(parser, ".")) {
      shape = parse_property_name(parser);
    } else if (cm_at(parser, "!") && !parser->at.token.on_new_line) {
      const uint32_t start = parser->at.previous_end;
      cm_advance(parser);
      cm_blank_from(parser, start);
      shape.assignable &= shape.form != CM_FORM_LITERAL;
    } else {
      /* A tagged template, even on a line of its own. */
      if (cm_at(parser, "`")) cm_decline(parser);
      return shape;
    }
  }
}
