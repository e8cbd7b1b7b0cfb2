/* A program that tries several calls again comes once more to the writes that it made before one of them
 * failed. Equal writes are otherwise taken to be meant, so there must be a failure between the two: of a call
 * for the same item or party, or of one that the program's text shows to be later in the same retry. */
#include "base/hash.h"
#include "purposes.h"
#include "state.h"

#define MAX_NAMES 16
#define MAX_KEPT_BYTES 65536

typedef enum topic { SAME_ARGUMENTS, SAME_BUT_FOR_AMOUNTS, FAILED_FOR_NAME } topic;

/* The last write of a tool with certain arguments. */
typedef struct last_write {
  const cm_entry *made; /* this run's, or the earlier one that it was skipped for */
  cm_purpose purpose;
  uint32_t turn;
  uint32_t position;
  bool recurs; /* it has been made again with no failure between, as a step of every item is */
} last_write;

typedef struct last_failure {
  uint64_t tool;
  uint32_t turn;
  uint32_t passed_turn; /* in which that tool was next called for the name, or 0 */
} last_failure;

static uint64_t place_of(topic about, const cm_entry *write) {
  const cm_role least = about == SAME_ARGUMENTS ? CM_ROLE_QUANTITY : CM_ROLE_PROSE;
  uint64_t sum = cm_hash_pair(write->tool->hash + about, cm_hash_text(write->write.identity));
  for (size_t at = 0; at < write->fields.count && write->write.identity.length == 0; at++) {
    const cm_field *field = &write->fields.of[at];
    const bool may_move = field->is_per_try || (field->is_time && about == SAME_BUT_FOR_AMOUNTS);
    if (field->role >= least && !may_move) sum += cm_hash_pair(field->path, field->value);
  }
  return sum;
}

/* Where the last failures are filed for the items and parties that a call names. */
typedef struct names {
  size_t count;
  uint64_t places[MAX_NAMES];
} names;

static names names_of(const cm_entry *call) {
  names all = {0};
  for (size_t at = 0; at < call->fields.count && all.count < MAX_NAMES; at++) {
    const cm_field *field = &call->fields.of[at];
    if (field->role >= CM_ROLE_PARTY) all.places[all.count++] = cm_hash_pair(FAILED_FOR_NAME, field->value);
  }
  return all;
}

static bool is_guarded(const cm_ledger *ledger, const cm_tool_facts *tool) {
  return ledger->finder.habits.handles_failures && !tool->name.repeats_harmlessly;
}

static bool has_failed_in_block(const cm_entry *write, const last_write *last) {
  return last->turn < write->tool->rerun_turn && write->tool->rerun_turn <= write->write.turn;
}

static bool has_failed_for_name(const cm_ledger *ledger, const cm_entry *write, const last_write *last) {
  const names all = names_of(write);
  const uint32_t now = write->write.turn;
  for (size_t at = 0; at < all.count; at++) {
    const last_failure *failure = cm_table_get(&ledger->reruns, all.places[at]);
    if (failure == NULL || failure->tool == write->tool->hash) continue;
    const bool is_passed = failure->passed_turn != 0 && failure->passed_turn < now;
    if (last->turn < failure->turn && failure->turn <= now && !is_passed) return true;
  }
  return false;
}

/* A program that goes back comes to the earlier writes before it comes to the call that failed. */
static void pass_failures(const cm_ledger *ledger, const cm_entry *write) {
  const names all = names_of(write);
  for (size_t at = 0; at < all.count; at++) {
    last_failure *failure = cm_table_get(&ledger->reruns, all.places[at]);
    if (failure != NULL && failure->tool == write->tool->hash && failure->passed_turn == 0 &&
        failure->turn <= write->write.turn)
      failure->passed_turn = write->write.turn;
  }
}

void cm_reruns_note_write(cm_ledger *ledger, const cm_write *write, cm_tool_facts *tool) {
  const cm_entry *made = is_guarded(ledger, tool) ? cm_ledger_find_any_call(ledger, write->call_id) : NULL;
  if (made == NULL) return;
  const cm_entry asked = cm_entry_of_call(ledger, write, tool, &ledger->scratch);
  pass_failures(ledger, &asked);
  const bool is_in_block = cm_blocks_go_back_to(&ledger->finder.habits.blocks, tool->id, cm_text_of(""));
  for (topic about = SAME_ARGUMENTS; about <= (is_in_block ? SAME_BUT_FOR_AMOUNTS : SAME_ARGUMENTS);
       about++) {
    last_write *last = cm_table_ensure(&ledger->reruns, place_of(about, &asked), sizeof *last);
    if (last == NULL) return;
    const bool recurs = last->made != NULL && last->made != made &&
                        last->made->write.state == CM_WRITE_DONE &&
                        !has_failed_for_name(ledger, &asked, last);
    *last = (last_write){made, cm_purpose_of(&asked), write->turn, ledger->position, last->recurs || recurs};
  }
}

