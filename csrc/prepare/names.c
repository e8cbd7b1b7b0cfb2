/* Which words a plain program may use as names, and which of them may be tools: lib/prepare/facts.ts. */
#include "parser.h"

/* Keeps the search for a repeated name short. */
#define MAX_TOOLS 64

static const char *const RESERVED[] = {
    "async",   "await",    "break", "case",   "catch", "class",      "const",     "continue", "debugger",
    "default", "delete",   "do",    "else",   "enum",  "export",     "extends",   "false",    "finally",
    "for",     "function", "if",    "import", "in",    "instanceof", "interface", "let",      "new",
    "null",    "return",   "super", "switch", "this",  "throw",      "true",      "try",      "typeof",
    "var",     "void",     "while", "with",   "yield", NULL};

/* With these a program may look tools up by a computed name, or act as a module. */
static const char *const NOT_PLAIN[] = {"globalThis", "global",  "self",   "window",  "eval",
                                        "Function",   "require", "module", "exports", NULL};

bool cm_is_name(const cm_token *token) {
  return token->kind == CM_TOKEN_WORD && !cm_is_among(token, RESERVED);
}

bool cm_may_name_tool(const cm_token *word) {
  return strncmp(word->spelling, "external_", strlen("external_")) == 0 || cm_is(word, "searchTools") ||
         cm_is(word, "describeTools");
}

static bool is_known_tool(const cm_parser *parser, const cm_token *word) {
  const uint16_t *units = parser->source.units;
  const size_t length = word->end - word->start;
  for (size_t index = 0; index < parser->at.tool_count; index++) {
    const cm_span known = parser->tools[index];
    if (known.end - known.start != length) continue;
    if (memcmp(units + known.start, units + word->start, length * sizeof *units) == 0) return true;
  }
  return false;
}

static void add_tool(cm_parser *parser, const cm_token *word) {
  const size_t count = parser->at.tool_count;
  cm_span *tools = count == MAX_TOOLS ? NULL
                                      : cm_arena_grow(&parser->arena, parser->tools, count,
                                                      &parser->tool_capacity, sizeof(cm_span));
  if (tools == NULL) {
    cm_give_up(parser);
    return;
  }
  parser->tools = tools;
  tools[parser->at.tool_count++] = (cm_span){word->start, word->end};
}

cm_token cm_take_name(cm_parser *parser) {
  const cm_token word = parser->at.token;
  if (!cm_is_name(&word)) cm_decline(parser);
  cm_advance(parser);
  return word;
}

cm_token cm_take_variable(cm_parser *parser) {
  const cm_token word = cm_take_name(parser);
  if (cm_is_among(&word, NOT_PLAIN)) cm_decline(parser);
  if (cm_may_name_tool(&word) && !is_known_tool(parser, &word)) add_tool(parser, &word);
  return word;
}

cm_token cm_take_binding(cm_parser *parser) {
  const cm_token word = cm_take_variable(parser);
  if (cm_may_name_tool(&word)) cm_decline(parser);
  parser->binds_main |= cm_is(&word, "main");
  return word;
}
