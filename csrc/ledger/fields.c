#include "fields.h"

#include <stdlib.h>

#include "base/hash.h"

#define MAX_SEARCHED_FIELDS 64
#define MAX_SEARCHED_TEXTS 16
/* A shorter name is in many a text by chance. */
#define MIN_EMBEDDED_BYTES 4

static int compare_paths(const void *a, const void *b) {
  const cm_field *first = a, *second = b;
  return (first->path > second->path) - (first->path < second->path);
}

static int compare_fields(const void *a, const void *b) {
  const cm_field *first = a, *second = b;
  return first->path != second->path ? compare_paths(a, b)
                                     : (first->value > second->value) - (first->value < second->value);
}

cm_fields cm_fields_sort(cm_field *all, size_t count) {
  cm_fields fields = {.of = all};
  if (count > 1) qsort(fields.of, count, sizeof(cm_field), compare_fields);
  for (size_t at = 0; at < count; at++) {
    const cm_field field = fields.of[at];
    if (fields.count > 0 && compare_fields(&field, &fields.of[fields.count - 1]) == 0) continue;
    fields.of[fields.count++] = field;
    if (field.role != CM_ROLE_NOISE) fields.hash += cm_hash_pair(field.path, field.value);
  }
  return fields;
}

bool cm_fields_name_by_try(const cm_fields *fields) {
  for (size_t at = 0; at < fields->count; at++) {
    if (cm_field_may_name_by_try(&fields->of[at])) return true;
  }
  return false;
}

static bool is_in_a_text(const cm_fields *fields, const cm_field *name) {
  for (size_t at = 0; at < fields->count && at < MAX_SEARCHED_TEXTS; at++) {
    const cm_field *field = &fields->of[at];
    if (field->text.length <= name->text.length) continue;
    if (name->text.length >= MIN_EMBEDDED_BYTES
            ? cm_text_embeds(cm_text_prefix(field->text, CM_MAX_SEARCHED_PROSE_BYTES), name->text)
            : name->role == CM_ROLE_ITEM && field->number == name->number && cm_field_is_url(field))
      return true;
  }
  return false;
}

bool cm_fields_embed_name(const cm_fields *fields, const cm_fields *other) {
  for (size_t at = 0; at < other->count && at < MAX_SEARCHED_TEXTS; at++) {
    const cm_field *name = &other->of[at];
    if (cm_field_is_name(name) && name->number != 0 && !name->is_in_prose &&
        cm_fields_at(fields, name->path) == NULL && is_in_a_text(fields, name) && !is_in_a_text(other, name))
      return true;
  }
  return false;
}

bool cm_fields_have_noise(const cm_fields *fields) {
  for (size_t at = 0; at < fields->count; at++) {
    if (fields->of[at].role == CM_ROLE_NOISE && !fields->of[at].is_in_prose) return true;
  }
  return false;
}

const cm_field *cm_fields_at(const cm_fields *fields, uint64_t path) {
  const cm_field wanted = {.path = path};
  return fields->count > 0 ? bsearch(&wanted, fields->of, fields->count, sizeof wanted, compare_paths) : NULL;
}

size_t cm_fields_end_of_path(const cm_fields *fields, size_t at) {
  const uint64_t path = fields->of[at].path;
  for (size_t end = fields->count; at + 1 < end;) {
    const size_t middle = at + (end - at) / 2;
    *(fields->of[middle].path == path ? &at : &end) = middle;
  }
  return at + 1;
}

/* A name that all the list's elements share is not what they are about. */
static bool says_more(cm_fields items, cm_fields other) {
  if (other.count == 0 || (items.count > 1) != (other.count > 1)) return items.count > other.count;
  return items.of->role != other.of->role ? items.of->role > other.of->role : items.count > other.count;
}

cm_fields cm_fields_items(const cm_fields *fields) {
  cm_fields best = {0};
  for (size_t at = 0; at < fields->count;) {
    const cm_fields items = {.of = &fields->of[at], .count = cm_fields_end_of_path(fields, at) - at};
    const bool are_names = items.of->is_in_list && cm_field_is_name(items.of) && !items.of->is_in_prose;
    if ((are_names || items.of->is_row) && says_more(items, best)) best = items;
    at += items.count;
  }
  return best;
}

bool cm_fields_have(const cm_fields *fields, const cm_field *field) {
  return fields->count > 0 &&
         bsearch(field, fields->of, fields->count, sizeof *field, compare_fields) != NULL;
}

const cm_field *cm_fields_find_value(const cm_fields *fields, uint64_t value) {
  for (size_t at = 0; at < fields->count && at < MAX_SEARCHED_FIELDS; at++) {
    if (fields->of[at].value == value) return &fields->of[at];
  }
  return NULL;
}
