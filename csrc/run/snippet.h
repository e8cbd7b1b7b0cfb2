/* Shows a model the line of its program that an error names. */
#ifndef CM_RUN_SNIPPET_H
#define CM_RUN_SNIPPET_H

#include "base/buffer.h"

/* Adds `error`, a JSON object, and if that has a `line`, the program's text there as its `snippet`. */
void cm_add_error_with_snippet(cm_buffer *out, cm_text error, cm_text program);

#endif
