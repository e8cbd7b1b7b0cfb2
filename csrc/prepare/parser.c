/* Moving over the tokens, within a budget of work and depth. */
#include "parser.h"

/* Far less than any thread's stack holds, and than the full parser's. */
#define MAX_DEPTH 128

bool cm_is_among(const cm_token *token, const char *const *spellings) {
  while (*spellings != NULL && !cm_is(token, *spellings)) spellings++;
  return *spellings != NULL;
}

void cm_decline(cm_parser *parser) {
  parser->at.declined = true;
  parser->at.token.kind = CM_TOKEN_INVALID;
  parser->at.token.spelling[0] = '\0';
}

void cm_give_up(cm_parser *parser) {
  parser->units_left = 0;
  cm_decline(parser);
}

/* An invalid token may have been scanned to the end of the text, and no second reading gets past it. */
static void charge(cm_parser *parser, uint32_t from, const cm_token *token) {
  const size_t units = token->kind == CM_TOKEN_INVALID ? parser->source.length : token->end - from + 1;
  parser->units_left -= units < parser->units_left ? units : parser->units_left;
}

void cm_set_token(cm_parser *parser, cm_token token) {
  charge(parser, parser->at.previous_end, &token);
  parser->at.token = token;
  if (parser->at.declined || token.kind == CM_TOKEN_INVALID || parser->units_left == 0) cm_decline(parser);
}

void cm_advance(cm_parser *parser) {
  if (parser->at.declined) return;
  parser->at.previous_end = parser->at.token.end;
  cm_set_token(parser, cm_scan_token(parser->source, parser->at.previous_end));
}

cm_token cm_peek(cm_parser *parser) {
  if (parser->at.declined || parser->units_left == 0) return (cm_token){.kind = CM_TOKEN_INVALID};
  const cm_token token = cm_scan_token(parser->source, parser->at.token.end);
  charge(parser, parser->at.token.end, &token);
  return token;
}

bool cm_accept(cm_parser *parser, const char *spelling) {
  if (!cm_at(parser, spelling)) return false;
  cm_advance(parser);
  return true;
}

bool cm_accept_async(cm_parser *parser) {
  const bool is_async = cm_accept(parser, "async");
  if (is_async && parser->at.token.on_new_line) cm_decline(parser);
  return is_async;
}

void cm_expect(cm_parser *parser, const char *spelling) {
  if (!cm_accept(parser, spelling)) cm_decline(parser);
}

bool cm_next_item(cm_parser *parser, const char *closer, size_t index) {
  if (index > 0 && !cm_at(parser, closer)) cm_expect(parser, ",");
  return !cm_accept(parser, closer) && !parser->at.declined;
}

bool cm_at_implied_end(const cm_parser *parser) {
  return parser->at.token.on_new_line || parser->at.token.kind == CM_TOKEN_END || cm_at(parser, "}");
}

bool cm_descend(cm_parser *parser) {
  if (parser->depth == MAX_DEPTH) cm_give_up(parser);
  if (parser->at.declined) return false;
  parser->depth++;
  return true;
}

void cm_ascend(cm_parser *parser) { parser->depth--; }

bool cm_keep_or_rewind(cm_parser *parser, const cm_place *start) {
  if (!parser->at.declined) return true;
  parser->at = *start;
  if (parser->units_left == 0) cm_decline(parser);
  return false;
}
