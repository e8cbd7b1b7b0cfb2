/* The keywords for arrays, but `uniqueItems`, which is in equality.c. */
#include "validation.h"

static CM_NOINLINE bool check_contains(cm_validation *v, const cm_schema *node, const cm_json *array,
                                       cm_marks marks, unsigned frames) {
  const cm_array_rules *rules = node->array;
  if (!rules->contains_evaluates) marks = 0;
  const bool needs_every_match = marks != 0 || rules->contained.max != SIZE_MAX;
  size_t matches = 0;
  size_t index = 0;
  for (const cm_json *item = array->child; item != NULL && v->status == CM_OK; item = item->next, index++) {
    if (matches >= rules->contained.min && !needs_every_match) break;
    if (!cm_check_quietly(v, rules->contains, item, 0, frames)) continue;
    matches++;
    cm_mark(v, marks, index);
  }
  return cm_in_range(rules->contained, matches) || cm_fail(v, CM_FAULT_CONTAINED, node, array, matches);
}

static CM_NOINLINE bool check_length(cm_validation *v, const cm_schema *node, const cm_json *array) {
  const cm_range length = node->array->length;
  if (length.min == 0 && length.max == SIZE_MAX) return true;
  const size_t count = cm_child_count(array);
  return cm_spend(v, count) && (cm_in_range(length, count) || cm_fail(v, CM_FAULT_ITEMS, node, array, count));
}

bool cm_check_array(cm_validation *v, const cm_schema *node, const cm_json *array, cm_marks marks,
                    unsigned frames) {
  const cm_array_rules *rules = node->array;
  bool passed = true;
  if (!cm_goes_on(v, &passed, check_length(v, node, array))) return false;
  size_t index = 0;
  for (const cm_json *item = array->child; item != NULL; item = item->next, index++) {
    const cm_schema *schema = index < rules->prefix.count ? rules->prefix.at[index] : rules->rest;
    if (schema == NULL) break;
    if (!cm_goes_on(v, &passed, cm_check_child(v, schema, item, frames))) return false;
    cm_mark(v, marks, index);
  }
  if (rules->contains != NULL && !cm_goes_on(v, &passed, check_contains(v, node, array, marks, frames + 1)))
    return false;
  return (!rules->unique || cm_check_unique(v, node, array)) && passed;
}
