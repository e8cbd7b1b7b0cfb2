/* Checks one value against one node. Frames are kept small and calls are in tail position where they can be,
 * because a recursive schema repeats them for every level of the value. */
#include <limits.h>
#include <string.h>

#include "validation.h"

/* WebAssembly's calls use the engine's own stack, about 1 MB, which cannot be measured from inside. */
#ifdef __wasm__
#define MAX_FRAMES 5200
#else
#define MAX_FRAMES UINT_MAX
#endif

/* Holds the marks, scopes and first remembered results of an ordinary value. */
#define LOCAL_BYTES 2048

static CM_NOINLINE bool fail_choice(cm_validation *v, const cm_schema *node, const cm_json *value) {
  cm_problem *problem = cm_report(v, CM_FAULT_CHOICE, node, value, NULL);
  if (problem == NULL) return false;
  problem->types = (node->values != NULL ? 0U : node->types) | (node->nullable ? CM_TYPE_NULL : 0U);
  problem->choices = &node->values;
  problem->choice_count = node->values != NULL;
  return false;
}

static CM_INLINE bool check_own_rules(cm_validation *v, const cm_schema *node, const cm_json *value,
                                      cm_marks marks, unsigned frames) {
  switch (value->type) {
    case cJSON_Object:
      return node->object == NULL || cm_check_object(v, node, value, marks, frames);
    case cJSON_Array:
      return node->array == NULL || cm_check_array(v, node, value, marks, frames);
    case cJSON_String:
      return node->string == NULL || cm_check_string(v, node, value);
    case cJSON_Number:
      return node->number == NULL || cm_check_number(v, node, value);
    default:
      return true;
  }
}

static CM_NOINLINE bool check_own_rules_and_logic(cm_validation *v, const cm_schema *node,
                                                  const cm_json *value, cm_marks marks, unsigned frames) {
  if (check_own_rules(v, node, value, marks, frames))
    return cm_check_logic(v, node, value, marks, frames + 1);
  if (v->quiet == 0) cm_check_logic(v, node, value, marks, frames + 1);
  return false;
}

static CM_INLINE bool check_rules(cm_validation *v, const cm_schema *node, const cm_json *value,
                                  cm_marks marks, unsigned frames) {
  if (node->logic == NULL) return check_own_rules(v, node, value, marks, frames);
  if (node->only_union) return cm_check_union(v, node, value, marks, frames, cm_branches_of(node));
  return check_own_rules_and_logic(v, node, value, marks, frames + 1);
}

static bool has_unevaluated(const cm_schema *node, const cm_json *value) {
  if (node->logic == NULL || value->child == NULL) return false;
  return (value->type == cJSON_Array ? node->logic->unevaluated_items
                                     : node->logic->unevaluated_properties) != NULL;
}

static void merge_marks(cm_validation *v, cm_marks into, const uint32_t *from) {
  if (into == 0) return;
  for (size_t word = 1; word <= from[0]; word++) v->marks[into + word] |= from[word];
  cm_spend_bytes(v, from[0] * sizeof *from);
}

/* A key under `propertyNames` has no node of its own, so a string goes by its characters' address. */
static const void *subject_of(const cm_json *value) {
  return value->type == cJSON_String ? (const void *)value->valuestring : (const void *)value;
}

static CM_NOINLINE void remember_verdict(cm_validation *v, const cm_schema *node, const cm_json *value,
                                         cm_marks marks, bool passed, uint64_t start) {
  cm_memo *memo = cm_remember(v, subject_of(value), node->identity, v->scope, start);
  if (memo == NULL) return;
  memo->passed = passed;
  memo->reach = v->reach;
  if (!passed || marks == 0) return;
  const size_t words = (size_t)v->marks[marks] + 1;
  uint32_t *copy = cm_keep(v, words, sizeof *copy);
  if (copy != NULL) memo->marks = memcpy(copy, &v->marks[marks], words * sizeof *copy);
}

/* What a node evaluates counts for the enclosing ones only if it passes, so it gets marks of its own. */
static CM_NOINLINE bool check_with_marks(cm_validation *v, const cm_schema *node, const cm_json *value,
                                         cm_marks outer, unsigned frames) {
  const uint64_t start = v->work;
  const size_t count = outer != 0 ? (size_t)v->marks[outer] * 32 : cm_child_count(value);
  if (outer == 0) cm_spend(v, count);
  const cm_marks marks = cm_push_marks(v, (count + 31) / 32);
  if (marks == 0) return false;
  /* After another failure, what is left unevaluated says nothing about the mistake. */
  const bool passed = check_rules(v, node, value, marks, frames) &&
                      (!has_unevaluated(node, value) || cm_check_unevaluated(v, node, value, marks, frames));
  if (passed) merge_marks(v, outer, &v->marks[marks]);
  if (node->identity != NULL) remember_verdict(v, node, value, marks, passed, start);
  v->marks_used = marks;
  return passed;
}

