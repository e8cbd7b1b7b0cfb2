#include "state.h"

cm_ledger *cm_ledger_new(const cm_allocator *allocator, cm_text run_id, uint64_t started_ms,
                         cm_toolbox toolbox) {
  cm_ledger *ledger = cm_allocate(allocator, sizeof *ledger);
  if (ledger == NULL) return NULL;
  cm_pool *pool = &ledger->pool;
  *ledger = (cm_ledger){.allocator = allocator,
                        .tools_by_id.pool = pool,
                        .permissions_by_name.pool = pool,
                        .earlier_by_call.pool = pool,
                        .book.pool = pool,
                        .twins.table.pool = pool,
                        .own_by_call.pool = pool,
                        .doubts.pool = pool,
                        .unanswered.pool = pool,
                        .reruns.pool = pool,
                        .arguments.allocator = allocator,
                        .generated.allocator = allocator,
                        .reply.allocator = allocator};
  cm_pool_init(pool, allocator);
  cm_pool_init(&ledger->scratch, allocator);
  cm_finder_init(&ledger->finder, pool, started_ms);
  ledger->finder.habits.toolbox = toolbox;
  ledger->run_id = cm_pool_copy(pool, run_id);
  return ledger;
}

void cm_ledger_free(cm_ledger *ledger) {
  if (ledger == NULL) return;
  for (cm_own_write *own = ledger->last_own; own != NULL; own = own->previous)
    cm_disown(ledger->allocator, &own->arguments);
  cm_table *const tables[] = {&ledger->tools_by_id,     &ledger->permissions_by_name,
                              &ledger->earlier_by_call, &ledger->book,
                              &ledger->own_by_call,     &ledger->doubts,
                              &ledger->unanswered,      &ledger->reruns,
                              &ledger->twins.table};
  for (size_t at = 0; at < sizeof tables / sizeof *tables; at++) cm_table_clear(tables[at]);
  cm_finder_clear(&ledger->finder);
  cm_buffer_clear(&ledger->arguments);
  cm_buffer_clear(&ledger->generated);
  cm_buffer_clear(&ledger->reply);
  cm_release(ledger->allocator, ledger->earlier);
  cm_arena_clear(&ledger->scratch.arena);
  cm_arena_clear(&ledger->pool.arena);
  cm_release(ledger->allocator, ledger);
}

void cm_ledger_note_source(cm_ledger *ledger, cm_text source) {
  if (ledger->source.length == 0) ledger->source = cm_pool_copy(&ledger->pool, source);
  cm_habits_learn(&ledger->finder.habits, source);
  cm_finder_note_source(&ledger->finder, source);
}

void cm_ledger_note_reply(cm_ledger *ledger, cm_text reply) {
  cm_finder_note_reply(&ledger->finder, reply);
  if (ledger->earlier_count > 0) cm_twins_note_reply(&ledger->twins, &ledger->finder, reply);
}

bool cm_ledger_translate(cm_ledger *ledger, cm_text json, cm_buffer *out) {
  cm_finder_search(&ledger->finder, json);
  return cm_finder_translate(&ledger->finder, json, 0, out);
}
