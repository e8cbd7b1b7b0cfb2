/* A handler that calls the tool which was tried, with other values, is mostly trying again. But it may also
 * tell of the failure, or take the write back. What it changes shows which. */
#ifndef CM_LEDGER_PURPOSES_H
#define CM_LEDGER_PURPOSES_H

#include "book.h"

/* Hashes of the values that the program changes between two calls. */
typedef struct cm_purpose {
  uint64_t news; /* of those that say what the write does, and not how it is made */
  uint64_t values;
  uint64_t placed_values; /* with their paths */
} cm_purpose;

cm_purpose cm_purpose_of(const cm_entry *write);
bool cm_purposes_differ(cm_purpose first, cm_purpose second);

#endif
