/* The allowlist: a code mode's tools and their compiled schemas. Immutable, so any thread may read it. */
#ifndef CM_CATALOG_H
#define CM_CATALOG_H

#include "base/buffer.h"
#include "base/frame.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_tool {
  cm_text id;
  cm_text name;                        /* of its function in the program */
  const struct cm_schema *input;       /* NULL takes any value */
  const struct cm_schema *output;      /* NULL takes any value */
  const struct cJSON *output_document; /* the schema that the model is shown, checked or not */
  cm_text labels;                      /* each with a line feed after it */
  bool write;
  bool idempotent;
  bool has_identity; /* the host can say which of its writes are the same */
  bool builtin;
  bool raw;               /* its function has `raw` */
  bool paged;             /* its function has `all` */
  bool lenient;           /* a reply that breaks its schema arrives, with a warning */
  bool has_own_validator; /* which then has the last word on arguments */
  uint32_t lane;          /* calls that share a non-zero lane run one at a time */
} cm_tool;

typedef struct cm_catalog cm_catalog;

/* `description` is a JSON array of `CatalogTool`s (lib/core/catalog.ts), and is copied.
 * `allocator` must outlive the catalog. Fails with CM_INVALID (culprit added to `problem`) or CM_NOMEM. */
cm_status cm_catalog_new(const cm_allocator *allocator, cm_text description, const cm_engine *engine,
                         cm_catalog **catalog, cm_buffer *problem);
void cm_catalog_free(cm_catalog *catalog);

uint32_t cm_catalog_size(const cm_catalog *catalog);
const cm_tool *cm_catalog_tool(const cm_catalog *catalog, uint32_t index);
/* The index of the tool whose function is `name`, or CM_NO_TOOL. CM_RAW is set for `<function>.raw`, and
 * for `<function>.all`, whose calls each give one page in an envelope. */
uint32_t cm_catalog_find(const cm_catalog *catalog, cm_text name);

#ifdef __cplusplus
}
#endif

#endif
