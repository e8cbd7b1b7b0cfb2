/* What the spelling of a single JSON value, or of a key, suggests. */
#ifndef CM_CHECKS_SPELLING_H
#define CM_CHECKS_SPELLING_H

#include "base/base.h"

/* One bit each. An empty string has none. */
enum {
  CM_TEXT_NUMBER = 1 << 0, /* "12", "-1,250.00", "$5" */
  CM_TEXT_YES = 1 << 1,    /* "true", "Yes", "Y" */
  CM_TEXT_NO = 1 << 2,
  CM_TEXT_OTHER = 1 << 3,
  CM_NUMBER_SECONDS = 1 << 4, /* as many as lie between 1970 and a recent year */
  CM_NUMBER_OTHER = 1 << 5
};

/* `token` is JSON. 0 for anything but a string or a number, and for zero. */
unsigned cm_trait_of(cm_text token);

/* A number's whole part, up to UINT32_MAX. 0 for any other token, or a negative number. */
uint32_t cm_whole_part(cm_text token);

/* Equal for JSON strings that differ only in case, in outer spaces, or in the spaces, `_` and `-` between
 * words. 0 for any other token, and for a string without a letter. */
uint64_t cm_spelling_of(cm_text token);

/* Whether two JSON strings are forms of one word: "canceled" and "cancelled", "ship" and "shipped". */
bool cm_are_word_forms(cm_text a, cm_text b);

/* Whether `part` is one or more whole words of the key `name`, as `fee` is of `fee_cents`. */
bool cm_key_has_words(cm_text name, cm_text part);
/* Whether one of the key's words is among `words`, which are in lower case and end with NULL. */
bool cm_key_has_any(cm_text name, const char *const *words);

#endif
