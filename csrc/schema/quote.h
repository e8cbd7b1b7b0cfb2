/* Pieces of a message. Each is bounded, on one line, and valid UTF-8. Texts are in tree form. */
#ifndef CM_SCHEMA_QUOTE_H
#define CM_SCHEMA_QUOTE_H

#include "json/json.h"

/* Enough to recognise a name or a value. */
#define CM_BRIEF_BYTES 80

/* As JavaScript prints it. */
void cm_add_number(cm_buffer *buffer, double number);
/* As a JSON string, cut short with an ellipsis after about `limit` bytes. */
void cm_add_quoted(cm_buffer *buffer, const char *text, size_t limit);
/* The same between slashes, with backslashes as they are. */
void cm_add_regex(cm_buffer *buffer, const char *source, size_t limit);
/* As JSON, cut short in the same way. */
void cm_add_preview(cm_buffer *buffer, const cm_json *value, size_t limit);
/* `, got ` and a brief preview. */
void cm_add_got(cm_buffer *buffer, const cm_json *value);
/* The JSON Pointer from `root` to `target`, without the middle of a long one. Searches the whole tree, so
 * that the validator need not keep a path. */
void cm_add_path(cm_buffer *buffer, const cm_json *root, const cm_json *target);
/* One more step of a pointer. */
void cm_add_step(cm_buffer *buffer, const char *key);

#endif
