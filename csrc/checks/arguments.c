/* Keys that a tool's input schema does not declare, where it says nothing on further keys. */
#include <string.h>

#include "base/hash.h"
#include "catalog/nearest.h"
#include "schema/node.h"
#include "schema/quote.h"
#include "state.h"

/* A value to which more subschemas may apply is left alone. */
#define MAX_SCHEMAS 48
#define MAX_DEPTH 16
/* Each is compared with every declared key. */
#define MAX_UNKNOWN_KEYS 32
#define MAX_LISTED_KEYS 20

/* The subschemas that may apply to one value. A key that any of them declares is declared. */
typedef struct schemas {
  const cm_schema *at[MAX_SCHEMAS];
  size_t count;
  bool is_open; /* one of them invites keys of any name, or not all are known */
} schemas;

typedef struct walk {
  cm_checks *checks;
  uint32_t tool;
  const cm_json *root;
  cm_buffer *message;
  size_t unknown_keys;
} walk;

static void add_schema(schemas *set, const cm_schema *node, unsigned type);

static bool says_nothing_of_keys(const cm_schema *node) {
  return node->object == NULL && node->logic == NULL && node->values == NULL;
}

static void add_branches(schemas *set, const cm_schema_list *branches, unsigned type) {
  for (size_t at = 0; at < branches->count; at++) {
    const cm_schema *branch = branches->at[at];
    if ((branch->admits & type) == 0) continue;
    if (type == CM_TYPE_OBJECT ? says_nothing_of_keys(branch)
                               : branch->array == NULL && branch->logic == NULL)
      set->is_open = true;
    add_schema(set, branch, type);
  }
}

static void add_schema(schemas *set, const cm_schema *node, unsigned type) {
  if (node == NULL) return;
  for (size_t at = 0; at < set->count; at++) {
    if (set->at[at] == node) return;
  }
  if (set->count == MAX_SCHEMAS) {
    set->is_open = true;
    return;
  }
  set->at[set->count++] = node;
  const cm_logic_rules *logic = node->logic;
  if (logic == NULL) return;
  for (size_t at = 0; at < logic->all_of.count; at++) add_schema(set, logic->all_of.at[at], type);
  add_branches(set, &logic->any_of, type);
  add_branches(set, &logic->one_of, type);
  add_schema(set, logic->condition, type);
  add_schema(set, logic->then, type);
  add_schema(set, logic->otherwise, type);
  for (size_t at = 0; at < logic->dependency_count; at++)
    add_schema(set, logic->dependencies[at].schema, type);
  if (logic->dynamic_name != NULL) set->is_open = true;
}

/* Whether the schemas list an object's keys, and say nothing on further ones. One that forbids them counts
 * too: the call got this far, so the tool's own validator has the last word, and may just drop them. */
static bool lists_all_keys(const schemas *set, bool is_root) {
  bool lists_keys = false;
  for (size_t at = 0; at < set->count; at++) {
    const cm_object_rules *rules = set->at[at]->object;
    const cm_logic_rules *logic = set->at[at]->logic;
    if (logic != NULL && logic->unevaluated_properties != NULL) return false;
    if (rules == NULL) continue;
    if (rules->pattern_count > 0 || rules->names != NULL) return false;
    if (rules->additional != NULL && rules->additional->types != 0) return false;
    /* Further in, `properties: {}` is how generators write a free-form object. */
    lists_keys |=
        is_root && rules->property_count == 0 && rules->size.min == 0 && rules->size.max == SIZE_MAX;
    for (size_t index = 0; index < rules->property_count && !lists_keys; index++)
      lists_keys = rules->properties[index].schema != NULL;
  }
  return lists_keys && !set->is_open;
}

/* The declared keys that `object` lacks, one after another. Starts zeroed. */
typedef struct absent_keys {
  size_t schema;
  size_t property;
} absent_keys;

static const char *next_absent(absent_keys *keys, const schemas *set, const cm_json *object) {
  for (; keys->schema < set->count; keys->schema++, keys->property = 0) {
    const cm_object_rules *rules = set->at[keys->schema]->object;
    while (rules != NULL && keys->property < rules->property_count) {
      const char *name = rules->properties[keys->property++].name;
      if (cm_json_member(object, name) == NULL) return name;
    }
  }
  return NULL;
}

