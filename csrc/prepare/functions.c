/* Bindings, parameters and functions, with their types erased as in lib/prepare/signatures.ts. */
#include "parser.h"

static cm_shape parse_pattern(cm_parser *parser);

static void erase_annotation(cm_parser *parser) {
  const uint32_t colon = parser->at.token.start;
  if (!cm_accept(parser, ":")) return;
  cm_parse_type(parser);
  cm_blank_from(parser, colon);
}

static void parse_default(cm_parser *parser) {
  if (cm_accept(parser, "=")) cm_parse_assignment(parser);
}

void cm_parse_property_key(cm_parser *parser) {
  const cm_token_kind kind = parser->at.token.kind;
  if (cm_accept(parser, "[")) {
    cm_parse_assignment(parser);
    cm_expect(parser, "]");
  } else if (kind == CM_TOKEN_WORD || kind == CM_TOKEN_STRING || kind == CM_TOKEN_NUMBER) {
    cm_advance(parser);
  } else {
    cm_decline(parser);
  }
}

static void parse_object_pattern(cm_parser *parser) {
  for (size_t index = 0; cm_next_item(parser, "}", index); index++) {
    const cm_token next = cm_peek(parser);
    if (cm_at(parser, "[") || cm_is(&next, ":")) {
      cm_parse_property_key(parser);
      cm_expect(parser, ":");
      parse_pattern(parser);
    } else {
      cm_accept(parser, "...");
      cm_take_binding(parser);
    }
    parse_default(parser);
  }
}

static void parse_array_pattern(cm_parser *parser) {
  for (size_t index = 0; cm_next_item(parser, "]", index); index++) {
    if (cm_at(parser, ",")) continue;
    cm_accept(parser, "...");
    parse_pattern(parser);
    parse_default(parser);
  }
}

static cm_shape parse_pattern(cm_parser *parser) {
  cm_shape shape = {.form = CM_FORM_LITERAL};
  if (!cm_descend(parser)) return shape;
  if (cm_accept(parser, "{")) {
    parse_object_pattern(parser);
  } else if (cm_accept(parser, "[")) {
    parse_array_pattern(parser);
  } else {
    shape = (cm_shape){.form = CM_FORM_NAME, .word = cm_take_binding(parser)};
  }
  cm_ascend(parser);
  return shape;
}

cm_shape cm_parse_binding(cm_parser *parser) {
  const cm_shape shape = parse_pattern(parser);
  erase_annotation(parser);
  return shape;
}

static void parse_parameter(cm_parser *parser) {
  const bool is_rest = cm_accept(parser, "...");
  const cm_shape shape = parse_pattern(parser);
  if (!is_rest && shape.form == CM_FORM_NAME && cm_accept(parser, "?")) {
    if (cm_accept(parser, ":")) cm_parse_type(parser);
    cm_blank_from(parser, shape.word.end);
  } else {
    erase_annotation(parser);
    if (!is_rest) parse_default(parser);
  }
}

/* From after the opening parenthesis. Returns where the closing one is. */
static uint32_t parse_parameters(cm_parser *parser) {
  const bool was_async = parser->in_async;
  parser->in_async = false;
  for (size_t index = 0; cm_next_item(parser, ")", index); index++) parse_parameter(parser);
  parser->in_async = was_async;
  return parser->at.previous_end - 1;
}

static void parse_body(cm_parser *parser, bool is_async, bool may_be_expression) {
  const bool was_async = parser->in_async;
  parser->in_async = is_async;
  if (may_be_expression && !cm_at(parser, "{")) {
    cm_parse_assignment(parser);
  } else {
    cm_parse_block(parser);
  }
  parser->in_async = was_async;
}

void cm_parse_function(cm_parser *parser, bool is_async) {
  const uint32_t start = parser->at.token.start;
  if (cm_at(parser, "<")) {
    cm_parse_type_parameters(parser);
    cm_blank_from(parser, start);
  }
  cm_expect(parser, "(");
  parse_parameters(parser);
  const uint32_t colon = parser->at.token.start;
  if (cm_accept(parser, ":")) {
    cm_parse_return_type(parser);
    cm_blank_from(parser, colon);
  }
  parse_body(parser, is_async, false);
}

/* An arrow allows no line break after `async` nor before `=>`, so its parentheses move outwards over types.
 */
static void parse_arrow_signature(cm_parser *parser, bool is_async) {
  const uint32_t start = parser->at.token.start;
  if (cm_at(parser, "<")) {
    cm_parse_type_parameters(parser);
    cm_replace(parser, start, parser->at.token.end, "(");
  }
  cm_expect(parser, "(");
  const uint32_t closer = parse_parameters(parser);
  if (!cm_accept(parser, ":")) return;
  if (is_async) {
    cm_parse_type(parser); /* never a predicate */
  } else {
    cm_parse_return_type(parser);
  }
  cm_replace(parser, closer, parser->at.token.start, "");
  cm_replace(parser, parser->at.token.start, parser->at.token.end, ")=>");
}

static bool may_start_arrow(cm_parser *parser) {
  if (parser->at.token.kind != CM_TOKEN_WORD) return cm_at(parser, "(") || cm_at(parser, "<");
  const cm_token next = cm_peek(parser);
  return cm_is(&next, "=>") || cm_at(parser, "async");
}

bool cm_parse_arrow(cm_parser *parser, cm_shape *shape) {
  if (!may_start_arrow(parser)) return false;
  const cm_place start = parser->at;
  const bool is_async = cm_accept_async(parser);
  if (parser->at.token.kind == CM_TOKEN_WORD) {
    cm_take_binding(parser);
  } else {
    parse_arrow_signature(parser, is_async);
  }
  if (parser->at.token.on_new_line) cm_decline(parser);
  cm_expect(parser, "=>");
  if (!cm_keep_or_rewind(parser, &start)) return false;
  parse_body(parser, is_async, true);
  *shape = (cm_shape){.form = is_async ? CM_FORM_ASYNC_FUNCTION : CM_FORM_OTHER};
  return true;
}
