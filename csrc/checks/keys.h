/* Tells the keys that name a field from those that are data. */
#ifndef CM_CHECKS_KEYS_H
#define CM_CHECKS_KEYS_H

#include "shape.h"

/* A longer key is data. */
#define CM_MAX_KEY_BYTES 64

typedef enum cm_key_kind {
  CM_KEY_NAME,  /* firstName, content-type, line1 */
  CM_KEY_LABEL, /* Due date, größe: a column's title, or a person's name */
  CM_KEY_DATA   /* an id, an address, a date, a path */
} cm_key_kind;

/* By its spelling alone. */
cm_key_kind cm_key_kind_of(cm_text key);

/* Whether it is made only of the words in vocabulary.c, and so can tell nothing of anyone's data. */
bool cm_key_is_common(cm_text key);

/* Turns the keys that are probably data into an index signature, at every depth. */
void cm_fold_data_keys(cm_shape *shape);
/* The same for all keys but the common ones: what is left may be shown to other conversations. */
void cm_fold_uncommon_keys(cm_shape *shape);

#endif