static CM_NOINLINE bool check_and_remember(cm_validation *v, const cm_schema *node, const cm_json *value,
                                           unsigned frames) {
  const uint64_t start = v->work;
  const bool passed = check_rules(v, node, value, 0, frames);
  remember_verdict(v, node, value, 0, passed, start);
  return passed;
}

/* Only references let a node meet the same value twice, so remembering their targets' verdicts keeps the time
 * polynomial in the schema and linear in the value. */
static CM_INLINE bool check_in_scope(cm_validation *v, const cm_schema *node, const cm_json *value,
                                     cm_marks marks, unsigned frames) {
  const cm_memo *memo =
      node->identity != NULL ? cm_recall(v, subject_of(value), node->identity, v->scope) : NULL;
  if (memo != NULL && !memo->passed && v->quiet > 0) {
    v->reach = memo->reach;
    return false;
  }
  if (memo != NULL && memo->passed && (marks == 0 || memo->marks != NULL)) {
    merge_marks(v, marks, memo->marks);
    return true;
  }
  if (marks != 0 || has_unevaluated(node, value)) return check_with_marks(v, node, value, marks, frames + 1);
  if (node->identity != NULL) return check_and_remember(v, node, value, frames + 1);
  return check_rules(v, node, value, 0, frames);
}

static CM_NOINLINE bool check_in_wider_scope(cm_validation *v, const cm_schema *node, const cm_json *value,
                                             cm_marks marks, unsigned frames) {
  cm_scope *outer = v->scope;
  const bool passed = cm_enter_scope(v, node->anchors) && check_in_scope(v, node, value, marks, frames);
  v->scope = outer;
  return passed;
}

bool cm_check(cm_validation *v, const cm_schema *node, const cm_json *value, cm_marks marks,
              unsigned frames) {
  if (!cm_spend(v, 1)) return false;
  const unsigned type = cm_type_of(value);
  if (type == CM_TYPE_NULL && node->nullable) return true;
  if (type == CM_TYPE_STRING && node->digits != CM_DIGITS_NONE &&
      cm_passes_as_integer(v, node, value, frames))
    return true;
  if ((type & (v->quiet > 0 ? node->admits : node->types)) == 0) return fail_choice(v, node, value);
  if (node->values != NULL && !cm_is_listed(v, node->values, value)) return fail_choice(v, node, value);
  if (node->logic == NULL && (type & CM_TYPE_CONTAINER) == 0)
    return check_own_rules(v, node, value, 0, frames);

  frames += 2; /* this one, and that of the keyword which recurses */
  if (frames > MAX_FRAMES || !cm_has_stack(v)) return cm_halt_too_deep(v);
  if (node->anchors != NULL && node->anchors != v->scope->anchors) {
    return check_in_wider_scope(v, node, value, marks, frames + 1);
  }
  return check_in_scope(v, node, value, marks, frames);
}

cm_status cm_schema_validate(const cm_schema *schema, const cm_json *value, const cm_engine *engine,
                             cm_arena *scratch, cm_buffer *problem) {
  _Alignas(max_align_t) char local[LOCAL_BYTES];
  cm_problem problems[CM_MAX_PROBLEMS];
  cm_scope outermost = {0};
  cm_validation v = {.engine = engine,
                     .scratch = scratch,
                     .until_poll = CM_POLL_STEPS,
                     .stack_start = (uintptr_t)__builtin_frame_address(0),
                     .scope = &outermost,
                     .name = {.type = cJSON_String},
                     .problems = problems};
  cm_arena_init(&v.kept, scratch->allocator, 0, local, sizeof local);

  const bool passed = cm_check(&v, schema, value, 0, 0);
  cm_status status = v.status;
  if (status == CM_INVALID) {
    cm_buffer_add_string(problem, "cannot be checked: ");
    cm_buffer_add_string(problem, v.obstacle);
  } else if (status == CM_OK && !passed) {
    cm_write_problems(&v, value, problem);
    status = v.status != CM_OK ? v.status : CM_INVALID;
  }
  scratch->cap += v.kept.taken;
  cm_arena_clear(&v.kept);
  return status;
}
