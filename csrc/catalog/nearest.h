/* Which tool, key or field a misspelt or invented name was meant to be. */
#ifndef CM_NEAREST_H
#define CM_NEAREST_H

#include "catalog.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether two names differ at most in case, `_` and `-`. */
bool cm_is_respelling(cm_text a, cm_text b);

/* A search among names, which ignores case and punctuation. */
typedef struct cm_nearest {
  cm_text wanted;
  cm_text name; /* the nearest so far; its data is NULL while none is close */
  size_t distance;
} cm_nearest;

cm_nearest cm_nearest_to(cm_text wanted);
/* Returns whether `name`, which is borrowed, is close and nearer than all before it. */
bool cm_nearest_consider(cm_nearest *nearest, cm_text name);
/* Whether the nearest is the wanted name but for its spelling, a typo, or an `is` or `has` in front. */
bool cm_nearest_is_slip(const cm_nearest *nearest);

/* Ignores case, punctuation, `external_` and anything up to a dot. CM_NO_TOOL when nothing is close. */
uint32_t cm_nearest_tool(const cm_catalog *catalog, cm_text wanted);

/* Adds " Did you mean external_x?" and returns true, when a tool is close. */
bool cm_add_suggestion(cm_buffer *message, const cm_catalog *catalog, cm_text wanted);

/* Adds a sentence that names the first few tools. */
void cm_add_tool_list(cm_buffer *message, const cm_catalog *catalog);

#ifdef __cplusplus
}
#endif

#endif
