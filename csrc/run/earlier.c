#include "earlier.h"

#include "ending.h"
#include "record/journal.h"
#include "replies.h"

/* A write as the ledger takes it. It borrows from its call and from the two buffers. */
typedef struct entry {
  cm_write write;
  cm_buffer call_id;
  cm_buffer error;
} entry;

static void add_lost_reply(cm_buffer *error, cm_text tool_id) {
  cm_buffer message = {.allocator = error->allocator};
  cm_buffer_add(&message, tool_id);
  cm_buffer_add_string(&message,
                       " took effect in an earlier run, but its reply was lost. It is not run again: catch "
                       "this error to go on.");
  cm_add_refusal(error, "LostReplyError", tool_id, cm_buffer_text(&message));
  error->failed |= message.failed;
  cm_buffer_clear(&message);
}

static void open_entry(entry *made, cm_run *run, const cm_record *record, const cm_call *call,
                       cm_text journal_id) {
  static const cm_judgement NONE;
  const cm_judgement *judgement = call->judgement != NULL ? call->judgement : &NONE;
  bool has_reply = false;
  const cm_verdict verdict = cm_call_verdict(call, &has_reply);
  const bool is_lost = verdict.effect == CM_EFFECT_DONE && (!has_reply || judgement->is_cut);
  *made = (entry){.call_id.allocator = run->allocator, .error.allocator = run->allocator};
  cm_call_add_id(&made->call_id, call, journal_id);
  if (is_lost) add_lost_reply(&made->error, call->tool_id);
  made->write = (cm_write){
      .run_id = cm_owned_text(record->run_id),
      .call_id = cm_buffer_text(&made->call_id),
      .tool = call->tool_id,
      .arguments = cm_call_sent_arguments(call),
      .identity = cm_owned_text(judgement->identity),
      .generated = cm_owned_text(judgement->generated),
      .reply = is_lost ? cm_buffer_text(&made->error) : cm_owned_text(verdict.reply),
      .at_ms = call->started_at_ms,
      .start_ns = call->start_ns,
      .end_ns = call->end_ns,
      .turn = call->turn,
      .state = cm_write_state_of(verdict.effect),
      .was_skipped = call->was_skipped,
      .reply_is_error = is_lost || (verdict.effect == CM_EFFECT_DONE && verdict.rejects),
      .was_unknown = call->effect == CM_EFFECT_UNKNOWN,
      .is_cut = judgement->is_cut,
  };
  const cm_effect undo = call->undo != NULL ? call->undo->effect : CM_EFFECT_NONE;
  if (undo == CM_EFFECT_DONE) made->write.state = CM_WRITE_UNDONE;
  if (undo == CM_EFFECT_UNKNOWN) {
    made->write.state = CM_WRITE_UNKNOWN;
    made->write.may_be_undone = true;
    made->write.reply = cm_text_of("");
  }
}

static void close_entry(entry *made, cm_run *run) {
  cm_end_if_failed(run, &made->call_id);
  cm_end_if_failed(run, &made->error);
}

static bool is_for_ledger(const cm_call *call) {
  return call->write && (call->effect != CM_EFFECT_NONE || call->late != NULL);
}

void cm_earlier_add_record(cm_run *run, const cm_record *record, cm_text journal_id, bool is_retried) {
  for (uint32_t id = 1; id <= record->call_count && run->judging.ledger != NULL; id++) {
    if (!is_for_ledger(cm_record_call(record, id))) continue;
    entry made;
    open_entry(&made, run, record, cm_record_call(record, id), journal_id);
    made.write.is_retried = is_retried;
    made.write.is_concurrent =
        !is_retried && cm_run_is_job(run) &&
        (record->ending <= CM_ENDING_PAUSED || record->progress.at_ms > run->record.began_at_ms);
    cm_ledger_add_earlier(run->judging.ledger, &made.write);
    close_entry(&made, run);
    run->judging.has_earlier_writes |= is_retried;
  }
}

void cm_earlier_add_journal(cm_run *run, cm_text text, bool even_if_finished) {
  cm_journal journal = {.attempts = NULL};
  cm_buffer problem = {.allocator = run->allocator};
  cm_buffer_add_string(&problem,
                       "No write was started, as the record of an unfinished run of this conversation ");
  const cm_status status = cm_journal_read(&journal, run->allocator, text, 0, &problem);
  if (status == CM_NOMEM) cm_end_out_of_memory(run);
  if (status == CM_INVALID) cm_end_in_message(run, "StoreError", &problem);
  if (status == CM_OK &&
      (even_if_finished || journal.attempts[journal.count - 1].ending != CM_ENDING_FINISHED)) {
    for (uint32_t at = 0; at < journal.count; at++)
      cm_earlier_add_record(run, &journal.attempts[at], cm_journal_id(&journal), false);
  }
  cm_buffer_clear(&problem);
  cm_journal_clear(&journal, run->allocator);
}

static void restore_read(cm_run *run, const cm_call *call) {
  cm_buffer unused = {.allocator = run->allocator};
  cm_ledger_translate(run->judging.ledger, cm_owned_text(call->arguments), &unused);
  cm_buffer_clear(&unused);
}

static void restore_call(cm_run *run, cm_call *call) {
  if (!call->write) restore_read(run, call);
  if (!is_for_ledger(call) && !call->was_skipped) return;
  entry made;
  open_entry(&made, run, &run->record, call, cm_run_journal_id(run));
  if (call->was_skipped) made.write.arguments = cm_owned_text(call->arguments);
  cm_ledger_restore(run->judging.ledger, &made.write,
                    !call->was_skipped      ? CM_LEDGER_RUN
                    : cm_call_rejects(call) ? CM_LEDGER_THROW
                                            : CM_LEDGER_SKIP);
  call->work.is_let_run = !call->was_skipped;
  close_entry(&made, run);
}

static void restore_answer(cm_run *run, const cm_call *call) {
  if (!call->work.is_let_run) return;
  entry made;
  open_entry(&made, run, &run->record, call, cm_run_journal_id(run));
  /* The program goes by what it was told, whatever has been learnt since. */
  const cm_write_state state = call->effect == CM_EFFECT_UNKNOWN ? CM_WRITE_UNKNOWN : made.write.state;
  cm_ledger_settle(run->judging.ledger, made.write.call_id, state, made.write.reply);
  cm_replies_tell_if_unanswered(run, call, cm_owned_text(call->reply));
  close_entry(&made, run);
}

void cm_earlier_restore_own(cm_run *run) {
  const cm_record *record = &run->record;
  uint32_t next_call = 1;
  for (uint32_t turn = 1; turn <= record->event_count; turn++) {
    const cm_event *event = &record->events[turn - 1];
    if (event->type == CM_FRAME_EVENT_TIMER) {
      cm_run_note_timer(run, turn);
    } else if (event->type != CM_FRAME_EVENT_START) {
      const cm_call *call = cm_run_call(run, event->id);
      restore_answer(run, call);
      cm_run_note_reply(run, call, cm_owned_text(call->reply));
    }
    for (; next_call <= record->call_count && cm_run_call(run, next_call)->turn == turn; next_call++)
      restore_call(run, cm_run_call(run, next_call));
  }
  for (uint32_t id = 1; id <= record->call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->state == CM_STATE_ANSWERED && call->event == 0) restore_answer(run, call);
  }
}
