/* Puts problems into words for a model that must repair its call: where, what was expected, what came. */
#include <string.h>

#include "list.h"
#include "quote.h"

/* No further problem is begun past this length. */
#define MAX_MESSAGE_BYTES 1000
#define MAX_RULE_BYTES 200

static void say(cm_buffer *out, const char *text) { cm_buffer_add_string(out, text); }

static void say_types(cm_buffer *out, unsigned types, bool follows_values) {
  static const struct {
    unsigned types;
    const char *name;
  } names[] = {{CM_TYPE_STRING, "a string"},   {CM_TYPE_NUMBER, "a number"},  {CM_TYPE_INTEGER, "an integer"},
               {CM_TYPE_BOOLEAN, "a boolean"}, {CM_TYPE_OBJECT, "an object"}, {CM_TYPE_ARRAY, "an array"},
               {CM_TYPE_NULL, "null"}};
  if ((types & CM_TYPE_FRACTION) != 0) types |= CM_TYPE_NUMBER;
  for (size_t at = 0; at < sizeof names / sizeof *names; at++) {
    if ((types & names[at].types) != names[at].types) continue;
    types &= ~names[at].types;
    if (follows_values) say(out, types != 0 ? ", " : " or ");
    say(out, names[at].name);
    follows_values = true;
  }
}

static size_t count_choices(const cm_problem *problem) {
  size_t count = 0;
  for (size_t at = 0; at < problem->choice_count; at++) count += problem->choices[at]->count;
  return count;
}

static void say_choices(cm_validation *v, cm_buffer *out, const cm_problem *problem, const char *wanted) {
  say(out, count_choices(problem) > 1 ? "must be one of " : "must be ");
  cm_list list = {.v = v, .out = out, .wanted = wanted, .start = out->length};
  for (size_t at = 0; at < problem->choice_count; at++) {
    const cm_json *value = problem->choices[at]->first;
    for (size_t left = problem->choices[at]->count; left > 0; left--, value = value->next)
      cm_list_value(&list, value);
  }
  cm_list_end(&list);
  say_types(out, problem->types, list.count > 0);
}

static void say_allowed_names(cm_validation *v, cm_buffer *out, const cm_problem *problem) {
  cm_parts parts = {.at = {problem->node}, .count = 1};
  const bool is_unevaluated = problem->node->object == NULL || problem->node->object->additional == NULL;
  if (is_unevaluated) cm_gather_applied(v, problem->node, problem->container, &parts);
  say(out, " (allowed: ");
  cm_list list = {.v = v, .out = out, .wanted = problem->name, .start = out->length};
  for (size_t index = 0; index < parts.count; index++) {
    const cm_object_rules *rules = parts.at[index]->object;
    for (size_t at = 0; rules != NULL && at < rules->property_count; at++) {
      const cm_property *property = &rules->properties[at];
      if (property->schema != NULL && property->schema->admits != 0) cm_list_name(&list, property->name);
    }
  }
  cm_list_end(&list);
  for (size_t index = 0; index < parts.count; index++) {
    const cm_object_rules *rules = parts.at[index]->object;
    for (size_t at = 0; rules != NULL && at < rules->pattern_count && cm_list_has_room(&list); at++) {
      say(out, out->length > list.start ? ", names matching " : "names matching ");
      cm_add_regex(out, rules->patterns[at].pattern.source, CM_BRIEF_BYTES);
    }
  }
  say(out, out->length > list.start ? ")" : "no properties)");
}

static void say_unknown(cm_validation *v, cm_buffer *out, const cm_problem *problem) {
  say(out, "is not allowed");
  for (const cm_problem *earlier = v->problems; earlier < problem; earlier++) {
    if (earlier->fault == CM_FAULT_UNKNOWN && earlier->node == problem->node) return;
  }
  say_allowed_names(v, out, problem);
}

static void say_missing(cm_validation *v, cm_buffer *out, const cm_problem *problem) {
  say(out, "is required");
  if (count_choices(problem) > 0) {
    say(out, " and ");
    say_choices(v, out, problem, NULL);
  }
  if (problem->rival_count == 0) return;
  say(out, problem->rival_count > 1 ? ", or else one of " : ", or else ");
  cm_list list = {.v = v, .out = out, .start = out->length};
  for (size_t at = 0; at < problem->rival_count; at++) cm_list_name(&list, problem->rivals[at]);
  cm_list_end(&list);
}

static void say_bound(cm_buffer *out, const char *relation, cm_bound bound) {
  say(out, relation);
  say(out, bound.exclusive ? " " : "= ");
  cm_add_number(out, bound.limit);
}

static void say_pattern(cm_buffer *out, const cm_string_rules *rules) {
  say(out, "must match the pattern ");
  cm_add_regex(out, rules->pattern.source, MAX_RULE_BYTES);
  if (rules->format == NULL) return;
  say(out, " of the format ");
  cm_add_quoted(out, rules->format, CM_BRIEF_BYTES);
}

