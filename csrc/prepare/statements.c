/* Statements. Classes, enums, labels, generators and module syntax are declined. */
#include "parser.h"

static const char *const DECLARING[] = {"const", "let", "var", NULL};

static bool parse_statement(cm_parser *parser);
static bool parse_listed_statement(cm_parser *parser);

static void end_statement(cm_parser *parser) {
  if (cm_accept(parser, ";")) return;
  if (!cm_at_implied_end(parser)) cm_decline(parser);
  /* A type may be all that kept the next line from continuing this one. */
  const uint32_t end = parser->at.previous_end;
  if (parser->at.blanked_up_to == end) cm_replace(parser, end, end, ";");
}

static void parse_declarators(cm_parser *parser) {
  do {
    const cm_shape target = cm_parse_binding(parser);
    if (!cm_accept(parser, "=")) continue;
    const cm_shape value = cm_parse_assignment(parser);
    if (target.form == CM_FORM_NAME) cm_note_declaration(parser, &target.word, &value);
  } while (cm_accept(parser, ","));
}

static bool accept_declarations(cm_parser *parser) {
  if (!cm_is_among(&parser->at.token, DECLARING)) return false;
  cm_advance(parser);
  parse_declarators(parser);
  return true;
}

static void parse_condition(cm_parser *parser) {
  cm_expect(parser, "(");
  const cm_shape test = cm_parse_expression(parser);
  cm_note_test(parser, &test);
  cm_expect(parser, ")");
}

static bool parse_if(cm_parser *parser) {
  parse_condition(parser);
  const bool exits = parse_statement(parser);
  return cm_accept(parser, "else") && parse_statement(parser) && exits;
}

static void parse_for(cm_parser *parser) {
  if (cm_accept(parser, "await") && !parser->in_async) cm_decline(parser);
  cm_expect(parser, "(");
  const bool declares = accept_declarations(parser);
  if (declares && (cm_accept(parser, "of") || cm_accept(parser, "in"))) {
    cm_parse_expression(parser);
  } else {
    if (!declares && !cm_at(parser, ";")) cm_parse_expression(parser);
    cm_expect(parser, ";");
    if (!cm_at(parser, ";")) cm_parse_expression(parser);
    cm_expect(parser, ";");
    if (!cm_at(parser, ")")) cm_parse_expression(parser);
  }
  cm_expect(parser, ")");
  parse_statement(parser);
}

static void parse_loop(cm_parser *parser) {
  if (cm_accept(parser, "for")) {
    parse_for(parser);
  } else if (cm_accept(parser, "while")) {
    parse_condition(parser);
    parse_statement(parser);
  } else {
    cm_expect(parser, "do");
    parse_statement(parser);
    cm_expect(parser, "while");
    parse_condition(parser);
    cm_accept(parser, ";");
  }
}

static bool parse_try(cm_parser *parser) {
  bool exits = cm_parse_block(parser);
  if (cm_accept(parser, "catch")) {
    if (cm_accept(parser, "(")) {
      cm_parse_binding(parser);
      cm_expect(parser, ")");
    }
    exits &= cm_parse_block(parser);
  }
  if (cm_accept(parser, "finally")) cm_parse_block(parser);
  return exits;
}

static bool at_end_of_list(const cm_parser *parser) {
  return parser->at.declined || parser->at.token.kind == CM_TOKEN_END || cm_at(parser, "}") ||
         cm_at(parser, "case") || cm_at(parser, "default");
}

static bool parse_list(cm_parser *parser) {
  bool exits = false;
  while (!at_end_of_list(parser)) exits |= parse_listed_statement(parser);
  return exits;
}

static void parse_switch(cm_parser *parser) {
  cm_expect(parser, "(");
  cm_parse_expression(parser);
  cm_expect(parser, ")");
  cm_expect(parser, "{");
  while (!cm_accept(parser, "}") && !parser->at.declined) {
    if (!cm_accept(parser, "default")) {
      cm_expect(parser, "case");
      cm_parse_expression(parser);
    }
    cm_expect(parser, ":");
    parse_list(parser);
  }
}

/* `namespace as any` would be read as the start of a declaration. */
static bool at_two_words(cm_parser *parser) {
  if (!cm_is_name(&parser->at.token)) return false;
  const cm_token next = cm_peek(parser);
  return next.kind == CM_TOKEN_WORD && !next.on_new_line;
}

