/* Reads the keywords that have subschemas. Their syntax has been checked. */
#include "compiler.h"

/* `$ref`, `$dynamicRef` and `$recursiveRef`. */
#define REFERENCE_KEYWORDS 3

static const cm_json *first_child(const cm_json *container) {
  return container != NULL ? container->child : NULL;
}

static cm_schema *subschema(const cm_reading *reading, const cm_json *json) {
  return cm_node_for(reading->compiler, json, reading->resource);
}

/* Leaves room for `spare` more. Its `at` is NULL when there is nothing to hold or no memory. */
static cm_schema_list read_list(const cm_reading *reading, const cm_json *array, size_t spare) {
  cm_schema_list list = {0};
  const size_t room = cm_child_count(array) + spare;
  if (room > 0) list.at = (cm_schema **)cm_compiler_take(reading->compiler, room, sizeof(cm_schema *));
  for (const cm_json *item = first_child(array); list.at != NULL && item != NULL; item = item->next) {
    list.at[list.count++] = subschema(reading, item);
  }
  return list;
}

cm_array_rules *cm_read_array_rules(const cm_reading *reading) {
  const cm_json *const *keywords = reading->keywords;
  cm_array_rules *rules = cm_compiler_take(reading->compiler, 1, sizeof *rules);
  if (rules == NULL) return NULL;
  rules->length = cm_read_range(reading, CM_KW_MIN_ITEMS, CM_KW_MAX_ITEMS);
  rules->unique = cJSON_IsTrue(keywords[CM_KW_UNIQUE_ITEMS]);

  const cm_json *prefix = keywords[CM_KW_PREFIX_ITEMS];
  const cm_json *rest = keywords[CM_KW_ITEMS];
  if (cJSON_IsArray(rest)) {
    if (prefix == NULL) prefix = rest;
    rest = keywords[CM_KW_ADDITIONAL_ITEMS];
  }
  rules->prefix = read_list(reading, prefix, 0);
  if (!cJSON_IsFalse(rest)) {
    rules->rest = subschema(reading, rest);
  } else if (rules->length.max > rules->prefix.count) {
    rules->length.max = rules->prefix.count; /* the same verdict, with a clearer message */
  }

  rules->contains_source = keywords[CM_KW_CONTAINS];
  rules->contains = subschema(reading, rules->contains_source);
  rules->contained = cm_read_range(reading, CM_KW_MIN_CONTAINS, CM_KW_MAX_CONTAINS);
  if (keywords[CM_KW_MIN_CONTAINS] == NULL) rules->contained.min = 1;
  rules->contains_evaluates = reading->resource->draft >= CM_DRAFT_2020;
  return rules;
}

static bool check_names(cm_compiler *compiler, const cm_json *names) {
  if (!cJSON_IsArray(names)) {
    cm_refuse_value(compiler, names, "must be an array of property names");
    return false;
  }
  for (const cm_json *name = names->child; name != NULL; name = name->next) {
    if (cJSON_IsString(name)) continue;
    cm_refuse_value(compiler, name, "must be a property name");
    return false;
  }
  return true;
}

static cm_property *add_property(cm_compiler *compiler, cm_object_rules *rules, const char *name) {
  cm_property *property = &rules->properties[rules->property_count++];
  property->name = name;
  if (rules->index.size > 0) {
    cm_compiler_got(compiler, cm_map_add(&rules->index, compiler->arena, NULL, name, property));
  }
  return property;
}

static void require(cm_object_rules *rules, cm_property *property) {
  rules->required_count += !property->required;
  property->required = true;
}

/* One table holds the declared and the required names, so that a member is looked up once. */
static void read_properties(const cm_reading *reading, cm_object_rules *rules) {
  cm_compiler *compiler = reading->compiler;
  const cm_json *declared = reading->keywords[CM_KW_PROPERTIES];
  const cm_json *required = reading->keywords[CM_KW_REQUIRED];
  if (cJSON_IsArray(required) && !check_names(compiler, required)) required = NULL;
  const size_t room = cm_child_count(declared) + cm_child_count(required);
  rules->properties = cm_compiler_take(compiler, room, sizeof(cm_property));
  if (rules->properties == NULL) return;
  if (cm_child_count(declared) > CM_MAX_UNINDEXED || cm_child_count(required) > CM_MAX_UNINDEXED) {
    cm_compiler_got(compiler, cm_map_reserve(&rules->index, compiler->arena, cm_child_count(declared) + 1));
  }

  for (const cm_json *member = first_child(declared); member != NULL; member = member->next) {
    cm_property *property = add_property(compiler, rules, member->string);
    property->schema = subschema(reading, member);
    /* Draft 3's spelling, which hand-written schemas still use. */
    if (cJSON_IsTrue(cm_json_member(member, "required"))) require(rules, property);
  }
  for (const cm_json *name = first_child(required); name != NULL; name = name->next) {
    cm_property *property = (cm_property *)cm_find_property(rules, name->valuestring);
    require(rules, property != NULL ? property : add_property(compiler, rules, name->valuestring));
  }
}

