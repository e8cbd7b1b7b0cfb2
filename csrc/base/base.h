/* What every part of the core shares: status codes, borrowed text, and the services passed in. */
#ifndef CM_BASE_H
#define CM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 2^53: up to here a double holds every integer. */
#define CM_MAX_EXACT_INTEGER 9007199254740992.0

/* What a program puts before a tool's name to call it. */
#define CM_FUNCTION_PREFIX "external_"

/* Marks where a text was cut. */
#define CM_ELLIPSIS "\xE2\x80\xA6"

typedef enum cm_status {
  CM_OK,
  CM_NOMEM,    /* the allocator refused, or an arena reached its cap */
  CM_INVALID,  /* the input is wrong; the function's `problem` buffer says how */
  CM_TOO_DEEP, /* a value nests deeper than allowed */
  CM_STOPPED   /* the run ended while the work was under way */
} cm_status;

/* Borrowed UTF-8 bytes, not NUL-terminated. */
typedef struct cm_text {
  const char *data;
  size_t length;
} cm_text;

/* `resize` is realloc, with size 0 meaning free. It must be safe on every thread that calls the core. */
typedef struct cm_allocator {
  void *(*resize)(void *context, void *block, size_t size);
  void *context;
} cm_allocator;

/* realloc and free. */
extern const cm_allocator cm_system_allocator;

typedef enum cm_match {
  CM_MATCH_NO,
  CM_MATCH_YES,
  CM_MATCH_BAD_PATTERN,
  CM_MATCH_STOPPED /* the engine was interrupted: there is no verdict */
} cm_match;

/* What slow work needs from the thread that it runs on. */
typedef struct cm_engine {
  /* An unanchored ECMAScript search. Both texts are WTF-8, so they may hold NUL and lone surrogates.
   * With `subject.data` NULL it only says whether the pattern compiles (YES or BAD_PATTERN). */
  cm_match (*match)(void *context, cm_text pattern, cm_text subject);
  /* Polled every few thousand steps. May be NULL. */
  bool (*should_stop)(void *context);
  void *context;
} cm_engine;

void *cm_allocate(const cm_allocator *allocator, size_t size);
void cm_release(const cm_allocator *allocator, void *block);

/* Room for one more element in a list of `count`: the same list, a larger one with `*capacity` raised, or
 * NULL, which leaves the list as it was. */
void *cm_grow(const cm_allocator *allocator, void *list, uint32_t count, uint32_t *capacity, size_t size);

/* Text that belongs to an allocator. Zeroed, it is empty. */
typedef struct cm_owned {
  char *data;
  size_t length;
} cm_owned;

/* Replaces what `owned` held. False, with nothing changed, when out of memory. */
bool cm_own(const cm_allocator *allocator, cm_text text, cm_owned *owned);
void cm_disown(const cm_allocator *allocator, cm_owned *owned);
cm_text cm_owned_text(cm_owned owned);
/* For a struct that is only passed to a function that copies it. */
static inline cm_owned cm_lend(cm_text text) {
  const cm_owned borrowed = {(char *)text.data, text.length};
  return borrowed;
}

/* Takes a decimal number of at most 19 digits, and the one byte that ends it, off the front of `text`. */
bool cm_take_number(cm_text *text, uint64_t *number);

cm_text cm_text_of(const char *terminated);
bool cm_text_equal(cm_text a, cm_text b);
bool cm_text_starts_with(cm_text text, cm_text start);
bool cm_text_contains(cm_text text, cm_text part);
bool cm_text_is_ascii(cm_text text);

/* Without the spaces and control characters at its ends. */
cm_text cm_text_trim(cm_text text);
/* At most `limit` bytes from the start, never ending inside a character. */
cm_text cm_text_prefix(cm_text text, size_t limit);

#ifdef __cplusplus
}
#endif

#endif
