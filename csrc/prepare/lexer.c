#include "lexer.h"

#include <string.h>

static bool is_digit(uint16_t unit) { return unit >= '0' && unit <= '9'; }

static bool is_word_part(uint16_t unit) {
  return ((unit | 0x20) >= 'a' && (unit | 0x20) <= 'z') || is_digit(unit) || unit == '_' || unit == '$';
}

static bool is_line_break(uint16_t unit) { return unit == '\n' || unit == '\r'; }

static bool starts_with(cm_source source, uint32_t at, const char *text) {
  while (*text != '\0' && cm_unit_at(source, at++) == (uint16_t)*text) text++;
  return *text == '\0';
}

/* An unclosed comment is left for scan_sign to refuse. */
static uint32_t skip_trivia(cm_source source, uint32_t at, bool *saw_line_break) {
  for (;;) {
    const uint16_t unit = cm_unit_at(source, at);
    if (unit == ' ' || unit == '\t' || is_line_break(unit)) {
      *saw_line_break |= unit == '\n';
      at++;
    } else if (starts_with(source, at, "//")) {
      while (at < source.length && source.units[at] != '\n') at++;
    } else if (starts_with(source, at, "/*")) {
      uint32_t end = at + 2;
      for (; !starts_with(source, end, "*/"); end++) {
        if (end >= source.length) return at;
        *saw_line_break |= source.units[end] == '\n';
      }
      at = end + 2;
    } else {
      return at;
    }
  }
}

/* Whether the text, read without its backslashes, is `name`. */
static bool spells(cm_source source, uint32_t start, uint32_t end, const char *name) {
  for (; start < end; start++) {
    if (source.units[start] == '\\') continue;
    if (*name == '\0' || source.units[start] != (uint16_t)*name++) return false;
  }
  return *name == '\0';
}

/* `ToolUse.property` in lib/prepare/facts.ts. */
static bool may_reach_globals(cm_source source, uint32_t start, uint32_t end) {
  return spells(source, start, end, "constructor") || spells(source, start, end, "prepareStackTrace");
}

/* The others could hide such a name, or be malformed inside a type, which the engine never sees. */
static bool is_plain_escape(uint16_t unit) {
  return unit != 'x' && unit != 'u' && !is_digit(unit) && !is_line_break(unit);
}

static void spell(cm_source source, cm_token *token, cm_token_kind kind) {
  token->kind = kind;
  for (uint32_t at = 0; at < CM_SPELLING_BYTES - 1 && token->start + at < token->end; at++) {
    token->spelling[at] = (char)source.units[token->start + at];
  }
}

static void scan_word(cm_source source, cm_token *token) {
  while (is_word_part(cm_unit_at(source, token->end))) token->end++;
  if (!may_reach_globals(source, token->start, token->end)) spell(source, token, CM_TOKEN_WORD);
}

static bool is_digit_of(uint16_t unit, bool hex) {
  return is_digit(unit) || (hex && (unit | 0x20) >= 'a' && (unit | 0x20) <= 'f');
}

static uint32_t skip_digits(cm_source source, uint32_t at, bool hex) {
  while (is_digit_of(cm_unit_at(source, at), hex)) {
    at++;
    if (cm_unit_at(source, at) == '_' && is_digit_of(cm_unit_at(source, at + 1), hex)) at++;
  }
  return at;
}

static uint32_t skip_fraction_and_exponent(cm_source source, uint32_t at) {
  if (cm_unit_at(source, at) == '.') at = skip_digits(source, at + 1, false);
  if ((cm_unit_at(source, at) | 0x20) != 'e') return at;
  const uint16_t sign = cm_unit_at(source, at + 1);
  const uint32_t digits = at + (sign == '+' || sign == '-' ? 2 : 1);
  return is_digit(cm_unit_at(source, digits)) ? skip_digits(source, digits, false) : at;
}

static void scan_number(cm_source source, cm_token *token) {
  const uint32_t start = token->start;
  const bool hex = starts_with(source, start, "0x") && is_digit_of(cm_unit_at(source, start + 2), true);
  const uint32_t whole = skip_digits(source, hex ? start + 2 : start, hex);
  if (!hex && source.units[start] == '0' && whole > start + 1) return;
  token->end = hex ? whole : skip_fraction_and_exponent(source, whole);
  if (token->end == whole && cm_unit_at(source, whole) == 'n') token->end++;
  if (!is_word_part(cm_unit_at(source, token->end))) token->kind = CM_TOKEN_NUMBER;
}

