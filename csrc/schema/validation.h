/* One validation. Checks return whether the value passed. While the validation is quiet (trying a union's
 * branch, or with enough problems in hand) they stop at the first failure; otherwise they report and go on.
 */
#ifndef CM_SCHEMA_VALIDATION_H
#define CM_SCHEMA_VALIDATION_H

#include "node.h"

#define CM_MAX_PROBLEMS 5
#define CM_POLL_STEPS 4096

/* Recursion repeats frames: one keeps a function's locals out of them, the other spares a frame. */
#define CM_NOINLINE __attribute__((noinline))
#define CM_INLINE inline __attribute__((always_inline))

typedef enum cm_fault {
  CM_FAULT_CHOICE, /* none of `types` and `choices` */
  CM_FAULT_TOO_LOW,
  CM_FAULT_TOO_HIGH,
  CM_FAULT_NO_MULTIPLE,
  CM_FAULT_PATTERN,
  CM_FAULT_LENGTH,    /* `count` characters */
  CM_FAULT_ITEMS,     /* `count` items */
  CM_FAULT_SIZE,      /* `count` properties */
  CM_FAULT_CONTAINED, /* `count` matching items */
  CM_FAULT_DUPLICATE, /* the value is an item that repeats the one at `count` */
  CM_FAULT_MISSING,   /* `name`, which may have `choices` or `rivals` */
  CM_FAULT_DEPENDENT, /* `name`, which `cause` calls for */
  CM_FAULT_UNKNOWN,   /* the value is a member of `container` that the node does not allow */
  CM_FAULT_NEGATED,
  CM_FAULT_AMBIGUOUS /* matches the branches `count` and `other` */
} cm_fault;

/* Put into words only at the end, by message.c. */
typedef struct cm_problem {
  cm_fault fault;
  unsigned types;
  const cm_schema *node;
  const cm_json *value;
  const cm_json *container;
  const char *name;
  const char *cause;
  size_t count;
  size_t other;
  const cm_value_set *const *choices;
  size_t choice_count;
  const char *const *rivals; /* properties that other branches would take instead */
  size_t rival_count;
  bool is_about_name; /* of the member `value`, under `propertyNames` */
  bool recurs;
} cm_problem;

/* The resources with dynamic anchors that have been entered. Equal scopes are the same object. */
typedef struct cm_scope {
  const cm_dynamic_anchor *anchors;
  struct cm_scope *outer;
  struct cm_scope *first_inner;
  struct cm_scope *sibling;
} cm_scope;

/* A costly result: a node's verdict on a value or, with no node, the value's hash. */
typedef struct cm_memo {
  const void *subject; /* NULL in an empty slot */
  const cm_schema *node;
  const cm_scope *scope;
  union {
    uint64_t hash;
    const uint32_t *marks; /* NULL unless they were tracked */
  };
  uint32_t reach;
  bool passed;
} cm_memo;

/* Which children of a value have been evaluated, for `unevaluated…`: a position in the validation's `marks`,
 * where a word count is followed by that many words of bits. 0 when nobody needs to know. */
typedef uint32_t cm_marks;

typedef struct cm_validation {
  const cm_engine *engine;
  cm_arena *scratch; /* taken and rewound within one function */
  cm_arena kept;     /* until the end; shares the scratch's cap */
  cm_status status;
  const char *obstacle; /* why no verdict was reached, with CM_INVALID */
  unsigned quiet;
  uint32_t reach; /* how far below its value the last failed check failed */
  uint64_t work;  /* steps, with a remembered result counting as one */
  size_t until_poll;
  uintptr_t stack_start;

  cm_memo *memos;
  size_t memo_size;
  size_t memo_count;
  uint32_t *marks;
  size_t marks_used;
  size_t marks_capacity;
  cm_scope *scope;
  size_t scope_count;

  cm_json name; /* a key as a string value, for `propertyNames` */
  const cm_json *named_member;
  cm_problem *problems;
  size_t problem_count;
  size_t failure_count;
} cm_validation;

/* validate.c. `frames` counts the calls under way, as if none were a tail call. */

bool cm_check(cm_validation *v, const cm_schema *node, const cm_json *value, cm_marks marks, unsigned frames);

/* For a child of the current value. */
static inline bool cm_check_child(cm_validation *v, const cm_schema *node, const cm_json *child,
                                  unsigned frames) {
  if (cm_check(v, node, child, 0, frames)) return true;
  v->reach++;
  return false;
}

/* Folds one result into `*passed`. Returns whether to go on checking. */
static inline bool cm_goes_on(const cm_validation *v, bool *passed, bool result) {
  *passed &= result;
  return *passed || v->quiet == 0;
}

static inline bool cm_in_range(cm_range range, size_t count) {
  return count >= range.min && count <= range.max;
}

