#include "judging.h"

#include "carrying.h"
#include "clock.h"
#include "earlier.h"
#include "ending.h"
#include "replies.h"
#include "saved_values.h"
#include "steps.h"
#include "timers.h"

#define MAX_SHOWN_NAME_BYTES 100

/* A program may look for a write that it gave up on before it tries again. */
#define MAX_READS_AFTER_TIMER 3

static cm_named_tool find_tool(const void *catalog, cm_text function) {
  const uint32_t found = cm_catalog_find(catalog, function);
  if (found == CM_NO_TOOL) return (cm_named_tool){cm_text_of(""), false};
  const cm_tool *tool = cm_catalog_tool(catalog, found & ~CM_RAW);
  return (cm_named_tool){tool->id, tool->write};
}

void cm_judging_begin(cm_run *run) {
  if (!cm_run_has(run, CM_HAS_LEDGER)) return;
  cm_judging *judging = &run->judging;
  cm_ledger_free(judging->ledger);
  judging->ledger = cm_ledger_new(run->allocator, cm_owned_text(run->record.run_id), run->record.began_at_ms,
                                  (cm_toolbox){find_tool, run->catalog});
  if (judging->ledger == NULL) {
    cm_end_out_of_memory(run);
  } else {
    cm_ledger_note_source(judging->ledger, cm_owned_text(run->program));
  }
}

void cm_judging_permit(cm_run *run, bool repeats, cm_text name) {
  if (run->judging.ledger == NULL) return;
  /* A model knows a tool by the name of its function. */
  const cm_text id = find_tool(run->catalog, name).id;
  cm_ledger_permit(run->judging.ledger, repeats ? CM_PERMIT_REPEAT : CM_PERMIT_SKIP,
                   id.length > 0 ? id : name);
}

static bool is_tool(const cm_run *run, cm_text name) {
  for (uint32_t at = 0; at < cm_catalog_size(run->catalog); at++) {
    if (cm_text_equal(cm_catalog_tool(run->catalog, at)->id, name)) return true;
  }
  return false;
}

/* A permit that names nothing is a slip, and what it was meant to keep from happening must not happen. */
static void check_permits(cm_run *run) {
  const void *cursor = NULL;
  for (cm_text name; cm_ledger_next_idle_permit(run->judging.ledger, &cursor, &name);) {
    if (is_tool(run, name)) continue;
    cm_buffer message = {.allocator = run->allocator};
    cm_buffer_add_string(&message, "No write was started: `skip` or `repeat` holds ");
    cm_buffer_add_quoted(&message, cm_text_prefix(name, MAX_SHOWN_NAME_BYTES));
    cm_buffer_add_string(&message,
                         ", which is neither a tool nor the callId of a write of an unfinished run or of "
                         "`retryOf`. Copy it from the outcome that offered it, or leave it out.");
    cm_end_in_message(run, "ValidationError", &message);
    return;
  }
}

void cm_judging_open(cm_run *run) {
  if (run->judging.ledger == NULL || run->judging.is_open) return;
  run->judging.is_open = true;
  if (run->replay.is_loading) {
    cm_earlier_restore_own(run);
    return;
  }
  /* Only now does the ledger know whether it needs all that the replies held. */
  for (uint32_t id = 1; id <= run->record.call_count && cm_ledger_has_earlier(run->judging.ledger); id++)
    cm_ledger_note_reply(run->judging.ledger, cm_owned_text(cm_run_call(run, id)->reply));
  if (run->past.restarted == NULL) check_permits(run);
}

/* Makes no judgement for a call that has nothing to keep in one. */
static void keep(cm_run *run, cm_call *call, size_t field, cm_text text) {
  if (text.length == 0 && call->judgement == NULL) return;
  char *judgement = (char *)cm_call_judgement(call, run->allocator);
  if (judgement == NULL || !cm_own(run->allocator, text, (cm_owned *)(void *)(judgement + field)))
    cm_end_out_of_memory(run);
}
#define KEEP(run, call, field, text) keep(run, call, offsetof(cm_judgement, field), text)

void cm_judging_identify(cm_run *run, uint32_t id, cm_text identity) {
  if (id == 0 || id != run->judging.identifying) return;
  run->judging.identified = id;
  KEEP(run, cm_run_call(run, id), identity, identity);
}

/* False while the host has yet to answer. */
static bool can_judge(cm_run *run, uint32_t id) {
  cm_judging *judging = &run->judging;
  const cm_call *call = cm_run_call(run, id);
  if (!judging->is_open) {
    if (!judging->is_requested) cm_run_notify(run, CM_NOTICE_NEEDS_LEDGER, 0, 0);
    judging->is_requested = true;
    return false;
  }
  if (!cm_run_tool(run, call)->has_identity || judging->identified == id) return true;
  if (judging->identifying != id)
    cm_run_tell(run, CM_NOTICE_IDENTIFY, id, call->work.tool, cm_owned_text(call->arguments));
  judging->identifying = id;
  return false;
}

