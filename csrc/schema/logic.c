/* The keywords whose subschemas apply to the value itself. */
#include "validation.h"

static CM_NOINLINE bool fail_ambiguous(cm_validation *v, const cm_schema *node, const cm_json *value,
                                       size_t first, size_t second) {
  cm_problem *problem = cm_report(v, CM_FAULT_AMBIGUOUS, node, value, NULL);
  if (problem != NULL) {
    problem->count = first;
    problem->other = second;
  }
  return false;
}

CM_NOINLINE bool cm_check_union(cm_validation *v, const cm_schema *node, const cm_json *value, cm_marks marks,
                                unsigned frames, const cm_schema_list *branches) {
  uint32_t match = UINT32_MAX;
  uint32_t reach = 0;
  for (uint32_t at = 0; at < branches->count; at++) {
    if (!cm_check_quietly(v, branches->at[at], value, marks, frames)) {
      if (v->reach > reach) reach = v->reach;
    } else if (branches == &node->logic->any_of || node->logic->may_overlap) {
      if (marks == 0) return true; /* otherwise every branch that passes adds its marks */
      match = at;
    } else if (match != UINT32_MAX) {
      return fail_ambiguous(v, node, value, match, at);
    } else {
      match = at;
    }
  }
  if (match != UINT32_MAX) return true;
  v->reach = reach;
  return v->quiet == 0 && cm_explain_union(v, node, branches, value, frames + 1);
}

static CM_NOINLINE bool check_required_beside(cm_validation *v, const cm_schema *node,
                                              const cm_dependency *dependency, const cm_json *object) {
  bool passed = true;
  for (const cm_json *name = dependency->required->child; name != NULL; name = name->next) {
    if (cm_look_up(v, object, name->valuestring) != NULL) continue;
    cm_problem *problem = cm_report(v, CM_FAULT_DEPENDENT, node, object, name->valuestring);
    if (problem != NULL) problem->cause = dependency->name;
    if (!cm_goes_on(v, &passed, false)) break;
  }
  return passed;
}

static bool check_dependencies(cm_validation *v, const cm_schema *node, const cm_json *object, cm_marks marks,
                               unsigned frames) {
  bool passed = true;
  for (size_t at = 0; at < node->logic->dependency_count; at++) {
    const cm_dependency *dependency = &node->logic->dependencies[at];
    if (cm_look_up(v, object, dependency->name) == NULL) continue;
    const bool result = dependency->schema != NULL ? cm_check(v, dependency->schema, object, marks, frames)
                                                   : check_required_beside(v, node, dependency, object);
    if (!cm_goes_on(v, &passed, result)) break;
  }
  return passed;
}

static bool check_conditional(cm_validation *v, const cm_logic_rules *logic, const cm_json *value,
                              cm_marks marks, unsigned frames) {
  const cm_schema *next =
      cm_check_quietly(v, logic->condition, value, marks, frames) ? logic->then : logic->otherwise;
  return next == NULL || cm_check(v, next, value, marks, frames);
}

bool cm_check_logic(cm_validation *v, const cm_schema *node, const cm_json *value, cm_marks marks,
                    unsigned frames) {
  const cm_logic_rules *logic = node->logic;
  bool passed = true;
  for (size_t at = 0; at < logic->all_of.count; at++) {
    if (!cm_goes_on(v, &passed, cm_check(v, logic->all_of.at[at], value, marks, frames))) return false;
  }
  if (logic->dynamic_name != NULL &&
      !cm_goes_on(v, &passed, cm_check(v, cm_dynamic_target(v, logic), value, marks, frames))) {
    return false;
  }
  if (logic->any_of.count > 0 &&
      !cm_goes_on(v, &passed, cm_check_union(v, node, value, marks, frames, &logic->any_of))) {
    return false;
  }
  if (logic->one_of.count > 0 &&
      !cm_goes_on(v, &passed, cm_check_union(v, node, value, marks, frames, &logic->one_of))) {
    return false;
  }
  if (logic->condition != NULL &&
      !cm_goes_on(v, &passed, check_conditional(v, logic, value, marks, frames))) {
    return false;
  }
  if (value->type == cJSON_Object &&
      !cm_goes_on(v, &passed, check_dependencies(v, node, value, marks, frames))) {
    return false;
  }
  if (logic->negated != NULL && cm_check_quietly(v, logic->negated, value, 0, frames)) {
    return cm_fail(v, CM_FAULT_NEGATED, node, value, 0);
  }
  return passed;
}

static void add_passing(cm_validation *v, const cm_schema_list *branches, const cm_json *object,
                        cm_parts *parts) {
  for (size_t at = 0; at < branches->count; at++) {
    if (cm_check_quietly(v, branches->at[at], object, 0, 0)) cm_add_parts(parts, branches->at[at]);
  }
}

void cm_gather_applied(cm_validation *v, const cm_schema *node, const cm_json *object, cm_parts *parts) {
  parts->count = 0;
  cm_add_parts(parts, node);
  for (size_t done = 0; done < parts->count; done++) {
    const cm_logic_rules *logic = parts->at[done]->logic;
    if (logic == NULL) continue;
    add_passing(v, &logic->any_of, object, parts);
    add_passing(v, &logic->one_of, object, parts);
    if (logic->condition != NULL) {
      const bool holds = cm_check_quietly(v, logic->condition, object, 0, 0);
      cm_add_parts(parts, holds ? logic->condition : NULL);
      cm_add_parts(parts, holds ? logic->then : logic->otherwise);
    }
    for (size_t at = 0; at < logic->dependency_count; at++) {
      const cm_dependency *dependency = &logic->dependencies[at];
      if (cm_look_up(v, object, dependency->name) != NULL) cm_add_parts(parts, dependency->schema);
    }
  }
}
