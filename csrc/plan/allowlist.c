#include "allowlist.h"

#include "base/hash.h"
#include "ledger/same.h"
#include "references.h"

typedef struct entry {
  const cm_call *call; /* NULL for a call that was not shown */
  cm_key key;
  struct entry *next; /* with the same outline */
  struct dependent *dependents;
  uint32_t awaited; /* references that cannot be filled in yet */
  uint32_t taker;   /* the latest */
  uint32_t replier; /* the taker whose reply its dependents get */
  bool has_references;
} entry;

typedef struct dependent {
  entry *waiting;
  struct dependent *next;
} dependent;

typedef struct bucket {
  entry *first;
  entry *last;
} bucket;

struct cm_allowlist {
  const cm_allocator *allocator;
  const cm_record *shown;
  const cm_record *live;
  cm_pool pool;
  cm_pool scratch; /* of the call that was last looked for */
  cm_finder finder;
  entry *entries; /* by the id of the call that was shown, less 1 */
  cm_table by_outline;
  cm_table by_taker;
  uint32_t turns_seen;
  entry *found;
  uint32_t seeker;
  cm_key sought;
};

static bool make_key(cm_allowlist *list, cm_key *key, cm_text arguments, cm_pool *pool) {
  cm_buffer problem = {.allocator = list->allocator};
  const cm_json *tree = NULL;
  const cm_status status = cm_json_parse(arguments, CM_JSON_MAX_DEPTH, &pool->arena, &tree, &problem);
  cm_buffer_clear(&problem);
  if (status == CM_OK) cm_key_make(key, &list->finder, tree, pool);
  list->pool.failed |= status == CM_NOMEM || pool->failed;
  return status == CM_OK && !list->pool.failed;
}

static void make_findable(cm_allowlist *list, entry *made, cm_text arguments) {
  const cm_record *shown = list->shown;
  made->key = (cm_key){.tool = cm_hash_text(made->call->tool_id),
                       .from_ms = shown->began_at_ms,
                       .until_ms = shown->progress.at_ms};
  if (!make_key(list, &made->key, arguments, &list->pool)) return;
  bucket *same = cm_table_ensure(&list->by_outline, made->key.outline_hash, sizeof *same);
  if (same == NULL) return;
  *(same->first == NULL ? &same->first : &same->last->next) = made;
  same->last = made;
}

/* An entry that refers to a value which a reply lacks is never found. */
static void fill_in(cm_allowlist *list, entry *waiting) {
  cm_buffer filled = {.allocator = list->allocator};
  cm_text rest = cm_call_sent_arguments(waiting->call);
  const char *copied = rest.data;
  bool is_whole = true;
  for (cm_reference reference; is_whole && cm_take_reference(list->shown, &rest, &reference);
       copied = rest.data) {
    cm_buffer_add(&filled, (cm_text){copied, (size_t)(reference.text.data - copied)});
    is_whole = cm_add_referent(&filled, &reference, list->live, list->entries[reference.call - 1].replier);
  }
  cm_buffer_add(&filled, rest);
  list->pool.failed |= filled.failed;
  if (is_whole && !filled.failed) make_findable(list, waiting, cm_buffer_text(&filled));
  cm_buffer_clear(&filled);
}

/* A write that may have taken effect has used its approval up. */
static bool is_open(const cm_record *shown, const cm_call *call) {
  if (call->question == 0 || (!call->was_pending && cm_record_decision(shown, call) == NULL)) return false;
  return !call->write || call->effect == CM_EFFECT_NONE || cm_effect_is_failure(call->effect);
}

/* Tells the live attempt's finder what the earlier attempt had generated. */
static void learn_generated(cm_allowlist *list, const cm_finder *earlier, const cm_call *call) {
  cm_text rest = cm_call_sent_arguments(call);
  for (cm_token token; earlier->generated.count > 0 && cm_take_token(&rest, true, &token);) {
    const cm_generated *old = cm_finder_get(earlier, token.text);
    cm_generated *known = old != NULL ? cm_finder_add(&list->finder, token.text, old->certainty) : NULL;
    if (known != NULL && known->first_tool == 0) known->first_tool = cm_hash_text(call->tool_id);
  }
}