static bool parse_simple_statement(cm_parser *parser) {
  const bool exits = cm_at(parser, "return") || cm_at(parser, "throw");
  if (exits) {
    cm_advance(parser);
    if (!cm_at(parser, ";") && !cm_at_implied_end(parser)) cm_parse_expression(parser);
  } else if (cm_at(parser, "function") || cm_at(parser, "async") || at_two_words(parser)) {
    cm_decline(parser);
  } else if (!cm_accept(parser, "break") && !cm_accept(parser, "continue") && !cm_at(parser, ";") &&
             !accept_declarations(parser)) {
    cm_parse_expression(parser);
  }
  end_statement(parser);
  return exits;
}

static bool parse_statement(cm_parser *parser) {
  if (!cm_descend(parser)) return false;
  bool exits = false;
  if (cm_at(parser, "{")) {
    exits = cm_parse_block(parser);
  } else if (cm_accept(parser, "if")) {
    exits = parse_if(parser);
  } else if (cm_accept(parser, "try")) {
    exits = parse_try(parser);
  } else if (cm_accept(parser, "switch")) {
    parse_switch(parser);
  } else if (cm_at(parser, "for") || cm_at(parser, "while") || cm_at(parser, "do")) {
    parse_loop(parser);
  } else {
    exits = parse_simple_statement(parser);
  }
  cm_ascend(parser);
  return exits;
}

static void parse_function_declaration(cm_parser *parser) {
  const bool is_async = cm_accept_async(parser);
  cm_expect(parser, "function");
  const cm_token name = cm_take_binding(parser);
  if (is_async) cm_note_declaration(parser, &name, &(cm_shape){.form = CM_FORM_ASYNC_FUNCTION});
  if (!cm_descend(parser)) return;
  cm_parse_function(parser, is_async);
  cm_ascend(parser);
}

static bool erase_type_declaration(cm_parser *parser) {
  const bool is_interface = cm_at(parser, "interface");
  if (!is_interface && !cm_at(parser, "type")) return false;
  const cm_token name = cm_peek(parser);
  if (name.kind != CM_TOKEN_WORD || name.on_new_line) return false;
  const uint32_t start = parser->at.token.start;
  cm_advance(parser);
  cm_take_name(parser);
  if (cm_at(parser, "<")) cm_parse_type_parameters(parser);
  if (is_interface) {
    cm_parse_interface(parser);
  } else {
    cm_expect(parser, "=");
    cm_parse_type(parser);
    end_statement(parser);
  }
  /* The semicolon keeps the neighbours apart. */
  cm_replace(parser, start, parser->at.previous_end, ";");
  return true;
}

static bool parse_listed_statement(cm_parser *parser) {
  if (erase_type_declaration(parser)) return false;
  if (cm_at(parser, "function") || cm_at(parser, "async")) {
    parse_function_declaration(parser);
    return false;
  }
  const cm_token first = parser->at.token;
  const bool exits = parse_statement(parser);
  /* What follows a lone `return` was probably meant as its value, which earns a warning. */
  if (cm_is(&first, "return") && parser->at.previous_end == first.end && !at_end_of_list(parser)) {
    cm_decline(parser);
  }
  return exits;
}

bool cm_parse_block(cm_parser *parser) {
  cm_expect(parser, "{");
  const bool exits = parse_list(parser);
  cm_expect(parser, "}");
  return exits;
}

static bool at_return_of_main(cm_parser *parser) {
  if (!cm_at(parser, "return")) return false;
  const cm_place start = parser->at;
  cm_advance(parser);
  cm_accept(parser, "await");
  const bool found = cm_accept(parser, "main") && cm_at(parser, "(");
  parser->at = start;
  return found;
}

bool cm_parse_program(cm_parser *parser) {
  bool exits = false;
  while (parser->at.token.kind != CM_TOKEN_END && !parser->at.declined) {
    /* A closing block may be meant as an object, and a closing expression as an export. */
    if (cm_at(parser, "{") || (exits && !cm_at(parser, "function") && !cm_at(parser, "async")))
      cm_decline(parser);
    parser->returns_main |= at_return_of_main(parser);
    exits |= parse_listed_statement(parser);
  }
  return exits;
}
