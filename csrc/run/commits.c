#include "commits.h"

#include "clock.h"
#include "ending.h"
#include "record/journal.h"
#include "steps.h"

void cm_commits_await_intent(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  call->has_intent = true;
  if (call->started_at_ms == 0) call->started_at_ms = cm_clock_epoch_ms(run);
  cm_step(run, id, CM_STATE_COMMITTING);
  cm_queue_push(run, &run->commits.intents, id);
  run->commits.is_wanted = true;
}

void cm_commits_want(cm_run *run, bool is_urgent) {
  run->commits.is_wanted = cm_run_has(run, CM_HAS_STORE);
  if (run->commits.has_told_of_reply && !is_urgent) return;
  run->commits.has_told_of_reply = true;
  cm_run_notify(run, CM_NOTICE_UNSAVED, 0, is_urgent);
}

/* The turn is left to finish, as it may make more writes, or throw. */
void cm_commits_ask(cm_run *run) {
  cm_commits *commits = &run->commits;
  if (commits->intents.first == 0 || commits->has_told_of_intent) return;
  if (run->guest.turns_over < cm_run_call(run, commits->intents.first)->turn) return;
  commits->has_told_of_intent = true;
  cm_run_notify(run, CM_NOTICE_UNSAVED, 0, 1);
}

bool cm_commits_leave_untouched(const cm_run *run) {
  return run->replay.is_loading || run->record.event_count == 0;
}

static cm_suspension suspension_of(const cm_run *run) {
  if (run->record.ending == CM_ENDING_PAUSED || cm_clock_waits_only_for_people(run))
    return CM_SUSPENSION_PERSON;
  if (run->record.ending != CM_ENDING_NONE) return CM_SUSPENSION_NONE;
  if (run->calls.under_way > 0) return CM_SUSPENSION_TOOL;
  if (run->waits.count > 0) return CM_SUSPENSION_EVENT;
  return run->timers.due.count > 0 && cm_guest_is_idle(run) ? CM_SUSPENSION_TIMER : CM_SUSPENSION_NONE;
}

void cm_commits_add_chunk(cm_buffer *out, cm_run *run) {
  cm_commits *commits = &run->commits;
  cm_progress *progress = &run->record.progress;
  const bool has_store = cm_run_has(run, CM_HAS_STORE);
  commits->has_told_of_reply = false;
  if (cm_commits_leave_untouched(run) || (has_store && !run->keeping.is_whole)) return;
  progress->log_count = run->logs.taken > run->logs.reported ? run->logs.taken : run->logs.reported;
  progress->elapsed_ns = run->clock.now_ns;
  progress->at_ms = cm_clock_epoch_ms(run);
  progress->suspension = suspension_of(run);
  cm_journal_add_chunk(out, &run->record, has_store);
  if (out->failed) {
    /* The record counts as saved what the chunk has lost. */
    run->keeping.is_whole = false;
    cm_end_out_of_memory(run);
    return;
  }
  commits->flushed_ns = run->clock.now_ns;
  commits->has_told_of_intent = false;
  while (commits->intents.first != 0)
    cm_queue_push(run, &commits->committing, cm_queue_pop(run, &commits->intents));
}

void cm_commits_confirm(cm_run *run) {
  cm_commits *commits = &run->commits;
  commits->durable_chunks = run->record.saved.chunks;
  while (commits->committing.first != 0) {
    const uint32_t id = cm_queue_pop(run, &commits->committing);
    cm_step(run, id, CM_STATE_BLOCKED);
    cm_queue_push(run, &run->calls.blocked, id);
  }
}

void cm_commits_withdraw_intents(cm_run *run) {
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    cm_call *call = cm_run_call(run, id);
    if (!call->has_intent || call->state >= CM_STATE_STARTED) continue;
    call->has_intent = false;
    cm_record_touch(&run->record, id);
  }
}
