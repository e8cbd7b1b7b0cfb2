/* Parts of a record as JSON, for outcomes, traces and descriptions. */
#ifndef CM_RECORD_SHOW_H
#define CM_RECORD_SHOW_H

#include "record.h"

/* How much of a value an outcome's `writes` ever shows. */
#define CM_SHOWN_VALUE_BYTES 2048

void cm_add_member(cm_buffer *out, const char *key, uint64_t value);
void cm_add_milliseconds(cm_buffer *out, const char *key, uint64_t span_ns);
/* Adds a comma, unless a list has just been opened. */
void cm_add_separator(cm_buffer *out);
/* Adds `{"tool":…` as the next item of a list, and leaves the object open. */
void cm_open_call(cm_buffer *out, cm_text tool_id);
/* Adds `key` and the call's id as a string. */
void cm_add_call_id(cm_buffer *out, const char *key, const cm_call *call, cm_text journal_id);
cm_text cm_effect_name(cm_effect effect);
cm_text cm_status_name(cm_call_status status);

/* Adds `{name, message}`, each cut down to about `limit` bytes, for the text of an error. */
void cm_add_brief_error(cm_buffer *out, cm_text error, size_t limit);
/* Adds its message alone, unquoted. */
void cm_add_error_message(cm_buffer *out, cm_text error, size_t limit);

/* Adds `,"pending":[…]`. With `numbered`, each call also has its place in the record as `id`. */
void cm_add_pending(cm_buffer *out, const cm_record *record, cm_text journal_id, bool numbered);

/* A warning that starts so is a caveat of a plan. The guest's stand-ins send some too. */
#define CM_CAVEAT "More writes may come: "
bool cm_is_caveat(cm_owned warning);

#endif
