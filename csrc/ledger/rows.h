/* The rows that an SQL statement spells out: those after `VALUES`, or the keys in `WHERE id = 7` and `IN (7,
 * 8)`. */
#ifndef CM_LEDGER_ROWS_H
#define CM_LEDGER_ROWS_H

#include "base/base.h"

typedef struct cm_rows {
  cm_text deed; /* what comes before them, and says what is done to each */
  cm_text rest;
} cm_rows;

/* Any other text has none. */
cm_rows cm_rows_of(cm_text statement);
/* Empty at the end. */
cm_text cm_rows_next(cm_rows *rows);

#endif
