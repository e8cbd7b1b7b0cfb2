#include "node.h"

#include <math.h>
#include <string.h>

unsigned cm_type_of(const cm_json *value) {
  switch (value->type) {
    case cJSON_Object:
      return CM_TYPE_OBJECT;
    case cJSON_Array:
      return CM_TYPE_ARRAY;
    case cJSON_String:
      return CM_TYPE_STRING;
    case cJSON_Number:
      return value->valuedouble - floor(value->valuedouble) == 0 ? CM_TYPE_INTEGER : CM_TYPE_FRACTION;
    case cJSON_NULL:
      return CM_TYPE_NULL;
    default:
      return CM_TYPE_BOOLEAN;
  }
}

size_t cm_child_count(const cm_json *container) {
  return container != NULL ? (size_t)cJSON_GetArraySize(container) : 0;
}

const cm_property *cm_find_property(const cm_object_rules *rules, const char *name) {
  if (rules->index.size > 0) return cm_map_get(&rules->index, NULL, name);
  for (size_t at = 0; at < rules->property_count; at++) {
    const cm_property *property = &rules->properties[at];
    if (property->name[0] == name[0] && strcmp(property->name, name) == 0) return property;
  }
  return NULL;
}

void cm_add_parts(cm_parts *parts, const cm_schema *node) {
  if (node == NULL || parts->count == CM_MAX_PARTS) return;
  parts->at[parts->count++] = node;
  for (size_t done = parts->count - 1; done < parts->count; done++) {
    const cm_logic_rules *logic = parts->at[done]->logic;
    for (size_t at = 0; logic != NULL && at < logic->all_of.count && parts->count < CM_MAX_PARTS; at++) {
      parts->at[parts->count++] = logic->all_of.at[at];
    }
  }
}
