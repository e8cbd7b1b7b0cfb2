/* What a program can call: its tools, and the helpers that it defines. */
#ifndef CM_LEDGER_FUNCTIONS_H
#define CM_LEDGER_FUNCTIONS_H

#include "ledger.h"
#include "source.h"

#define CM_MAX_HELPERS 64
#define CM_MAX_HELPER_BYTES 2000
/* Through how many helpers a call is followed. */
#define CM_MAX_HELPER_DEPTH 3

typedef struct cm_helper {
  cm_text name;
  cm_text parameters;
  cm_text body;
  /* Known of those that have a name. */
  bool writes;
  uint32_t mentions; /* with that which defines it */
} cm_helper;

typedef struct cm_functions {
  cm_toolbox toolbox;
  size_t helper_count;
  cm_helper helpers[CM_MAX_HELPERS];
} cm_functions;

cm_named_tool cm_tool_named(const cm_functions *functions, cm_text name);

void cm_functions_find_helpers(cm_functions *functions, cm_text source);
/* These two give NULL if there is none. */
const cm_helper *cm_helper_named(const cm_functions *functions, cm_text name);
const cm_helper *cm_helper_around(const cm_functions *functions, cm_text code);

/* `code` follows the name in `function name(…) {…}` or `name = (…) => …`. The body is empty if it is neither.
 */
cm_helper cm_helper_read(cm_text code);
/* Empty for one that is destructured. */
cm_text cm_helper_take_parameter(cm_helper *helper);
bool cm_helper_has_parameter(const cm_helper *helper, cm_text name);
/* It names a tool that writes, or a helper that does. */
bool cm_code_writes(const cm_functions *functions, cm_text code);

#endif
