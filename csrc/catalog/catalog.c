#include "catalog.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "schema/schema.h"

typedef struct function {
  cm_text name;
  uint32_t tool;
} function;

struct cm_catalog {
  cm_arena arena; /* owns everything below */
  cm_tool *tools;
  function *functions; /* sorted */
  uint32_t size;
};

static int compare_names(cm_text a, cm_text b) {
  if (a.length != b.length) return a.length < b.length ? -1 : 1;
  return a.length == 0 ? 0 : memcmp(a.data, b.data, a.length);
}

static int compare_functions(const void *a, const void *b) {
  return compare_names(((const function *)a)->name, ((const function *)b)->name);
}

static bool is_set(const cm_json *entry, const char *flag) {
  return cJSON_IsTrue(cm_json_member(entry, flag));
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
                              cm_leniency if_lenient, const cm_engine *engine, const cm_schema **schema,
                              cm_buffer *problem) {
  const cm_json *document = cm_json_member(entry, side);
  if (document == NULL) return CM_OK;
  const size_t mark = problem->length;
  cm_buffer_add_string(problem, "Tool ");
  cm_buffer_add_quoted(problem, id);
  cm_buffer_add_string(problem, " has a broken ");
  cm_buffer_add_string(problem, side);
  cm_buffer_add_string(problem, " schema: ");
  const cm_leniency leniency = is_set(entry, "lenient") ? if_lenient : CM_STRICT;
  const cm_status status = cm_schema_compile_with(leniency, document, engine, arena, schema, problem);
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
  *tool = (cm_tool){.output_document = cm_json_member(
                        entry, cm_json_member(entry, "output") != NULL ? "output" : "shownOutput"),
                    .write = is_set(entry, "write"),
                    .idempotent = is_set(entry, "idempotent"),
                    .has_identity = is_set(entry, "hasIdentity"),
                    .builtin = is_set(entry, "builtin"),
                    .raw = is_set(entry, "raw"),
                    .paged = is_set(entry, "paged"),
                    .lenient = is_set(entry, "lenient"),
                    .has_own_validator = is_set(entry, "hasOwnValidator"),
                    .lane = cJSON_IsNumber(lane) ? (uint32_t)lane->valueint : 0};
  cm_status status = read_text(arena, id, &tool->id);
  if (status == CM_OK) status = read_text(arena, name, &tool->name);
  const cm_json *labels = cm_json_member(entry, "labels");
  if (status == CM_OK && cJSON_IsString(labels)) status = read_text(arena, labels, &tool->labels);
  if (status == CM_OK)
    status =
        compile_side(arena, entry, "input", tool->id, CM_LENIENT_ARGUMENTS, engine, &tool->input, problem);
  if (status == CM_OK)
    status = compile_side(arena, entry, "output", tool->id, CM_LENIENT_REPLY, engine, &tool->output, problem);
  return status;
}

static cm_status index_names(cm_catalog *catalog, cm_buffer *problem) {
  qsort(catalog->functions, catalog->size, sizeof(function), compare_functions);
  for (uint32_t at = 1; at < catalog->size; at++) {
    if (!cm_text_equal(catalog->functions[at - 1].name, catalog->functions[at].name)) continue;
    const cm_tool *first = &catalog->tools[catalog->functions[at - 1].tool];
    const cm_tool *second = &catalog->tools[catalog->functions[at].tool];
    cm_buffer_add_string(problem, "Tools ");
    cm_buffer_add_quoted(problem, (first < second ? first : second)->id);
    cm_buffer_add_string(problem, " and ");
    cm_buffer_add_quoted(problem, (first < second ? second : first)->id);
    cm_buffer_add_string(problem, " would both be called as ");
    cm_buffer_add(problem, catalog->functions[at].name);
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
  catalog->functions = cm_arena_take(&catalog->arena, room * sizeof(function));
  if (catalog->tools == NULL || catalog->functions == NULL) return CM_NOMEM;
  for (const cm_json *entry = entries->child; entry != NULL; entry = entry->next, catalog->size++) {
    status = read_tool(&catalog->arena, entry, engine, &catalog->tools[catalog->size], problem);
    if (status != CM_OK) return status;
    catalog->functions[catalog->size] = (function){catalog->tools[catalog->size].name, catalog->size};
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

/* Takes `suffix` off the end of `name`, if it is there. */
static bool cut_suffix(cm_text *name, const char *suffix) {
  const size_t length = strlen(suffix);
  if (name->length <= length || memcmp(name->data + name->length - length, suffix, length) != 0) return false;
  name->length -= length;
  return true;
}

uint32_t cm_catalog_find(const cm_catalog *catalog, cm_text name) {
  const bool raw = cut_suffix(&name, ".raw");
  const bool paged = !raw && cut_suffix(&name, ".all");
  const function wanted = {name, 0};
  const function *found =
      bsearch(&wanted, catalog->functions, catalog->size, sizeof wanted, compare_functions);
  if (found == NULL) return CM_NO_TOOL;
  const cm_tool *tool = &catalog->tools[found->tool];
  if ((raw && !tool->raw) || (paged && !tool->paged)) return CM_NO_TOOL;
  return raw || paged ? found->tool | CM_RAW : found->tool;
}