static inline bool cm_check_quietly(cm_validation *v, const cm_schema *node, const cm_json *value,
                                    cm_marks marks, unsigned frames) {
  v->quiet++;
  const bool passed = cm_check(v, node, value, marks, frames);
  v->quiet--;
  return passed;
}

/* state.c */

/* Ends the validation without a verdict: every later check fails at once. Returns false. */
bool cm_halt(cm_validation *v, cm_status status, const char *obstacle);
bool cm_halt_too_deep(cm_validation *v);
bool cm_has_stack(const cm_validation *v);
bool cm_poll(cm_validation *v);
/* Zeroed. Both halt when out of memory. */
void *cm_keep(cm_validation *v, size_t count, size_t size);
void *cm_borrow(cm_validation *v, size_t count, size_t size);

/* Counts work. False once the validation has halted. */
static inline bool cm_spend(cm_validation *v, size_t steps) {
  v->work += steps;
  if (steps >= v->until_poll) return cm_poll(v);
  v->until_poll -= steps;
  return true;
}

/* For text, which is read many bytes to a step. */
static inline bool cm_spend_bytes(cm_validation *v, size_t bytes) { return cm_spend(v, bytes / 64); }

const cm_memo *cm_recall(const cm_validation *v, const void *subject, const cm_schema *node,
                         const cm_scope *scope);
/* A slot to fill in, if the work since `start` was enough to be worth it. Otherwise NULL. */
cm_memo *cm_remember(cm_validation *v, const void *subject, const cm_schema *node, const cm_scope *scope,
                     uint64_t start);

/* A cleared set on top of the others; pop it by assigning it to `marks_used`. 0 after halting. */
cm_marks cm_push_marks(cm_validation *v, size_t words);

static inline void cm_mark(cm_validation *v, cm_marks marks, size_t child) {
  if (marks != 0) v->marks[marks + 1 + child / 32] |= 1U << child % 32;
}

static inline bool cm_is_marked(const cm_validation *v, cm_marks marks, size_t child) {
  return (v->marks[marks + 1 + child / 32] >> child % 32 & 1) != 0;
}

bool cm_enter_scope(cm_validation *v, const cm_dynamic_anchor *anchors);
const cm_schema *cm_dynamic_target(cm_validation *v, const cm_logic_rules *logic);

/* Notes a failure. Returns the problem for further details, or NULL if it is not going to be shown. */
cm_problem *cm_report(cm_validation *v, cm_fault fault, const cm_schema *node, const cm_json *value,
                      const char *name);
/* The same, with `count` as the only detail. Returns false. */
bool cm_fail(cm_validation *v, cm_fault fault, const cm_schema *node, const cm_json *value, size_t count);

/* scalars.c, arrays.c, objects.c and logic.c */

bool cm_check_number(cm_validation *v, const cm_schema *node, const cm_json *value);
/* Whether the string spells an integer that the node takes. Reports nothing. */
bool cm_passes_as_integer(cm_validation *v, const cm_schema *node, const cm_json *string, unsigned frames);
bool cm_check_string(cm_validation *v, const cm_schema *node, const cm_json *value);
bool cm_matches(cm_validation *v, const cm_pattern *pattern, const char *text);
bool cm_check_array(cm_validation *v, const cm_schema *node, const cm_json *array, cm_marks marks,
                    unsigned frames);
bool cm_check_object(cm_validation *v, const cm_schema *node, const cm_json *object, cm_marks marks,
                     unsigned frames);
bool cm_check_unevaluated(cm_validation *v, const cm_schema *node, const cm_json *container, cm_marks marks,
                          unsigned frames);
/* cm_json_member, counting the work. */
const cm_json *cm_look_up(cm_validation *v, const cm_json *object, const char *name);
bool cm_check_logic(cm_validation *v, const cm_schema *node, const cm_json *value, cm_marks marks,
                    unsigned frames);
bool cm_check_union(cm_validation *v, const cm_schema *node, const cm_json *value, cm_marks marks,
                    unsigned frames, const cm_schema_list *branches);
/* The node and the subschemas that apply to this object, whose properties `unevaluatedProperties` lets by. */
void cm_gather_applied(cm_validation *v, const cm_schema *node, const cm_json *object, cm_parts *parts);

/* equality.c */

bool cm_equal(cm_validation *v, const cm_json *a, const cm_json *b);
bool cm_is_listed(cm_validation *v, const cm_value_set *set, const cm_json *value);
bool cm_check_unique(cm_validation *v, const cm_schema *node, const cm_json *array);

/* branch.c */

/* For a value that no branch takes: reports the problems of the branch that the caller meant. Returns false.
 */
bool cm_explain_union(cm_validation *v, const cm_schema *node, const cm_schema_list *branches,
                      const cm_json *value, unsigned frames);

/* message.c */

void cm_write_problems(cm_validation *v, const cm_json *root, cm_buffer *out);

#endif