void cm_reruns_keep(cm_ledger *ledger, cm_entry *done, cm_text arguments, cm_text reply) {
  if (!is_guarded(ledger, done->tool)) return;
  /* A stop shows only the start of the arguments. A skip needs all, but it needs a permit too. */
  const bool is_whole = ledger->permissions != NULL && arguments.length + reply.length <= MAX_KEPT_BYTES;
  cm_buffer kept = {.allocator = ledger->allocator};
  cm_json_add_shortened(&kept, arguments, is_whole ? MAX_KEPT_BYTES : CM_MAX_SHOWN_BYTES);
  done->write.arguments = cm_pool_copy(&ledger->pool, cm_buffer_text(&kept));
  ledger->pool.failed |= kept.failed;
  cm_buffer_clear(&kept);
  if (!is_whole || ledger->pool.failed) return;
  done->write.reply = cm_pool_copy(&ledger->pool, reply);
  cm_entry_analyse(ledger, done, &ledger->pool);
}

void cm_ledger_note_failure(cm_ledger *ledger, cm_text failed, cm_text arguments, uint32_t turn) {
  if (ledger->reruns.count == 0) return;
  ledger->has_failure = true;
  for (cm_tool_facts *tool = ledger->tools; tool != NULL; tool = tool->next) {
    if (turn > tool->rerun_turn && cm_blocks_go_back_to(&ledger->finder.habits.blocks, tool->id, failed))
      tool->rerun_turn = turn;
  }
  if (arguments.length > MAX_KEPT_BYTES) return;
  /* A read has no facts of its own. */
  cm_tool_facts tool = {.hash = cm_hash_of_tool(failed)};
  cm_pool pool;
  cm_pool_init(&pool, ledger->allocator);
  const cm_entry call = cm_entry_of_call(ledger, &(cm_write){.arguments = arguments}, &tool, &pool);
  const names all = names_of(&call);
  ledger->pool.failed |= pool.failed;
  cm_arena_clear(&pool.arena);
  for (size_t at = 0; at < all.count; at++) {
    last_failure *last = cm_table_ensure(&ledger->reruns, all.places[at], sizeof *last);
    if (last != NULL && turn > last->turn) *last = (last_failure){tool.hash, turn, 0};
  }
}

static bool stands(const cm_ledger *ledger, const last_write *last) {
  for (const cm_tool_facts *tool = ledger->tools; tool != NULL; tool = tool->next) {
    if (tool->own_judged_at > last->position && tool->own.not_done == 0 &&
        cm_name_undoes(&tool->name, &last->made->tool->name))
      return false;
  }
  return cm_entry_may_stand(last->made);
}

const cm_entry *cm_reruns_find_same(const cm_ledger *ledger, const cm_entry *write) {
  const last_write *last =
      ledger->has_failure ? cm_table_get(&ledger->reruns, place_of(SAME_ARGUMENTS, write)) : NULL;
  if (last == NULL) return NULL;
  const bool is_rerun =
      has_failed_in_block(write, last) || (!last->recurs && has_failed_for_name(ledger, write, last) &&
                                           !cm_purposes_differ(last->purpose, cm_purpose_of(write)));
  return is_rerun && stands(ledger, last) ? last->made : NULL;
}

const cm_entry *cm_reruns_find_alike(const cm_ledger *ledger, const cm_entry *write) {
  if (write->tool->rerun_turn == 0 || cm_table_get(&ledger->reruns, place_of(SAME_ARGUMENTS, write)) != NULL)
    return NULL;
  const last_write *last = cm_table_get(&ledger->reruns, place_of(SAME_BUT_FOR_AMOUNTS, write));
  return last != NULL && !last->recurs && has_failed_in_block(write, last) && stands(ledger, last)
             ? last->made
             : NULL;
}
