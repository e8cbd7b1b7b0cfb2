#include "catalog.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "schema/schema.h"

struct cm_catalog {
  cm_arena arena; /* owns everything below */
  cm_tool *tools;
  const cm_tool **by_name; /* sorted */
  uint32_t size;
};

static int compare_names(cm_text a, cm_text b) {
  if (a.length != b.length) return a.length < b.length ? -1 : 1;
  return a.length == 0 ? 0 : memcmp(a.data, b.data, a.length);
}

static int compare_tools(const void *a, const void *b) {
  return compare_names((*(const cm_tool *const *)a)->name, (*(const cm_tool *const *)b)->name);
}

static cm_status read_text(cm_arena *arena, const cm_json *string, cm_text *text) {
  cm_buffer decoded;
  cm_buffer_init(&decoded, arena->allocator);
  cm_json_add_text(&decoded, string);
  char *copy = decoded.failed ? NULL : cm_arena_take(arena, decoded.length + 1);
  if (copy != NULL) memcpy(copy, cm_buffer_text(&decoded).data, decoded.length);
  *text = (cm_text){copy, decoded.length};
  cm_buffer_clear(&decoded);
  return copy != NULL ? CM_OK : CM_NOMEM;
}

static cm_status compile_side(cm_arena *arena, const cm_json *entry, const char *side, cm_text id,
                              const cm_engine *engine, const cm_schema **schema, cm_buffer *problem) {
  const cm_json *document = cm_json_member(entry, side);
  if (document == NULL) return CM_OK;
  const size_t mark = problem->length;
  cm_buffer_add_string(problem, "Tool ");
  cm_buffer_add_quoted(problem, id);
  cm_buffer_add_string(problem, " has a broken ");
  cm_buffer_add_string(problem, side);
  cm_buffer_add_string(problem, " schema: ");
  const cm_status status = cm_schema_compile(document, engine, arena, schema, problem);
  if (status == CM_OK) problem->length = mark;
  return status;
}

static cm_status read_tool(cm_arena *arena, const cm_json *entry, const cm_engine *engine, cm_tool *tool,
                           cm_buffer *problem) {
  const cm_json *id = cm_json_member(entry, "id");
  const cm_json *name = cm_json_member(entry, "name");
  const cm_json *lane = cm_json_member(entry, "lane");
  if (!cJSON_IsString(id) || !cJSON_IsString(name)) {
    cm_buffer_add_string(problem, "Every tool needs an id and a name");
    return CM_INVALID;
  }
  *tool = (cm_tool){.has_own_validator = cJSON_IsTrue(cm_json_member(entry, "hasOwnValidator")),
                    .lane = cJSON_IsNumber(lane) ? (uint32_t)lane->valueint : 0};
  cm_status status = read_text(arena, id, &tool->id);
  if (status == CM_OK) status = read_text(arena, name, &tool->name);
  if (status == CM_OK) status = compile_side(arena, entry, "input", tool->id, engine, &tool->input, problem);
  if (status == CM_OK)
    status = compile_side(arena, entry, "output", tool->id, engine, &tool->output, problem);
  return status;
}

static cm_status index_names(cm_catalog *catalog, cm_buffer *problem) {
  qsort(catalog->by_name, catalog->size, sizeof(const cm_tool *), compare_tools);
  for (uint32_t at = 1; at < catalog->size; at++) {
    const cm_tool *first = catalog->by_name[at - 1];
    const cm_tool *second = catalog->by_name[at];
    if (!cm_text_equal(first->name, second->name)) continue;
    cm_buffer_add_string(problem, "Tools ");
    cm_buffer_add_quoted(problem, (first < second ? first : second)->id);
    cm_buffer_add_string(problem, " and ");
    cm_buffer_add_quoted(problem, (first < second ? second : first)->id);
    cm_buffer_add_string(problem, " would both be called as ");
    cm_buffer_add(problem, first->name);
    return CM_INVALID;
  }
  return CM_OK;
}

static cm_status read_tools(cm_catalog *catalog, cm_text description, const cm_engine *engine,
                            cm_buffer *problem) {
  const cm_json *entries = NULL;
  cm_status status = cm_json_parse(description, CM_JSON_MAX_DEPTH, &catalog->arena, &entries, problem);
  if (status == CM_TOO_DEEP) {
    cm_buffer_add_string(problem, "A tool's schema is nested too deeply");
    return CM_INVALID;
  }
  if (status != CM_OK) return status;
  if (!cJSON_IsArray(entries)) {
    cm_buffer_add_string(problem, "A catalog is an array of tools");
    return CM_INVALID;
  }
  const size_t room = (size_t)cJSON_GetArraySize(entries) + 1;
  catalog->tools = cm_arena_take(&catalog->arena, room * sizeof(cm_tool));
  catalog->by_name = cm_arena_take(&catalog->arena, room * sizeof(const cm_tool *));
  if (catalog->tools == NULL || catalog->by_name == NULL) return CM_NOMEM;
  for (const cm_json *entry = entries->child; entry != NULL; entry = entry->next) {
    cm_tool *tool = &catalog->tools[catalog->size];
    status = read_tool(&catalog->arena, entry, engine, tool, problem);
    if (status != CM_OK) return status;
    catalog->by_name[catalog->size++] = tool;
  }
  return index_names(catalog, problem);
}

cm_status cm_catalog_new(const cm_allocator *allocator, cm_text description, const cm_engine *engine,
                         cm_catalog **catalog, cm_buffer *problem) {
  *catalog = cm_allocate(allocator, sizeof(cm_catalog));
  if (*catalog == NULL) return CM_NOMEM;
  **catalog = (cm_catalog){.size = 0};
  cm_arena_init(&(*catalog)->arena, allocator, SIZE_MAX, NULL, 0);
  const cm_status status = read_tools(*catalog, description, engine, problem);
  if (status == CM_OK) return CM_OK;
  cm_catalog_free(*catalog);
  *catalog = NULL;
  return problem->failed ? CM_NOMEM : status;
}

void cm_catalog_free(cm_catalog *catalog) {
  if (catalog == NULL) return;
  const cm_allocator *allocator = catalog->arena.allocator;
  cm_arena_clear(&catalog->arena);
  cm_release(allocator, catalog);
}

uint32_t cm_catalog_size(const cm_catalog *catalog) { return catalog->size; }

const cm_tool *cm_catalog_tool(const cm_catalog *catalog, uint32_t index) { return &catalog->tools[index]; }

uint32_t cm_catalog_find(const cm_catalog *catalog, cm_text name) {
  uint32_t low = 0;
  uint32_t high = catalog->size;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    const int order = compare_names(name, catalog->by_name[middle]->name);
    if (order == 0) return (uint32_t)(catalog->by_name[middle] - catalog->tools);
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return CM_NO_TOOL;
}
