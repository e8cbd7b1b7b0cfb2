/* Reads a reply into a shape, in one pass and without a tree. Malformed text gives a wrong shape, no worse.
 */
#include <string.h>

#include "shape.h"
#include "spelling.h"

/* Bounds the recursion here and in everything that walks a shape. */
#define MAX_SHAPE_DEPTH 24
/* The first values of a place stand for all in its traits, so that a long reply costs no more. */
#define MAX_STUDIED_VALUES 64
/* With more distinct strings than this, a place holds names and not states. */
#define MAX_STATES 16

typedef struct scanner {
  const char *end;
  cm_shape_scan *scan;
  uint64_t literal_lengths; /* a bit for each length of a string literal, modulo 64 */
} scanner;

static const char *add_value(scanner *s, const char *at, cm_shape *shape, size_t depth);

/* Past white space, commas and colons, which tell nothing that the order of values does not. */
static inline const char *next_token(const char *at, const char *end) {
  while (at < end && (*at == ',' || *at == ':' || (unsigned char)*at <= ' ')) at++;
  return at;
}

/* Past the string whose opening quote is at `at`. */
static inline const char *skip_string(const char *at, const char *end) {
  for (const char *start = ++at;; at++) {
    at = memchr(at, '"', (size_t)(end - at));
    if (at == NULL) return end;
    const char *backslashes = at;
    while (backslashes > start && backslashes[-1] == '\\') backslashes--;
    if ((at - backslashes) % 2 == 0) return at + 1;
  }
}

static inline const char *skip_scalar(const char *at, const char *end) {
  do at++;
  while (at != end && *at > ',' && *at != ']' && *at != '}');
  return at;
}

static const char *skip_value(scanner *s, const char *at, size_t depth) {
  if (*at != '[' && *at != '{') return *at == '"' ? skip_string(at, s->end) : skip_scalar(at, s->end);
  const size_t outside = depth;
  do {
    if (*at == '[' || *at == '{') {
      if (++depth > s->scan->depth) s->scan->depth = depth;
    } else if (*at == ']' || *at == '}') {
      depth--;
    }
    at = *at == '"' ? skip_string(at, s->end) : at + 1;
  } while (at < s->end && depth > outside);
  return at;
}

static uint32_t literal_bit(const cm_text *literals, size_t count, cm_text token, uint32_t first,
                            uint32_t otherwise) {
  for (size_t index = 0; index < count; index++) {
    if (cm_text_equal(literals[index], token)) return first << index;
  }
  return otherwise;
}

static inline uint32_t class_of_scalar(const scanner *s, cm_text token) {
  const cm_literals *literals = s->scan->literals;
  switch (token.data[0]) {
    case '"':
      if (token.length == 2) return CM_IS_EMPTY_STRING;
      if ((s->literal_lengths >> token.length % 64 & 1) == 0) return CM_IS_OTHER_STRING;
      return literal_bit(literals->strings, literals->string_count, token, CM_IS_FIRST_STRING,
                         CM_IS_OTHER_STRING);
    case 'n':
      return CM_IS_NULL;
    case 't':
      return CM_IS_TRUE;
    case 'f':
      return CM_IS_FALSE;
    default:
      if (token.length == 1 && token.data[0] == '0') return CM_IS_ZERO;
      return literal_bit(literals->numbers, literals->number_count, token, CM_IS_FIRST_NUMBER,
                         CM_IS_OTHER_NUMBER);
  }
}

static bool is_compared(const cm_literals *literals, uint64_t spelling) {
  for (size_t index = 0; index < literals->spelling_count; index++) {
    if (literals->spellings[index] == spelling) return true;
  }
  return false;
}

/* Keeps the first few distinct strings, and after those only such as the program compares data with. */
static void add_sample(scanner *s, cm_shape *shape, cm_text token) {
  if (token.length <= 2 || token.length > CM_MAX_SAMPLE_BYTES) return;
  const uint64_t spelling = cm_spelling_of(token);
  const bool is_wanted = is_compared(s->scan->literals, spelling);
  if (shape->lacks_samples && !is_wanted) return;
  size_t count = 0;
  cm_sample **link = &shape->samples;
  for (; *link != NULL && count < CM_MAX_SAMPLES; link = &(*link)->next, count++) {
    if ((*link)->spelling == spelling && cm_text_equal((*link)->json, token)) return;
  }
  const bool has_room = count < (is_wanted ? CM_MAX_SAMPLES : MAX_STATES);
  cm_sample *sample = has_room ? cm_arena_take(s->scan->arena, sizeof *sample + token.length) : NULL;
  shape->lacks_samples |= sample == NULL;
  if (sample == NULL) return;
  *sample = (cm_sample){NULL, {memcpy(sample + 1, token.data, token.length), token.length}, spelling};
  *link = sample;
}

