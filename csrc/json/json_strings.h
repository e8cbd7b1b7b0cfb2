/* The strings of a JSON text, each with its pointer, in one pass. */
#ifndef CM_JSON_STRINGS_H
#define CM_JSON_STRINGS_H

#include "base/base.h"

/* Both texts keep JSON's escapes and have no quotes. A key's pointer is that of its value. Returns whether to
 * go on. */
typedef bool (*cm_string_visitor)(void *context, cm_text pointer, cm_text string, bool is_key);

/* False if `visit` has stopped it, or memory ran out. Text that is no JSON gives wrong pointers, no worse. */
bool cm_json_visit_strings(cm_text json, const cm_allocator *allocator, cm_string_visitor visit,
                           void *context);

#endif
