#include "keywords.h"

#include <stdlib.h>
#include <string.h>

#include "node.h"

#define KEYWORD_ROW(id, name, syntax, group, since) \
  {name, CM_KW_##id, CM_SYNTAX_##syntax, CM_GROUP_##group, CM_DRAFT_##since},
static const cm_keyword keywords[] = {CM_KEYWORDS(KEYWORD_ROW)};

static int compare_with_keyword(const void *name, const void *keyword) {
  return strcmp(name, ((const cm_keyword *)keyword)->name);
}

const cm_keyword *cm_find_keyword(const char *name, cm_draft draft) {
  const cm_keyword *keyword =
      bsearch(name, keywords, CM_KEYWORD_COUNT, sizeof *keywords, compare_with_keyword);
  return keyword != NULL && keyword->since <= draft ? keyword : NULL;
}

const char *cm_syntax_fault(cm_syntax syntax, const cm_json *value) {
  static const struct {
    unsigned types;
    const char *fault;
  } syntaxes[] = {
      [CM_SYNTAX_ANY] = {CM_TYPE_ANY, NULL},
      [CM_SYNTAX_BOOLEAN] = {CM_TYPE_BOOLEAN, "must be true or false"},
      [CM_SYNTAX_STRING] = {CM_TYPE_STRING, "must be a string"},
      [CM_SYNTAX_NUMBER] = {CM_TYPE_NUMBER, "must be a number"},
      [CM_SYNTAX_NUMBER_OR_FLAG] = {CM_TYPE_NUMBER | CM_TYPE_BOOLEAN, "must be a number"},
      [CM_SYNTAX_COUNT] = {CM_TYPE_INTEGER, "must be an integer >= 0"},
      [CM_SYNTAX_ARRAY] = {CM_TYPE_ARRAY, "must be an array"},
      [CM_SYNTAX_ARRAY_OR_FLAG] = {CM_TYPE_ARRAY | CM_TYPE_BOOLEAN, "must be an array"},
      [CM_SYNTAX_MAP] = {CM_TYPE_OBJECT, "must be an object"},
      [CM_SYNTAX_SCHEMA] = {CM_TYPE_OBJECT | CM_TYPE_BOOLEAN, "must be a schema (an object or a boolean)"},
      [CM_SYNTAX_SCHEMA_OR_LIST] = {CM_TYPE_CONTAINER | CM_TYPE_BOOLEAN, "must be a schema"},
      [CM_SYNTAX_SCHEMA_LIST] = {CM_TYPE_ARRAY, "must be an array of schemas"},
      [CM_SYNTAX_SCHEMA_MAP] = {CM_TYPE_OBJECT, "must be an object whose values are schemas"},
  };
  const unsigned type = cm_type_of(value);
  /* PHP and Lua write an empty map as []. */
  if (syntaxes[syntax].types == CM_TYPE_OBJECT && type == CM_TYPE_ARRAY && value->child == NULL) return NULL;
  const bool is_negative_count = syntax == CM_SYNTAX_COUNT && value->valuedouble < 0;
  return (type & syntaxes[syntax].types) != 0 && !is_negative_count ? NULL : syntaxes[syntax].fault;
}

cm_draft cm_draft_named(const char *uri) {
  if (strstr(uri, "/draft-03/") != NULL || strstr(uri, "/draft-04/") != NULL) return CM_DRAFT_4;
  if (strstr(uri, "/draft-0") != NULL) return CM_DRAFT_7;
  return strstr(uri, "/2019-09/") != NULL ? CM_DRAFT_2019 : CM_DRAFT_2020;
}
