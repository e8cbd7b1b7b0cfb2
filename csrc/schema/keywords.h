/* The keywords that bear on validation. Any other member of a schema is an annotation. */
#ifndef CM_SCHEMA_KEYWORDS_H
#define CM_SCHEMA_KEYWORDS_H

#include "json/json.h"

typedef enum cm_draft { CM_DRAFT_4, CM_DRAFT_7, CM_DRAFT_2019, CM_DRAFT_2020 } cm_draft;

/* What a keyword's value must be. */
typedef enum cm_syntax {
  CM_SYNTAX_ANY,
  CM_SYNTAX_BOOLEAN,
  CM_SYNTAX_STRING,
  CM_SYNTAX_NUMBER,
  CM_SYNTAX_NUMBER_OR_FLAG,
  CM_SYNTAX_COUNT,
  CM_SYNTAX_ARRAY,
  CM_SYNTAX_ARRAY_OR_FLAG,
  CM_SYNTAX_MAP,
  CM_SYNTAX_SCHEMA, /* this syntax and those after it hold subschemas */
  CM_SYNTAX_SCHEMA_OR_LIST,
  CM_SYNTAX_SCHEMA_LIST,
  CM_SYNTAX_SCHEMA_MAP
} cm_syntax;

/* Which of a node's rules it belongs to. */
typedef enum cm_group {
  CM_GROUP_DEFINITIONS,
  CM_GROUP_TYPE,
  CM_GROUP_VALUES,
  CM_GROUP_NUMBER,
  CM_GROUP_STRING,
  CM_GROUP_ARRAY,
  CM_GROUP_OBJECT,
  CM_GROUP_LOGIC
} cm_group;

/* Sorted by name. The last column is the first draft in which the keyword is read. */
// clang-format off
#define CM_KEYWORDS(X)                                                                  \
  X(DEFS,                   "$defs",                 SCHEMA_MAP,     DEFINITIONS, 4)    \
  X(DYNAMIC_REF,            "$dynamicRef",           STRING,         LOGIC,       2020) \
  X(RECURSIVE_REF,          "$recursiveRef",         STRING,         LOGIC,       2019) \
  X(REF,                    "$ref",                  STRING,         LOGIC,       4)    \
  X(ADDITIONAL_ITEMS,       "additionalItems",       SCHEMA,         ARRAY,       4)    \
  X(ADDITIONAL_PROPERTIES,  "additionalProperties",  SCHEMA,         OBJECT,      4)    \
  X(ALL_OF,                 "allOf",                 SCHEMA_LIST,    LOGIC,       4)    \
  X(ANY_OF,                 "anyOf",                 SCHEMA_LIST,    LOGIC,       4)    \
  X(CONST,                  "const",                 ANY,            VALUES,      4)    \
  X(CONTAINS,               "contains",              SCHEMA,         ARRAY,       4)    \
  X(DEFINITIONS,            "definitions",           SCHEMA_MAP,     DEFINITIONS, 4)    \
  X(DEPENDENCIES,           "dependencies",          SCHEMA_MAP,     LOGIC,       4)    \
  X(DEPENDENT_REQUIRED,     "dependentRequired",     MAP,            LOGIC,       2019) \
  X(DEPENDENT_SCHEMAS,      "dependentSchemas",      SCHEMA_MAP,     LOGIC,       2019) \
  X(ELSE,                   "else",                  SCHEMA,         LOGIC,       4)    \
  X(ENUM,                   "enum",                  ARRAY,          VALUES,      4)    \
  X(EXCLUSIVE_MAXIMUM,      "exclusiveMaximum",      NUMBER_OR_FLAG, NUMBER,      4)    \
  X(EXCLUSIVE_MINIMUM,      "exclusiveMinimum",      NUMBER_OR_FLAG, NUMBER,      4)    \
  X(IF,                     "if",                    SCHEMA,         LOGIC,       4)    \
  X(ITEMS,                  "items",                 SCHEMA_OR_LIST, ARRAY,       4)    \
  X(MAX_CONTAINS,           "maxContains",           COUNT,          ARRAY,       2019) \
  X(MAX_ITEMS,              "maxItems",              COUNT,          ARRAY,       4)    \
  X(MAX_LENGTH,             "maxLength",             COUNT,          STRING,      4)    \
  X(MAX_PROPERTIES,         "maxProperties",         COUNT,          OBJECT,      4)    \
  X(MAXIMUM,                "maximum",               NUMBER,         NUMBER,      4)    \
  X(MIN_CONTAINS,           "minContains",           COUNT,          ARRAY,       2019) \
  X(MIN_ITEMS,              "minItems",              COUNT,          ARRAY,       4)    \
  X(MIN_LENGTH,             "minLength",             COUNT,          STRING,      4)    \
  X(MIN_PROPERTIES,         "minProperties",         COUNT,          OBJECT,      4)    \
  X(MINIMUM,                "minimum",               NUMBER,         NUMBER,      4)    \
  X(MULTIPLE_OF,            "multipleOf",            NUMBER,         NUMBER,      4)    \
  X(NOT,                    "not",                   SCHEMA,         LOGIC,       4)    \
  X(NULLABLE,               "nullable",              BOOLEAN,        TYPE,        4)    \
  X(ONE_OF,                 "oneOf",                 SCHEMA_LIST,    LOGIC,       4)    \
  X(PATTERN,                "pattern",               STRING,         STRING,      4)    \
  X(PATTERN_PROPERTIES,     "patternProperties",     SCHEMA_MAP,     OBJECT,      4)    \
  X(PREFIX_ITEMS,           "prefixItems",           SCHEMA_LIST,    ARRAY,       2020) \
  X(PROPERTIES,             "properties",            SCHEMA_MAP,     OBJECT,      4)    \
  X(PROPERTY_NAMES,         "propertyNames",         SCHEMA,         OBJECT,      4)    \
  X(REQUIRED,               "required",              ARRAY_OR_FLAG,  OBJECT,      4)    \
  X(THEN,                   "then",                  SCHEMA,         LOGIC,       4)    \
  X(TYPE,                   "type",                  ANY,            TYPE,        4)    \
  X(UNEVALUATED_ITEMS,      "unevaluatedItems",      SCHEMA,         LOGIC,       2019) \
  X(UNEVALUATED_PROPERTIES, "unevaluatedProperties", SCHEMA,         LOGIC,       2019) \
  X(UNIQUE_ITEMS,           "uniqueItems",           BOOLEAN,        ARRAY,       4)
// clang-format on

#define CM_KEYWORD_ENUMERATOR(id, name, syntax, group, since) CM_KW_##id,
typedef enum cm_keyword_id { CM_KEYWORDS(CM_KEYWORD_ENUMERATOR) CM_KEYWORD_COUNT } cm_keyword_id;
#undef CM_KEYWORD_ENUMERATOR

typedef struct cm_keyword {
  const char *name;
  cm_keyword_id id;
  cm_syntax syntax;
  cm_group group;
  cm_draft since;
} cm_keyword;

/* NULL for an annotation. */
const cm_keyword *cm_find_keyword(const char *name, cm_draft draft);

/* NULL when `value` has the syntax; otherwise what it must be, such as "must be a number". */
const char *cm_syntax_fault(cm_syntax syntax, const cm_json *value);

/* The draft that a `$schema` string names. One that we do not know is read as 2020-12. */
cm_draft cm_draft_named(const char *uri);

#endif
