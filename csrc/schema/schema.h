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

/* A lenient schema is someone else's, who checks it again. A part that is broken, or a pattern that
 * JavaScript would read differently, constrains nothing; `oneOf` is read as `anyOf`; and an integer past 2^53
 * may be a decimal string. In arguments any integer may be, since that is how a BigInt arrives. */
typedef enum cm_leniency { CM_STRICT, CM_LENIENT_REPLY, CM_LENIENT_ARGUMENTS } cm_leniency;

/* As cm_schema_compile, which is the case CM_STRICT. The others never fail with CM_INVALID. */
cm_status cm_schema_compile_with(cm_leniency leniency, const cm_json *document, const cm_engine *engine,
                                 cm_arena *arena, const cm_schema **schema, cm_buffer *problem);

/* CM_INVALID adds a bounded message such as `/limit must be <= 100, got 500` to `problem`. Also fails with
 * CM_NOMEM or CM_STOPPED. Working memory comes from `scratch`. Needs at most 512 KiB of stack in an optimised
 * build, besides what the engine takes. */
cm_status cm_schema_validate(const cm_schema *schema, const cm_json *value, const cm_engine *engine,
                             cm_arena *scratch, cm_buffer *problem);

#ifdef __cplusplus
}
#endif

#endif
