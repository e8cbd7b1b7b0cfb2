/* What a stand-in leaves in the arguments of a later call. lib/realms/guest/modules/stand-ins.ts writes
 * `{{stand_in_3.data.id}}` where a field of call 3's reply is part of a text, and `{{stand_in_3.data.id=}}`
 * where it is a value of its own. */
#ifndef CM_PLAN_REFERENCES_H
#define CM_PLAN_REFERENCES_H

#include "record/record.h"

typedef struct cm_reference {
  cm_text text; /* all of it, with the quotes if `is_value` */
  uint32_t call;
  cm_text path; /* each key after a dot */
  bool is_value;
} cm_reference;

typedef enum cm_dependence {
  CM_DEPENDS_ON_NOTHING,
  CM_DEPENDS_BY_REFERENCE, /* on held writes, whose replies can be filled in */
  CM_DEPENDS_OBSCURELY     /* on a stand-in that the program has changed, or that is for no held write */
} cm_dependence;

/* Takes the next reference to a write that `record` holds, and what lies before it, off the front of `rest`.
 * Text that only looks like one is passed over. */
bool cm_take_reference(const cm_record *record, cm_text *rest, cm_reference *reference);
cm_dependence cm_dependence_of(const cm_record *record, cm_text arguments);

/* Adds what takes the place of `reference`, now that call `id` of `record` has given the reply: its value, or
 * a reference to that call if it is held too. False if the reply has no such value. */
bool cm_add_referent(cm_buffer *out, const cm_reference *reference, const cm_record *record, uint32_t id);
/* Adds the arguments for a person to read, with each reference as `{{<callId>.data.id}}`. */
void cm_add_shown_references(cm_buffer *out, const cm_record *record, cm_text journal_id, cm_text arguments);

#endif
