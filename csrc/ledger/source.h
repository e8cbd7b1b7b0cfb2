/* Reading a program's text without a parser. Any text is safe to read, and odd text gives a wrong guess. */
#ifndef CM_LEDGER_SOURCE_H
#define CM_LEDGER_SOURCE_H

#include "base/base.h"

#define CM_MAX_NOTED_NAMES 32

typedef struct cm_noted_names {
  size_t count;
  uint32_t hashes[CM_MAX_NOTED_NAMES];
} cm_noted_names;

/* Never 0. */
uint32_t cm_source_hash(cm_text name);
void cm_note_name(cm_noted_names *names, cm_text name);
bool cm_is_noted_name(const cm_noted_names *names, cm_text name);

/* These two lists end with NULL. */
bool cm_source_holds_any(cm_text code, const char *const *signs);
bool cm_source_is_any(cm_text name, const char *const *words);
bool cm_source_is(cm_text code, const char *word);
bool cm_source_starts_with(cm_text code, const char *start);
bool cm_source_ends_with(cm_text code, const char *end);
/* Empty if `at` is past the end. */
cm_text cm_source_from(cm_text code, size_t at);
cm_text cm_source_last_bytes(cm_text code, size_t count);

/* Empty if no name starts there. */
cm_text cm_source_name_at(cm_text code, size_t at);
/* Empty unless `code` ends with one. */
cm_text cm_source_last_name(cm_text code);
/* Takes the next name, and all before it, off the front of `code`. Empty at the end. */
cm_text cm_source_take_name(cm_text *code);
/* Takes `sign` off the front of `code`, if only spaces come before it. */
bool cm_source_take_sign(cm_text *code, const char *sign);
/* These two take it, and the spaces before it, off the end of `code`. */
bool cm_source_drop_sign(cm_text *code, const char *sign);
cm_text cm_source_drop_name(cm_text *code);
/* The `=` of an assignment, and not of `==` or `=>`. */
bool cm_source_take_assignment(cm_text *code);
/* Where the text of a string ends, or that of a template meets its next `${`. */
size_t cm_source_skip_text(cm_text code, size_t at, char quote);
/* Takes all up to one of `ends` outside brackets, or to a bracket that it did not open, and that sign. */
cm_text cm_source_take_part(cm_text *code, const char *ends);
/* Takes a block, of which it gives the inside, or else one statement. */
cm_text cm_source_take_body(cm_text *code);

/* `code` starts with `break` or `return`. */
bool cm_source_leaves(cm_text code);
/* It is `false`, `null` or `undefined`. */
bool cm_source_is_empty_value(cm_text name);
/* As in `variable = await …`. */
bool cm_source_awaits_into(cm_text code, cm_text variable);
/* The inside of the last `try` that begins in `code`, or nothing. */
cm_text cm_source_last_try(cm_text code);
/* `second` spells the arguments as `first` does, and may add to them. */
bool cm_source_repeats_arguments(cm_text second, cm_text first);

#endif