static void study(cm_shape *shape, cm_text token) {
  const uint32_t whole = cm_whole_part(token);
  shape->traits |= (uint8_t)cm_trait_of(token);
  if (whole > shape->largest) shape->largest = whole;
}

static cm_shape *child_at(scanner *s, cm_shape **place) {
  if (*place == NULL) *place = cm_arena_take_zeroed(s->scan->arena, 1, sizeof(cm_shape));
  return *place;
}

static cm_shape *new_field(scanner *s, cm_shape *shape, cm_text key) {
  cm_shape *field =
      s->scan->ran_out ? NULL : cm_arena_take_zeroed(s->scan->arena, 1, sizeof *field + key.length);
  if (field == NULL) return NULL;
  field->key = (cm_text){memcpy(field + 1, key.data, key.length), key.length};
  const cm_literals *literals = s->scan->literals;
  for (size_t index = 0; index < literals->compared_key_count; index++)
    field->keeps_samples |= cm_text_equal(literals->compared_keys[index], key);
  cm_shape_append(shape, field);
  return field;
}

/* Whether the key whose quote is at `at` is the field's. */
static inline bool is_key_of(const cm_shape *field, const char *at, const char *end) {
  const size_t length = field->key.length;
  if ((size_t)(end - at) < length + 2 || at[length + 1] != '"') return false;
  for (size_t index = 0; index < length; index++) {
    if (at[index + 1] != field->key.data[index]) return false;
  }
  return true;
}

static const char *add_members(scanner *s, const char *at, cm_shape *shape, size_t depth) {
  const char *end = s->end;
  /* Records mostly have their keys in one order. */
  cm_shape *expected = shape->fields;
  while ((at = next_token(at, end)) < end && *at == '"') {
    cm_shape *child = expected;
    if (child != NULL && is_key_of(child, at, end)) {
      at += child->key.length + 2;
    } else {
      const char *start = at + 1;
      at = skip_string(at, end);
      if (at == end) break;
      const cm_text key = {start, (size_t)(at - start) - 1};
      child = cm_shape_field(shape, key);
      if (child == NULL)
        child = cm_shape_takes_field(shape, key) ? new_field(s, shape, key) : child_at(s, &shape->others);
    }
    expected = child != NULL ? child->next : NULL;
    at = next_token(at, end);
    if (at < end) at = add_value(s, at, child, depth);
  }
  return at < end ? at + 1 : end;
}

static const char *add_elements(scanner *s, const char *at, cm_shape *shape, size_t depth) {
  while ((at = next_token(at, s->end)) < s->end && *at != ']') {
    cm_shape *element = child_at(s, &shape->element);
    if (element != NULL) element->keeps_samples = shape->keeps_samples;
    at = add_value(s, at, element, depth);
  }
  return at < s->end ? at + 1 : s->end;
}

/* `at` is before the end. `shape` is NULL where there was no room for one. */
static const char *add_value(scanner *s, const char *at, cm_shape *shape, size_t depth) {
  if (shape == NULL) {
    s->scan->ran_out = true;
    return skip_value(s, at, depth);
  }
  const char *start = at;
  uint32_t seen = 0;
  if (*at != '{' && *at != '[') {
    at = *at == '"' ? skip_string(at, s->end) : skip_scalar(at, s->end);
    const cm_text token = {start, (size_t)(at - start)};
    seen = class_of_scalar(s, token);
    if (shape->count < MAX_STUDIED_VALUES) study(shape, token);
    if (shape->keeps_samples && *start == '"') add_sample(s, shape, token);
  } else {
    const char *first = next_token(at + 1, s->end);
    const bool is_empty = first < s->end && *first == ']';
    seen = *at == '{' ? CM_IS_OBJECT : is_empty ? CM_IS_EMPTY_ARRAY : CM_IS_FILLED_ARRAY;
    shape->object_count += seen == CM_IS_OBJECT;
    if (depth >= s->scan->depth) s->scan->depth = depth + 1;
    if (depth == MAX_SHAPE_DEPTH) {
      shape->folds_all_keys = true;
      at = skip_value(s, at, depth);
    } else {
      at = *at == '{' ? add_members(s, first, shape, depth + 1) : add_elements(s, first, shape, depth + 1);
    }
  }
  if ((shape->values & seen) == 0) s->scan->is_new = true;
  shape->values |= seen;
  shape->count++;
  return at;
}

void cm_shape_add(cm_shape *shape, cm_text json, cm_shape_scan *scan) {
  if (json.length == 0) {
    shape->values |= CM_IS_MISSING;
    return;
  }
  shape->keeps_samples = scan->literals->spelling_count > 0;
  scanner s = {.end = json.data + json.length, .scan = scan};
  for (size_t index = 0; index < scan->literals->string_count; index++)
    s.literal_lengths |= (uint64_t)1 << scan->literals->strings[index].length % 64;
  const char *at = next_token(json.data, s.end);
  if (at < s.end) add_value(&s, at, shape, 0);
}