static void add_entry(cm_allowlist *list, uint32_t id) {
  entry *made = &list->entries[id - 1];
  made->call = cm_record_call(list->shown, id);
  cm_text rest = cm_call_sent_arguments(made->call);
  for (cm_reference reference; cm_take_reference(list->shown, &rest, &reference);) {
    dependent *link = cm_pool_take(&list->pool, 1, sizeof *link);
    if (link == NULL) return;
    entry *source = &list->entries[reference.call - 1];
    *link = (dependent){made, source->dependents};
    source->dependents = link;
    made->awaited++;
    made->has_references = true;
  }
  if (!made->has_references) make_findable(list, made, cm_call_sent_arguments(made->call));
}

/* 0 for a turn that no reply began. */
static uint32_t replier_of(const cm_record *record, uint32_t turn) {
  const cm_event *event = &record->events[turn - 1];
  return event->type == CM_FRAME_EVENT_RESULT || event->type == CM_FRAME_EVENT_ERROR ? event->id : 0;
}

/* Goes through the earlier attempt as its ledger did, since a token that a reply held first is data. */
static void add_entries(cm_allowlist *list, cm_text source) {
  const cm_record *shown = list->shown;
  cm_finder earlier;
  cm_finder_init(&earlier, &list->scratch, shown->began_at_ms);
  earlier.now_ms = shown->progress.at_ms;
  cm_finder_note_source(&earlier, source);
  uint32_t turn = 0;
  for (uint32_t id = 1; id <= shown->call_count; id++) {
    const cm_call *call = cm_record_call(shown, id);
    while (turn < call->turn && turn < shown->event_count) {
      const cm_call *replier = cm_record_find_call(shown, replier_of(shown, ++turn));
      if (replier != NULL) cm_finder_note_reply(&earlier, cm_owned_text(replier->reply));
    }
    cm_finder_search(&earlier, cm_call_sent_arguments(call));
    if (!is_open(shown, call)) continue;
    learn_generated(list, &earlier, call);
    add_entry(list, id);
  }
  cm_finder_clear(&earlier);
  list->pool.failed |= list->scratch.failed;
}

cm_allowlist *cm_allowlist_new(const cm_allocator *allocator, const cm_record *shown, const cm_record *live,
                               cm_text source) {
  cm_allowlist *list = cm_allocate(allocator, sizeof *list);
  if (list == NULL) return NULL;
  *list = (cm_allowlist){.allocator = allocator, .shown = shown, .live = live};
  cm_pool_init(&list->pool, allocator);
  cm_pool_init(&list->scratch, allocator);
  list->by_outline.pool = list->by_taker.pool = &list->pool;
  cm_finder_init(&list->finder, &list->pool, live->began_at_ms);
  cm_finder_note_source(&list->finder, source);
  list->entries = cm_pool_take(&list->pool, (size_t)shown->call_count + 1, sizeof(entry));
  if (list->entries != NULL) add_entries(list, source);
  if (!list->pool.failed) return list;
  cm_allowlist_free(list);
  return NULL;
}

void cm_allowlist_free(cm_allowlist *list) {
  if (list == NULL) return;
  cm_finder_clear(&list->finder);
  cm_table_clear(&list->by_outline);
  cm_table_clear(&list->by_taker);
  cm_arena_clear(&list->pool.arena);
  cm_arena_clear(&list->scratch.arena);
  cm_release(list->allocator, list);
}

bool cm_allowlist_has_failed(const cm_allowlist *list) { return list->pool.failed; }

static uint64_t key_of_taker(uint32_t id) { return cm_hash_pair(id, 1); }

static void see_reply(cm_allowlist *list, uint32_t id) {
  const cm_call *call = cm_record_call(list->live, id);
  cm_finder_note_reply(&list->finder, cm_owned_text(call->reply));
  entry *taken = cm_table_get(&list->by_taker, key_of_taker(id));
  const bool has_value =
      cm_call_has_stand_in(call) || (call->effect == CM_EFFECT_DONE && !cm_call_rejects(call));
  if (taken == NULL || taken->taker != id || taken->replier != 0 || !has_value) return;
  taken->replier = id;
  for (const dependent *link = taken->dependents; link != NULL; link = link->next) {
    if (--link->waiting->awaited == 0) fill_in(list, link->waiting);
  }
}

