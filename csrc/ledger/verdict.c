/* Turns the ruling on a write into its verdict, and keeps the ledger up with what is then done. */
#include "bulk.h"
#include "judge.h"

/* What the tool is to get. */
static cm_text settle_arguments(cm_ledger *ledger, const cm_entry *write, const cm_ruling *made) {
  const cm_text own = write->write.arguments;
  if (made->is_earlier) cm_marks_add_aliases(ledger, write, made->earlier);
  if (made->keeps_arguments) {
    cm_marks_add_tokens(ledger, made->earlier->write.arguments, made->earlier->key.from_ms);
    return made->earlier->write.arguments;
  }
  if (!cm_finder_translate(&ledger->finder, own, write->tool->hash, &ledger->arguments)) return own;
  cm_marks_add_translated(ledger, cm_buffer_text(&ledger->arguments), write->key.from_ms);
  return cm_buffer_text(&ledger->arguments);
}

static void add_stop(cm_ledger *ledger, const cm_entry *write, const cm_ruling *made) {
  const cm_entry *earlier = made->earlier;
  cm_offered_likeness offered = {0};
  if (made->offers_likeness) offered.of_pair = cm_judge_likeness(made->reason, write, earlier);
  if (made->offers_likeness && earlier->is_own && made->reason != CM_STOPS_AS_RERUN)
    offered.of_first_tries = cm_likeness_of(CM_LIKE_FIRST_TRIES, write, earlier);
  cm_errors_add_stop(ledger, made->reason, write, earlier, &offered);
}

static cm_text reply_of(cm_ledger *ledger, const cm_entry *write, const cm_ruling *made) {
  if (made->action == CM_LEDGER_STOP) {
    add_stop(ledger, write, made);
  } else if (made->action == CM_LEDGER_RUN) {
    return cm_text_of("");
  } else if (made->earlier->write.state != CM_WRITE_UNKNOWN) {
    return made->earlier->write.reply;
  } else if (made->action == CM_LEDGER_THROW) {
    cm_errors_add_unknown(ledger, made->earlier);
  }
  return cm_buffer_text(&ledger->reply);
}

static void begin(cm_ledger *ledger, const cm_write *write) {
  ledger->pool.failed |= ledger->scratch.failed;
  cm_arena_clear(&ledger->scratch.arena);
  cm_pool_init(&ledger->scratch, ledger->allocator);
  ledger->arguments.length = ledger->generated.length = ledger->reply.length = 0;
  ledger->position++;
  ledger->turn = write->turn;
  if (write->at_ms > ledger->finder.now_ms) ledger->finder.now_ms = write->at_ms;
  cm_ledger_file_earlier(ledger);
}

static void carry_out(cm_ledger *ledger, const cm_write *write, cm_ledger_action action) {
  cm_tool_facts *tool = cm_ledger_tool(ledger, write->tool);
  if (tool == NULL || action == CM_LEDGER_STOP || ledger->pool.failed) return;
  const uint64_t from_ms = cm_marks_apply(ledger, write->generated, tool->hash);
  tool->own_judged_at = ledger->position;
  if (action == CM_LEDGER_RUN) {
    cm_own_start(ledger, write, from_ms != 0 ? from_ms : ledger->finder.started_ms);
  } else {
    cm_unanswered_note_skip(ledger, write);
    cm_bulk_note_skip(ledger, write);
  }
  cm_reruns_note_write(ledger, write, tool);
}

void cm_ledger_restore(cm_ledger *ledger, const cm_write *write, cm_ledger_action action) {
  begin(ledger, write);
  carry_out(ledger, write, action);
  if (action == CM_LEDGER_RUN) cm_ledger_note_start(ledger, write->call_id);
}

static bool has_failed(cm_ledger *ledger) {
  return ledger->pool.failed |= ledger->scratch.failed || ledger->arguments.failed ||
                                ledger->generated.failed || ledger->reply.failed;
}

cm_status cm_ledger_judge(cm_ledger *ledger, const cm_write *write, cm_ledger_verdict *verdict) {
  begin(ledger, write);
  cm_finder_search(&ledger->finder, write->arguments);
  cm_entry entry = {.write = *write,
                    .tool = cm_ledger_tool(ledger, write->tool),
                    .key.from_ms = ledger->finder.started_ms,
                    .position = ledger->position};
  if (has_failed(ledger)) return CM_NOMEM;
  const bool has_others = ledger->earlier_count > 0 || ledger->doubts.count > 0 ||
                          ledger->unanswered.count > 0 || ledger->has_failure;
  if (has_others) cm_entry_analyse(ledger, &entry, &ledger->scratch);
  if (has_failed(ledger)) return CM_NOMEM;
  const cm_ruling made = has_others ? cm_judge(ledger, &entry) : (cm_ruling){.action = CM_LEDGER_RUN};

  cm_write result = *write;
  cm_marks_add_tokens(ledger, write->arguments, entry.key.from_ms);
  result.arguments = settle_arguments(ledger, &entry, &made);
  cm_marks_add_taking(ledger, made.taking, made.earlier);
  result.generated = cm_buffer_text(&ledger->generated);
  if (made.is_earlier) result.call_id = made.earlier->write.call_id;
  if (made.keeps_arguments) result.at_ms = made.earlier->write.at_ms;
  *verdict =
      (cm_ledger_verdict){.action = made.action,
                          .call_id = result.call_id,
                          .arguments = result.arguments,
                          .generated = result.generated,
                          .reply = reply_of(ledger, &entry, &made),
                          .at_ms = result.at_ms,
                          .state = made.is_earlier ? made.earlier->write.state : CM_WRITE_FAILED,
                          .is_repeat = made.is_repeat,
                          .is_listed = made.is_listed || (made.is_earlier && made.earlier->is_in_doubt)};
  if (made.action != CM_LEDGER_RUN) result.arguments = write->arguments;
  if (!has_failed(ledger)) carry_out(ledger, &result, made.action);
  return has_failed(ledger) ? CM_NOMEM : CM_OK;
}
