/* What a validation keeps as it goes: memory, remembered results, marks, the dynamic scope and problems. */
#include <string.h>

#include "base/hash.h"
#include "validation.h"

/* A cheaper result is worked out again. That bounds both the repeated work and the table's size. */
#define MEMO_STEPS 64
#define MIN_MEMO_SLOTS 16
#define MIN_MARK_WORDS 32
/* Each scope can multiply the work, and resources can be entered in exponentially many orders. */
#define MAX_SCOPES 256
/* The same mistake in every item of a list is shown once. Stop looking for another after this many. */
#define MAX_FAILURES 32

/* What recursion may take of the promised 512 KiB. */
#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
#define HAS_LARGE_FRAMES 1
#elif defined(__has_feature)
#define HAS_LARGE_FRAMES __has_feature(address_sanitizer)
#else
#define HAS_LARGE_FRAMES 0
#endif
#define MAX_STACK_BYTES ((uintptr_t)(HAS_LARGE_FRAMES ? 4096 : 464) << 10)

bool cm_halt(cm_validation *v, cm_status status, const char *obstacle) {
  if (v->status == CM_OK) {
    v->status = status;
    v->obstacle = obstacle;
    v->until_poll = 0;
    v->quiet++;
  }
  return false;
}

bool cm_halt_too_deep(cm_validation *v) {
  return cm_halt(v, CM_INVALID,
                 "the value is nested too deeply for its schema, or the schema refers to itself without end");
}

CM_NOINLINE bool cm_has_stack(const cm_validation *v) {
  return v->stack_start - (uintptr_t)__builtin_frame_address(0) <= MAX_STACK_BYTES;
}

bool cm_poll(cm_validation *v) {
  if (v->status != CM_OK) return false;
  const cm_engine *engine = v->engine;
  if (engine != NULL && engine->should_stop != NULL && engine->should_stop(engine->context)) {
    return cm_halt(v, CM_STOPPED, NULL);
  }
  v->until_poll = CM_POLL_STEPS;
  return true;
}

void *cm_borrow(cm_validation *v, size_t count, size_t size) {
  void *taken = cm_arena_take_zeroed(v->scratch, count, size);
  if (taken == NULL) cm_halt(v, CM_NOMEM, NULL);
  return taken;
}

void *cm_keep(cm_validation *v, size_t count, size_t size) {
  const size_t before = v->kept.taken;
  v->kept.cap = before + (v->scratch->cap - v->scratch->taken);
  void *taken = cm_arena_take_zeroed(&v->kept, count, size);
  v->scratch->cap -= v->kept.taken - before;
  if (taken == NULL) cm_halt(v, CM_NOMEM, NULL);
  return taken;
}

static cm_memo *find_memo(const cm_validation *v, const void *subject, const cm_schema *node,
                          const cm_scope *scope) {
  const uint64_t hash =
      cm_hash_mix((uintptr_t)subject ^ cm_hash_mix((uintptr_t)node + 31 * (uintptr_t)scope));
  for (size_t at = (size_t)hash;; at++) {
    cm_memo *memo = &v->memos[at & (v->memo_size - 1)];
    if (memo->subject == NULL || (memo->subject == subject && memo->node == node && memo->scope == scope)) {
      return memo;
    }
  }
}

const cm_memo *cm_recall(const cm_validation *v, const void *subject, const cm_schema *node,
                         const cm_scope *scope) {
  const cm_memo *memo = v->memo_count > 0 ? find_memo(v, subject, node, scope) : NULL;
  return memo != NULL && memo->subject != NULL ? memo : NULL;
}

static bool grow_memos(cm_validation *v) {
  const cm_memo *old = v->memos;
  const size_t old_size = v->memo_size;
  const size_t size = old_size > 0 ? old_size * 2 : MIN_MEMO_SLOTS;
  cm_memo *memos = cm_keep(v, size, sizeof *memos);
  if (memos == NULL) return false;
  v->memos = memos;
  v->memo_size = size;
  for (size_t at = 0; at < old_size; at++) {
    if (old[at].subject != NULL) *find_memo(v, old[at].subject, old[at].node, old[at].scope) = old[at];
  }
  return true;
}

