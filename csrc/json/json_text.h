/* JSON strings at the level of bytes, shared by the pre-pass, the parser and the validator.
 * "Tree form" is how a parsed tree spells text: WTF-8, with NUL as C0 80. */
#ifndef CM_JSON_TEXT_H
#define CM_JSON_TEXT_H

#include "base/arena.h"
#include "base/buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* -1 for a byte that is no hexadecimal digit. */
int cm_hex_digit(char byte);

/* Reads the escape whose backslash is at `at`, taking a surrogate pair as one. Returns its length, or 0 when
 * it is malformed. */
size_t cm_json_read_escape(const char *at, const char *end, uint32_t *code_point);

/* The closing quote of the string whose text starts at `at`, or the last byte. */
const char *cm_json_string_end(const char *at, const char *end);

/* NUL and lone surrogates, whose escapes cJSON cuts short or refuses. */
bool cm_json_is_misread(uint32_t code_point);

/* Copies well-formed JSON text to `out` (as long as `text`) with escapes turned into tree form: all of them,
 * or only those that cJSON misreads. */
cm_text cm_json_unescape(cm_text text, bool only_misread, char *out);

/* Adds text in tree form as plain WTF-8. */
void cm_json_add_tree_text(cm_buffer *buffer, const char *text);

/* Text in tree form as plain WTF-8: itself, or a copy in `arena` if it has a NUL. Fails with NULL data. */
cm_text cm_json_plain_text(const char *text, cm_arena *arena);

/* Sets `*duplicate` to a key that occurs twice, or its data to NULL. May reorder `keys`. Linear time, and
 * n log n for keys made to collide. Fails with CM_NOMEM. Leaves `arena` as it found it. */
cm_status cm_json_find_duplicate(cm_text *keys, size_t count, cm_arena *arena, cm_text *duplicate);

/* The pre-pass. Also says whether the text has an escape that cJSON misreads. */
cm_status cm_json_scan(cm_text text, size_t max_depth, cm_arena *arena, bool *has_misread,
                       cm_buffer *problem);

#ifdef __cplusplus
}
#endif

#endif