cm_object_rules *cm_read_object_rules(const cm_reading *reading) {
  cm_compiler *compiler = reading->compiler;
  cm_object_rules *rules = cm_compiler_take(compiler, 1, sizeof *rules);
  if (rules == NULL) return NULL;
  rules->size = cm_read_range(reading, CM_KW_MIN_PROPERTIES, CM_KW_MAX_PROPERTIES);
  read_properties(reading, rules);
  rules->additional = subschema(reading, reading->keywords[CM_KW_ADDITIONAL_PROPERTIES]);
  rules->names = subschema(reading, reading->keywords[CM_KW_PROPERTY_NAMES]);

  const cm_json *patterns = reading->keywords[CM_KW_PATTERN_PROPERTIES];
  if (patterns == NULL) return rules;
  rules->patterns = cm_compiler_take(compiler, cm_child_count(patterns), sizeof(cm_pattern_property));
  for (const cm_json *member = patterns->child; rules->patterns && member != NULL; member = member->next) {
    const cm_pattern pattern = cm_read_pattern(compiler, member->string, patterns);
    if (pattern.source == NULL) {
      rules->additional = NULL; /* any key may be one that the pattern was meant for */
      continue;
    }
    rules->patterns[rules->pattern_count++] = (cm_pattern_property){pattern, subschema(reading, member)};
  }
  return rules;
}

static void read_dependencies(const cm_reading *reading, cm_logic_rules *rules) {
  static const cm_keyword_id ids[] = {CM_KW_DEPENDENT_REQUIRED, CM_KW_DEPENDENCIES, CM_KW_DEPENDENT_SCHEMAS};
  const size_t id_count = sizeof ids / sizeof *ids;
  size_t room = 0;
  for (size_t at = 0; at < id_count; at++) room += cm_child_count(reading->keywords[ids[at]]);
  if (room > 0) rules->dependencies = cm_compiler_take(reading->compiler, room, sizeof(cm_dependency));

  for (size_t at = 0; rules->dependencies != NULL && at < id_count; at++) {
    for (const cm_json *member = first_child(reading->keywords[ids[at]]); member; member = member->next) {
      cm_dependency *dependency = &rules->dependencies[rules->dependency_count++];
      dependency->name = member->string;
      if (ids[at] == CM_KW_DEPENDENT_REQUIRED || (ids[at] == CM_KW_DEPENDENCIES && cJSON_IsArray(member))) {
        if (check_names(reading->compiler, member))
          dependency->required = member;
        else
          rules->dependency_count--;
      } else {
        dependency->schema = subschema(reading, member);
      }
    }
  }
}

static void read_reference(const cm_reading *reading, cm_keyword_id id, cm_logic_rules *rules) {
  const cm_json *reference = reading->keywords[id];
  if (reference == NULL || rules->all_of.at == NULL) return;
  const char *name = NULL;
  cm_schema *target = cm_follow_reference(reading, reference, &name);
  if (target == NULL) return;
  /* Without a dynamic anchor of its own kind at the target, a dynamic reference is a plain one. */
  if (name == NULL || id != (name[0] == '\0' ? CM_KW_RECURSIVE_REF : CM_KW_DYNAMIC_REF)) {
    rules->all_of.at[rules->all_of.count++] = target;
    return;
  }
  if (rules->dynamic_name != NULL)
    cm_refuse(reading->compiler, reference, "cannot be used beside $dynamicRef");
  rules->dynamic_name = name;
  rules->dynamic_default = target;
}

static cm_schema_list read_alternatives(const cm_reading *reading, cm_keyword_id id) {
  const cm_json *array = reading->keywords[id];
  if (array != NULL && array->child == NULL) cm_refuse(reading->compiler, array, "must not be empty");
  return read_list(reading, array, 0);
}

cm_logic_rules *cm_read_logic_rules(const cm_reading *reading) {
  const cm_json *const *keywords = reading->keywords;
  cm_logic_rules *rules = cm_compiler_take(reading->compiler, 1, sizeof *rules);
  if (rules == NULL) return NULL;
  rules->all_of = read_list(reading, keywords[CM_KW_ALL_OF], REFERENCE_KEYWORDS);
  read_reference(reading, CM_KW_REF, rules);
  read_reference(reading, CM_KW_DYNAMIC_REF, rules);
  read_reference(reading, CM_KW_RECURSIVE_REF, rules);
  rules->any_of = read_alternatives(reading, CM_KW_ANY_OF);
  rules->one_of = read_alternatives(reading, CM_KW_ONE_OF);
  rules->negated_source = keywords[CM_KW_NOT];
  rules->negated = subschema(reading, rules->negated_source);
  if (keywords[CM_KW_IF] != NULL) {
    rules->condition = subschema(reading, keywords[CM_KW_IF]);
    rules->then = subschema(reading, keywords[CM_KW_THEN]);
    rules->otherwise = subschema(reading, keywords[CM_KW_ELSE]);
  }
  read_dependencies(reading, rules);
  rules->unevaluated_items = subschema(reading, keywords[CM_KW_UNEVALUATED_ITEMS]);
  rules->unevaluated_properties = subschema(reading, keywords[CM_KW_UNEVALUATED_PROPERTIES]);
  return rules;
}
