/* Has a tool for every function, which writes. */
#ifndef CM_TEST_ANY_TOOLBOX_H
#define CM_TEST_ANY_TOOLBOX_H

#include <string.h>

#include "ledger/ledger.h"

static inline cm_named_tool find_any_tool(const void *context, cm_text function) {
  (void)context;
  const size_t prefix = strlen(CM_FUNCTION_PREFIX);
  const cm_named_tool tool = {{function.data + prefix, function.length - prefix}, true};
  return tool;
}

#endif
