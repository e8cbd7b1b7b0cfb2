#include "declared.h"

#include <cJSON.h>
#include <string.h>

#include "survey.h"

/* `$ref` can cycle without taking a step of the path. This also bounds the recursion. */
#define MAX_HOPS 500

typedef struct search {
  const cm_json *root;
  const char *name; /* NULL in a search for values */
  size_t hops;
  bool is_unsure;
  bool has_field;
  const cm_json *values;
} search;

/* NULL for a reference to another document or to an anchor, and for one that has an escape. */
static const cm_json *resolve(const cm_json *root, const char *reference) {
  if (*reference++ != '#') return NULL;
  const cm_json *target = root;
  while (target != NULL && *reference == '/') {
    const cm_text key = {reference + 1, strcspn(reference + 1, "/")};
    target = cJSON_IsObject(target) ? target->child : NULL;
    while (target != NULL && !cm_text_equal(cm_text_of(target->string), key)) target = target->next;
    reference = key.data + key.length;
  }
  return *reference == '\0' ? target : NULL;
}

static void follow(search *s, const cm_json *schema, const cm_json *step);

static void follow_each(search *s, const cm_json *schemas, const cm_json *step) {
  for (const cm_json *each = schemas != NULL ? schemas->child : NULL; each != NULL; each = each->next)
    follow(s, each, step);
}

static void take_step(search *s, const cm_json *schema, const cm_json *step) {
  const cm_json *properties = cm_json_member(schema, "properties");
  const cm_json *named = cJSON_IsString(step) ? cm_json_member(properties, step->valuestring) : NULL;
  if (named != NULL) {
    follow(s, named, step->next);
    return;
  }
  follow(s, cm_json_member(schema, "additionalProperties"), step->next);
  follow_each(s, cm_json_member(schema, "patternProperties"), step->next);
  if (cJSON_IsString(step)) return;
  const cm_json *items = cm_json_member(schema, "items");
  (cJSON_IsArray(items) ? follow_each : follow)(s, items, step->next);
  follow_each(s, cm_json_member(schema, "prefixItems"), step->next);
  follow_each(s, properties, step->next);
}

static void arrive(search *s, const cm_json *schema, bool has_parts) {
  if (s->name != NULL) {
    s->has_field |= cm_json_member(cm_json_member(schema, "properties"), s->name) != NULL;
    return;
  }
  const cm_json *values = cm_json_member(schema, "enum");
  const cm_json *type = cm_json_member(schema, "type");
  if (cJSON_IsArray(values) && (s->values == NULL || s->values == values)) {
    s->values = values;
  } else if (values != NULL ||
             !(has_parts || (cJSON_IsString(type) && strcmp(type->valuestring, "null") == 0))) {
    s->is_unsure = true;
  }
}

static void follow(search *s, const cm_json *schema, const cm_json *step) {
  static const char *const LISTS[] = {"allOf", "anyOf", "oneOf", "dependentSchemas"};
  if (!cJSON_IsObject(schema)) return;
  if (++s->hops > MAX_HOPS) {
    s->is_unsure = true;
    return;
  }
  while (step != NULL && cm_is_parse_step(step)) step = step->next;
  const size_t hops = s->hops;
  const cm_json *reference = cm_json_member(schema, "$ref");
  const cm_json *target = cJSON_IsString(reference) ? resolve(s->root, reference->valuestring) : NULL;
  s->is_unsure |= (reference != NULL && target == NULL) || cm_json_member(schema, "$dynamicRef") != NULL;
  follow(s, target, step);
  for (size_t index = 0; index < sizeof LISTS / sizeof *LISTS; index++)
    follow_each(s, cm_json_member(schema, LISTS[index]), step);
  follow(s, cm_json_member(schema, "then"), step);
  follow(s, cm_json_member(schema, "else"), step);
  if (step == NULL) {
    arrive(s, schema, s->hops > hops);
  } else {
    take_step(s, schema, step);
  }
}

static search search_schema(const cm_checks *checks, const cm_observed *observed, const cm_json *path,
                            const char *name) {
  search s = {.name = name};
  if (observed->tool == CM_NO_TOOL) return s;
  const cm_json *step = path->child->next;
  /* The schema describes the body of a page, and not its envelope. */
  if ((observed->tool & CM_RAW) && step != NULL) step = step->next;
  s.root = cm_catalog_tool(checks->catalog, observed->tool & ~CM_RAW)->output_document;
  follow(&s, s.root, step);
  return s;
}

bool cm_may_be_declared(const cm_checks *checks, const cm_observed *observed, const cm_json *path,
                        const char *name) {
  const search s = search_schema(checks, observed, path, name);
  return s.has_field || s.is_unsure;
}

const cm_json *cm_declared_values(const cm_checks *checks, const cm_observed *observed, const cm_json *path) {
  const search s = search_schema(checks, observed, path, NULL);
  return s.is_unsure ? NULL : s.values;
}
