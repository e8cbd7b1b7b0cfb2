/* What a tool's output schema says of a place in its replies. */
#ifndef CM_CHECKS_DECLARED_H
#define CM_CHECKS_DECLARED_H

#include "state.h"

/* Whether the schema may declare a field `name` at the end of `path`, which leads into `observed`. */
bool cm_may_be_declared(const cm_checks *checks, const cm_observed *observed, const cm_json *path,
                        const char *name);

/* The `enum` that holds all the strings that may be there, or NULL. */
const cm_json *cm_declared_values(const cm_checks *checks, const cm_observed *observed, const cm_json *path);

#endif
