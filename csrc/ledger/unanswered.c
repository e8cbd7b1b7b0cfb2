/* An unknown write that is skipped gives the program `undefined`. One that reads the reply may take that for
 * a failure, and try again or another way. So the write goes on guarding, although it is matched. */
#include "redrawn.h"
#include "related.h"
#include "state.h"

typedef struct guard {
  cm_entry asked; /* the write as the program called it, which a second try resembles most */
  const cm_entry *skipped;
} guard;

void cm_unanswered_note_skip(cm_ledger *ledger, const cm_write *write, cm_tool_facts *tool) {
  const cm_habits *habits = &ledger->finder.habits;
  if (!habits->retries && !habits->catches) return;
  const cm_entry *skipped = cm_ledger_find_any_call(ledger, write->call_id);
  if (skipped == NULL || skipped->write.state != CM_WRITE_UNKNOWN) return;
  guard *made = cm_pool_take(&ledger->pool, 1, sizeof *made);
  if (made == NULL) return;
  made->skipped = skipped;
  made->asked = (cm_entry){.write = {.tool = tool->id,
                                     .arguments = cm_pool_copy(&ledger->pool, write->arguments),
                                     .identity = cm_pool_copy(&ledger->pool, write->identity),
                                     .state = CM_WRITE_UNKNOWN,
                                     .at_ms = ledger->finder.now_ms,
                                     .turn = write->turn},
                           .tool = tool,
                           .key.from_ms = ledger->finder.started_ms,
                           /* Most programs are content with `undefined`, so no second try is expected. */
                           .was_tried_again = true};
  if (!ledger->pool.failed) cm_entry_analyse(ledger, &made->asked, &ledger->pool);
  if (ledger->pool.failed) return;
  cm_book_file_same(&ledger->unanswered, 0, &made->asked);
  cm_related_file(&ledger->unanswered, &made->asked);
  cm_redrawn_file(&ledger->unanswered, &made->asked);
}

const cm_entry *cm_unanswered_find(const cm_ledger *ledger, const cm_entry *write) {
  const cm_book *book = &ledger->unanswered;
  if (book->count == 0) return NULL;
  const cm_entry *asked = cm_book_find_same(book, 0, 0, write);
  if (asked == NULL) asked = cm_redrawn_find(book, &ledger->finder, write);
  if (asked == NULL) asked = cm_related_find_replaced(book, write);
  if (asked == NULL && cm_habits_call_in_catch(&ledger->finder.habits, write->tool->id))
    asked = cm_related_find_replaceable(book, write);
  if (asked == NULL) return NULL;
  const bool came_together = write->write.turn != 0 && asked->write.turn == write->write.turn;
  return came_together ? NULL : ((const guard *)asked)->skipped;
}
