/* Parts of a JSON text, as they are spelt there. Nothing is parsed or copied, so a large value costs one
 * pass. Text that is no JSON gives parts that are none, and is never read past its end. */
#ifndef CM_JSON_SLICE_H
#define CM_JSON_SLICE_H

#include "base/buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `*rest` is at first a whole array or object. Takes its next item; `key`, with its quotes, is empty in an
 * array. False at the end. */
bool cm_json_take_item(cm_text *rest, cm_text *key, cm_text *value);

/* The value of a member whose key needs no escapes. Empty when there is none. */
cm_text cm_json_slice(cm_text object, const char *key);
bool cm_json_slice_is(cm_text object, const char *key, const char *spelling);

/* Adds the characters of a string, as WTF-8, or nothing for anything else. */
void cm_json_add_unquoted(cm_buffer *out, cm_text string);

#ifdef __cplusplus
}
#endif

#endif
