/* Takes in the facts, calls and replies of one run, and hands each to the check that it concerns. */
#include <cJSON.h>
#include <string.h>

#include "base/hash.h"
#include "findings.h"
#include "spelling.h"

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

static size_t read_texts(const cm_json *item, cm_text *texts, size_t room) {
  size_t count = 0;
  for (; cJSON_IsString(item) && count < room; item = item->next)
    texts[count++] = cm_text_of(item->valuestring);
  return count;
}

/* Replies need not be searched for words if the program cannot write. */
static bool may_write(const cm_checks *checks, const cm_json *facts) {
  for (const cm_json *name = cm_first_in(facts, "names"); cJSON_IsString(name); name = name->next) {
    const uint32_t tool = cm_catalog_find(checks->catalog, cm_text_of(name->valuestring));
    if (tool != CM_NO_TOOL && cm_catalog_tool(checks->catalog, tool & ~CM_RAW)->write) return true;
  }
  return cJSON_IsTrue(cm_json_member(facts, "dynamic"));
}

static void take_compared(cm_literals *literals, const cm_json *use) {
  const cm_json *literal = cm_first_in(use, "literals");
  if (literal == NULL || literals->compared_key_count == CM_MAX_COMPARED) return;
  literals->compared_keys[literals->compared_key_count++] = cm_last_key(cm_json_member(use, "path"));
  for (; literal != NULL && literals->spelling_count < CM_MAX_COMPARED; literal = literal->next) {
    const uint64_t spelling = cm_spelling_of(cm_fact_text(cm_json_member(literal, "json")));
    if (spelling != 0) literals->spellings[literals->spelling_count++] = spelling;
  }
}

static void take_program(cm_checks *checks, cm_text text) {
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
    const cm_text cuts = cm_fact_text(cm_json_member(facts, "cutsText"));
    cm_words_watch(&checks->words,
                   cm_text_equal(cuts, cm_text_of("ends")) ? CM_CUTS_ENDS
                   : cuts.length > 0                       ? CM_CUTS_ANYWHERE
                                                           : CM_CUTS_NOTHING,
                   cJSON_IsTrue(cm_json_member(facts, "decodes")));
    const cm_json *phrases = cm_json_member(facts, "phrases");
    if (cJSON_IsString(phrases))
      cm_words_see(&checks->words, cm_text_of(phrases->valuestring), true, &checks->arena);
  }
  if (checks->flags & CM_CHECK_FIELDS) {
    cm_literals *literals = &checks->literals;
    literals->string_count =
        read_texts(cm_first_in(facts, "strings"), literals->strings, CM_MAX_STRING_LITERALS);
    literals->number_count =
        read_texts(cm_first_in(facts, "numbers"), literals->numbers, CM_MAX_NUMBER_LITERALS);
    checks->next_read = cm_first_in(facts, "reads");
    checks->next_use = cm_first_in(facts, "uses");
    if (checks->next_read != NULL || checks->next_use != NULL) checks->facts = facts;
    for (const cm_json *use = checks->next_use; use != NULL; use = use->next) take_compared(literals, use);
  }
}

cm_observed *cm_observed_named(const cm_checks *checks, cm_text name) {
  const uint32_t tool = cm_catalog_find(checks->catalog, name);
  cm_observed *observed = checks->observed;
  while (observed != NULL &&
         (observed->tool != tool || (tool == CM_NO_TOOL && !cm_text_equal(observed->name, name))))
    observed = observed->next;
  return observed;
}

/* NULL when there is no room for another source. Only a parser's `name` is copied. */
static cm_observed *observe(cm_checks *checks, uint32_t tool, cm_text name) {
  const bool is_parser = tool == CM_NO_TOOL;
  cm_observed **link = &checks->observed;
  for (size_t count = 1; *link != NULL; link = &(*link)->next, count++) {
    if ((*link)->tool == tool && (!is_parser || cm_text_equal((*link)->name, name))) return *link;
    if (count == MAX_OBSERVED_TOOLS) return NULL;
  }
  cm_observed *observed =
      cm_arena_take_zeroed(&checks->arena, 1, sizeof **link + (is_parser ? name.length : 0));
  if (observed == NULL) return NULL;
  observed->tool = tool;
  observed->name = is_parser ? (cm_text){memcpy(observed + 1, name.data, name.length), name.length} : name;
  return *link = observed;
}

