/* What the files of the checks share. */
#ifndef CM_CHECKS_STATE_H
#define CM_CHECKS_STATE_H

#include "checks.h"
#include "shape.h"
#include "words.h"

/* Of each kind. More would bury the first, which is the one to mend. */
#define CM_MAX_CHECK_WARNINGS 5
#define CM_MAX_LOST_VALUE_BYTES 256

/* The replies of one tool, or what one call of a parser in the program gave. */
typedef struct cm_observed {
  struct cm_observed *next;
  uint32_t tool; /* CM_NO_TOOL for a parser, and with CM_RAW for the pages of `all` */
  cm_text name;
  bool is_incomplete; /* some of the data was not shown */
  bool is_warned_of;
  bool has_paging_warning;
  cm_shape shape;
} cm_observed;

struct cm_checks {
  const cm_catalog *catalog;
  uint32_t flags;
  cm_arena arena; /* the facts and the shapes */

  bool has_facts;
  bool has_seen_reply;
  cm_literals literals;
  cm_words words;
  char lost_value[CM_MAX_LOST_VALUE_BYTES]; /* of the next call */
  size_t lost_value_length;

  cm_observed *observed;
  bool has_lost_reply;  /* for lack of room, so no field is known to be absent */
  bool has_lost_parsed; /* the same, for the data of parsers alone */
  bool has_new_shapes;

  const cm_json *facts; /* NULL unless there are reads or uses to check */
  const cm_json *next_read;
  const cm_json *next_use;
  bool has_marked_fields;
  uint64_t warned_fields[CM_MAX_CHECK_WARNINGS];
  size_t warned_field_count;
  uint64_t warned_keys[CM_MAX_CHECK_WARNINGS];
  size_t warned_key_count;
};

/* By the start of a path. NULL when no data came from there. */
cm_observed *cm_observed_named(const cm_checks *checks, cm_text name);
/* Whether the shape of its replies is reported. */
bool cm_is_shaped(const cm_checks *checks, uint32_t tool);
/* True the first time for each `hash`, while the list has room. */
bool cm_is_new_warning(uint64_t *warned, size_t *count, uint64_t hash);
/* The same for a field of some data, whose shape the outcome then shows. */
bool cm_is_new_finding(cm_checks *checks, cm_observed *observed, cm_text key);

/* arguments.c. As cm_checks_admit. */
bool cm_admit_keys(cm_checks *checks, uint32_t tool, const cm_json *arguments, cm_buffer *message);

#endif
