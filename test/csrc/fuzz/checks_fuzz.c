/* The checks, on lines of facts, replies and arguments. Whatever they are given, the shapes are JSON. */
#include <stdlib.h>
#include <string.h>

#include "checks/checks.h"

static const char TOOLS[] =
    "[{\"id\":\"a\",\"name\":\"a\",\"shownOutput\":{\"items\":{\"$ref\":\"#\"},\"properties\":{\"s\":{"
    "\"enum\":[\"on\"]}}}},{\"id\":\"b\",\"name\":\"b\",\"write\":true,\"input\":{\"properties\":"
    "{\"dryRun\":{},\"list\":{\"items\":{\"anyOf\":[{\"$ref\":\"#\"},{\"properties\":{\"x\":{}}}]}}}}}]";

static cm_match match(void *context, cm_text pattern, cm_text subject) {
  (void)context;
  (void)pattern;
  (void)subject;
  return CM_MATCH_YES;
}

static const cm_catalog *catalog(cm_buffer *problem) {
  static cm_catalog *compiled;
  const cm_engine engine = {match, NULL, NULL};
  if (compiled == NULL &&
      cm_catalog_new(&cm_system_allocator, cm_text_of(TOOLS), &engine, &compiled, problem) != CM_OK)
    abort();
  return compiled;
}

static cm_text take_line(cm_text *rest) {
  const char *newline = memchr(rest->data, '\n', rest->length);
  const cm_text line = {rest->data, newline != NULL ? (size_t)(newline - rest->data) : rest->length};
  const size_t taken = line.length + (newline != NULL);
  *rest = (cm_text){rest->data + taken, rest->length - taken};
  return line;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cm_buffer text = {.allocator = &cm_system_allocator};
  cm_buffer problem = {.allocator = &cm_system_allocator};
  cm_arena arena;
  cm_arena_init(&arena, &cm_system_allocator, SIZE_MAX, NULL, 0);
  const uint32_t flags =
      CM_CHECK_ARGUMENTS | CM_CHECK_TEXT | CM_CHECK_FIELDS | CM_CHECK_SHAPES | CM_CHECK_LEARN;
  cm_checks *checks = cm_checks_new(&cm_system_allocator, catalog(&problem), flags);
  cm_text rest = {(const char *)data, size};
  cm_checks_take_facts(checks, CM_FACTS_PROGRAM, take_line(&rest));

  cm_checks_take_facts(checks, CM_FACTS_PARSED, rest);

  bool is_all_json = true;
  for (uint32_t tool = 0; rest.length > 0; tool ^= 1) {
    const cm_text line = take_line(&rest);
    const cm_json *tree = NULL;
    const bool is_json = cm_json_parse(line, CM_JSON_MAX_DEPTH, &arena, &tree, &problem) == CM_OK;
    if (is_json) cm_checks_admit(checks, 1, line, tree, &text);
    cm_checks_take_facts(checks, CM_FACTS_LOST_VALUE, line);
    cm_checks_admit_values(checks, tool, &text);
    const bool is_deep = cm_checks_see_reply(checks, tool, line, 4);
    if (is_json && is_deep != cm_json_deeper_than(line, 4)) abort();
    is_all_json &= is_json;
  }
  while (cm_checks_next_warning(checks, &text)) text.length = 0;
  text.length = 0;
  if (cm_checks_add_shapes(checks, &text) && is_all_json &&
      cm_json_check(cm_buffer_text(&text), 3, &arena, &problem) != CM_OK)
    abort();

  cm_checks_free(checks);
  cm_arena_clear(&arena);
  cm_buffer_clear(&text);
  cm_buffer_clear(&problem);
  return 0;
}
