/* Classes of ASCII bytes. Unlike those of <ctype.h>, they take any `char` and no locale changes them. */
#ifndef CM_ASCII_H
#define CM_ASCII_H

#include <stdbool.h>
#include <string.h>

static inline bool cm_is_digit(char byte) { return byte >= '0' && byte <= '9'; }
static inline bool cm_is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }
static inline bool cm_is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
static inline bool cm_is_letter(char byte) { return cm_is_lower((char)(byte | ' ')); }
static inline bool cm_is_alphanumeric(char byte) { return cm_is_letter(byte) || cm_is_digit(byte); }
static inline char cm_to_lower(char byte) { return (char)(cm_is_upper(byte) ? byte | ' ' : byte); }

/* NUL is in no set. */
static inline bool cm_is_one_of(char byte, const char *set) {
  return byte != '\0' && strchr(set, byte) != NULL;
}

#endif
