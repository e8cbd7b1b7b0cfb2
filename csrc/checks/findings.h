/* What is held against the replies once the program has ended. lib/realms/prepare/contract.ts describes a
 * read and a use. */
#ifndef CM_CHECKS_FINDINGS_H
#define CM_CHECKS_FINDINGS_H

#include "survey.h"

/* fields.c and uses.c. Each adds a warning and returns true, or adds nothing. */
bool cm_warn_of_read(cm_checks *checks, const cm_json *read, cm_buffer *warning);
bool cm_warn_of_use(cm_checks *checks, const cm_json *use, cm_buffer *warning);

/* paging.c. Whether a program would read a field of this name to page through a list. */
bool cm_is_paging_key(cm_text key);
/* The unread field by which the replies say that there is more. `is_paging`: the program tries to page. */
cm_route cm_find_unread_pages(cm_checks *checks, const cm_observed *observed, bool is_paging);

#endif
