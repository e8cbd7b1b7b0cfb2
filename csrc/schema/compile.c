/* Works through a list of the schemas reached so far, so that neither nesting nor references recurse. */
#include "compiler.h"
#include "quote.h"

/* Holds the temporary tables of an ordinary tool's schema. */
#define LOCAL_BYTES 8192
#define MAX_QUOTED_BYTES 300

bool cm_compiler_got(cm_compiler *compiler, bool succeeded) {
  if (!succeeded && compiler->status == CM_OK) compiler->status = CM_NOMEM;
  return succeeded;
}

void *cm_compiler_take(cm_compiler *compiler, size_t count, size_t size) {
  void *taken = cm_arena_take_zeroed(compiler->arena, count, size);
  cm_compiler_got(compiler, taken != NULL);
  return taken;
}

/* False when there is nothing to say: an earlier failure stands, or the part is skipped. */
static bool begin_refusal(cm_compiler *compiler, const cm_json *place, const char *fault) {
  if (compiler->status != CM_OK) return false;
  if (compiler->leniency != CM_STRICT) {
    compiler->has_skipped = true;
    return false;
  }
  compiler->status = CM_INVALID;
  cm_buffer_add_string(compiler->problem, place == compiler->document ? "the schema" : "#");
  cm_add_path(compiler->problem, compiler->document, place);
  cm_buffer_add_string(compiler->problem, " ");
  cm_buffer_add_string(compiler->problem, fault);
  return true;
}

void cm_refuse(cm_compiler *compiler, const cm_json *place, const char *fault) {
  begin_refusal(compiler, place, fault);
}

void cm_refuse_value(cm_compiler *compiler, const cm_json *place, const char *fault) {
  if (begin_refusal(compiler, place, fault)) cm_add_got(compiler->problem, place);
}

void cm_refuse_text(cm_compiler *compiler, const cm_json *place, const char *before, const char *text,
                    const char *after) {
  if (!begin_refusal(compiler, place, before)) return;
  cm_add_quoted(compiler->problem, text, MAX_QUOTED_BYTES);
  cm_buffer_add_string(compiler->problem, after);
}

cm_schema *cm_node_for(cm_compiler *compiler, const cm_json *json, const cm_resource *around) {
  if (json == NULL || compiler->status != CM_OK) return NULL;
  cm_schema *node = (cm_schema *)cm_map_get(&compiler->nodes, json, NULL);
  if (node != NULL) return node;

  node = cm_compiler_take(compiler, 1, sizeof *node);
  cm_source *sources = cm_arena_grow(&compiler->temporary, compiler->sources, compiler->source_count,
                                     &compiler->source_capacity, sizeof *sources);
  if (node == NULL || sources == NULL ||
      !cm_map_add(&compiler->nodes, &compiler->temporary, json, NULL, node)) {
    cm_compiler_got(compiler, false);
    return NULL;
  }
  compiler->sources = sources;
  sources[compiler->source_count++] = (cm_source){json, cm_resource_at(compiler, json, around), node};
  return node;
}

cm_schema *cm_shared_node_for(cm_compiler *compiler, const cm_json *json, const cm_resource *around) {
  cm_schema *node = cm_node_for(compiler, json, around);
  if (node != NULL) node->identity = node;
  return node;
}

/* Once a resource is in use, a dynamic reference elsewhere may lead to any of its dynamic anchors. */
static void reach_dynamic_anchors(cm_compiler *compiler, const cm_resource *resource) {
  for (cm_dynamic_anchor *anchor = resource->anchors; anchor && !anchor->schema; anchor = anchor->next) {
    anchor->schema =
        cm_shared_node_for(compiler, cm_map_get(&compiler->anchors, resource, anchor->name), resource);
  }
}

static void pick_keywords(cm_reading *reading) {
  const cm_json *schema = reading->schema;
  const cm_draft draft = reading->resource->draft;
  const bool ref_stands_alone = draft <= CM_DRAFT_7 && cJSON_IsString(cm_json_member(schema, "$ref"));
  for (const cm_json *member = schema->child; member != NULL; member = member->next) {
    const cm_keyword *keyword = cm_find_keyword(member->string, draft);
    if (keyword == NULL || keyword->group == CM_GROUP_DEFINITIONS) continue;
    if (ref_stands_alone && keyword->id != CM_KW_REF && keyword->id != CM_KW_NULLABLE) continue;
    /* Go and Python write an unset field as null. */
    if (cJSON_IsNull(member) && keyword->id != CM_KW_CONST) continue;
    const char *fault = cm_syntax_fault(keyword->syntax, member);
    if (fault != NULL) {
      cm_refuse_value(reading->compiler, member, fault);
      continue;
    }
    reading->keywords[keyword->id] = member;
    reading->groups |= 1U << keyword->group;
  }
}

static void read_source(cm_compiler *compiler, cm_source source) {
  const char *fault = cm_syntax_fault(CM_SYNTAX_SCHEMA, source.json);
  source.node->types = cJSON_IsFalse(source.json) ? 0 : CM_TYPE_ANY;
  if (fault != NULL) {
    cm_refuse_value(compiler, source.json, fault);
    return;
  }
  source.node->anchors = source.resource->anchors;
  reach_dynamic_anchors(compiler, source.resource);
  cm_reading reading = {.compiler = compiler, .resource = source.resource, .schema = source.json};
  pick_keywords(&reading);
  if (compiler->status == CM_OK) cm_read_rules(&reading, source.node);
}

cm_status cm_schema_compile(const cm_json *document, const cm_engine *engine, cm_arena *arena,
                            const cm_schema **schema, cm_buffer *problem) {
  return cm_schema_compile_with(CM_STRICT, document, engine, arena, schema, problem);
}

cm_status cm_schema_compile_with(cm_leniency leniency, const cm_json *document, const cm_engine *engine,
                                 cm_arena *arena, const cm_schema **schema, cm_buffer *problem) {
  _Alignas(max_align_t) char local[LOCAL_BYTES];
  cm_compiler compiler = {
      .document = document, .engine = engine, .arena = arena, .problem = problem, .leniency = leniency};
  cm_arena_init(&compiler.temporary, arena->allocator, arena->cap, local, sizeof local);

  cm_index_document(&compiler);
  const cm_schema *root = cm_node_for(&compiler, document, NULL);
  for (size_t at = 0; at < compiler.source_count && compiler.status == CM_OK; at++) {
    read_source(&compiler, compiler.sources[at]);
  }
  if (compiler.status == CM_OK) cm_link_nodes(&compiler);

  cm_arena_clear(&compiler.temporary);
  *schema = compiler.status == CM_OK ? root : NULL;
  return compiler.status;
}
