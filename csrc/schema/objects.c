/* The keywords for objects, and those for the children that no other keyword has evaluated. */
#include <string.h>

#include "validation.h"

const cm_json *cm_look_up(cm_validation *v, const cm_json *object, const char *name) {
  for (const cm_json *member = object->child; member != NULL && cm_spend(v, 1); member = member->next) {
    if (member->string[0] == name[0] && strcmp(member->string, name) == 0) return member;
  }
  return NULL;
}

static CM_NOINLINE bool fail_unknown(cm_validation *v, const cm_schema *node, const cm_json *object,
                                     const cm_json *member) {
  cm_problem *problem = cm_report(v, CM_FAULT_UNKNOWN, node, member, member->string);
  if (problem != NULL) problem->container = object;
  return false;
}

/* For a child that no other keyword took. A forbidden member gets the list of allowed names. */
static inline bool check_leftover(cm_validation *v, const cm_schema *node, const cm_schema *schema,
                                  const cm_json *container, const cm_json *child, unsigned frames) {
  if (schema->types == 0 && child->string != NULL) return fail_unknown(v, node, container, child);
  return cm_check_child(v, schema, child, frames);
}

static CM_NOINLINE bool check_name(cm_validation *v, const cm_schema *schema, const cm_json *member,
                                   unsigned frames) {
  v->name.valuestring = member->string;
  v->named_member = member;
  return cm_check(v, schema, &v->name, 0, frames);
}

typedef enum pattern_verdict { NONE_MATCHED, ALL_PASSED, SOME_FAILED } pattern_verdict;

static CM_NOINLINE pattern_verdict check_patterns(cm_validation *v, const cm_object_rules *rules,
                                                  const cm_json *member, unsigned frames) {
  pattern_verdict verdict = NONE_MATCHED;
  for (size_t at = 0; at < rules->pattern_count; at++) {
    if (!cm_matches(v, &rules->patterns[at].pattern, member->string)) continue;
    if (!cm_check_child(v, rules->patterns[at].schema, member, frames)) return SOME_FAILED;
    verdict = ALL_PASSED;
  }
  return verdict;
}

static CM_NOINLINE bool report_missing(cm_validation *v, const cm_schema *node, const cm_json *object) {
  const cm_object_rules *rules = node->object;
  v->reach = 0;
  for (size_t at = 0; at < rules->property_count && v->quiet == 0; at++) {
    const cm_property *property = &rules->properties[at];
    if (!property->required || cm_look_up(v, object, property->name) != NULL) continue;
    cm_problem *problem = cm_report(v, CM_FAULT_MISSING, node, object, property->name);
    if (problem != NULL && property->schema != NULL && property->schema->values != NULL) {
      problem->choices = &property->schema->values;
      problem->choice_count = 1;
    }
  }
  return false;
}

/* Spares a union's other branches the members that come before the tag. */
static CM_NOINLINE bool has_wrong_tag(cm_validation *v, const cm_property *tag, const cm_json *object) {
  const cm_json *member = cm_look_up(v, object, tag->name);
  v->reach = 0;
  return member != NULL ? !cm_is_listed(v, tag->schema->values, member) : tag->required;
}

bool cm_check_object(cm_validation *v, const cm_schema *node, const cm_json *object, cm_marks marks,
                     unsigned frames) {
  const cm_object_rules *rules = node->object;
  if (v->quiet > 0 && rules->tag != NULL && has_wrong_tag(v, rules->tag, object)) return false;
  bool passed = true;
  uint32_t required = 0;
  uint32_t index = 0;
  for (const cm_json *member = object->child; member != NULL; member = member->next, index++) {
    if (!cm_spend(v, 1)) return false;
    const cm_property *property = cm_find_property(rules, member->string);
    required += property != NULL && property->required;
    bool evaluated = property != NULL && property->schema != NULL;
    if (evaluated && !cm_goes_on(v, &passed, cm_check_child(v, property->schema, member, frames)))
      return false;
    if (rules->pattern_count > 0) {
      const pattern_verdict verdict = check_patterns(v, rules, member, frames + 1);
      evaluated |= verdict != NONE_MATCHED;
      passed &= verdict != SOME_FAILED;
    }
    if (!evaluated && rules->additional != NULL)
      passed &= check_leftover(v, node, rules->additional, object, member, frames);
    if (evaluated || rules->additional != NULL) cm_mark(v, marks, index);
    if (!cm_goes_on(v, &passed, rules->names == NULL || check_name(v, rules->names, member, frames)))
      return false;
  }
  if (required < rules->required_count) passed = report_missing(v, node, object);
  return (cm_in_range(rules->size, index) || cm_fail(v, CM_FAULT_SIZE, node, object, index)) && passed;
}

bool cm_check_unevaluated(cm_validation *v, const cm_schema *node, const cm_json *container, cm_marks marks,
                          unsigned frames) {
  const cm_schema *schema =
      container->type == cJSON_Array ? node->logic->unevaluated_items : node->logic->unevaluated_properties;
  bool passed = true;
  size_t index = 0;
  for (const cm_json *child = container->child; child != NULL; child = child->next, index++) {
    if (!cm_spend(v, 1)) return false;
    if (cm_is_marked(v, marks, index)) continue;
    if (!cm_goes_on(v, &passed, check_leftover(v, node, schema, container, child, frames))) return false;
    cm_mark(v, marks, index);
  }
  return passed;
}
