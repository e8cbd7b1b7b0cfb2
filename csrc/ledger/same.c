#include "same.h"

#include <cJSON.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

/* Bytes that no text of a parsed tree holds. */
#define BLANK_MARK "\xFF"
#define END_MARK "\xFE"

typedef struct maker {
  cm_key *key;
  const cm_finder *finder;
  cm_pool *pool;
  cm_buffer outline;
  size_t blank_capacity;
} maker;

cm_text cm_leaf_text(const cm_json *leaf, char digits[CM_NUMBER_BYTES]) {
  if (cJSON_IsString(leaf)) return cm_text_of(leaf->valuestring);
  if (!cJSON_IsNumber(leaf))
    return cm_text_of(cJSON_IsTrue(leaf) ? "true" : cJSON_IsFalse(leaf) ? "false" : "");
  const double number = leaf->valuedouble;
  if (number >= 0 && number < CM_MAX_EXACT_INTEGER && number == (double)(uint64_t)number) {
    char *start = digits + CM_NUMBER_BYTES;
    for (uint64_t rest = (uint64_t)number; start == digits + CM_NUMBER_BYTES || rest > 0; rest /= 10)
      *--start = (char)('0' + rest % 10);
    return (cm_text){start, (size_t)(digits + CM_NUMBER_BYTES - start)};
  }
  /* The shortest form that is exact is the one that a program writes. */
  for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
    (void)snprintf(digits, CM_NUMBER_BYTES, "%.*g", count, number);
    if (strtod(digits, NULL) == number) break;
  }
  return cm_text_of(digits);
}

uint64_t cm_path_of(uint64_t parent, const cm_json *child) {
  if (child->string == NULL) return parent;
  cm_text name = cm_text_of(child->string);
  name.length -= name.length > 1 && name.data[name.length - 1] == 's';
  return cm_hash_pair(parent, cm_hash_text(name));
}

static void add_blank(maker *work, cm_blank blank) {
  cm_key *key = work->key;
  cm_blank *blanks =
      cm_arena_grow(&work->pool->arena, key->blanks, key->blank_count, &work->blank_capacity, sizeof blank);
  work->pool->failed |= blanks == NULL;
  if (blanks == NULL) return;
  const bool resolves = blank.generated != NULL && blank.is_name;
  blank.value =
      cm_hash_text(resolves ? cm_generated_resolve(blank.generated, key->tool)->text : blank.token.text);
  key->blanks = blanks;
  blanks[key->blank_count++] = blank;
  key->exact_hash = cm_hash_pair(key->exact_hash, blank.value);
}

static void add_leaf(maker *work, const cm_json *leaf, const char *name, uint64_t path) {
  char digits[CM_NUMBER_BYTES];
  const bool is_string = cJSON_IsString(leaf);
  const cm_text text = cm_leaf_text(leaf, digits);
  cm_buffer_add_string(&work->outline, is_string ? "\"" : "#");
  const char *copied = text.data;
  cm_text rest = text;
  for (cm_token token; cm_take_token(&rest, false, &token);) {
    cm_generated *generated = cm_finder_get(work->finder, token.text);
    if (token.kind == CM_TOKEN_WORD &&
        (generated == NULL || (!is_string && generated->certainty != CM_SURELY_GENERATED)))
      continue;
    cm_buffer_add(&work->outline, (cm_text){copied, (size_t)(token.text.data - copied)});
    cm_buffer_add_string(&work->outline, BLANK_MARK);
    copied = rest.data;
    const bool is_name = cm_token_is_name(&token, cm_text_of(name), is_string ? text : (cm_text){NULL, 0});
    if (!is_string) token.text = cm_pool_copy(work->pool, token.text);
    add_blank(work, (cm_blank){.token = token, .generated = generated, .path = path, .is_name = is_name});
  }
  cm_buffer_add(&work->outline, (cm_text){copied, (size_t)(text.data + text.length - copied)});
}

static int compare_names(const void *a, const void *b) {
  return strcmp((*(const cm_json *const *)a)->string, (*(const cm_json *const *)b)->string);
}

static void add_value(maker *work, const cm_json *value, const char *name, uint64_t path);

static void add_members(maker *work, const cm_json *object, uint64_t path) { /* NOLINT(misc-no-recursion) */
  size_t count = 0;
  for (const cm_json *child = object->child; child != NULL; child = child->next) count++;
  const cm_json **members = cm_pool_take(work->pool, count, sizeof(const cm_json *));
  if (members == NULL) return;
  count = 0;
  for (const cm_json *child = object->child; child != NULL; child = child->next) members[count++] = child;
  qsort(members, count, sizeof(const cm_json *), compare_names);
  for (size_t at = 0; at < count; at++) {
    cm_buffer_add_string(&work->outline, ":");
    cm_buffer_add_string(&work->outline, members[at]->string);
    cm_buffer_add_string(&work->outline, END_MARK);
    add_value(work, members[at], members[at]->string, cm_path_of(path, members[at]));
  }
}

