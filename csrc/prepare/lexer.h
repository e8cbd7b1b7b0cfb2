/* Tokens, one at a time. Whatever is unusual becomes CM_TOKEN_INVALID. */
#ifndef CM_PREPARE_LEXER_H
#define CM_PREPARE_LEXER_H

#include "prepare.h"

typedef enum cm_token_kind {
  CM_TOKEN_INVALID,
  CM_TOKEN_END,
  CM_TOKEN_WORD,
  CM_TOKEN_NUMBER,
  CM_TOKEN_STRING,
  CM_TOKEN_REGEX,
  CM_TOKEN_TEMPLATE_HEAD, /* up to and including `${` */
  CM_TOKEN_TEMPLATE_TAIL,
  CM_TOKEN_SIGN /* `>` always stands alone, since it may close type arguments */
} cm_token_kind;

#define CM_SPELLING_BYTES 20

typedef struct cm_token {
  cm_token_kind kind;
  uint32_t start;
  uint32_t end;
  bool on_new_line;
  /* Of a word or a sign, and otherwise empty. A long word is cut to a length that no word of interest has. */
  char spelling[CM_SPELLING_BYTES];
} cm_token;

/* 0 past the end. */
static inline uint16_t cm_unit_at(cm_source source, uint32_t at) {
  return at < source.length ? source.units[at] : 0;
}

/* The first token at or after `from`. */
cm_token cm_scan_token(cm_source source, uint32_t from);
/* Only the parser knows when a slash opens a regex, and when a brace resumes a template. */
cm_token cm_scan_regex(cm_source source, uint32_t slash);
cm_token cm_scan_template(cm_source source, uint32_t opener);

#endif
