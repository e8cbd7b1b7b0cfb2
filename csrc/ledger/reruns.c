/* A program that tries several calls again as a whole comes once more to the writes that it made before one
 * of them failed. Equal writes are otherwise taken to be meant, so this takes both: that the program's text
 * shows such a block, and that a later call of the block has failed since. */
#include "base/hash.h"
#include "state.h"

/* The last write of a tool with certain arguments. */
typedef struct last_write {
  const cm_entry *made; /* this run's, or the earlier one that it was skipped for */
  uint32_t turn;
  uint32_t position;
} last_write;

static uint64_t place_of(const cm_entry *write) {
  uint64_t sum = cm_hash_pair(write->tool->hash, cm_hash_text(write->write.identity));
  for (size_t at = 0; at < write->fields.count && write->write.identity.length == 0; at++) {
    const cm_field *field = &write->fields.of[at];
    if (field->role != CM_ROLE_NOISE && !field->is_per_try) sum += cm_hash_pair(field->path, field->value);
  }
  return sum;
}

bool cm_reruns_concern(const cm_ledger *ledger, const cm_tool_facts *tool) {
  const bool only_logs = tool->name.reports && !tool->name.sends;
  return !only_logs && cm_blocks_go_back_to(&ledger->finder.habits.blocks, tool->id, cm_text_of(""));
}

void cm_reruns_note_write(cm_ledger *ledger, const cm_write *write, cm_tool_facts *tool) {
  const cm_entry *made =
      cm_reruns_concern(ledger, tool) ? cm_ledger_find_any_call(ledger, write->call_id) : NULL;
  if (made == NULL) return;
  cm_entry asked = {.write = *write, .tool = tool, .key.from_ms = ledger->finder.started_ms};
  asked.write.at_ms = ledger->finder.now_ms;
  cm_entry_analyse(ledger, &asked, &ledger->scratch);
  last_write *last = cm_table_ensure(&ledger->reruns, place_of(&asked), sizeof *last);
  if (last != NULL) *last = (last_write){made, write->turn, ledger->position};
}

void cm_ledger_note_failure(cm_ledger *ledger, cm_text failed, uint32_t turn) {
  for (cm_tool_facts *tool = ledger->tools; tool != NULL && ledger->reruns.count > 0; tool = tool->next) {
    if (turn > tool->rerun_turn && cm_blocks_go_back_to(&ledger->finder.habits.blocks, tool->id, failed))
      tool->rerun_turn = turn;
  }
}

static bool was_taken_back(const cm_ledger *ledger, const last_write *last) {
  for (const cm_tool_facts *tool = ledger->tools; tool != NULL; tool = tool->next) {
    if (tool->own_judged_at > last->position && tool->own.not_done == 0 &&
        cm_name_undoes(&tool->name, &last->made->tool->name))
      return true;
  }
  return false;
}

const cm_entry *cm_reruns_find(const cm_ledger *ledger, const cm_entry *write) {
  const last_write *last =
      write->tool->rerun_turn > 0 ? cm_table_get(&ledger->reruns, place_of(write)) : NULL;
  if (last == NULL || last->turn >= write->tool->rerun_turn || write->write.turn < write->tool->rerun_turn)
    return NULL;
  return cm_entry_may_stand(last->made) && !was_taken_back(ledger, last) ? last->made : NULL;
}
