/* What the files of the checks share. */
#ifndef CM_CHECKS_STATE_H
#define CM_CHECKS_STATE_H

#include "checks.h"
#include "shape.h"

/* Of each kind. More would bury the first, which is the one to mend. */
#define CM_MAX_CHECK_WARNINGS 5

/* The replies of one tool. */
typedef struct cm_observed {
  struct cm_observed *next;
  uint32_t tool;
  bool is_warned_of;
  cm_shape shape;
} cm_observed;

struct cm_checks {
  const cm_catalog *catalog;
  uint32_t flags;
  cm_arena arena; /* the facts and the shapes */

  bool has_facts;
  bool has_seen_reply;
  cm_literals literals;
  unsigned watched_words; /* those of words.c that neither the program nor a reply has */

  cm_observed *observed;
  bool has_lost_reply; /* for lack of room, so no field is known to be absent */
  bool has_new_shapes;

  const cm_json *next_read;
  uint64_t warned_fields[CM_MAX_CHECK_WARNINGS];
  size_t warned_field_count;
  uint64_t warned_keys[CM_MAX_CHECK_WARNINGS];
  size_t warned_key_count;
};

cm_observed *cm_observed_of(const cm_checks *checks, uint32_t tool);
/* Whether the shape of its replies is reported. */
bool cm_is_shaped(const cm_checks *checks, uint32_t tool);
/* True the first time for each `hash`, while the list has room. */
bool cm_is_new_warning(uint64_t *warned, size_t *count, uint64_t hash);

/* arguments.c and words.c: these two are as cm_checks_admit. */
bool cm_admit_keys(cm_checks *checks, uint32_t tool, const cm_json *arguments, cm_buffer *message);
bool cm_admit_words(const cm_checks *checks, uint32_t tool, cm_text arguments, cm_buffer *message);

#define CM_ALL_WORDS 7U
/* Those of `wanted` that a JSON text has. */
unsigned cm_words_in(cm_text json, unsigned wanted);

#endif
