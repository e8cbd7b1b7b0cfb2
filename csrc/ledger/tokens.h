/* Splits text into words, UUIDs and times, by their spelling alone. */
#ifndef CM_LEDGER_TOKENS_H
#define CM_LEDGER_TOKENS_H

#include "base/base.h"

#define CM_MS_PER_SECOND ((int64_t)1000)
#define CM_MS_PER_MINUTE (60 * CM_MS_PER_SECOND)
#define CM_MS_PER_HOUR (60 * CM_MS_PER_MINUTE)
#define CM_MS_PER_DAY (24 * CM_MS_PER_HOUR)

typedef enum cm_token_kind {
  CM_TOKEN_WORD, /* ASCII letters and digits */
  CM_TOKEN_UUID,
  CM_TOKEN_EPOCH,      /* seconds or milliseconds since 1970 */
  CM_TOKEN_DATE,       /* year, month, day, and perhaps a time. Read as UTC */
  CM_TOKEN_TIME_OF_DAY /* hours, minutes and seconds */
} cm_token_kind;

typedef struct cm_token {
  cm_text text;
  cm_token_kind kind;
  int64_t time_ms;
  int64_t unit_ms; /* how fine the time is. 0 if it is none */
} cm_token;

/* Takes the next token, and what lies before it, off the front of `text`. False when there is none. With
 * `has_escapes`, a backslash and what it escapes lie between tokens. */
bool cm_take_token(cm_text *text, bool has_escapes, cm_token *token);

/* As `Payout (again)` and `Re: Payout` extend `Payout`. */
bool cm_text_extends(cm_text text, cm_text part);
/* `part` is anywhere in it, as whole words. */
bool cm_text_embeds(cm_text text, cm_text part);
/* They have some, and differ only in the rest, as `pay-17` and `PAY17` do. */
bool cm_have_same_digits(cm_text a, cm_text b);

/* It has some, and nothing else. */
bool cm_is_digits(cm_text text);

#endif
