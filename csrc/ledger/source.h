/* Reading a program's text without a parser. Any text is safe to read, and odd text gives a wrong guess. */
#ifndef CM_LEDGER_SOURCE_H
#define CM_LEDGER_SOURCE_H

#include "base/base.h"

#define CM_MAX_NOTED_NAMES 32

typedef struct cm_noted_names {
  size_t count;
  uint64_t hashes[CM_MAX_NOTED_NAMES];
} cm_noted_names;

typedef struct cm_catch {
  cm_text before;  /* the program up to the `catch` */
  cm_text handler; /* its block, or the function that it is given */
  cm_text after;
  cm_text nearby; /* where the functions that it calls are looked for */
} cm_catch;

void cm_note_name(cm_noted_names *names, cm_text name);
bool cm_is_noted_name(const cm_noted_names *names, cm_text name);

/* `signs` ends with NULL. */
bool cm_source_holds_any(cm_text code, const char *const *signs);
bool cm_source_is(cm_text code, const char *word);
bool cm_source_starts_with(cm_text code, const char *start);
/* Empty if `at` is past the end. */
cm_text cm_source_from(cm_text code, size_t at);
cm_text cm_source_last_bytes(cm_text code, size_t count);

/* Empty if no name starts there. */
cm_text cm_source_name_at(cm_text code, size_t at);
/* Takes the next name, and all before it, off the front of `code`. Empty at the end. */
cm_text cm_source_take_name(cm_text *code);
/* Takes `sign` off the front of `code`, if only spaces come before it. */
bool cm_source_take_sign(cm_text *code, const char *sign);
/* The `=` of an assignment, and not of `==` or `=>`. */
bool cm_source_take_assignment(cm_text *code);
/* Where the text of a string ends, or that of a template meets its next `${`. */
size_t cm_source_skip_text(cm_text code, size_t at, char quote);
/* Takes all up to one of `ends` outside brackets, or to a bracket that it did not open, and that sign. */
cm_text cm_source_take_part(cm_text *code, const char *ends);

#endif