cm_memo *cm_remember(cm_validation *v, const void *subject, const cm_schema *node, const cm_scope *scope,
                     uint64_t start) {
  if (v->work - start < MEMO_STEPS || v->status != CM_OK) return NULL;
  if (v->memo_count * 2 >= v->memo_size && !grow_memos(v)) return NULL;
  v->work = start + 1;
  cm_memo *memo = find_memo(v, subject, node, scope);
  v->memo_count += memo->subject == NULL;
  *memo = (cm_memo){.subject = subject, .node = node, .scope = scope};
  return memo;
}

cm_marks cm_push_marks(cm_validation *v, size_t words) {
  const size_t start = v->marks_used > 0 ? v->marks_used : 1;
  const size_t end = start + 1 + words;
  if (end > v->marks_capacity) {
    const size_t capacity = end * 2 + MIN_MARK_WORDS;
    if (end > INT32_MAX) return cm_halt(v, CM_NOMEM, NULL);
    uint32_t *marks = cm_keep(v, capacity, sizeof *marks);
    if (marks == NULL) return 0;
    if (v->marks != NULL) memcpy(marks, v->marks, start * sizeof *marks);
    v->marks = marks;
    v->marks_capacity = capacity;
  }
  v->marks[start] = (uint32_t)words;
  memset(&v->marks[start + 1], 0, words * sizeof *v->marks);
  v->marks_used = end;
  cm_spend_bytes(v, words * sizeof *v->marks);
  return (cm_marks)start;
}

bool cm_enter_scope(cm_validation *v, const cm_dynamic_anchor *anchors) {
  /* The outermost anchor wins, so entering a resource again changes nothing. */
  for (const cm_scope *scope = v->scope; scope->outer != NULL; scope = scope->outer) {
    if (scope->anchors == anchors) return true;
  }
  cm_scope *inner = v->scope->first_inner;
  while (inner != NULL && inner->anchors != anchors) inner = inner->sibling;
  if (inner == NULL) {
    if (++v->scope_count > MAX_SCOPES) {
      return cm_halt(v, CM_INVALID, "the schema's dynamic anchors combine in over 256 ways");
    }
    inner = cm_keep(v, 1, sizeof *inner);
    if (inner == NULL) return false;
    *inner = (cm_scope){.anchors = anchors, .outer = v->scope, .sibling = v->scope->first_inner};
    v->scope->first_inner = inner;
  }
  v->scope = inner;
  return true;
}

const cm_schema *cm_dynamic_target(cm_validation *v, const cm_logic_rules *logic) {
  const cm_schema *target = logic->dynamic_default;
  for (const cm_scope *scope = v->scope; scope != NULL; scope = scope->outer) {
    for (const cm_dynamic_anchor *anchor = scope->anchors; anchor && cm_spend(v, 1); anchor = anchor->next) {
      if (strcmp(anchor->name, logic->dynamic_name) == 0) target = anchor->schema;
    }
  }
  return target;
}

static cm_problem *add_problem(cm_validation *v, const cm_problem *problem) {
  for (size_t at = 0; at < v->problem_count; at++) {
    cm_problem *earlier = &v->problems[at];
    if (earlier->fault != problem->fault || earlier->node != problem->node) continue;
    if (earlier->name != problem->name &&
        !(earlier->name && problem->name && strcmp(earlier->name, problem->name) == 0)) {
      continue;
    }
    earlier->recurs |= earlier->value != problem->value;
    return NULL;
  }
  v->problems[v->problem_count] = *problem;
  return &v->problems[v->problem_count++];
}

cm_problem *cm_report(cm_validation *v, cm_fault fault, const cm_schema *node, const cm_json *value,
                      const char *name) {
  v->reach = 0;
  if (v->quiet > 0) return NULL;
  cm_problem problem = {.fault = fault, .node = node, .value = value, .name = name};
  if (value == &v->name) {
    problem.value = v->named_member;
    problem.is_about_name = true;
  }
  cm_problem *added = add_problem(v, &problem);
  if (++v->failure_count == MAX_FAILURES || v->problem_count == CM_MAX_PROBLEMS) v->quiet++;
  return added;
}

bool cm_fail(cm_validation *v, cm_fault fault, const cm_schema *node, const cm_json *value, size_t count) {
  cm_problem *problem = cm_report(v, fault, node, value, NULL);
  if (problem != NULL) problem->count = count;
  return false;
}