/* The parser has bounded the depth. NOLINTNEXTLINE(misc-no-recursion) */
static void add_value(maker *work, const cm_json *value, const char *name, uint64_t path) {
  if (cJSON_IsObject(value)) {
    cm_buffer_add_string(&work->outline, "{");
    add_members(work, value, path);
  } else if (cJSON_IsArray(value)) {
    cm_buffer_add_string(&work->outline, "[");
    for (const cm_json *child = value->child; child != NULL; child = child->next)
      add_value(work, child, name, path);
  } else {
    add_leaf(work, value, name, path);
  }
  cm_buffer_add_string(&work->outline, END_MARK);
}

void cm_key_make(cm_key *key, const cm_finder *finder, const cm_json *arguments, cm_pool *pool) {
  maker work = {.key = key, .finder = finder, .pool = pool, .outline.allocator = pool->arena.allocator};
  add_value(&work, arguments, "", 0);
  pool->failed |= work.outline.failed;
  key->outline = cm_pool_copy(pool, cm_buffer_text(&work.outline));
  key->outline_hash = cm_hash_pair(key->tool, cm_hash_text(key->outline));
  key->exact_hash = cm_hash_pair(key->exact_hash, key->outline_hash);
  cm_buffer_clear(&work.outline);
}

static bool sends_the_same(const cm_blank *blank, const cm_blank *earlier, uint64_t tool) {
  if (blank->generated == NULL || earlier->generated == NULL || !blank->is_name)
    return cm_text_equal(blank->token.text, earlier->token.text);
  return cm_generated_resolve(blank->generated, tool) == cm_generated_resolve(earlier->generated, tool);
}

bool cm_blank_is_free(const cm_blank *blank, uint64_t tool) {
  const cm_generated *generated = blank->generated;
  if (generated == NULL || !generated->is_own) return false;
  return !blank->is_name || !cm_generated_is_reference(generated, tool) || generated->stood_for_two;
}

bool cm_time_moved_with_clock(const cm_key *key, const cm_token *time, const cm_key *earlier,
                              const cm_token *earlier_time) {
  const int64_t unit = time->unit_ms > earlier_time->unit_ms ? time->unit_ms : earlier_time->unit_ms;
  const int64_t moved = time->time_ms / unit - earlier_time->time_ms / unit;
  const int64_t least = ((int64_t)key->from_ms - CM_CLOCK_SLACK_MS) / unit -
                        ((int64_t)earlier->until_ms + CM_CLOCK_SLACK_MS) / unit;
  const int64_t most = ((int64_t)key->until_ms + CM_CLOCK_SLACK_MS) / unit -
                       ((int64_t)earlier->from_ms - CM_CLOCK_SLACK_MS) / unit;
  return moved >= 0 && moved >= least && moved <= most;
}

static bool is_generated_alike(const cm_key *key, const cm_key *earlier_key, size_t at) {
  const cm_blank *blank = &key->blanks[at];
  const cm_blank *earlier = &earlier_key->blanks[at];
  const cm_generated *new_id = blank->generated;
  const cm_generated *old_id = earlier->generated;
  if (!cm_blank_is_free(blank, key->tool) || old_id == NULL || blank->token.kind != earlier->token.kind)
    return false;
  if (new_id->certainty != CM_SURELY_GENERATED && old_id->certainty != CM_SURELY_GENERATED) return false;
  if (blank->token.unit_ms != 0)
    return cm_time_moved_with_clock(key, &blank->token, earlier_key, &earlier->token);
  /* One that is in use, as a batch's is, takes the place only of one that was used in that way. */
  return new_id->first_tool == 0 || (old_id->first_tool == key->tool && !old_id->is_own &&
                                     (old_id->stood_for_by == NULL || old_id->stood_for_by == new_id));
}

static bool compare(const cm_key *key, const cm_key *earlier, bool is_exact) {
  if (key->tool != earlier->tool || key->blank_count != earlier->blank_count ||
      !cm_text_equal(key->outline, earlier->outline)) {
    return false;
  }
  for (size_t at = 0; at < key->blank_count; at++) {
    if (sends_the_same(&key->blanks[at], &earlier->blanks[at], key->tool)) continue;
    if (is_exact || !is_generated_alike(key, earlier, at)) return false;
  }
  return true;
}

bool cm_key_is_exactly(const cm_key *key, const cm_key *earlier) { return compare(key, earlier, true); }
bool cm_key_is_same(const cm_key *key, const cm_key *earlier) { return compare(key, earlier, false); }
