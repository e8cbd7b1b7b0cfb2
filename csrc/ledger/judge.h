/* The judgement of one write: the same as an earlier one, the same as one of this run that is in doubt, alike
 * to one, or new. */
#ifndef CM_LEDGER_JUDGE_H
#define CM_LEDGER_JUDGE_H

#include "state.h"

typedef struct cm_ruling {
  cm_ledger_action action;
  const cm_entry *earlier; /* that it concerns */
  cm_taking taking;
  cm_stop_reason reason;
  bool offers_likeness; /* the stop's ways on name that, and not the tool */
  bool is_earlier;      /* it goes by the call id, and the generated ids, of `earlier` */
  bool keeps_arguments; /* and by its arguments and its time */
  bool is_repeat;
  bool is_listed; /* the outcome has `earlier` already */
} cm_ruling;

cm_ruling cm_judge(cm_ledger *ledger, cm_entry *write);
/* What a stop for `reason` offers, if it offers a likeness. */
cm_likeness cm_judge_likeness(cm_stop_reason reason, const cm_entry *write, const cm_entry *earlier);

#endif
