#include "reversals.h"

#include "source.h"
#include "ties.h"

#define MAX_FIELDS 32

/* `other` has another value there, and holds this one elsewhere. */
static bool has_moved(const cm_field *field, const cm_fields *other) {
  return cm_fields_at(other, field->path) != NULL && !cm_fields_have(other, field) &&
         cm_fields_find_value(other, field->value) != NULL;
}

static bool is_negated(const cm_field *field, const cm_fields *other) {
  const cm_field *before = cm_fields_at(other, field->path);
  return before != NULL && field->role == CM_ROLE_QUANTITY && field->number == before->number &&
         field->is_negative != before->is_negative;
}

bool cm_write_reverses(const cm_entry *later, const cm_entry *write) {
  if (later->tool != write->tool) return cm_names_are_opposed(write->tool->id, later->tool->id);
  size_t moved = 0;
  for (size_t at = 0; at < later->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *field = &later->fields.of[at];
    if (is_negated(field, &write->fields)) return true;
    moved += cm_field_is_tie(field) && has_moved(field, &write->fields);
  }
  return moved >= 2;
}

const cm_field *cm_write_deleted_url(const cm_entry *request) {
  const cm_field *url = NULL;
  bool deletes = false;
  for (size_t at = 0; at < request->fields.count && at < MAX_FIELDS; at++) {
    const cm_field *field = &request->fields.of[at];
    deletes |= cm_source_is(field->text, "DELETE") || cm_source_is(field->text, "delete");
    if (cm_field_is_url(field)) url = field;
  }
  return deletes ? url : NULL;
}

bool cm_write_is_behind_url(const cm_entry *write, const cm_field *url) {
  const cm_field *own = cm_fields_at(&write->fields, url->path);
  if (own == NULL) return false;
  for (size_t at = 0; at < write->reply_fields.count && at < MAX_FIELDS; at++) {
    const cm_field *id = &write->reply_fields.of[at];
    const bool is_held =
        id->text.length > 0 ? cm_text_extends(url->text, id->text) : id->number == url->number;
    if (id->role == CM_ROLE_ITEM && is_held && cm_text_extends(url->text, own->text)) return true;
  }
  return own->value == url->value;
}
