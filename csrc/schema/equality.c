/* Exact equality of JSON values, for `const`, `enum` and `uniqueItems`. Recurses as deep as the values nest.
 */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "validation.h"

/* Up to this many members in another order are matched by searching; more are sorted. */
#define MAX_SEARCHED_MEMBERS 16
/* Tables for short arrays need no allocation. */
#define LOCAL_SLOTS 64

static bool equal_values(cm_validation *v, const cm_json *a, const cm_json *b);

static int compare_members(const void *left, const void *right) {
  return strcmp((*(const cm_json *const *)left)->string, (*(const cm_json *const *)right)->string);
}

static const cm_json **sort_members(cm_validation *v, const cm_json *first, size_t count) {
  const cm_json **members = (const cm_json **)cm_borrow(v, count, sizeof(cm_json *));
  if (members == NULL) return NULL;
  for (size_t at = 0; at < count; at++, first = first->next) members[at] = first;
  qsort((void *)members, count, sizeof(cm_json *), compare_members);
  return members;
}

static CM_NOINLINE bool equal_when_sorted(cm_validation *v, const cm_json *a, const cm_json *b,
                                          size_t count) {
  const cm_json **left = sort_members(v, a, count);
  const cm_json **right = sort_members(v, b, count);
  if (left == NULL || right == NULL) return false;
  for (size_t at = 0; at < count; at++) {
    if (strcmp(left[at]->string, right[at]->string) != 0 || !equal_values(v, left[at], right[at]))
      return false;
  }
  return true;
}

/* `a` and `b` are the remaining members of two objects. */
static CM_NOINLINE bool equal_in_any_order(cm_validation *v, const cm_json *a, const cm_json *b) {
  size_t count = 0;
  for (const cm_json *left = a, *right = b; left != NULL || right != NULL; count++) {
    if (left == NULL || right == NULL || !cm_spend(v, 1)) return false;
    left = left->next;
    right = right->next;
  }
  if (count > MAX_SEARCHED_MEMBERS) return equal_when_sorted(v, a, b, count);
  for (; a != NULL; a = a->next) {
    const cm_json *other = b;
    while (other != NULL && strcmp(other->string, a->string) != 0) other = other->next;
    if (other == NULL || !equal_values(v, a, other)) return false;
  }
  return true;
}

static bool equal_values(cm_validation *v, const cm_json *a, const cm_json *b) {
  if (!cm_spend(v, 1) || a->type != b->type) return false;
  if (a->type == cJSON_Number) return a->valuedouble == b->valuedouble;
  if (a->type == cJSON_String) return strcmp(a->valuestring, b->valuestring) == 0;
  if (a->child != NULL && !cm_has_stack(v)) return cm_halt_too_deep(v);
  for (a = a->child, b = b->child; a != NULL && b != NULL; a = a->next, b = b->next) {
    if (a->string != NULL && strcmp(a->string, b->string) != 0) return equal_in_any_order(v, a, b);
    if (!equal_values(v, a, b)) return false;
  }
  return a == NULL && b == NULL;
}

bool cm_equal(cm_validation *v, const cm_json *a, const cm_json *b) {
  if (a->child == NULL) return equal_values(v, a, b);
  const cm_arena mark = *v->scratch;
  const bool equal = equal_values(v, a, b);
  cm_arena_rewind(v->scratch, &mark);
  return equal;
}

static bool is_in_set(cm_validation *v, const cm_value_set *set, const cm_json *value) {
  if (set->strings.size > 0 && value->type == cJSON_String) {
    return cm_map_get(&set->strings, NULL, value->valuestring) != NULL;
  }
  const cm_json *option = set->first;
  for (size_t at = 0; at < set->count; at++, option = option->next) {
    if (cm_equal(v, option, value)) return true;
  }
  return false;
}

bool cm_is_listed(cm_validation *v, const cm_value_set *set, const cm_json *value) {
  return is_in_set(v, set, value) && (set->also == NULL || is_in_set(v, set->also, value));
}

static CM_NOINLINE uint64_t hash_string(cm_validation *v, const char *string) {
  const cm_text text = cm_text_of(string);
  cm_spend_bytes(v, text.length);
  return cm_hash_text(text);
}

