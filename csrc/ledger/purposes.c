#include "purposes.h"

#include "base/hash.h"
#include "overwrites.h"

static bool is_news(const cm_tool_name *tool, const cm_field *field) {
  if (cm_text_tells_of_failure(field->text)) return true;
  if (field->role == CM_ROLE_PROSE) return tool->reports || tool->sends;
  /* A URL, a method or an action. */
  const bool may_name_deed = cm_field_is_url(field) || field->role == CM_ROLE_CATEGORY;
  if (may_name_deed && cm_read_tool_name(field->text).undoes != CM_DEED_NONE) return true;
  return field->is_state_per_try && (tool->does == CM_DEED_NONE || tool->reports || tool->keeps_books);
}

cm_purpose cm_purpose_of(const cm_entry *write) {
  const cm_tool_name *tool = &write->tool->name;
  cm_purpose purpose = {0};
  for (size_t at = 0; at < write->fields.count; at++) {
    const cm_field *field = &write->fields.of[at];
    if (!field->is_per_try || field->role == CM_ROLE_NOISE) continue;
    const uint64_t placed = cm_hash_pair(field->path, field->value);
    purpose.values += field->value;
    purpose.placed_values += placed;
    purpose.news +=
        !tool->pays && (is_news(tool, field) || cm_write_sets(write)) ? placed : field->is_negative;
  }
  return purpose;
}

bool cm_purposes_differ(cm_purpose first, cm_purpose second) {
  const bool are_swapped = first.values == second.values && first.placed_values != second.placed_values;
  return first.news != second.news || are_swapped;
}
