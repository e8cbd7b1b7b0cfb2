/* What the ledger is told before the first write: the earlier writes, and what the caller permits. */
#include "alike.h"
#include "base/hash.h"
#include "closings.h"
#include "dropped.h"
#include "fallbacks.h"
#include "rollbacks.h"
#include "state.h"
#include "ties.h"

uint64_t cm_hash_of_tool(cm_text id) { return cm_hash_text(id) | 1; }

const cm_tool_facts *cm_ledger_find_tool(const cm_ledger *ledger, cm_text id) {
  return cm_table_get(&ledger->tools_by_id, cm_hash_of_tool(id));
}

cm_tool_facts *cm_ledger_tool(cm_ledger *ledger, cm_text id) {
  const uint64_t hash = cm_hash_of_tool(id);
  cm_tool_facts *tool = cm_table_ensure(&ledger->tools_by_id, hash, sizeof *tool);
  if (tool == NULL || tool->hash != 0) return tool;
  *tool = (cm_tool_facts){.id = cm_pool_copy(&ledger->pool, id),
                          .hash = hash,
                          .name = cm_read_tool_name(id),
                          .next = ledger->tools};
  return ledger->tools = tool;
}

void cm_entry_analyse(cm_ledger *ledger, cm_entry *entry, cm_pool *pool) {
  const cm_text text = entry->write.arguments;
  cm_buffer other = {.allocator = ledger->allocator};
  const cm_json *arguments = NULL;
  cm_status status = cm_json_parse(text, CM_JSON_MAX_DEPTH, &pool->arena, &arguments, &other);
  if (status == CM_INVALID || status == CM_TOO_DEEP) {
    /* No arguments, or a record that is damaged. As a string they are still equal to themselves. */
    other.length = 0;
    cm_buffer_add_quoted(&other, text);
    cm_buffer problem = {.allocator = ledger->allocator};
    status = cm_json_parse(cm_buffer_text(&other), 1, &pool->arena, &arguments, &problem);
    if (status == CM_INVALID) status = cm_json_parse(cm_text_of("0"), 1, &pool->arena, &arguments, &problem);
    cm_buffer_clear(&problem);
  }
  pool->failed |= status != CM_OK || other.failed;
  cm_buffer_clear(&other);
  if (status != CM_OK) return;
  entry->arguments = arguments;
  entry->key.tool = entry->tool->hash;
  entry->key.until_ms = entry->write.at_ms;
  cm_key_make(&entry->key, &ledger->finder, arguments, pool);
  entry->fields = cm_fields_make(&entry->key, &ledger->finder, arguments, pool);
  entry->items = cm_fields_items(&entry->fields);
}

cm_entry cm_entry_of_call(cm_ledger *ledger, const cm_write *call, cm_tool_facts *tool, cm_pool *pool) {
  cm_entry entry = {.write = *call, .tool = tool, .key.from_ms = ledger->finder.started_ms};
  entry.write.at_ms = ledger->finder.now_ms;
  cm_entry_analyse(ledger, &entry, pool);
  return entry;
}

cm_entry *cm_ledger_find_call(const cm_ledger *ledger, cm_text call_id) {
  cm_entry *entry = cm_table_get(&ledger->earlier_by_call, cm_hash_text(call_id));
  return entry != NULL && cm_text_equal(entry->write.call_id, call_id) ? entry : NULL;
}

bool cm_ledger_has_earlier(const cm_ledger *ledger) { return ledger->earlier_count > 0; }

static cm_entry *append(cm_ledger *ledger, cm_text call_id) {
  cm_entry *entry = cm_pool_take(&ledger->pool, 1, sizeof *entry);
  cm_entry **all = cm_grow(ledger->allocator, ledger->earlier, ledger->earlier_count,
                           &ledger->earlier_capacity, sizeof(cm_entry *));
  ledger->pool.failed |= all == NULL;
  if (all != NULL) ledger->earlier = all;
  if (all == NULL || entry == NULL) return NULL;
  if (ledger->earlier_count > 0) all[ledger->earlier_count - 1]->next = entry;
  all[ledger->earlier_count++] = entry;
  entry->position = ledger->earlier_count;
  cm_table_put(&ledger->earlier_by_call, cm_hash_text(call_id), entry);
  return entry;
}

