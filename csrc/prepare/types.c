/* The types that programs commonly write. They are only read past; the caller erases them. Conditional,
 * mapped and template types are declined. */
#include "parser.h"

static const char *const LITERALS[] = {"void", "null", "true", "false", NULL};
static const char *const PRIMITIVES[] = {"any",    "bigint", "boolean",   "never",   "number", "object",
                                         "string", "symbol", "undefined", "unknown", NULL};
static const char *const UNCOMMON[] = {
    "abstract", "accessor", "asserts",   "declare", "infer",    "intrinsic", "keyof",  "out",
    "override", "private",  "protected", "public",  "readonly", "static",    "unique", NULL};

static bool continues_with(const cm_parser *parser, const char *sign) {
  return cm_at(parser, sign) && !parser->at.token.on_new_line;
}

static cm_token take_type_name(cm_parser *parser) {
  if (cm_is_among(&parser->at.token, UNCOMMON)) cm_decline(parser);
  return cm_take_name(parser);
}

static void parse_reference(cm_parser *parser) {
  const cm_token name = take_type_name(parser);
  if (cm_is_among(&name, PRIMITIVES)) return;
  while (cm_accept(parser, ".")) cm_take_name(parser);
  if (continues_with(parser, "<")) cm_parse_type_arguments(parser);
}

static void parse_signature(cm_parser *parser) {
  cm_expect(parser, "(");
  for (size_t index = 0; cm_next_item(parser, ")", index); index++) {
    const bool is_rest = cm_accept(parser, "...");
    cm_take_name(parser);
    if (!is_rest) cm_accept(parser, "?");
    if (cm_accept(parser, ":")) cm_parse_type(parser);
    if (is_rest && !cm_at(parser, ")")) cm_decline(parser);
  }
}

static void parse_member(cm_parser *parser) {
  bool is_readonly = false;
  if (cm_at(parser, "readonly")) {
    const cm_token next = cm_peek(parser);
    is_readonly = !next.on_new_line && (next.kind != CM_TOKEN_SIGN || cm_is(&next, "["));
    if (is_readonly) cm_advance(parser);
  }
  if (cm_accept(parser, "[")) {
    cm_take_name(parser);
    cm_expect(parser, ":");
    cm_parse_type(parser);
    cm_expect(parser, "]");
  } else {
    cm_parse_property_key(parser);
    cm_accept(parser, "?");
    if (!is_readonly && cm_at(parser, "(")) parse_signature(parser);
  }
  cm_expect(parser, ":");
  cm_parse_type(parser);
}

static void parse_members(cm_parser *parser) {
  cm_expect(parser, "{");
  while (!cm_accept(parser, "}") && !parser->at.declined) {
    parse_member(parser);
    if (cm_accept(parser, ";") || cm_accept(parser, ",")) continue;
    if (!cm_at_implied_end(parser)) cm_decline(parser);
  }
}

static void parse_tuple(cm_parser *parser) {
  for (size_t index = 0; cm_next_item(parser, "]", index); index++) {
    const bool is_rest = cm_accept(parser, "...");
    const cm_token next = cm_peek(parser);
    const bool has_label = cm_is(&next, ":");
    if (has_label) {
      cm_take_name(parser);
      cm_advance(parser);
    }
    cm_parse_type(parser);
    if (!is_rest && !has_label) cm_accept(parser, "?");
  }
}

static void parse_primary(cm_parser *parser) {
  if (cm_accept(parser, "-") && parser->at.token.kind != CM_TOKEN_NUMBER) cm_decline(parser);
  const cm_token *token = &parser->at.token;
  if (token->kind == CM_TOKEN_STRING || token->kind == CM_TOKEN_NUMBER || cm_is_among(token, LITERALS)) {
    cm_advance(parser);
  } else if (cm_at(parser, "{")) {
    parse_members(parser);
  } else if (cm_accept(parser, "[")) {
    parse_tuple(parser);
  } else if (cm_accept(parser, "(")) {
    cm_parse_type(parser);
    cm_expect(parser, ")");
    /* It may have been a function type whose parameter is a pattern. */
    if (cm_at(parser, "=>")) cm_decline(parser);
  } else {
    if (cm_accept(parser, "typeof") && cm_is_among(token, PRIMITIVES)) cm_decline(parser);
    parse_reference(parser);
  }
}

static void parse_operand(cm_parser *parser) {
  while (cm_at(parser, "keyof")) cm_advance(parser);
  const bool needs_array = cm_accept(parser, "readonly") && !cm_at(parser, "[");
  parse_primary(parser);
  if (needs_array && !continues_with(parser, "[")) cm_decline(parser);
  while (continues_with(parser, "[")) {
    cm_advance(parser);
    if (!needs_array && !cm_at(parser, "]")) cm_parse_type(parser);
    cm_expect(parser, "]");
  }
}

static bool accept_function_head(cm_parser *parser) {
  if (!cm_at(parser, "(")) return false;
  const cm_place start = parser->at;
  parse_signature(parser);
  cm_expect(parser, "=>");
  return cm_keep_or_rewind(parser, &start);
}

void cm_parse_type(cm_parser *parser) {
  if (!cm_descend(parser)) return;
  if (accept_function_head(parser)) {
    cm_parse_return_type(parser);
  } else {
    cm_accept(parser, "|");
    do {
      parse_operand(parser);
    } while (cm_accept(parser, "|") || cm_accept(parser, "&"));
  }
  cm_ascend(parser);
}

void cm_parse_return_type(cm_parser *parser) {
  const cm_token next = cm_peek(parser);
  if (cm_is(&next, "is") && !next.on_new_line && !cm_at(parser, "asserts")) {
    cm_take_name(parser);
    cm_advance(parser);
  }
  cm_parse_type(parser);
}

void cm_parse_type_arguments(cm_parser *parser) {
  cm_expect(parser, "<");
  do {
    cm_parse_type(parser);
  } while (cm_accept(parser, ","));
  cm_expect(parser, ">");
}

void cm_parse_type_parameters(cm_parser *parser) {
  cm_expect(parser, "<");
  if (cm_at(parser, ">")) cm_decline(parser);
  for (size_t index = 0; cm_next_item(parser, ">", index); index++) {
    take_type_name(parser);
    if (cm_accept(parser, "extends")) cm_parse_type(parser);
    if (cm_accept(parser, "=")) cm_parse_type(parser);
  }
}

void cm_parse_interface(cm_parser *parser) {
  if (cm_accept(parser, "extends")) {
    do {
      parse_reference(parser);
    } while (cm_accept(parser, ","));
  }
  parse_members(parser);
}
