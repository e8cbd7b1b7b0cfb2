/* What a program takes for granted in each tool's replies. Where no schema shows their shape a model guesses,
 * and its program then takes a write that was made for one that failed. */
#ifndef CM_LEDGER_DEMANDS_H
#define CM_LEDGER_DEMANDS_H

#include "uses.h"

#define CM_MAX_DEMANDS 32

typedef struct cm_demands {
  size_t count;
  size_t calls_read;
  bool are_incomplete;
  uint32_t tools[CM_MAX_DEMANDS]; /* see cm_source_hash */
  cm_demand of[CM_MAX_DEMANDS];
} cm_demands;

void cm_demands_learn(cm_demands *demands, const cm_functions *functions, cm_text source);
typedef enum cm_misreading { CM_NOT_MISREAD, CM_PERHAPS_MISREAD, CM_MISREAD } cm_misreading;
/* `reply` is misread if no place that calls `tool` finds what it wants in it. */
cm_misreading cm_demands_judge(const cm_demands *demands, cm_text tool, cm_text reply);

#endif