/* Runs that do not retry one another come in no certain order, and one that ended long ago may tell of a
 * failure that another has since made good. */
static bool supersedes(const cm_write *write, const cm_entry *known) {
  if (write->was_skipped) return false;
  if (known->write.was_skipped || cm_text_equal(write->run_id, known->write.run_id)) return true;
  if (known->write.state == CM_WRITE_DONE) return write->state == CM_WRITE_UNDONE;
  /* Hosts' clocks differ, so the time must never decide whether a write may have taken effect. */
  if (write->state <= CM_WRITE_DONE || known->write.state == CM_WRITE_UNKNOWN)
    return write->state <= CM_WRITE_DONE || write->state == CM_WRITE_UNDONE;
  return write->at_ms >= known->write.at_ms;
}

/* A record without times has no marks either. Any UUID or exact time in it may have been generated. */
static void guess_generated(cm_ledger *ledger, cm_text arguments, uint64_t tool) {
  for (cm_token token; cm_take_token(&arguments, true, &token);) {
    if (token.kind == CM_TOKEN_WORD || token.unit_ms > CM_MS_PER_SECOND) continue;
    cm_generated *generated = cm_finder_add(&ledger->finder, token.text, CM_LIKELY_GENERATED);
    if (generated != NULL && generated->first_tool == 0) generated->first_tool = tool;
  }
}

static void note_met(cm_ledger *ledger, cm_entry *entry, uint32_t run) {
  if (run < entry->run) return;
  entry->run = run;
  entry->met_at = ++ledger->met_count;
}

void cm_ledger_add_earlier(cm_ledger *ledger, const cm_write *write) {
  cm_pool *pool = &ledger->pool;
  cm_entry *entry = cm_ledger_find_call(ledger, write->call_id);
  const bool is_retried = write->is_retried || (entry != NULL && entry->write.is_retried);
  if (ledger->earlier_count == 0) cm_finder_track_numbers(&ledger->finder, ledger->source);
  if (write->is_retried && !cm_text_equal(write->run_id, ledger->retried_run_id)) {
    ledger->retried_run_id = cm_pool_copy(pool, write->run_id);
    ledger->retried_runs++;
  }
  const uint32_t run = write->is_retried ? ledger->retried_runs : 0;
  if (entry != NULL) note_met(ledger, entry, run);
  if (entry != NULL && !supersedes(write, entry)) {
    entry->write.is_retried = is_retried;
    return;
  }
  cm_tool_facts *tool = cm_ledger_tool(ledger, write->tool);
  if (entry == NULL && tool != NULL) entry = append(ledger, write->call_id);
  if (entry == NULL || tool == NULL) return;
  entry->tool = tool;
  entry->made_in_run = run;
  note_met(ledger, entry, run);
  entry->write = *write;
  entry->write.is_retried = is_retried;
  entry->write.tool = tool->id;
  entry->write.generated = cm_text_of("");
  cm_text *const texts[] = {&entry->write.run_id, &entry->write.call_id, &entry->write.arguments,
                            &entry->write.identity, &entry->write.reply};
  for (size_t at = 0; at < sizeof texts / sizeof *texts; at++) *texts[at] = cm_pool_copy(pool, *texts[at]);
  const uint64_t from_ms = cm_marks_learn(ledger, write->generated, tool->hash, false);
  if (write->at_ms == 0) guess_generated(ledger, write->arguments, tool->hash);
  entry->key.from_ms = from_ms != 0 ? from_ms : write->at_ms;
  /* Chance does not give the same twice. */
  cm_finder_note_given(&ledger->finder, write->arguments);
}

static cm_rank rank_of(const cm_ledger *ledger, const cm_entry *entry) {
  const cm_write *write = &entry->write;
  if (cm_entry_is_taken_back(entry)) return CM_RANK_TAKEN_BACK;
  if (write->state == CM_WRITE_DONE) return write->is_retried ? CM_RANK_RETRIED_DONE : CM_RANK_DONE;
  if (write->state != CM_WRITE_UNKNOWN) return CM_RANK_FAILED;
  if (!write->is_retried) return CM_RANK_UNKNOWN;
  const cm_permission *permission = cm_ledger_permission_named(ledger, write->call_id);
  return permission != NULL && permission->permit == CM_PERMIT_SKIP ? CM_RANK_RETRIED_CONFIRMED
                                                                    : CM_RANK_RETRIED_UNKNOWN;
}