static void take_parsed(cm_checks *checks, cm_text text) {
  const char *newline = text.length > 0 ? memchr(text.data, '\n', text.length) : NULL;
  checks->has_lost_parsed |= newline == NULL;
  if (newline == NULL || checks->facts == NULL) return;
  const cm_text name = {text.data, (size_t)(newline - text.data)};
  const cm_text json = {newline + 1, text.length - name.length - 1};
  cm_observed *observed = observe(checks, CM_NO_TOOL, name);
  if (observed == NULL) {
    checks->has_lost_parsed = true;
    return;
  }
  cm_shape_scan scan = {.arena = &checks->arena, .literals = &checks->literals};
  cm_shape_add(&observed->shape, json, &scan);
  observed->is_incomplete |= json.length == 0 || scan.ran_out;
}

void cm_checks_take_facts(cm_checks *checks, uint32_t kind, cm_text facts) {
  if (kind == CM_FACTS_PARSED) take_parsed(checks, facts);
  if (kind == CM_FACTS_PROGRAM) take_program(checks, facts);
  if (kind == CM_FACTS_LOST_VALUE && facts.length > 0) {
    checks->lost_value_length = cm_text_prefix(facts, sizeof checks->lost_value).length;
    memcpy(checks->lost_value, facts.data, checks->lost_value_length);
  }
}

bool cm_checks_admit_values(cm_checks *checks, uint32_t index, cm_buffer *message) {
  const cm_text lost = {checks->lost_value, checks->lost_value_length};
  checks->lost_value_length = 0;
  if (lost.length == 0 || index == CM_NO_TOOL || (checks->flags & CM_CHECK_TEXT) == 0) return true;
  const cm_tool *tool = cm_catalog_tool(checks->catalog, index);
  if (!tool->write) return true;
  cm_buffer_add(message, tool->id);
  cm_buffer_add_string(message, CM_REFUSED_VALUE);
  cm_buffer_add(message, lost);
  cm_buffer_add_string(message,
                       ", which would be written as no value. Probably it was computed from a missing or "
                       "unreadable value, or by dividing by zero. If no value is meant, use null.");
  return false;
}

bool cm_checks_admit(cm_checks *checks, uint32_t tool, cm_text arguments, const cm_json *tree,
                     cm_buffer *message) {
  const cm_tool *called = cm_catalog_tool(checks->catalog, tool);
  if (called->write && !cm_words_admit(&checks->words, called->id, arguments, message)) return false;
  return tree == NULL || (checks->flags & (CM_CHECK_ARGUMENTS | CM_CHECK_ARGUMENTS_STRICTLY)) == 0 ||
         cm_admit_keys(checks, tool, tree, message);
}

static void see_words(cm_checks *checks, cm_text reply) {
  checks->has_seen_reply = true;
  cm_words_see(&checks->words, reply, false, &checks->arena);
}

void cm_checks_see_error(cm_checks *checks, cm_text error) {
  if (!cm_quotes_refusal(error)) see_words(checks, error);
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
  if (index == CM_NO_TOOL || (index & CM_RAW)) return false;
  const cm_tool *tool = cm_catalog_tool(checks->catalog, index);
  return (checks->flags & CM_CHECK_SHAPES) && !tool->builtin && !describes_reply(tool->output_document);
}

bool cm_checks_see_reply(cm_checks *checks, uint32_t tool, cm_text reply, size_t max_depth) {
  see_words(checks, reply);
  const bool is_shaped = cm_is_shaped(checks, tool);
  if (!is_shaped && checks->facts == NULL) return cm_json_deeper_than(reply, max_depth);
  cm_observed *observed = observe(checks, tool, cm_catalog_tool(checks->catalog, tool & ~CM_RAW)->name);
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

bool cm_is_new_finding(cm_checks *checks, cm_observed *observed, cm_text key) {
  const uint64_t hash = cm_hash_text(key) + cm_hash_mix(cm_hash_text(observed->name));
  if (!cm_is_new_warning(checks->warned_fields, &checks->warned_field_count, hash)) return false;
  observed->is_warned_of = true;
  checks->has_new_shapes = true;
  return true;
}

bool cm_checks_next_warning(cm_checks *checks, cm_buffer *warning) {
  while (!checks->has_lost_reply && checks->warned_field_count < CM_MAX_CHECK_WARNINGS) {
    const bool is_read = checks->next_read != NULL;
    const cm_json **next = is_read ? &checks->next_read : &checks->next_use;
    const cm_json *fact = *next;
    if (fact == NULL) break;
    *next = fact->next;
    if ((is_read ? cm_warn_of_read : cm_warn_of_use)(checks, fact, warning)) return true;
  }
  return false;
}
