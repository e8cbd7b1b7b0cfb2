/* An unknown write that is skipped gives the program `undefined`. One that reads the reply may take that for
 * a failure, and try again or another way. So the write goes on guarding, although it is matched. */
#include "redrawn.h"
#include "related.h"
#include "state.h"

void cm_unanswered_note_skip(cm_ledger *ledger, cm_text call_id) {
  const cm_habits *habits = &ledger->finder.habits;
  cm_entry *skipped = habits->retries || habits->catches ? cm_ledger_find_any_call(ledger, call_id) : NULL;
  if (skipped == NULL || skipped->write.state != CM_WRITE_UNKNOWN || skipped->is_unanswered) return;
  skipped->is_unanswered = true;
  cm_entry *guard = cm_pool_take(&ledger->pool, 1, sizeof *guard);
  if (guard == NULL) return;
  *guard = *skipped;
  guard->is_matched = false;
  guard->write.turn = ledger->turn;
  /* Most loops are content with `undefined`, so the next write is not presumed to be a second try. */
  guard->was_tried_again = true;
  cm_book_file_same(&ledger->unanswered, 0, guard);
  cm_related_file(&ledger->unanswered, guard);
  cm_redrawn_file(&ledger->unanswered, guard);
}

const cm_entry *cm_unanswered_find(const cm_ledger *ledger, const cm_entry *write) {
  if (ledger->unanswered.count == 0) return NULL;
  const cm_entry *skipped = cm_book_find_same(&ledger->unanswered, 0, 0, write);
  if (skipped == NULL) skipped = cm_redrawn_find(&ledger->unanswered, &ledger->finder, write);
  if (skipped == NULL) skipped = cm_related_find_replaced(&ledger->unanswered, write);
  if (skipped == NULL && cm_habits_call_in_catch(&ledger->finder.habits, write->tool->id))
    skipped = cm_related_find_replaceable(&ledger->unanswered, write);
  const bool came_together =
      skipped != NULL && write->write.turn != 0 && skipped->write.turn == write->write.turn;
  return came_together ? NULL : skipped;
}
