/* As much of RFC 3986 as `$id` and `$ref` need. Results live in `arena`; NULL means out of memory. */
#ifndef CM_SCHEMA_URI_H
#define CM_SCHEMA_URI_H

#include "base/arena.h"

/* `reference` made absolute against `base`, without its fragment. `base` is absolute and has none. */
const char *cm_uri_resolve(const char *base, const char *reference, cm_arena *arena);

/* A writable copy of what follows `#`, or of "" without one. Percent escapes are decoded if `decode`. */
char *cm_uri_fragment(const char *reference, bool decode, cm_arena *arena);

#endif
