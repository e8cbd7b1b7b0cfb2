/* Changes to a shape's tree. */
#include "shape.h"

#include "keys.h"

/* More than the widest records of real APIs have. It also bounds the search for a key. */
#define MAX_FIELDS 160
/* Up to here a small dictionary stays exact, so that a lookup in it can be followed. */
#define MAX_DATA_KEYS 16

static void merge(cm_shape **into, cm_shape *from);

cm_shape *cm_shape_field(const cm_shape *shape, cm_text key) {
  cm_shape *field = shape->fields;
  while (field != NULL && !cm_text_equal(field->key, key)) field = field->next;
  return field;
}

void cm_shape_fold(cm_shape *shape, bool (*folds)(const cm_shape *field, const void *context),
                   const void *context) {
  for (cm_shape **link = &shape->fields; *link != NULL;) {
    cm_shape *field = *link;
    if (!folds(field, context)) {
      link = &field->next;
      continue;
    }
    *link = field->next;
    field->next = NULL;
    shape->field_count--;
    merge(&shape->others, field);
  }
}

static bool is_folded(const cm_shape *field, const void *owner) {
  const cm_shape *shape = owner;
  return shape->folds_all_keys || (shape->folds_data_keys && cm_key_kind_of(field->key) == CM_KEY_DATA);
}

bool cm_shape_takes_field(cm_shape *shape, cm_text key) {
  if (shape->folds_all_keys) return false;
  const bool is_data = cm_key_kind_of(key) == CM_KEY_DATA;
  if (is_data && shape->folds_data_keys) return false;
  if (is_data && (++shape->data_key_count > MAX_DATA_KEYS || key.length > CM_MAX_KEY_BYTES)) {
    shape->folds_data_keys = true;
  } else if (shape->field_count == MAX_FIELDS) {
    shape->folds_all_keys = true;
  } else {
    return true;
  }
  cm_shape_fold(shape, is_folded, shape);
  return false;
}

void cm_shape_append(cm_shape *shape, cm_shape *field) {
  cm_shape **link = &shape->fields;
  while (*link != NULL) link = &(*link)->next;
  *link = field;
  shape->field_count++;
}

/* Takes `from` apart. */
static void merge(cm_shape **into, cm_shape *from) {
  if (from == NULL) return;
  cm_shape *shape = *into;
  if (shape == NULL) {
    *into = from;
    return;
  }
  shape->values |= from->values;
  shape->count += from->count;
  shape->object_count += from->object_count;
  shape->traits |= from->traits;
  if (from->largest > shape->largest) shape->largest = from->largest;
  shape->lacks_samples |= from->lacks_samples || from->keeps_samples != shape->keeps_samples;
  cm_sample **end = &from->samples;
  while (*end != NULL) end = &(*end)->next;
  *end = shape->samples;
  shape->samples = from->samples;
  shape->folds_data_keys |= from->folds_data_keys;
  shape->folds_all_keys |= from->folds_all_keys;
  if (from->folds_data_keys || from->folds_all_keys) cm_shape_fold(shape, is_folded, shape);
  merge(&shape->element, from->element);
  merge(&shape->others, from->others);
  for (cm_shape *field = from->fields, *next = NULL; field != NULL; field = next) {
    next = field->next;
    field->next = NULL;
    cm_shape *same = cm_shape_field(shape, field->key);
    if (same != NULL) {
      merge(&same, field);
    } else if (cm_shape_takes_field(shape, field->key)) {
      cm_shape_append(shape, field);
    } else {
      merge(&shape->others, field);
    }
  }
}

cm_shape *cm_shape_copy(const cm_shape *shape, cm_arena *arena) {
  cm_shape *copy = shape != NULL ? cm_arena_take(arena, sizeof *copy) : NULL;
  if (copy == NULL) return NULL;
  *copy = *shape;
  copy->next = NULL;
  copy->samples = NULL;
  copy->others = cm_shape_copy(shape->others, arena);
  copy->element = cm_shape_copy(shape->element, arena);
  if ((shape->others != NULL && copy->others == NULL) || (shape->element != NULL && copy->element == NULL))
    return NULL;
  cm_shape **link = &copy->fields;
  for (const cm_shape *field = shape->fields; field != NULL; field = field->next) {
    *link = cm_shape_copy(field, arena);
    if (*link == NULL) return NULL;
    link = &(*link)->next;
  }
  return copy;
}
