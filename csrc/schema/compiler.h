/* The compiler's three steps: index.c finds identifiers, compile.c and rules.c turn each schema that can be
 * reached into a node, and link.c finishes the graph. A failure is sticky: steps go on harmlessly with NULL.
 */
#ifndef CM_SCHEMA_COMPILER_H
#define CM_SCHEMA_COMPILER_H

#include "keywords.h"
#include "node.h"

/* A schema that has a base URI of its own, with its subschemas. */
typedef struct cm_resource {
  const char *uri;
  const cm_json *root;
  cm_draft draft;
  cm_dynamic_anchor *anchors; /* their schemas are filled in when the resource is first used */
} cm_resource;

typedef struct cm_source {
  const cm_json *json;
  const cm_resource *resource;
  cm_schema *node;
} cm_source;

typedef struct cm_compiler {
  const cm_json *document;
  const cm_engine *engine;
  cm_arena *arena; /* for the schema */
  cm_arena temporary;
  cm_buffer *problem;
  cm_status status;
  cm_leniency leniency;
  bool has_skipped; /* a lenient compiler has left a part out */
  cm_map resources; /* by root and by URI */
  cm_map anchors;   /* by resource and name, to JSON */
  cm_map members;   /* by object and key, for large objects that pointers pass through */
  cm_map nodes;     /* by JSON */
  cm_source *sources;
  size_t source_count;
  size_t source_capacity;
} cm_compiler;

/* One schema object, with its keywords picked out. */
typedef struct cm_reading {
  cm_compiler *compiler;
  const cm_resource *resource;
  const cm_json *schema;
  const cm_json *keywords[CM_KEYWORD_COUNT];
  unsigned groups; /* a bit for each cm_group present */
} cm_reading;

/* compile.c */

/* Notes a failed allocation. Returns `succeeded`. */
bool cm_compiler_got(cm_compiler *compiler, bool succeeded);
/* Zeroed, from the schema's arena. */
void *cm_compiler_take(cm_compiler *compiler, size_t count, size_t size);
/* Says `#/place fault`, followed by `, got …` with cm_refuse_value. A lenient compiler only notes it, so
 * each caller goes on as if the part were absent. */
void cm_refuse(cm_compiler *compiler, const cm_json *place, const char *fault);
void cm_refuse_value(cm_compiler *compiler, const cm_json *place, const char *fault);
/* Says `#/place before"text"after`. */
void cm_refuse_text(cm_compiler *compiler, const cm_json *place, const char *before, const char *text,
                    const char *after);
/* The node for `json`, whose rules are read later. NULL for NULL. */
cm_schema *cm_node_for(cm_compiler *compiler, const cm_json *json, const cm_resource *around);
/* The same, for the target of a reference. */
cm_schema *cm_shared_node_for(cm_compiler *compiler, const cm_json *json, const cm_resource *around);

/* index.c */

void cm_index_document(cm_compiler *compiler);
/* The resource that starts at `json`, or else `around`. */
const cm_resource *cm_resource_at(const cm_compiler *compiler, const cm_json *json,
                                  const cm_resource *around);

/* references.c */

/* The target of a `$ref`, `$dynamicRef` or `$recursiveRef`. If its fragment names a dynamic anchor, then
 * `*dynamic_name` is set to that name. */
cm_schema *cm_follow_reference(const cm_reading *reading, const cm_json *reference,
                               const char **dynamic_name);

/* rules.c and applicators.c */

void cm_read_rules(const cm_reading *reading, cm_schema *node);
cm_range cm_read_range(const cm_reading *reading, cm_keyword_id min, cm_keyword_id max);
/* Its `source` is NULL when it is skipped. */
cm_pattern cm_read_pattern(cm_compiler *compiler, const char *source, const cm_json *place);
cm_array_rules *cm_read_array_rules(const cm_reading *reading);
cm_object_rules *cm_read_object_rules(const cm_reading *reading);
cm_logic_rules *cm_read_logic_rules(const cm_reading *reading);

/* lenient.c */

/* Whether the pattern has syntax that means something else in JavaScript than in PCRE, Python, Go or Java. */
bool cm_is_foreign_pattern(cm_compiler *compiler, cm_text pattern);
/* For a linked node: lets digits stand for its integers, and drops the rules that a skipped part elsewhere
 * may have made stricter. */
void cm_relax_node(const cm_compiler *compiler, cm_schema *node);

/* link.c */

void cm_link_nodes(cm_compiler *compiler);

#endif
