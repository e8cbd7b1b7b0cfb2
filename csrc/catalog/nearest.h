/* Which tool a misspelt or invented name was meant to be. */
#ifndef CM_NEAREST_H
#define CM_NEAREST_H

#include "catalog.h"

#ifdef __cplusplus
extern "C" {
#endif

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
