#include "likeness.h"

#include <stdio.h>

#include "alike.h"
#include "base/hash.h"

#define PREFIX "alike-"

static void spell(char name[CM_LIKENESS_BYTES], uint64_t hash) {
  (void)snprintf(name, CM_LIKENESS_BYTES, PREFIX "%08x", (unsigned)(hash & UINT32_MAX));
}

cm_likeness cm_likeness_of(cm_likeness_scope scope, const cm_entry *write, const cm_entry *earlier) {
  uint64_t hash = cm_hash_pair(
      scope, cm_hash_text(scope == CM_LIKE_THIS_WRITE ? earlier->write.call_id : earlier->write.tool));
  if (scope == CM_LIKE_MADE_TRIES) hash = cm_hash_pair(hash, write->tool->hash);
  for (size_t at = 0; at < earlier->fields.count; at++) {
    const cm_field *field = &earlier->fields.of[at];
    const bool is_new_path = at == 0 || field[-1].path != field->path;
    if (is_new_path && cm_field_is_name(field) && !field->is_in_prose && !field->is_per_try &&
        !cm_fields_have(&write->fields, field))
      hash = cm_hash_pair(hash, field->path);
  }
  cm_likeness likeness;
  spell(likeness.names[CM_PERMIT_REPEAT], hash);
  /* What seems to change with the try may also change with the item, and a skip must not take the next item.
   */
  for (size_t at = 0; at < write->fields.count; at++) {
    const cm_field *field = &write->fields.of[at];
    if (cm_field_may_name_by_try(field)) hash = cm_hash_pair(hash, field->value);
  }
  spell(likeness.names[CM_PERMIT_SKIP], hash);
  return likeness;
}

cm_likeness cm_likeness_of_bulk(cm_likeness_scope scope, const cm_entry *write) {
  cm_likeness likeness;
  for (cm_permit permit = CM_PERMIT_SKIP; permit <= CM_PERMIT_REPEAT; permit++)
    spell(likeness.names[permit], cm_hash_pair(scope, write->tool->hash));
  return likeness;
}

bool cm_is_likeness_name(cm_text name) {
  return name.length == CM_LIKENESS_BYTES - 1 && cm_text_starts_with(name, cm_text_of(PREFIX));
}

bool cm_likeness_is_needed(const cm_book *book, const cm_entry *earlier) {
  const cm_field *best = NULL;
  bool has_rival = false;
  for (size_t at = 0; at < earlier->fields.count; at++) {
    const cm_field *field = &earlier->fields.of[at];
    if (!cm_field_is_name(field) || field->is_per_try || !cm_field_identifies(book, earlier->tool, field))
      continue;
    if (best == NULL || field->role > best->role) {
      best = field;
      has_rival = false;
    }
    has_rival |= field->role == best->role && field->path != best->path;
  }
  return has_rival;
}
