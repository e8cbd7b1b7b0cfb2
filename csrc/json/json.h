/* Strict JSON on cJSON. A pre-pass refuses what cJSON would misread, so that a tool receives exactly what
 * the validator saw. Callers forward the original text and never print a tree. */
#ifndef CM_JSON_H
#define CM_JSON_H

#include "base/arena.h"
#include "base/buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cJSON's own nesting limit, and so the largest `max_depth`. */
#define CM_JSON_MAX_DEPTH 1000

typedef struct cJSON cm_json;

/* The pre-pass alone: one well-formed value in valid UTF-8, no duplicate keys, at most `max_depth` nested
 * arrays and objects. Fails with CM_INVALID (reason added to `problem`), CM_TOO_DEEP or CM_NOMEM.
 * Leaves `arena` as it found it. */
cm_status cm_json_check(cm_text text, size_t max_depth, cm_arena *arena, cm_buffer *problem);

/* The pre-pass, then cJSON. The tree lives in `arena` and does not refer to `text`. Any thread.
 * Its strings and keys are WTF-8 in which NUL is spelt C0 80, so strcmp compares them exactly. */
cm_status cm_json_parse(cm_text text, size_t max_depth, cm_arena *arena, const cm_json **value,
                        cm_buffer *problem);

/* Whether text that is known to be JSON nests deeper than `max_depth`. Much faster than the pre-pass. */
bool cm_json_deeper_than(cm_text text, size_t max_depth);

/* Adds text that is known to be JSON, cut down to about `limit` bytes and still JSON. An ellipsis marks each
 * cut. Long strings give way first, so that the keys and short values after them stay. */
void cm_json_add_shortened(cm_buffer *out, cm_text json, size_t limit);

/* Adds `name(arguments)` for a message, with the arguments shortened in that way. */
void cm_json_add_call(cm_buffer *out, cm_text name, cm_text arguments, size_t limit);

/* Case-sensitive. NULL when `object` is NULL, is no object or lacks the key. */
const cm_json *cm_json_member(const cm_json *object, const char *key);

/* Adds the characters of a string node, as WTF-8. Adds nothing for NULL or another kind of node. */
void cm_json_add_text(cm_buffer *buffer, const cm_json *string);

#ifdef __cplusplus
}
#endif

#endif
