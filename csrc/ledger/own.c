/* This run's own writes. They cost a copy of their arguments until they are settled, and are only analysed
 * when the program may take one for not made. */
#include "base/hash.h"
#include "closings.h"
#include "redrawn.h"
#include "rollbacks.h"
#include "state.h"
#include "ties.h"

static void note_written(cm_ledger *ledger, cm_text arguments) {
  for (cm_token token; ledger->finder.generated.count > 0 && cm_take_token(&arguments, true, &token);) {
    cm_generated *generated = cm_finder_get(&ledger->finder, token.text);
    if (generated == NULL) continue;
    generated->is_written = true;
    /* It was sent as it is, so from now on it names what this write makes. */
    if (generated->stood_for_two) generated->stands_for = NULL;
  }
}

static void note_new(cm_ledger *ledger, const cm_own_write *own) {
  cm_entry analysed = own->entry;
  cm_tool_facts *tool = analysed.tool;
  cm_entry_analyse(ledger, &analysed, &ledger->scratch);
  cm_closings_note_made(&ledger->book, &analysed, CM_THIS_RUN);
  cm_rollbacks_note_made(&ledger->book, &analysed);
  tool->own_differ |= tool->own_new_at != 0 && tool->own_fields != analysed.fields.hash;
  tool->own_fields = analysed.fields.hash;
  tool->own_new_at = analysed.position;
}

void cm_own_start(cm_ledger *ledger, const cm_write *write, uint64_t from_ms) {
  cm_tool_facts *tool = cm_ledger_tool(ledger, write->tool);
  cm_own_write *own = cm_pool_take(&ledger->pool, 1, sizeof *own);
  if (tool == NULL || own == NULL) return;
  own->previous = ledger->last_own;
  ledger->last_own = own;
  ledger->pool.failed |= !cm_own(ledger->allocator, write->arguments, &own->arguments);
  own->entry = (cm_entry){.write = {.run_id = ledger->run_id,
                                    .call_id = cm_pool_copy(&ledger->pool, write->call_id),
                                    .tool = tool->id,
                                    .arguments = cm_owned_text(own->arguments),
                                    .identity = cm_pool_copy(&ledger->pool, write->identity),
                                    .at_ms = write->at_ms,
                                    .turn = write->turn,
                                    .is_retried = true},
                          .tool = tool,
                          .key.from_ms = from_ms,
                          .position = ledger->position,
                          .is_own = true,
                          .is_under_way = true};
  const cm_entry *before = cm_ledger_find_any_call(ledger, write->call_id);
  own->may_stand_still = before != NULL && before->write.state == CM_WRITE_UNKNOWN;
  const cm_own_write *last_try = cm_table_get(&ledger->own_by_call, cm_hash_text(write->call_id));
  own->has_started = last_try != NULL && last_try->has_started;
  cm_table_put(&ledger->own_by_call, cm_hash_text(write->call_id), own);
  tool->own.all++;
  note_written(ledger, write->arguments);
  if (ledger->earlier_count > 0) note_new(ledger, own);
}

cm_entry *cm_ledger_find_any_call(const cm_ledger *ledger, cm_text call_id) {
  cm_own_write *own = cm_table_get(&ledger->own_by_call, cm_hash_text(call_id));
  return own != NULL ? &own->entry : cm_ledger_find_call(ledger, call_id);
}

void cm_own_doubt(cm_ledger *ledger, cm_entry *entry) {
  if (entry->is_in_doubt || ledger->pool.failed) return;
  entry->is_in_doubt = true;
  if (entry->key.tool == 0) cm_entry_analyse(ledger, entry, &ledger->pool);
  if (ledger->pool.failed) return;
  cm_book_file_same(&ledger->doubts, 0, entry);
  cm_book_file(&ledger->doubts, cm_place(CM_SHELF_BUT_FOR_NOISE, entry->tool->hash, entry->fields.hash),
               entry);
  cm_ties_file(&ledger->doubts, entry);
  cm_redrawn_file(&ledger->doubts, entry);
}

void cm_ledger_settle(cm_ledger *ledger, cm_text call_id, cm_write_state state, cm_text reply) {
  cm_own_write *own = cm_table_get(&ledger->own_by_call, cm_hash_text(call_id));
  if (own == NULL || !own->entry.is_under_way) return;
  cm_entry *entry = &own->entry;
  entry->is_under_way = false;
  entry->write.state = own->may_stand_still && state != CM_WRITE_DONE ? CM_WRITE_UNKNOWN : state;
  entry->tool->own.not_done += state != CM_WRITE_DONE;
  entry->tool->own_failed += !cm_entry_may_stand(entry);
  entry->tool->own_gone_wrong += state != CM_WRITE_DONE;
  entry->tool->own_gone_wrong -= entry->is_in_doubt;
  if (entry->write.state == CM_WRITE_UNKNOWN) cm_own_doubt(ledger, entry);
  if (entry->is_in_doubt && cm_entry_may_stand(entry)) {
    if (state == CM_WRITE_DONE) entry->write.reply = cm_pool_copy(&ledger->pool, reply);
    return;
  }
  entry->is_matched = true;
  const cm_text arguments = entry->write.arguments;
  entry->write.arguments = cm_text_of("");
  if (state == CM_WRITE_DONE) cm_reruns_keep(ledger, entry, arguments, reply);
  cm_disown(ledger->allocator, &own->arguments);
}

void cm_ledger_note_start(cm_ledger *ledger, cm_text call_id) {
  ledger->has_started_write = true;
  cm_own_write *own = cm_table_get(&ledger->own_by_call, cm_hash_text(call_id));
  if (own != NULL) own->has_started = true;
}

bool cm_own_has_used_repeat(const cm_ledger *ledger, cm_text name) {
  const cm_own_write *own = cm_table_get(&ledger->own_by_call, cm_hash_text(name));
  const cm_tool_facts *tool = cm_ledger_find_tool(ledger, name);
  return (own != NULL && own->has_started) || (tool != NULL && tool->own_gone_wrong > 0);
}

void cm_ledger_note_timer(cm_ledger *ledger) {
  const cm_timeouts *timeouts = &ledger->finder.habits.timeouts;
  if (!timeouts->exist) return;
  for (cm_own_write *own = ledger->last_own; own != ledger->last_before_timer; own = own->previous) {
    if (!own->entry.is_under_way || own->entry.is_in_doubt ||
        !cm_timeouts_may_pass(timeouts, own->entry.tool->id))
      continue;
    own->entry.tool->own_gone_wrong++;
    cm_ledger_note_failure(ledger, own->entry.tool->id, own->entry.write.arguments,
                           own->entry.write.turn + 1);
    cm_own_doubt(ledger, &own->entry);
  }
  ledger->last_before_timer = ledger->last_own;
}
