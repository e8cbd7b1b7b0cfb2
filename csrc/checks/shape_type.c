/* A shape as a TypeScript type. One that is too long loses depth first, and then fields. */
#include <string.h>

#include "keys.h"

#define FIRST_DEPTH 8
#define FIRST_FIELDS 128

typedef struct writer {
  cm_buffer *out;
  size_t stop; /* the length past which the attempt has failed */
  size_t max_fields;
} writer;

static void add_type(const writer *w, const cm_shape *shape, size_t depth);

static bool needs_quotes(cm_text key) {
  return cm_key_kind_of(key) != CM_KEY_NAME || key.data[0] == '@' ||
         memchr(key.data, '-', key.length) != NULL;
}

static void add_object(const writer *w, const cm_shape *shape, size_t depth) {
  cm_buffer *out = w->out;
  if (shape->fields == NULL && shape->others == NULL && !shape->folds_all_keys) {
    cm_buffer_add_string(out, "{}");
    return;
  }
  if (depth == 0) {
    cm_buffer_add_string(out, "object");
    return;
  }
  const char *separator = "{ ";
  const cm_shape *field = shape->fields;
  for (size_t shown = 0; field != NULL && shown < w->max_fields && out->length <= w->stop; shown++) {
    const char *quote = needs_quotes(field->key) ? "'" : "";
    cm_buffer_add_string(out, separator);
    cm_buffer_add_string(out, quote);
    cm_buffer_add(out, field->key);
    cm_buffer_add_string(out, quote);
    cm_buffer_add_string(out, field->count < shape->object_count ? "?: " : ": ");
    add_type(w, field, depth - 1);
    separator = "; ";
    field = field->next;
  }
  if (field != NULL || shape->others != NULL || shape->folds_all_keys) {
    cm_buffer_add_string(out, separator);
    cm_buffer_add_string(out, "[key: string]: ");
    /* TypeScript wants an index signature to admit the named fields too. */
    add_type(w, shape->fields == NULL ? shape->others : NULL, depth - 1);
  }
  cm_buffer_add_string(out, " }");
}

static const struct {
  uint32_t values;
  const char *name;
} TYPES[] = {{CM_IS_OBJECT, NULL},        {CM_IS_ARRAY, NULL},        {CM_IS_STRING, "string"},
             {CM_IS_NUMBER, "number"},    {CM_IS_BOOLEAN, "boolean"}, {CM_IS_NULL, "null"},
             {CM_IS_MISSING, "undefined"}};
#define TYPE_COUNT (sizeof TYPES / sizeof *TYPES)

static bool is_union(const cm_shape *shape) {
  size_t members = 0;
  for (size_t index = 0; shape != NULL && index < TYPE_COUNT; index++)
    members += (shape->values & TYPES[index].values) != 0;
  return members > 1;
}

static void add_array(const writer *w, const cm_shape *element, size_t depth) {
  const bool bracketed = is_union(element);
  if (bracketed) cm_buffer_add_string(w->out, "(");
  add_type(w, element, depth);
  cm_buffer_add_string(w->out, bracketed ? ")[]" : "[]");
}

static void add_type(const writer *w, const cm_shape *shape, size_t depth) {
  if (shape == NULL || shape->values == 0) {
    cm_buffer_add_string(w->out, "unknown");
    return;
  }
  const char *separator = "";
  for (size_t index = 0; index < TYPE_COUNT; index++) {
    if ((shape->values & TYPES[index].values) == 0) continue;
    cm_buffer_add_string(w->out, separator);
    separator = " | ";
    if (TYPES[index].values == CM_IS_OBJECT) {
      add_object(w, shape, depth);
    } else if (TYPES[index].values == CM_IS_ARRAY) {
      add_array(w, shape->element, depth);
    } else {
      cm_buffer_add_string(w->out, TYPES[index].name);
    }
  }
}

/* Keys that are data have been folded, and no other key has a character that JSON escapes. */
void cm_add_shape_type(cm_buffer *out, const cm_shape *shape, size_t limit) {
  const size_t start = out->length;
  writer w = {out, start + limit, FIRST_FIELDS};
  for (size_t depth = FIRST_DEPTH; w.max_fields > 0;) {
    cm_buffer_add_string(out, "\"");
    add_type(&w, shape, depth);
    cm_buffer_add_string(out, "\"");
    if (out->length <= w.stop || out->failed) return;
    out->length = start;
    /* Two levels reach the records inside an envelope. */
    if (depth > 2) {
      depth--;
    } else {
      w.max_fields = w.max_fields * 3 / 4;
    }
  }
  cm_buffer_add_string(out, "\"unknown\"");
}
