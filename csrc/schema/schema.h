/* JSON Schema: draft 7, 2019-09 and 2020-12. A compiled schema is immutable and shared between threads. */
#ifndef CM_SCHEMA_H
#define CM_SCHEMA_H

#include "json/json.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_schema cm_schema;

/* The schema lives in `arena` and may point into `document`, which must last as long. Temporary memory comes
 * from the arena's allocator. Fails with CM_INVALID (place and cause added to `problem`) or CM_NOMEM. */
cm_status cm_schema_compile(const cm_json *document, const cm_engine *engine, cm_arena *arena,
                            const cm_schema **schema, cm_buffer *problem);

/* CM_INVALID adds a bounded message such as `/limit must be <= 100, got 500` to `problem`. Also fails with
 * CM_NOMEM or CM_STOPPED. Working memory comes from `scratch`. Needs at most 512 KiB of stack in an optimised
 * build, besides what the engine takes. */
cm_status cm_schema_validate(const cm_schema *schema, const cm_json *value, const cm_engine *engine,
                             cm_arena *scratch, cm_buffer *problem);

#ifdef __cplusplus
}
#endif

#endif
