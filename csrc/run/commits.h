/* With a store, no write starts until the journal says that it may have. That entry is its intent.
 *
 * A write that the host would start waits in `intents`. When its turn is over the host is asked to commit, so
 * the writes of a turn share one commit. The next chunk takes them to `committing`, and the store's answer
 * lets them go. Replies are committed soon after, and nothing waits for that. */
#ifndef CM_RUN_COMMITS_H
#define CM_RUN_COMMITS_H

#include "state.h"

void cm_commits_await_intent(cm_run *run, uint32_t id);
/* The store should have what has just been recorded. With `is_urgent`, the host does not wait for more. */
void cm_commits_want(cm_run *run, bool is_urgent);
/* Tells the host when intents are ready to be committed. */
void cm_commits_ask(cm_run *run);
/* Whether the journal must stay as it is: nothing has run, or a resume has not caught up with it. */
bool cm_commits_leave_untouched(const cm_run *run);
/* Adds nothing when the record cannot be stored. */
void cm_commits_add_chunk(cm_buffer *out, cm_run *run);
void cm_commits_confirm(cm_run *run);
/* The run is over, so a write that has not started never will, and the journal may say so. */
void cm_commits_withdraw_intents(cm_run *run);

#endif
