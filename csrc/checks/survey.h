/* Follows the preparer's paths through what the replies had. lib/realms/prepare/contract.ts describes a
 * source, a path and a test. */
#ifndef CM_CHECKS_SURVEY_H
#define CM_CHECKS_SURVEY_H

#include "state.h"

/* What is at the end of a path. Starts zeroed, but for the first three. */
typedef struct cm_survey {
  size_t *steps;                                 /* shared by the paths of one finding, to bound its time */
  void (*visit)(void *context, cm_shape *place); /* may be NULL */
  void *context;
  uint32_t values; /* CM_IS_ bits */
  unsigned traits;
  bool is_unsure; /* the path may lead to more than was kept */
} cm_survey;

/* Returns the data that the path starts from, or NULL when there is none. */
cm_observed *cm_survey_path(const cm_checks *checks, const cm_json *path, cm_survey *survey);

/* Whether the data could have passed the source's tests, and so have taken the program there. */
bool cm_is_reachable(const cm_checks *checks, const cm_json *source, size_t *steps);

/* Sets `is_read` on the fields that the program reads. Only the first call does anything. */
void cm_mark_read_fields(cm_checks *checks);
/* Whether the program has no way to read the field. Counts on cm_mark_read_fields. */
bool cm_is_unread(const cm_checks *checks, const cm_shape *field);

/* How far below a place a field is looked for, as in `tracking.state`. */
#define CM_MAX_DETOUR 2

/* The way from a place down to a field. Its length is 0 for none. */
typedef struct cm_route {
  const cm_shape *fields[CM_MAX_DETOUR + 1];
  size_t length;
} cm_route;

/* The last field that `picks` takes, of those up to `detour` objects below `place`, shallow ones first. */
cm_route cm_find_field(const cm_shape *place, size_t detour,
                       bool (*picks)(void *context, const cm_shape *field), void *context);
/* Adds it as "`a.b`". */
void cm_add_route(cm_buffer *out, const cm_route *route);

/* These three take any member of the facts, and give nothing for one of another type. */
const cm_json *cm_first_in(const cm_json *object, const char *key);
cm_text cm_fact_text(const cm_json *string);
cm_text cm_last_key(const cm_json *path);
/* Whether a step of a path stands for `JSON.parse`. */
bool cm_is_parse_step(const cm_json *step);
/* Adds "Line 3 ", by the fact's `line`. */
void cm_add_line(cm_buffer *out, const cm_json *fact);

#endif
