/* Finds every `$id` and anchor before any reference is followed. Looks only where a schema can be, so an
 * `$id` inside `const` or `examples` is data. */
#include <string.h>

#include "compiler.h"
#include "uri.h"

/* The base of a document that has no `$id`. */
#define DEFAULT_BASE "schema:/"

static const char *string_member(const cm_json *object, const char *key) {
  return cJSON_GetStringValue(cm_json_member(object, key));
}

static void remember(cm_compiler *compiler, cm_map *map, const void *owner, const char *name,
                     const void *value) {
  cm_compiler_got(compiler, cm_map_add(map, &compiler->temporary, owner, name, value));
}

static void add_anchor(cm_compiler *compiler, cm_resource *resource, const char *name,
                       const cm_json *schema) {
  if (name != NULL) remember(compiler, &compiler->anchors, resource, name, schema);
}

static void add_dynamic_anchor(cm_compiler *compiler, cm_resource *resource, const char *name,
                               const cm_json *schema) {
  if (name == NULL) return;
  add_anchor(compiler, resource, name, schema);
  cm_dynamic_anchor *anchor = cm_compiler_take(compiler, 1, sizeof *anchor);
  if (anchor == NULL) return;
  *anchor = (cm_dynamic_anchor){.name = name, .next = resource->anchors};
  resource->anchors = anchor;
}

static cm_resource *add_resource(cm_compiler *compiler, const cm_json *root, const char *base, const char *id,
                                 cm_draft draft) {
  cm_resource *resource = cm_arena_take(&compiler->temporary, sizeof *resource);
  const char *uri = cm_uri_resolve(base, id, &compiler->temporary);
  if (resource == NULL || uri == NULL) {
    cm_compiler_got(compiler, false);
    return NULL;
  }
  *resource = (cm_resource){.uri = uri, .root = root, .draft = draft};
  remember(compiler, &compiler->resources, root, NULL, resource);
  /* Generators repeat an `$id` when they inline a schema twice. The first one stands. */
  remember(compiler, &compiler->resources, NULL, uri, resource);
  if (draft >= CM_DRAFT_2019 && cJSON_IsTrue(cm_json_member(root, "$recursiveAnchor"))) {
    add_dynamic_anchor(compiler, resource, "", root);
  }
  return resource;
}

/* Returns the resource that `schema` belongs to. `around` is NULL for the document. */
static cm_resource *index_identifiers(cm_compiler *compiler, const cm_json *schema, cm_resource *around) {
  const char *dialect = string_member(schema, "$schema");
  cm_draft draft = around != NULL ? around->draft : CM_DRAFT_2020;
  if (dialect != NULL) draft = cm_draft_named(dialect);

  const char *id = string_member(schema, "$id");
  if (id == NULL && draft == CM_DRAFT_4) id = string_member(schema, "id");
  const bool is_hidden = around != NULL && draft <= CM_DRAFT_7 && string_member(schema, "$ref") != NULL;
  if (id == NULL || is_hidden) id = "";

  cm_resource *resource = around;
  if (around == NULL || (id[0] != '\0' && id[0] != '#')) {
    resource = add_resource(compiler, schema, around != NULL ? around->uri : DEFAULT_BASE, id, draft);
    if (resource == NULL) return NULL;
  }
  const char *hash = strchr(id, '#');
  if (hash != NULL && hash[1] != '\0') add_anchor(compiler, resource, hash + 1, schema);
  add_anchor(compiler, resource, string_member(schema, "$anchor"), schema);
  add_dynamic_anchor(compiler, resource, string_member(schema, "$dynamicAnchor"), schema);
  return resource;
}

/* Recurses no deeper than the document nests. */
static void index_schema(cm_compiler *compiler, const cm_json *schema, cm_resource *around) {
  if (compiler->status != CM_OK || (around != NULL && !cJSON_IsObject(schema))) return;
  cm_resource *resource = index_identifiers(compiler, schema, around);
  if (resource == NULL || !cJSON_IsObject(schema)) return;
  for (const cm_json *member = schema->child; member != NULL; member = member->next) {
    const cm_keyword *keyword =
        member->child != NULL ? cm_find_keyword(member->string, resource->draft) : NULL;
    if (keyword == NULL || keyword->syntax < CM_SYNTAX_SCHEMA) continue;
    if (keyword->syntax != CM_SYNTAX_SCHEMA_MAP && !cJSON_IsArray(member)) {
      index_schema(compiler, member, resource);
      continue;
    }
    for (const cm_json *child = member->child; child != NULL; child = child->next) {
      index_schema(compiler, child, resource);
    }
  }
}

void cm_index_document(cm_compiler *compiler) { index_schema(compiler, compiler->document, NULL); }

const cm_resource *cm_resource_at(const cm_compiler *compiler, const cm_json *json,
                                  const cm_resource *around) {
  const cm_resource *own = cm_map_get(&compiler->resources, json, NULL);
  return own != NULL ? own : around;
}
