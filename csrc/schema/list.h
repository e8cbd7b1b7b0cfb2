/* Writes names or values to choose from: without repeats, and cut short when there are many. */
#ifndef CM_SCHEMA_LIST_H
#define CM_SCHEMA_LIST_H

#include "validation.h"

#define CM_MAX_LIST_ENTRIES 64

/* Set the first four fields and zero the rest. */
typedef struct cm_list {
  cm_validation *v;
  cm_buffer *out;
  const char *wanted; /* what the caller wrote, if it was text */
  size_t start;       /* the length of `out` */
  cm_json shown[CM_MAX_LIST_ENTRIES];
  size_t count;
  size_t omitted;
  const char *closest; /* of the omitted entries, if none that is shown is as close */
  size_t closeness;
} cm_list;

bool cm_list_has_room(const cm_list *list);
void cm_list_value(cm_list *list, const cm_json *value);
void cm_list_name(cm_list *list, const char *name);
/* Says how many were left out. */
void cm_list_end(const cm_list *list);

#endif
