/* One spelling for each JSON value, so that values can be compared and sorted as bytes. */
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

static int compare_keys(const void *a, const void *b) {
  return strcmp((*(const cm_json *const *)a)->string, (*(const cm_json *const *)b)->string);
}

/* A tree's strings hold no NUL, so that ends one. */
static void add_string(cm_buffer *out, const char *string) {
  cm_buffer_add_string(out, "\"");
  cm_buffer_add(out, (cm_text){string, strlen(string) + 1});
}

static void add_value(cm_buffer *out, const cm_json *value);

static void add_members(cm_buffer *out, const cm_json *object) { /* NOLINT(misc-no-recursion) */
  size_t count = 0;
  for (const cm_json *child = object->child; child != NULL; child = child->next) count++;
  const cm_json **members = cm_allocate(out->allocator, (count + 1) * sizeof(const cm_json *));
  if (members == NULL) {
    out->failed = true;
    return;
  }
  count = 0;
  for (const cm_json *child = object->child; child != NULL; child = child->next) members[count++] = child;
  qsort(members, count, sizeof(const cm_json *), compare_keys);
  for (size_t at = 0; at < count; at++) {
    add_string(out, members[at]->string);
    add_value(out, members[at]);
  }
  cm_release(out->allocator, members);
}

/* The parser has bounded the depth. */
static void add_value(cm_buffer *out, const cm_json *value) { /* NOLINT(misc-no-recursion) */
  if (cJSON_IsString(value)) {
    add_string(out, value->valuestring);
  } else if (cJSON_IsNumber(value)) {
    cm_buffer_add_string(out, "#");
    cm_buffer_add(out, (cm_text){(const char *)&value->valuedouble, sizeof value->valuedouble});
  } else if (cJSON_IsObject(value)) {
    cm_buffer_add_string(out, "{");
    add_members(out, value);
    cm_buffer_add_string(out, "}");
  } else if (cJSON_IsArray(value)) {
    cm_buffer_add_string(out, "[");
    for (const cm_json *child = value->child; child != NULL; child = child->next) add_value(out, child);
    cm_buffer_add_string(out, "]");
  } else {
    cm_buffer_add_string(out, cJSON_IsTrue(value) ? "t" : cJSON_IsFalse(value) ? "f" : "n");
  }
}

void cm_json_add_canonical(cm_buffer *out, cm_text json) {
  cm_buffer problem = {.allocator = out->allocator};
  cm_arena arena;
  cm_arena_init(&arena, out->allocator, SIZE_MAX, NULL, 0);
  const cm_json *value = NULL;
  const cm_status status = cm_json_parse(json, CM_JSON_MAX_DEPTH, &arena, &value, &problem);
  if (status == CM_OK) {
    add_value(out, value);
  } else {
    cm_buffer_add_string(out, "?");
    cm_buffer_add(out, json);
  }
  out->failed |= status == CM_NOMEM;
  cm_arena_clear(&arena);
  cm_buffer_clear(&problem);
}