static CM_NOINLINE uint64_t hash_childless(cm_validation *v, const cm_json *value) {
  if (value->type == cJSON_String) return hash_string(v, value->valuestring);
  if (value->type != cJSON_Number) return cm_hash_mix((uint64_t)value->type);
  const double number = value->valuedouble == 0 ? 0 : value->valuedouble; /* -0 equals 0 */
  uint64_t bits = 0;
  memcpy(&bits, &number, sizeof bits);
  return cm_hash_mix(bits);
}

/* Remembers costly hashes, or nested arrays of unique items would be read once for each level. */
static uint64_t hash_value(cm_validation *v, const cm_json *value) {
  if (!cm_spend(v, 1) || value->child == NULL) return hash_childless(v, value);
  if (!cm_has_stack(v)) return cm_halt_too_deep(v);
  const cm_memo *known = cm_recall(v, value, NULL, NULL);
  if (known != NULL) return known->hash;
  const uint64_t start = v->work;
  uint64_t hash = (uint64_t)value->type;
  for (const cm_json *child = value->child; child != NULL && v->status == CM_OK; child = child->next) {
    const uint64_t own = hash_value(v, child);
    /* A sum, because the order of members does not matter. */
    hash = child->string != NULL ? hash + cm_hash_mix(own * 3 + hash_string(v, child->string))
                                 : cm_hash_mix(hash * 3 + own);
  }
  cm_memo *memo = cm_remember(v, value, NULL, NULL, start);
  if (memo != NULL) memo->hash = hash;
  return hash;
}

typedef struct item_table {
  const cm_json **items;
  uint32_t *hashes;
  cm_hash_slot *slots;
  size_t count;
  size_t mask;
} item_table;

static bool check_unique_in(cm_validation *v, const cm_schema *node, const cm_json *array,
                            const item_table *table) {
  const cm_json *item = array->child;
  for (size_t index = 0; index < table->count; index++, item = item->next) {
    table->items[index] = item;
    /* Salted with an address, so that a program cannot easily aim different hashes at one slot. */
    table->hashes[index] = (uint32_t)cm_hash_mix(hash_value(v, item) ^ (uintptr_t)array);
    if (v->status != CM_OK) return false;
  }
  for (uint32_t index = 0; index < table->count && cm_spend(v, 1); index++) {
    if (index + CM_PREFETCH_DISTANCE < table->count) {
      __builtin_prefetch(&table->slots[table->hashes[index + CM_PREFETCH_DISTANCE] & table->mask]);
    }
    const uint32_t hash = table->hashes[index];
    size_t at = hash & table->mask;
    for (; table->slots[at].position != 0 && cm_spend(v, 1); at = (at + 1) & table->mask) {
      const uint32_t earlier = table->slots[at].position - 1;
      if (table->slots[at].hash == hash && cm_equal(v, table->items[earlier], table->items[index])) {
        return cm_fail(v, CM_FAULT_DUPLICATE, node, table->items[index], earlier);
      }
    }
    table->slots[at] = (cm_hash_slot){hash, index + 1};
  }
  return v->status == CM_OK;
}

bool cm_check_unique(cm_validation *v, const cm_schema *node, const cm_json *array) {
  const size_t count = cm_child_count(array);
  if (count < 2) return true;
  size_t size = 1;
  while (size < count + count / 2) size *= 2;
  if (size <= LOCAL_SLOTS) {
    const cm_json *items[LOCAL_SLOTS];
    uint32_t hashes[LOCAL_SLOTS];
    cm_hash_slot slots[LOCAL_SLOTS] = {{0}};
    return check_unique_in(v, node, array, &(item_table){items, hashes, slots, count, size - 1});
  }
  const cm_arena mark = *v->scratch;
  item_table table = {.count = count, .mask = size - 1};
  table.items = (const cm_json **)cm_borrow(v, count, sizeof(cm_json *));
  table.hashes = cm_borrow(v, count, sizeof *table.hashes);
  table.slots = cm_borrow(v, size, sizeof *table.slots);
  const bool unique = v->status == CM_OK && check_unique_in(v, node, array, &table);
  cm_arena_rewind(v->scratch, &mark);
  return unique;
}