static void scan_string(cm_source source, cm_token *token) {
  uint32_t at = token->start + 1;
  for (; cm_unit_at(source, at) != source.units[token->start]; at++) {
    if (at >= source.length || is_line_break(source.units[at])) return;
    if (source.units[at] == '\\' && !is_plain_escape(cm_unit_at(source, ++at))) return;
  }
  token->end = at + 1;
  if (!may_reach_globals(source, token->start + 1, at)) token->kind = CM_TOKEN_STRING;
}

/* 0 for what is no sign. */
static uint32_t sign_length(cm_source source, uint32_t at) {
  const uint16_t first = source.units[at];
  const uint16_t second = cm_unit_at(source, at + 1);
  const uint16_t third = cm_unit_at(source, at + 2);
  if (first == 0 || first > '~') return 0;
  if (strchr("()[]{},;:~>", first) != NULL) return 1;
  if (first == '.') return second == '.' && third == '.' ? 3 : 1;
  if (first == '?' && second != '?') return second == '.' && !is_digit(third) ? 2 : 1;
  if (first == '=' && second == '>') return 2;
  if (first == '=' || first == '!') return second != '=' ? 1 : third == '=' ? 3 : 2;
  if (second == first && (first == '+' || first == '-')) return 2;
  if (second == first && strchr("*&|?<", first) != NULL) return third == '=' ? 3 : 2;
  if (strchr("+-*/%&|^<", first) == NULL) return 0;
  return second == '=' ? 2 : 1;
}

static void scan_sign(cm_source source, cm_token *token) {
  const uint32_t at = token->start;
  if (starts_with(source, at, "/*") || starts_with(source, at, "<!--") || starts_with(source, at, "-->"))
    return;
  token->end = at + sign_length(source, at);
  if (token->end > at) spell(source, token, CM_TOKEN_SIGN);
}

cm_token cm_scan_token(cm_source source, uint32_t from) {
  cm_token token = {.kind = CM_TOKEN_INVALID};
  token.start = token.end = skip_trivia(source, from, &token.on_new_line);
  const uint16_t unit = cm_unit_at(source, token.start);
  if (token.start >= source.length) {
    token.kind = CM_TOKEN_END;
  } else if (is_digit(unit) || (unit == '.' && is_digit(cm_unit_at(source, token.start + 1)))) {
    scan_number(source, &token);
  } else if (is_word_part(unit)) {
    scan_word(source, &token);
  } else if (unit == '"' || unit == '\'') {
    scan_string(source, &token);
  } else if (unit == '`') {
    token.end++;
    spell(source, &token, CM_TOKEN_SIGN);
  } else {
    scan_sign(source, &token);
  }
  return token;
}

cm_token cm_scan_regex(cm_source source, uint32_t slash) {
  cm_token token = {.kind = CM_TOKEN_INVALID, .start = slash, .end = slash + 1};
  for (bool in_class = false; in_class || cm_unit_at(source, token.end) != '/'; token.end++) {
    const uint16_t unit = cm_unit_at(source, token.end);
    if (unit == '\\') token.end++;
    if (token.end >= source.length || is_line_break(source.units[token.end])) return token;
    in_class = unit == '[' || (in_class && unit != ']');
  }
  token.end++;
  /* Engines differ in the other flags. */
  for (uint16_t flag = 0; is_word_part(flag = cm_unit_at(source, token.end)); token.end++) {
    if (strchr("dgimsuy", flag) == NULL) return token;
  }
  token.kind = CM_TOKEN_REGEX;
  return token;
}

cm_token cm_scan_template(cm_source source, uint32_t opener) {
  cm_token token = {.kind = CM_TOKEN_INVALID, .start = opener, .end = opener};
  uint32_t at = opener + 1;
  for (; cm_unit_at(source, at) != '`' && !starts_with(source, at, "${"); at++) {
    if (at >= source.length) return token;
    if (source.units[at] == '\\' && !is_plain_escape(cm_unit_at(source, ++at))) return token;
  }
  if (may_reach_globals(source, opener + 1, at)) return token;
  const bool is_tail = source.units[at] == '`';
  token.kind = is_tail ? CM_TOKEN_TEMPLATE_TAIL : CM_TOKEN_TEMPLATE_HEAD;
  token.end = at + (is_tail ? 1 : 2);
  return token;
}
