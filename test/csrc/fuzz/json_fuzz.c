/* Any bytes as JSON. What the pre-pass accepts, cJSON must parse, to the depth that both checks report. */
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "json/json.h"

#define MAX_DEPTH 64

static void expect(bool condition) {
  if (!condition) abort();
}

/* Also checks, the slow way, that no object has a key twice. */
static size_t depth_of(const cm_json *value) {
  size_t depth = 0;
  for (const cm_json *child = value->child; child != NULL; child = child->next) {
    expect(child->string == NULL || cm_json_member(value, child->string) == child);
    const size_t below = depth_of(child);
    if (below > depth) depth = below;
  }
  return depth + (cJSON_IsArray(value) || cJSON_IsObject(value));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const cm_text text = {(const char *)data, size};
  cm_arena arena;
  cm_buffer problem;
  cm_arena_init(&arena, &cm_system_allocator, SIZE_MAX, NULL, 0);
  cm_buffer_init(&problem, &cm_system_allocator);

  const cm_status checked = cm_json_check(text, MAX_DEPTH, &arena, &problem);
  expect(arena.taken == 0 && (checked == CM_INVALID) == (problem.length > 0));
  const bool too_deep = cm_json_deeper_than(text, MAX_DEPTH);
  expect(checked == CM_INVALID || too_deep == (checked == CM_TOO_DEEP));

  const cm_json *value = NULL;
  expect(cm_json_parse(text, MAX_DEPTH, &arena, &value, &problem) == checked);
  if (checked == CM_OK) {
    const size_t depth = depth_of(value);
    expect(!cm_json_deeper_than(text, depth) && (depth == 0 || cm_json_deeper_than(text, depth - 1)));
    cm_json_add_text(&problem, value);
    expect(problem.length <= size);
  }
  cm_buffer_clear(&problem);
  cm_arena_clear(&arena);
  return 0;
}
