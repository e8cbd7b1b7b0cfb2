/* Reads the keywords that have no subschemas. Their syntax has been checked. */
#include <math.h>
#include <string.h>

#include "compiler.h"
#include "json/json_text.h"

static unsigned read_type_name(cm_compiler *compiler, const cm_json *name) {
  static const struct {
    const char *name;
    unsigned types;
  } names[] = {{"string", CM_TYPE_STRING},   {"object", CM_TYPE_OBJECT}, {"number", CM_TYPE_NUMBER},
               {"integer", CM_TYPE_INTEGER}, {"array", CM_TYPE_ARRAY},   {"boolean", CM_TYPE_BOOLEAN},
               {"null", CM_TYPE_NULL}};
  for (size_t at = 0; cJSON_IsString(name) && at < sizeof names / sizeof *names; at++) {
    if (strcmp(names[at].name, name->valuestring) == 0) return names[at].types;
  }
  cm_refuse_value(
      compiler, name,
      "must be \"object\", \"array\", \"string\", \"number\", \"integer\", \"boolean\" or \"null\"");
  return CM_TYPE_ANY;
}

static unsigned read_types(cm_compiler *compiler, const cm_json *type) {
  if (!cJSON_IsArray(type) || type->child == NULL) return read_type_name(compiler, type);
  unsigned types = 0;
  for (const cm_json *name = type->child; name != NULL; name = name->next) {
    types |= read_type_name(compiler, name);
  }
  return types;
}

static void add_value_set(cm_compiler *compiler, cm_schema *node, const cm_json *first, size_t count) {
  cm_value_set *set = cm_compiler_take(compiler, 1, sizeof *set);
  if (set == NULL) return;
  *set = (cm_value_set){.first = first, .count = count, .also = node->values};
  node->values = set;
  if (count <= CM_MAX_UNINDEXED) return;
  bool added = cm_map_reserve(&set->strings, compiler->arena, count);
  for (const cm_json *value = first; added && value != NULL; value = value->next) {
    if (cJSON_IsString(value))
      added = cm_map_add(&set->strings, compiler->arena, NULL, value->valuestring, value);
  }
  cm_compiler_got(compiler, added);
}

/* The tighter of the two keywords. `sign` is 1 for an upper bound and -1 for a lower one. */
static cm_bound read_bound(const cm_json *inclusive, const cm_json *exclusive, double sign) {
  cm_bound bound = {sign * INFINITY, false};
  if (inclusive != NULL) bound = (cm_bound){inclusive->valuedouble, cJSON_IsTrue(exclusive)};
  if (cJSON_IsNumber(exclusive) && sign * exclusive->valuedouble <= sign * bound.limit) {
    bound = (cm_bound){exclusive->valuedouble, true};
  }
  return bound;
}

static const cm_number_rules *read_number_rules(const cm_reading *reading) {
  const cm_json *const *keywords = reading->keywords;
  cm_number_rules *rules = cm_compiler_take(reading->compiler, 1, sizeof *rules);
  if (rules == NULL) return NULL;
  rules->lower = read_bound(keywords[CM_KW_MINIMUM], keywords[CM_KW_EXCLUSIVE_MINIMUM], -1);
  rules->upper = read_bound(keywords[CM_KW_MAXIMUM], keywords[CM_KW_EXCLUSIVE_MAXIMUM], 1);
  const cm_json *step = keywords[CM_KW_MULTIPLE_OF];
  if (step != NULL) {
    if (step->valuedouble <= 0) cm_refuse_value(reading->compiler, step, "must be > 0");
    rules->multiple_of = step->valuedouble;
  }
  return rules;
}

static size_t read_count(const cm_json *count, size_t absent) {
  if (count == NULL) return absent;
  return count->valuedouble < (double)SIZE_MAX ? (size_t)count->valuedouble : SIZE_MAX;
}

