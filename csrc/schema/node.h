/* The compiled form of a schema: a graph of nodes, each with the rules for the kinds of value that it
 * constrains. Drafts and older spellings are gone by this point. Names are in tree form (json_text.h). */
#ifndef CM_SCHEMA_NODE_H
#define CM_SCHEMA_NODE_H

#include <cJSON.h>

#include "map.h"
#include "schema.h"

enum {
  CM_TYPE_OBJECT = 1,
  CM_TYPE_ARRAY = 2,
  CM_TYPE_STRING = 4,
  CM_TYPE_INTEGER = 8,
  CM_TYPE_FRACTION = 16,
  CM_TYPE_BOOLEAN = 32,
  CM_TYPE_NULL = 64,
  CM_TYPE_NUMBER = CM_TYPE_INTEGER | CM_TYPE_FRACTION,
  CM_TYPE_CONTAINER = CM_TYPE_OBJECT | CM_TYPE_ARRAY,
  CM_TYPE_ANY = 127
};

/* Up to this many names are searched in order; more get an index. */
#define CM_MAX_UNINDEXED 8

typedef struct cm_range {
  size_t min;
  size_t max;
} cm_range;

typedef struct cm_schema_list {
  cm_schema **at;
  size_t count;
} cm_schema_list;

/* `enum` or `const`: `count` siblings, starting at `first`. */
typedef struct cm_value_set {
  const cm_json *first;
  size_t count;
  cm_map strings;
  const struct cm_value_set *also; /* when a schema has both keywords */
} cm_value_set;

typedef struct cm_bound {
  double limit;
  bool exclusive;
} cm_bound;

typedef struct cm_number_rules {
  cm_bound lower;
  cm_bound upper;
  double multiple_of; /* 0 for none */
} cm_number_rules;

typedef struct cm_pattern {
  const char *source; /* NULL for none */
  cm_text text;       /* as the engine takes it */
} cm_pattern;

typedef struct cm_string_rules {
  cm_range length;
  cm_pattern pattern;
  const char *format; /* only to say what the pattern is for */
} cm_string_rules;

typedef struct cm_array_rules {
  cm_range length;
  cm_schema_list prefix;
  cm_schema *rest;
  cm_schema *contains;
  const cm_json *contains_source;
  cm_range contained;
  bool contains_evaluates; /* since 2020-12 */
  bool unique;
} cm_array_rules;

typedef struct cm_property {
  const char *name;
  cm_schema *schema; /* NULL when the name is only required */
  bool required;
} cm_property;

typedef struct cm_pattern_property {
  cm_pattern pattern;
  cm_schema *schema;
} cm_pattern_property;

/* What an object that has `name` must also satisfy: a schema, or else an array of required names. */
typedef struct cm_dependency {
  const char *name;
  cm_schema *schema;
  const cm_json *required;
} cm_dependency;

typedef struct cm_object_rules {
  cm_range size;
  cm_property *properties;
  size_t property_count;
  size_t required_count;
  cm_map index;
  const cm_property *tag; /* has one legal value, so it rules out a union's branch quickly */
  cm_pattern_property *patterns;
  size_t pattern_count;
  cm_schema *additional;
  cm_schema *names;
} cm_object_rules;

/* Subschemas that apply to the value itself, and the keywords that depend on what those evaluated. */
typedef struct cm_logic_rules {
  cm_schema_list all_of; /* a static reference is one of these */
  cm_schema_list any_of;
  cm_schema_list one_of;
  bool may_overlap; /* `one_of` passes when several of its branches do */
  cm_schema *negated;
  const cm_json *negated_source;
  cm_schema *condition;
  cm_schema *then;
  cm_schema *otherwise;
  cm_dependency *dependencies;
  size_t dependency_count;
  const char *dynamic_name;
  cm_schema *dynamic_default;
  cm_schema *unevaluated_items;
  cm_schema *unevaluated_properties;
} cm_logic_rules;

/* The dynamic anchors of one schema resource. `$recursiveAnchor` is the one with the empty name. */
typedef struct cm_dynamic_anchor {
  const char *name;
  cm_schema *schema;
  struct cm_dynamic_anchor *next;
} cm_dynamic_anchor;

/* Which decimal strings count as the integer that they spell. */
enum { CM_DIGITS_NONE, CM_DIGITS_LONG, CM_DIGITS_ANY };

struct cm_schema {
  uint8_t types;  /* by `type`; 0 for the schema `false` */
  uint8_t admits; /* no value of another type can pass, going by subschemas too */
  bool nullable;
  bool only_all_of; /* nothing else constrains the value */
  bool only_union;  /* nothing but `type` and one `anyOf` or `oneOf` does */
  uint8_t digits;
  uint8_t link_state;
  const cm_schema *identity; /* set when references lead here, so that verdicts are worth remembering */
  const cm_dynamic_anchor *anchors;
  const cm_value_set *values;
  const cm_number_rules *number;
  const cm_string_rules *string;
  cm_array_rules *array;
  cm_object_rules *object;
  cm_logic_rules *logic;
};

/* Exactly one CM_TYPE_ bit. */
unsigned cm_type_of(const cm_json *value);
size_t cm_child_count(const cm_json *container);
const cm_property *cm_find_property(const cm_object_rules *rules, const char *name);

/* Of a node that is `only_union`. */
static inline const cm_schema_list *cm_branches_of(const cm_schema *node) {
  return node->logic->any_of.count > 0 ? &node->logic->any_of : &node->logic->one_of;
}

/* A node and those that `$ref` and `allOf` join to it, as far as messages look. */
#define CM_MAX_PARTS 16
typedef struct cm_parts {
  const cm_schema *at[CM_MAX_PARTS];
  size_t count;
} cm_parts;

/* Adds `node`, which may be NULL, and those joined to it, while there is room. */
void cm_add_parts(cm_parts *parts, const cm_schema *node);

#endif