/* A program may try a write again that did nothing, and one that was denied stays so. */
static bool is_free_again(const cm_allowlist *list, const entry *candidate) {
  const cm_call *taker = cm_record_call(list->live, candidate->taker);
  return taker->state == CM_STATE_ANSWERED &&
         (cm_effect_is_failure(taker->effect) || taker->status == CM_CALL_DENIED);
}

/* Of several entries that fit, one that is untaken is best, and then one with the very same arguments. */
static entry *best_of(const cm_allowlist *list, const bucket *same) {
  entry *alike = NULL;
  entry *taken = NULL;
  for (entry *candidate = same->first; candidate != NULL; candidate = candidate->next) {
    if (candidate->taker != 0) {
      if (taken == NULL && is_free_again(list, candidate) && cm_key_is_same(&list->sought, &candidate->key))
        taken = candidate;
    } else if (cm_key_is_exactly(&list->sought, &candidate->key)) {
      return candidate;
    } else if (alike == NULL && cm_key_is_same(&list->sought, &candidate->key)) {
      alike = candidate;
    }
  }
  return alike != NULL ? alike : taken;
}

cm_allowance cm_allowlist_find(cm_allowlist *list, uint32_t id, cm_text arguments, uint64_t now_ms) {
  const cm_call *call = cm_record_call(list->live, id);
  while (list->turns_seen < call->turn && list->turns_seen < list->live->event_count) {
    const uint32_t replier = replier_of(list->live, ++list->turns_seen);
    if (replier != 0) see_reply(list, replier);
  }
  if (now_ms > list->finder.now_ms) list->finder.now_ms = now_ms;
  cm_finder_search(&list->finder, arguments);
  cm_arena_clear(&list->scratch.arena);
  cm_pool_init(&list->scratch, list->allocator);
  list->sought =
      (cm_key){.tool = cm_hash_text(call->tool_id), .from_ms = list->live->began_at_ms, .until_ms = now_ms};
  const bucket *same = make_key(list, &list->sought, arguments, &list->scratch)
                           ? cm_table_get(&list->by_outline, list->sought.outline_hash)
                           : NULL;
  list->seeker = id;
  entry *found = same != NULL ? best_of(list, same) : NULL;
  list->found = found != NULL && cm_text_equal(found->call->tool_id, call->tool_id) ? found : NULL;
  if (list->found == NULL) return (cm_allowance){.shown = NULL};
  return (cm_allowance){
      .shown = found->call,
      .is_exact = !found->has_references && cm_text_equal(cm_call_sent_arguments(found->call), arguments),
      .is_first = found->taker == 0};
}

/* From now on each new id stands for the one that was shown, so that later writes must agree on it. */
void cm_allowlist_take(cm_allowlist *list) {
  entry *taken = list->found;
  if (taken == NULL) return;
  list->found = NULL;
  taken->taker = list->seeker;
  cm_table_put(&list->by_taker, key_of_taker(list->seeker), taken);
  for (size_t at = 0; at < list->sought.blank_count; at++) {
    cm_generated *new_id = list->sought.blanks[at].generated;
    cm_generated *old_id = taken->key.blanks[at].generated;
    if (new_id == NULL || old_id == NULL || new_id == old_id || !list->sought.blanks[at].is_name) continue;
    if (new_id->first_tool == 0) new_id->first_tool = list->sought.tool;
    cm_finder_let_stand_for(&list->finder, new_id, old_id);
  }
}

const cm_call *cm_allowlist_next_untaken(const cm_allowlist *list, uint32_t *cursor) {
  while (*cursor < list->shown->call_count) {
    const entry *candidate = &list->entries[(*cursor)++];
    if (candidate->call != NULL && candidate->taker == 0) return candidate->call;
  }
  return NULL;
}