static void learn(cm_ledger *ledger, cm_entry *entry) {
  cm_tool_facts *tool = entry->tool;
  cm_entry_analyse(ledger, entry, &ledger->pool);
  if (ledger->pool.failed) return;
  if (tool->earlier.all++ == 0) {
    tool->first_position = entry->position;
    tool->is_in_handler = cm_habits_call_on_failure(&ledger->finder.habits, tool->id);
  }
  tool->has_unretried |= !entry->write.is_retried;
  tool->earlier.not_done += entry->write.state != CM_WRITE_DONE;
  cm_alike_learn(&ledger->book, entry);
  if (cm_entry_may_stand(entry)) cm_closings_learn(&ledger->book, entry);
  cm_ties_learn_companions(&ledger->book, entry);
  cm_ties_file(&ledger->book, entry);
}

void cm_ledger_file_earlier(cm_ledger *ledger) {
  if (ledger->is_filed) return;
  ledger->is_filed = true;
  for (uint32_t at = 0; at < ledger->earlier_count && !ledger->pool.failed; at++) {
    if (ledger->earlier[at]->write.state != CM_WRITE_UNDONE) learn(ledger, ledger->earlier[at]);
  }
  cm_dropped_learn(ledger);
  cm_rollbacks_find(ledger);
  cm_fallbacks_find(ledger);
  for (uint32_t at = 0; at < ledger->earlier_count && !ledger->pool.failed; at++) {
    cm_entry *entry = ledger->earlier[at];
    if (entry->write.state == CM_WRITE_UNDONE) continue;
    cm_book_file_same(&ledger->book, rank_of(ledger, entry), entry);
    entry->overlapped = cm_closings_find_overlapped(ledger->earlier, ledger->earlier_count, entry);
    if (cm_entry_may_stand(entry) || entry->fallback != NULL)
      cm_alike_file(&ledger->book, &ledger->finder, entry);
  }
}

const cm_write *cm_ledger_next_unmatched(const cm_ledger *ledger, uint32_t *cursor) {
  while (*cursor < ledger->earlier_count) {
    const cm_entry *entry = ledger->earlier[(*cursor)++];
    if (entry->write.is_retried && cm_entry_may_stand(entry) && !entry->is_matched &&
        !entry->is_accounted_for && !entry->is_loosely_taken && !entry->is_rollback &&
        !cm_entry_is_taken_back(entry))
      return &entry->write;
  }
  return NULL;
}

void cm_ledger_permit(cm_ledger *ledger, cm_permit permit, cm_text name) {
  cm_permission *permission =
      cm_table_ensure(&ledger->permissions_by_name, cm_hash_text(name), sizeof *permission);
  if (permission == NULL) return;
  if (permission->name.data == NULL) {
    *permission = (cm_permission){cm_pool_copy(&ledger->pool, name), permit, NULL};
    cm_permission **end = &ledger->permissions;
    if (ledger->last_permission != NULL) end = &ledger->last_permission->next;
    *end = ledger->last_permission = permission;
  }
  if (permit == CM_PERMIT_SKIP) permission->permit = permit;
}

const cm_permission *cm_ledger_permission_named(const cm_ledger *ledger, cm_text name) {
  return cm_table_get(&ledger->permissions_by_name, cm_hash_text(name));
}

const cm_permission *cm_ledger_permission(const cm_ledger *ledger, const cm_entry *earlier) {
  const cm_permission *of_call = cm_ledger_permission_named(ledger, earlier->write.call_id);
  return of_call != NULL ? of_call : cm_ledger_permission_named(ledger, earlier->write.tool);
}

bool cm_ledger_next_idle_permit(const cm_ledger *ledger, const void **cursor, cm_text *name) {
  const cm_permission *last = *cursor;
  for (const cm_permission *each = last != NULL ? last->next : ledger->permissions; each != NULL;
       each = each->next) {
    if (cm_is_likeness_name(each->name) || cm_ledger_find_call(ledger, each->name) != NULL ||
        cm_ledger_find_tool(ledger, each->name) != NULL)
      continue;
    *cursor = each;
    *name = each->name;
    return true;
  }
  return false;
}