static void add_advice(cm_buffer *message, const schemas *set, const cm_json *object, const char *key) {
  cm_nearest nearest = cm_nearest_to(cm_text_of(key));
  absent_keys keys = {0};
  for (const char *name = NULL; (name = next_absent(&keys, set, object)) != NULL;)
    cm_nearest_consider(&nearest, cm_text_of(name));
  if (nearest.name.data != NULL) {
    cm_buffer_add_string(message, " Did you mean ");
    cm_add_quoted(message, nearest.name.data, CM_BRIEF_BYTES);
    cm_buffer_add_string(message, "?");
    return;
  }
  keys = (absent_keys){0};
  size_t listed = 0;
  for (const char *name = NULL;
       listed <= MAX_LISTED_KEYS && (name = next_absent(&keys, set, object)) != NULL;) {
    cm_buffer_add_string(message, listed == 0 ? " Its other keys are " : ", ");
    if (listed++ == MAX_LISTED_KEYS) {
      cm_buffer_add_string(message, "…");
    } else {
      cm_add_quoted(message, name, CM_BRIEF_BYTES);
    }
  }
  cm_buffer_add_string(message, listed > 0 ? "." : " It has no other keys.");
}

static bool is_misspelt(const schemas *set, const cm_json *object, const char *key) {
  absent_keys keys = {0};
  for (const char *name = NULL; (name = next_absent(&keys, set, object)) != NULL;) {
    if (cm_is_respelling(cm_text_of(key), cm_text_of(name))) return true;
  }
  return false;
}

static bool admit_unknown(walk *w, const schemas *set, const cm_json *object, const cm_json *member) {
  if (w->unknown_keys++ >= MAX_UNKNOWN_KEYS) return true;
  cm_checks *checks = w->checks;
  cm_buffer *message = w->message;
  const bool refused =
      (checks->flags & CM_CHECK_ARGUMENTS_STRICTLY) != 0 || is_misspelt(set, object, member->string);
  const uint64_t hash = cm_hash_text(cm_text_of(member->string)) + w->tool;
  if (!refused && !cm_is_new_warning(checks->warned_keys, &checks->warned_key_count, hash)) return true;

  if (refused) message->length = 0;
  if (message->length > 0) cm_buffer_add_string(message, " ");
  cm_buffer_add(message, cm_catalog_tool(checks->catalog, w->tool)->id);
  cm_buffer_add_string(message, ": ");
  cm_add_path(message, w->root, member);
  cm_buffer_add_string(message, refused ? " is not a key of its input, so the tool did not run."
                                        : " is not a key of its input, so it probably had no effect.");
  add_advice(message, set, object, member->string);
  return !refused;
}

/* Gathers the schemas of a member or an element in `inner`. Returns whether any schema names the member. */
static bool descend(const schemas *outer, const cm_json *child, size_t index, schemas *inner) {
  const unsigned type = cm_type_of(child);
  bool is_declared = false;
  inner->count = 0;
  inner->is_open = outer->is_open;
  for (size_t at = 0; at < outer->count; at++) {
    const cm_schema *node = outer->at[at];
    const cm_schema *schema = NULL;
    if (child->string != NULL && node->object != NULL) {
      const cm_property *property = cm_find_property(node->object, child->string);
      is_declared |= property != NULL;
      schema = property != NULL ? property->schema : node->object->additional;
      inner->is_open |= node->object->pattern_count > 0;
    } else if (child->string == NULL && node->array != NULL) {
      schema = index < node->array->prefix.count ? node->array->prefix.at[index] : node->array->rest;
    }
    if (schema == NULL || (type & CM_TYPE_CONTAINER) == 0 || (schema->admits & type) == 0) continue;
    /* In another branch of a union, the same member may be free-form. */
    if (type == CM_TYPE_OBJECT && says_nothing_of_keys(schema)) inner->is_open = true;
    add_schema(inner, schema, type);
  }
  return is_declared;
}

static bool admit_children(walk *w, const schemas *set, const cm_json *value, size_t depth) {
  if (set->count == 0 || set->is_open || depth == MAX_DEPTH) return true;
  const bool is_listed = cJSON_IsObject(value) && lists_all_keys(set, depth == 0);
  schemas inner;
  size_t index = 0;
  for (const cm_json *child = value->child; child != NULL; child = child->next) {
    const bool is_declared = descend(set, child, index++, &inner);
    if (is_listed && !is_declared && !admit_unknown(w, set, value, child)) return false;
    if (child->child != NULL && !admit_children(w, &inner, child, depth + 1)) return false;
  }
  return true;
}

bool cm_admit_keys(cm_checks *checks, uint32_t tool, const cm_json *arguments, cm_buffer *message) {
  if (arguments->child == NULL) return true;
  walk w = {checks, tool, arguments, message, 0};
  schemas set = {.count = 0};
  add_schema(&set, cm_catalog_tool(checks->catalog, tool)->input, cm_type_of(arguments));
  return admit_children(&w, &set, arguments, 0);
}
