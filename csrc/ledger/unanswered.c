/* A write that was made can leave the program without its reply: that was refused, or the write is skipped
 * and its reply was lost. Or the reply lacks what the program looks for in it. The program may take this for
 * a failure, and try again or another way. So the write goes on guarding, although it is settled or matched.
 */
#include "fallbacks.h"
#include "redrawn.h"
#include "state.h"
#include "ties.h"

typedef struct guard {
  cm_entry asked; /* the write as the program called it, which a second try resembles most */
  const cm_entry *made;
  bool is_misread;
} guard;

static guard *new_guard(cm_ledger *ledger, const cm_write *write) {
  cm_tool_facts *tool = cm_ledger_tool(ledger, write->tool);
  guard *added = cm_pool_take(&ledger->pool, 1, sizeof *added);
  if (tool == NULL || added == NULL) return NULL;
  added->asked = (cm_entry){.write = {.tool = tool->id,
                                      .arguments = cm_pool_copy(&ledger->pool, write->arguments),
                                      .identity = cm_pool_copy(&ledger->pool, write->identity),
                                      .state = CM_WRITE_UNKNOWN,
                                      .at_ms = ledger->finder.now_ms,
                                      .turn = write->turn},
                            .tool = tool,
                            .key.from_ms = ledger->finder.started_ms,
                            /* Most programs go on without the reply, so no second try is expected. */
                            .was_tried_again = true};
  if (!ledger->pool.failed) cm_entry_analyse(ledger, &added->asked, &ledger->pool);
  return ledger->pool.failed ? NULL : added;
}

/* `misreading` is CM_NOT_MISREAD if the program has got no reply. */
static void file_guard(cm_ledger *ledger, guard *added, const cm_entry *made, cm_misreading misreading) {
  cm_entry *asked = &added->asked;
  added->made = made;
  added->is_misread = misreading != CM_NOT_MISREAD;
  cm_book_file_same(&ledger->unanswered, 0, asked);
  if (misreading == CM_PERHAPS_MISREAD) return;
  cm_ties_file(&ledger->unanswered, asked);
  cm_redrawn_file(&ledger->unanswered, asked);
}

static cm_misreading misreading_of(const cm_ledger *ledger, cm_text tool, cm_text reply) {
  return cm_demands_judge(&ledger->finder.habits.demands, tool, reply);
}

/* An unknown write that has thrown is left out: the ledger's `doubts` have it. */
static bool gives_no_reply(const cm_entry *skipped) {
  const cm_write *write = &skipped->write;
  if (write->state == CM_WRITE_UNKNOWN) return skipped->is_matched || !skipped->is_in_doubt;
  return write->state == CM_WRITE_DONE &&
         (write->reply_is_error || (write->was_unknown && write->reply.length == 0));
}

bool cm_ledger_is_misread(const cm_ledger *ledger, cm_text tool, cm_text reply) {
  return misreading_of(ledger, tool, reply) != CM_NOT_MISREAD;
}

void cm_unanswered_note_skip(cm_ledger *ledger, const cm_write *write) {
  const cm_habits *habits = &ledger->finder.habits;
  const cm_entry *skipped = cm_ledger_find_any_call(ledger, write->call_id);
  if (skipped == NULL) return;
  const cm_misreading misreading = misreading_of(ledger, write->tool, skipped->write.reply);
  const bool is_lost = gives_no_reply(skipped);
  /* One of this run's own has its guard already. */
  const bool needs_guard =
      is_lost ? habits->retries || habits->catches || misreading != CM_NOT_MISREAD
              : misreading != CM_NOT_MISREAD && skipped->write.state == CM_WRITE_DONE && !skipped->is_own;
  guard *added = needs_guard ? new_guard(ledger, write) : NULL;
  if (added == NULL) return;
  file_guard(ledger, added, skipped, is_lost ? CM_NOT_MISREAD : misreading);
  if (misreading == CM_MISREAD)
    cm_ledger_note_failure(ledger, write->tool, write->arguments, write->turn + 1);
}

void cm_ledger_note_unanswered(cm_ledger *ledger, const cm_write *write) {
  guard *added = new_guard(ledger, write);
  cm_entry *made = cm_pool_take(&ledger->pool, 1, sizeof *made);
  if (added == NULL || made == NULL) return;
  *made = added->asked;
  made->write.run_id = ledger->run_id;
  made->write.call_id = cm_pool_copy(&ledger->pool, write->call_id);
  made->write.state = CM_WRITE_DONE;
  made->write.reply = cm_pool_copy(&ledger->pool, write->reply);
  made->write.reply_is_error = write->reply_is_error;
  made->is_in_doubt = true;
  const cm_misreading misreading =
      write->reply_is_error ? CM_NOT_MISREAD : misreading_of(ledger, write->tool, write->reply);
  file_guard(ledger, added, made, misreading);
  if (misreading == CM_MISREAD)
    cm_ledger_note_failure(ledger, write->tool, write->arguments, write->turn + 1);
}

const cm_entry *cm_unanswered_find(const cm_ledger *ledger, const cm_entry *write, bool *is_misread) {
  const cm_book *book = &ledger->unanswered;
  if (book->count == 0) return NULL;
  const bool is_for_failures = cm_habits_call_on_failure(&ledger->finder.habits, write->tool->id);
  const cm_entry *asked = cm_book_find_same(book, 0, 0, write);
  if (asked == NULL) asked = cm_redrawn_find(book, &ledger->finder, write);
  if (asked == NULL) asked = cm_fallbacks_find_replaced(ledger, book, write);
  const guard *found = (const guard *)asked;
  if (found == NULL || (write->write.turn != 0 && asked->write.turn == write->write.turn)) return NULL;
  *is_misread = found->is_misread;
  /* That a reply is misread is a guess, for which the item's next step should not stop. */
  return found->is_misread && asked->tool != write->tool && !is_for_failures ? NULL : found->made;
}
