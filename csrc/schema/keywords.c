#include "keywords.h"

#include <stdlib.h>
#include <string.h>

#include "node.h"

#define KEYWORD_ROW(id, name, shape, group, since) \
  {name, CM_KW_##id, CM_SHAPE_##shape, CM_GROUP_##group, CM_DRAFT_##since},
static const cm_keyword keywords[] = {CM_KEYWORDS(KEYWORD_ROW)};

static int compare_with_keyword(const void *name, const void *keyword) {
  return strcmp(name, ((const cm_keyword *)keyword)->name);
}

const cm_keyword *cm_find_keyword(const char *name, cm_draft draft) {
  const cm_keyword *keyword =
      bsearch(name, keywords, CM_KEYWORD_COUNT, sizeof *keywords, compare_with_keyword);
  return keyword != NULL && keyword->since <= draft ? keyword : NULL;
}

const char *cm_shape_fault(cm_shape shape, const cm_json *value) {
  static const struct {
    unsigned types;
    const char *fault;
  } shapes[] = {
      [CM_SHAPE_ANY] = {CM_TYPE_ANY, NULL},
      [CM_SHAPE_BOOLEAN] = {CM_TYPE_BOOLEAN, "must be true or false"},
      [CM_SHAPE_STRING] = {CM_TYPE_STRING, "must be a string"},
      [CM_SHAPE_NUMBER] = {CM_TYPE_NUMBER, "must be a number"},
      [CM_SHAPE_NUMBER_OR_FLAG] = {CM_TYPE_NUMBER | CM_TYPE_BOOLEAN, "must be a number"},
      [CM_SHAPE_COUNT] = {CM_TYPE_INTEGER, "must be an integer >= 0"},
      [CM_SHAPE_ARRAY] = {CM_TYPE_ARRAY, "must be an array"},
      [CM_SHAPE_ARRAY_OR_FLAG] = {CM_TYPE_ARRAY | CM_TYPE_BOOLEAN, "must be an array"},
      [CM_SHAPE_MAP] = {CM_TYPE_OBJECT, "must be an object"},
      [CM_SHAPE_SCHEMA] = {CM_TYPE_OBJECT | CM_TYPE_BOOLEAN, "must be a schema (an object or a boolean)"},
      [CM_SHAPE_SCHEMA_OR_LIST] = {CM_TYPE_CONTAINER | CM_TYPE_BOOLEAN, "must be a schema"},
      [CM_SHAPE_SCHEMA_LIST] = {CM_TYPE_ARRAY, "must be an array of schemas"},
      [CM_SHAPE_SCHEMA_MAP] = {CM_TYPE_OBJECT, "must be an object whose values are schemas"},
  };
  const unsigned type = cm_type_of(value);
  /* PHP and Lua write an empty map as []. */
  if (shapes[shape].types == CM_TYPE_OBJECT && type == CM_TYPE_ARRAY && value->child == NULL) return NULL;
  const bool is_negative_count = shape == CM_SHAPE_COUNT && value->valuedouble < 0;
  return (type & shapes[shape].types) != 0 && !is_negative_count ? NULL : shapes[shape].fault;
}

cm_draft cm_draft_named(const char *uri) {
  if (strstr(uri, "/draft-03/") != NULL || strstr(uri, "/draft-04/") != NULL) return CM_DRAFT_4;
  if (strstr(uri, "/draft-0") != NULL) return CM_DRAFT_7;
  return strstr(uri, "/2019-09/") != NULL ? CM_DRAFT_2019 : CM_DRAFT_2020;
}
