#include <cJSON.h>
#include <string.h>

#include "state.h"

/* Room for about ten thousand places in replies, besides the facts. */
#define MAX_BYTES ((size_t)2 << 20)
#define MAX_FACTS_DEPTH 10
/* The search for a tool's replies is linear. */
#define MAX_OBSERVED_TOOLS 256

cm_checks *cm_checks_new(const cm_allocator *allocator, const cm_catalog *catalog, uint32_t flags) {
  cm_checks *checks = cm_allocate(allocator, sizeof *checks);
  if (checks == NULL) return NULL;
  *checks = (cm_checks){.catalog = catalog, .flags = flags};
  cm_arena_init(&checks->arena, allocator, MAX_BYTES, NULL, 0);
  return checks;
}

void cm_checks_free(cm_checks *checks) {
  if (checks == NULL) return;
  const cm_allocator *allocator = checks->arena.allocator;
  cm_arena_clear(&checks->arena);
  cm_release(allocator, checks);
}

static const cm_json *first_in(const cm_json *facts, const char *key) {
  const cm_json *list = cm_json_member(facts, key);
  return cJSON_IsArray(list) ? list->child : NULL;
}

static size_t read_texts(const cm_json *item, cm_text *texts, size_t room) {
  size_t count = 0;
  for (; cJSON_IsString(item) && count < room; item = item->next)
    texts[count++] = cm_text_of(item->valuestring);
  return count;
}

/* Replies need not be searched for words if the program cannot write. */
static bool may_write(const cm_checks *checks, const cm_json *facts) {
  for (const cm_json *name = first_in(facts, "names"); cJSON_IsString(name); name = name->next) {
    const uint32_t tool = cm_catalog_find(checks->catalog, cm_text_of(name->valuestring));
    if (tool != CM_NO_TOOL && cm_catalog_tool(checks->catalog, tool)->write) return true;
  }
  return cJSON_IsTrue(cm_json_member(facts, "dynamic"));
}

void cm_checks_set_facts(cm_checks *checks, cm_text text) {
  if (checks->has_facts || checks->has_seen_reply || (checks->flags & (CM_CHECK_TEXT | CM_CHECK_FIELDS)) == 0)
    return;
  checks->has_facts = true;
  const cm_json *facts = NULL;
  const cm_arena mark = checks->arena;
  cm_buffer problem;
  cm_buffer_init(&problem, checks->arena.allocator);
  const cm_status status = cm_json_parse(text, MAX_FACTS_DEPTH, &checks->arena, &facts, &problem);
  cm_buffer_clear(&problem);
  if (status != CM_OK) {
    cm_arena_rewind(&checks->arena, &mark);
    return;
  }
  if ((checks->flags & CM_CHECK_TEXT) && may_write(checks, facts)) {
    checks->watched_words = CM_ALL_WORDS;
    for (const cm_json *word = first_in(facts, "words"); cJSON_IsString(word); word = word->next)
      checks->watched_words &= ~cm_words_in(cm_text_of(word->valuestring), CM_ALL_WORDS);
  }
  if (checks->flags & CM_CHECK_FIELDS) {
    cm_literals *literals = &checks->literals;
    literals->string_count =
        read_texts(first_in(facts, "strings"), literals->strings, CM_MAX_STRING_LITERALS);
    literals->number_count =
        read_texts(first_in(facts, "numbers"), literals->numbers, CM_MAX_NUMBER_LITERALS);
    checks->next_read = first_in(facts, "reads");
  }
}

bool cm_checks_admit(cm_checks *checks, uint32_t tool, cm_text arguments, const cm_json *tree,
                     cm_buffer *message) {
  if (cm_catalog_tool(checks->catalog, tool)->write && !cm_admit_words(checks, tool, arguments, message))
    return false;
  return tree == NULL || (checks->flags & (CM_CHECK_ARGUMENTS | CM_CHECK_ARGUMENTS_STRICTLY)) == 0 ||
         cm_admit_keys(checks, tool, tree, message);
}

void cm_checks_see_text(cm_checks *checks, cm_text text) {
  checks->has_seen_reply = true;
  checks->watched_words &= ~cm_words_in(text, checks->watched_words);
}

cm_observed *cm_observed_of(const cm_checks *checks, uint32_t tool) {
  cm_observed *observed = checks->observed;
  while (observed != NULL && observed->tool != tool) observed = observed->next;
  return observed;
}

/* Generators give a tool of which they know nothing a schema such as `{"type": "object"}`. */
static bool describes_reply(const cm_json *schema) {
  static const char *const KEYWORDS[] = {"properties", "items", "prefixItems", "$ref",
                                         "anyOf",      "oneOf", "allOf",       "enum"};
  for (size_t index = 0; index < sizeof KEYWORDS / sizeof *KEYWORDS; index++) {
    const cm_json *value = cm_json_member(schema, KEYWORDS[index]);
    if (cJSON_IsString(value) || (value != NULL && value->child != NULL)) return true;
  }
  const cm_json *values = cm_json_member(schema, "additionalProperties");
  const cm_json *type = cm_json_member(schema, "type");
  return (values != NULL && values->child != NULL) ||
         (cJSON_IsString(type) && strcmp(type->valuestring, "object") != 0 &&
          strcmp(type->valuestring, "array") != 0);
}

bool cm_is_shaped(const cm_checks *checks, uint32_t index) {
  const cm_tool *tool = cm_catalog_tool(checks->catalog, index);
  return (checks->flags & CM_CHECK_SHAPES) && !tool->builtin && !describes_reply(tool->output_document);
}

/* NULL when there is no room for another tool. */
static cm_observed *observe(cm_checks *checks, uint32_t tool) {
  cm_observed **link = &checks->observed;
  for (size_t count = 1; *link != NULL; link = &(*link)->next, count++) {
    if ((*link)->tool == tool) return *link;
    if (count == MAX_OBSERVED_TOOLS) return NULL;
  }
  *link = cm_arena_take_zeroed(&checks->arena, 1, sizeof **link);
  if (*link != NULL) (*link)->tool = tool;
  return *link;
}

bool cm_checks_see_reply(cm_checks *checks, uint32_t tool, cm_text reply, size_t max_depth) {
  cm_checks_see_text(checks, reply);
  const bool is_shaped = cm_is_shaped(checks, tool);
  if (!is_shaped && checks->next_read == NULL) return cm_json_deeper_than(reply, max_depth);
  cm_observed *observed = observe(checks, tool);
  if (observed == NULL) {
    checks->has_lost_reply = true;
    return cm_json_deeper_than(reply, max_depth);
  }
  cm_shape_scan scan = {.arena = &checks->arena, .literals = &checks->literals};
  cm_shape_add(&observed->shape, reply, &scan);
  checks->has_new_shapes |= is_shaped && scan.is_new;
  checks->has_lost_reply |= scan.ran_out;
  return scan.depth > max_depth;
}

bool cm_is_new_warning(uint64_t *warned, size_t *count, uint64_t hash) {
  for (size_t at = 0; at < *count; at++) {
    if (warned[at] == hash) return false;
  }
  if (*count == CM_MAX_CHECK_WARNINGS) return false;
  warned[(*count)++] = hash;
  return true;
}
