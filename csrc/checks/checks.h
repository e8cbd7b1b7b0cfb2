/* Notices the mistakes that would otherwise end in a clean success, and infers the shapes of replies.
 * One object serves one run, on one thread, and sees calls and replies in the guest's order. Its time is
 * linear in the data and its memory is bounded: past the bound it says less, and nothing that is untrue. */
#ifndef CM_CHECKS_H
#define CM_CHECKS_H

#include "base/settings.h"
#include "catalog/catalog.h"
#include "json/json.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cm_checks cm_checks;

/* `flags` are CM_CHECK_ bits. `allocator` and `catalog` must outlive it. NULL when out of memory. */
cm_checks *cm_checks_new(const cm_allocator *allocator, const cm_catalog *catalog, uint32_t flags);
void cm_checks_free(cm_checks *checks);

/* What the guest tells the checks. */
enum cm_facts_kind {
  /* The preparer's ProgramFacts, as JSON. Only the first count, and only before any reply. Until they have
   * been read, text and fields are not checked. */
  CM_FACTS_PROGRAM,
  /* A value in the next call's arguments that JSON has turned into null, and its place: "NaN at pay". */
  CM_FACTS_LOST_VALUE,
  /* What a parser such as `parseCsv` gave: the name of its source, "\n", and JSON, or nothing if too long.
   * Empty when no more will be shown. */
  CM_FACTS_PARSED
};
void cm_checks_take_facts(cm_checks *checks, uint32_t kind, cm_text facts);

/* Comes first for each call, also one whose `tool` is CM_NO_TOOL. Returns false, with the reason added to
 * `message`, for a write that has lost a value. */
bool cm_checks_admit_values(cm_checks *checks, uint32_t tool, cm_buffer *message);

/* Judges a call whose `arguments` are JSON. `tree` is their parsed form, or NULL if the tool has no input
 * schema. Returns false, with the reason added to `message`, when the call must be refused. Otherwise it may
 * add a warning. */
bool cm_checks_admit(cm_checks *checks, uint32_t tool, cm_text arguments, const cm_json *tree,
                     cm_buffer *message);

/* Takes note of a reply, which is JSON or empty. `tool` may have CM_RAW. Returns whether it nests deeper than
 * `max_depth`, since the same pass finds that out. */
bool cm_checks_see_reply(cm_checks *checks, uint32_t tool, cm_text reply, size_t max_depth);
/* Takes note of the JSON of a call's error. */
void cm_checks_see_error(cm_checks *checks, cm_text error);

/* Once the program has ended: adds the next warning about a field or its values, or returns false. */
bool cm_checks_next_warning(cm_checks *checks, cm_buffer *warning);

/* Whether there has been a new field, kind of value or warning since the shapes were last written. */
bool cm_checks_has_new_shapes(const cm_checks *checks);
/* Adds the JSON that lib/checks/shapes.ts reads. Returns false, adding nothing, without any shape. */
bool cm_checks_add_shapes(cm_checks *checks, cm_buffer *json);

#ifdef __cplusplus
}
#endif

#endif