cm_range cm_read_range(const cm_reading *reading, cm_keyword_id min, cm_keyword_id max) {
  return (cm_range){read_count(reading->keywords[min], 0), read_count(reading->keywords[max], SIZE_MAX)};
}

cm_pattern cm_read_pattern(cm_compiler *compiler, const char *source, const cm_json *place) {
  const cm_pattern pattern = {source, cm_json_plain_text(source, compiler->arena)};
  if (!cm_compiler_got(compiler, pattern.text.data != NULL)) return pattern;
  if (compiler->leniency != CM_STRICT && cm_is_foreign_pattern(compiler, pattern.text)) {
    compiler->has_skipped = true;
    return (cm_pattern){0};
  }
  if (compiler->engine->match(compiler->engine->context, pattern.text, (cm_text){NULL, 0}) != CM_MATCH_YES) {
    cm_refuse_text(compiler, place, "has the pattern ", source,
                   ", which is not a valid JavaScript regular expression");
    return (cm_pattern){0};
  }
  return pattern;
}

static const cm_string_rules *read_string_rules(const cm_reading *reading) {
  cm_string_rules *rules = cm_compiler_take(reading->compiler, 1, sizeof *rules);
  if (rules == NULL) return NULL;
  rules->length = cm_read_range(reading, CM_KW_MIN_LENGTH, CM_KW_MAX_LENGTH);
  rules->format = cJSON_GetStringValue(cm_json_member(reading->schema, "format"));
  const cm_json *pattern = reading->keywords[CM_KW_PATTERN];
  if (pattern != NULL) rules->pattern = cm_read_pattern(reading->compiler, pattern->valuestring, pattern);
  return rules;
}

static bool has_group(const cm_reading *reading, cm_group group) {
  return (reading->groups >> group & 1) != 0;
}

/* Notes whether the node merely wraps others, which lets link.c and messages see through it. */
static void classify_wrapper(const cm_reading *reading, cm_schema *node) {
  const cm_json *const *keywords = reading->keywords;
  int others = 0;
  for (size_t id = 0; id < CM_KEYWORD_COUNT; id++) others += keywords[id] != NULL;
  const int joins = (keywords[CM_KW_REF] != NULL) + (keywords[CM_KW_ALL_OF] != NULL);
  const int unions = (keywords[CM_KW_ANY_OF] != NULL) + (keywords[CM_KW_ONE_OF] != NULL);
  const int typings = (keywords[CM_KW_TYPE] != NULL) + (keywords[CM_KW_NULLABLE] != NULL);
  node->only_all_of = others == joins;
  node->only_union = unions == 1 && others == unions + typings;
}

void cm_read_rules(const cm_reading *reading, cm_schema *node) {
  cm_compiler *compiler = reading->compiler;
  const cm_json *const *keywords = reading->keywords;
  if (keywords[CM_KW_TYPE] != NULL) node->types = (uint8_t)read_types(compiler, keywords[CM_KW_TYPE]);
  node->nullable = cJSON_IsTrue(keywords[CM_KW_NULLABLE]);
  const cm_json *options = keywords[CM_KW_ENUM];
  if (options != NULL) add_value_set(compiler, node, options->child, cm_child_count(options));
  if (keywords[CM_KW_CONST] != NULL) add_value_set(compiler, node, keywords[CM_KW_CONST], 1);

  if (has_group(reading, CM_GROUP_NUMBER)) node->number = read_number_rules(reading);
  if (has_group(reading, CM_GROUP_STRING)) node->string = read_string_rules(reading);
  if (has_group(reading, CM_GROUP_ARRAY)) node->array = cm_read_array_rules(reading);
  if (has_group(reading, CM_GROUP_OBJECT)) node->object = cm_read_object_rules(reading);
  if (has_group(reading, CM_GROUP_LOGIC)) {
    node->logic = cm_read_logic_rules(reading);
    classify_wrapper(reading, node);
  }
}