/* `must have at most 3 items`, with what they must match, and how many there are. */
static void say_count(cm_buffer *out, const cm_problem *problem, cm_range range, const char *one,
                      const char *many) {
  const bool too_few = problem->count < range.min;
  const size_t limit = too_few ? range.min : range.max;
  const char *side = too_few ? "must have at least " : "must have at most ";
  say(out, range.min == range.max ? "must have exactly " : side);
  cm_buffer_add_integer(out, limit);
  say(out, limit == 1 ? one : many);
  if (problem->fault == CM_FAULT_CONTAINED) {
    say(out, " matching ");
    cm_add_preview(out, problem->node->array->contains_source, MAX_RULE_BYTES);
  }
  say(out, ", got ");
  cm_buffer_add_integer(out, problem->count);
}

/* Returns whether the value should be shown after it. */
static bool say_expectation(cm_validation *v, cm_buffer *out, const cm_problem *problem,
                            const cm_json *value) {
  const cm_schema *node = problem->node;
  switch (problem->fault) {
    case CM_FAULT_CHOICE:
      if (problem->types == 0 && count_choices(problem) == 0) break;
      say_choices(v, out, problem, cJSON_GetStringValue(value));
      return true;
    case CM_FAULT_TOO_LOW:
      say_bound(out, "must be >", node->number->lower);
      return true;
    case CM_FAULT_TOO_HIGH:
      say_bound(out, "must be <", node->number->upper);
      return true;
    case CM_FAULT_NO_MULTIPLE:
      say(out, "must be a multiple of ");
      cm_add_number(out, node->number->multiple_of);
      return true;
    case CM_FAULT_PATTERN:
      say_pattern(out, node->string);
      return true;
    case CM_FAULT_LENGTH:
      say_count(out, problem, node->string->length, " character", " characters");
      say(out, ": ");
      cm_add_preview(out, value, CM_BRIEF_BYTES);
      return false;
    case CM_FAULT_ITEMS:
      say_count(out, problem, node->array->length, " item", " items");
      return false;
    case CM_FAULT_SIZE:
      say_count(out, problem, node->object->size, " property", " properties");
      return false;
    case CM_FAULT_CONTAINED:
      say_count(out, problem, node->array->contained, " item", " items");
      return false;
    case CM_FAULT_DUPLICATE:
      say(out, "must be unique but is a duplicate of item ");
      cm_buffer_add_integer(out, problem->count);
      return true;
    case CM_FAULT_MISSING:
      say_missing(v, out, problem);
      return false;
    case CM_FAULT_DEPENDENT:
      say(out, "is required when ");
      cm_add_quoted(out, problem->cause, CM_BRIEF_BYTES);
      say(out, " is present");
      return false;
    case CM_FAULT_UNKNOWN:
      say_unknown(v, out, problem);
      return false;
    case CM_FAULT_NEGATED:
      if (node->logic->negated_source->child == NULL) break;
      say(out, "must not match ");
      cm_add_preview(out, node->logic->negated_source, MAX_RULE_BYTES);
      return true;
    case CM_FAULT_AMBIGUOUS:
      say(out, "must match exactly one alternative but matches both oneOf/");
      cm_buffer_add_integer(out, problem->count);
      say(out, " and oneOf/");
      cm_buffer_add_integer(out, problem->other);
      return true;
  }
  say(out, "is not allowed");
  return true;
}

static void say_problem(cm_validation *v, cm_buffer *out, const cm_json *root, const cm_problem *problem) {
  const cm_json *value = problem->value;
  const bool is_absent = problem->fault == CM_FAULT_MISSING || problem->fault == CM_FAULT_DEPENDENT;
  if (problem->is_about_name) {
    say(out, "the name of ");
    v->name.valuestring = value->string;
    value = &v->name;
  }
  if (value == root && !is_absent) say(out, "the value");
  cm_add_path(out, root, problem->value);
  if (is_absent) cm_add_step(out, problem->name);
  say(out, " ");
  if (say_expectation(v, out, problem, value)) cm_add_got(out, value);
  if (problem->recurs) say(out, " (and more like it)");
}

void cm_write_problems(cm_validation *v, const cm_json *root, cm_buffer *out) {
  const size_t start = out->length;
  struct {
    size_t start;
    size_t length;
  } said[CM_MAX_PROBLEMS] = {{0}};
  for (size_t at = 0; at < v->problem_count && out->length - start < MAX_MESSAGE_BYTES; at++) {
    const size_t before = out->length;
    if (at > 0) say(out, "; ");
    said[at].start = out->length;
    say_problem(v, out, root, &v->problems[at]);
    if (out->failed) return;
    said[at].length = out->length - said[at].start;
    /* Different parts of a schema often make the same demand. */
    for (size_t earlier = 0; earlier < at && said[at].length > 0; earlier++) {
      if (said[earlier].length != said[at].length) continue;
      if (memcmp(out->data + said[earlier].start, out->data + said[at].start, said[at].length) != 0) continue;
      out->length = before;
      said[at].length = 0;
    }
  }
}
