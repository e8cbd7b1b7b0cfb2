/* Tells text that a preview really has from text that it may have made of a stand-in.
 *
 * A program that has put a stand-in into a string can cut, encode or hash that until no mark is left. So from
 * then on a string counts as real only if it is accounted for: it is a literal or was in a real call, or all
 * its words were and none is a stand-in's. Memory is bounded, and what does not fit counts as unreal. */
#ifndef CM_PLAN_PROVENANCE_H
#define CM_PLAN_PROVENANCE_H

#include "base/base.h"

typedef struct cm_provenance cm_provenance;

/* `program` must outlive it. NULL when out of memory. */
cm_provenance *cm_provenance_new(const cm_allocator *allocator, size_t max_bytes, cm_text program);
void cm_provenance_free(cm_provenance *provenance);

/* The arguments or the reply of a call that has reached its tool. */
void cm_provenance_add_real(cm_provenance *provenance, cm_text json);
/* What a stand-in has become in a string. */
void cm_provenance_add_stand_in(cm_provenance *provenance, cm_text text);

/* Whether every string and key in `json` is accounted for. */
bool cm_provenance_is_real(const cm_provenance *provenance, cm_text json);

#endif
