#include "list.h"

#include <string.h>

#include "base/ascii.h"
#include "quote.h"

/* No further entry is begun past this length. */
#define MAX_LIST_BYTES 600

/* How many letters agree from the start, ignoring case and separators. */
static size_t closeness_of(const char *a, const char *b) {
  for (size_t count = 0;; count++, a++, b++) {
    a += strspn(a, "_- ");
    b += strspn(b, "_- ");
    if (cm_to_lower(*a) != cm_to_lower(*b)) return count;
    if (*a == '\0') return count + 1;
  }
}

bool cm_list_has_room(const cm_list *list) {
  return list->count < CM_MAX_LIST_ENTRIES && list->out->length - list->start < MAX_LIST_BYTES;
}

void cm_list_value(cm_list *list, const cm_json *value) {
  for (size_t at = 0; at < list->count; at++) {
    if (cm_equal(list->v, &list->shown[at], value)) return;
  }
  const bool fits = cm_list_has_room(list);
  const size_t closeness =
      list->wanted && cJSON_IsString(value) ? closeness_of(list->wanted, value->valuestring) : 0;
  if (closeness > list->closeness) {
    list->closeness = closeness;
    list->closest = fits ? NULL : value->valuestring;
  }
  if (!fits) {
    list->omitted++;
    return;
  }
  if (list->count > 0) cm_buffer_add_string(list->out, ", ");
  cm_add_preview(list->out, value, CM_BRIEF_BYTES);
  list->shown[list->count++] = *value;
}

void cm_list_name(cm_list *list, const char *name) {
  cm_list_value(list, &(cm_json){.type = cJSON_String, .valuestring = (char *)name});
}

void cm_list_end(const cm_list *list) {
  if (list->omitted == 0) return;
  cm_buffer_add_string(list->out, " and ");
  cm_buffer_add_integer(list->out, list->omitted);
  cm_buffer_add_string(list->out, " more");
  if (list->closest == NULL) return;
  cm_buffer_add_string(list->out, ", such as ");
  cm_add_quoted(list->out, list->closest, CM_BRIEF_BYTES);
}