static void answer_as_earlier(cm_run *run, uint32_t id, const cm_ledger_verdict *verdict) {
  cm_call *call = cm_run_call(run, id);
  const bool is_done = verdict->state == CM_WRITE_DONE;
  const bool resolves = verdict->action == CM_LEDGER_SKIP;
  /* A retry loop meets one write many times, and the outcome is to list it once. */
  if (!verdict->is_listed) {
    call->effect = is_done                              ? CM_EFFECT_DONE
                   : verdict->state == CM_WRITE_UNKNOWN ? CM_EFFECT_UNKNOWN
                                                        : CM_EFFECT_FAILED;
    call->start_order = ++run->record.start_count;
  }
  call->was_skipped = true;
  call->work.is_reported = false;
  call->started_at_ms = verdict->at_ms;
  call->result_bytes = resolves ? verdict->reply.length : 0;
  if (resolves) cm_timers_note_skip(run, verdict->at_ms);
  /* Answering calls the ledger again, which ends the verdict's life. */
  cm_buffer reply = {.allocator = run->allocator};
  cm_buffer_add(&reply, verdict->reply);
  if (!reply.failed)
    cm_replies_answer(run, id, resolves ? CM_CALL_OK : CM_CALL_ERROR, cm_buffer_text(&reply));
  cm_end_if_failed(run, &reply);
}

static void follow(cm_run *run, uint32_t id, const cm_ledger_verdict *verdict, cm_text proposed_id) {
  cm_call *call = cm_run_call(run, id);
  const bool is_earlier = !cm_text_equal(verdict->call_id, proposed_id);
  const bool is_changed = !cm_text_equal(verdict->arguments, cm_owned_text(call->arguments));
  KEEP(run, call, generated, verdict->generated);
  KEEP(run, call, sent_arguments, is_changed ? verdict->arguments : cm_text_of(""));
  if (is_earlier) KEEP(run, call, earlier_id, verdict->call_id);
  if (!cm_run_is_running(run)) return;
  if (is_earlier && call->judgement != NULL) call->judgement->keeps_id = true;
  cm_record_touch(&run->record, id);
  if (verdict->action != CM_LEDGER_RUN) {
    answer_as_earlier(run, id, verdict);
    return;
  }
  call->work.is_let_run = true;
  call->work.repeats = verdict->is_repeat && call->judgement != NULL && call->judgement->keeps_id;
  /* An API forgets a key some time after it has first seen it. */
  if (call->work.repeats) call->started_at_ms = verdict->at_ms;
  cm_step_into_line(run, id);
}

static bool follows_timer(cm_run *run, const cm_call *call) {
  for (int reads = 0; reads <= MAX_READS_AFTER_TIMER && call->turn > 0; reads++) {
    const cm_event *cause = &run->record.events[call->turn - 1];
    if (cause->type == CM_FRAME_EVENT_TIMER) return true;
    if (cause->type == CM_FRAME_EVENT_START) return false;
    call = cm_run_call(run, cause->id);
    if (call->write) return false;
  }
  return false;
}

static void judge(cm_run *run, uint32_t id) {
  const cm_call *call = cm_run_call(run, id);
  cm_buffer call_id = {.allocator = run->allocator};
  cm_write write = cm_write_of(run, call, &call_id);
  write.at_ms = cm_clock_epoch_ms(run);
  write.follows_timer = follows_timer(run, call);
  write.is_idempotent = cm_run_tool(run, call)->idempotent;
  cm_ledger_verdict verdict;
  if (call_id.failed || cm_ledger_judge(run->judging.ledger, &write, &verdict) != CM_OK) {
    cm_end_out_of_memory(run);
  } else if (verdict.action == CM_LEDGER_STOP) {
    run->closing.is_repeat = true;
    cm_end_in_error(run, verdict.reply);
  } else {
    const bool is_overtaken = call->turn < run->judging.last_timer_turn;
    follow(run, id, &verdict, write.call_id);
    /* The program may have given up on it while it waited to be judged. */
    if (is_overtaken) cm_ledger_note_timer(run->judging.ledger);
  }
  cm_buffer_clear(&call_id);
}

static void pass(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  cm_buffer translated = {.allocator = run->allocator};
  if (!call->write && run->judging.ledger != NULL &&
      cm_ledger_translate(run->judging.ledger, cm_owned_text(call->arguments), &translated))
    KEEP(run, call, sent_arguments, cm_buffer_text(&translated));
  cm_end_if_failed(run, &translated);
  cm_step_into_line(run, id);
}

void cm_judging_advance(cm_run *run) {
  cm_queue *unjudged = &run->calls.unjudged;
  while (cm_run_is_running(run) && unjudged->first != 0) {
    const cm_call *call = cm_run_call(run, unjudged->first);
    const bool needs_judging = call->write && run->judging.ledger != NULL && !call->work.is_let_run;
    if (needs_judging && !can_judge(run, unjudged->first)) return;
    const uint32_t id = cm_queue_pop(run, unjudged);
    const cm_allowance allowance = cm_carrying_find(run, id);
    (needs_judging ? judge : pass)(run, id);
    if (call->state == CM_STATE_QUEUED) cm_carrying_take(run, id, allowance);
  }
}

void cm_judging_clear(cm_run *run) {
  cm_ledger_free(run->judging.ledger);
  cm_saved_values_clear(run);
}
