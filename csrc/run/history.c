/* The earlier attempts of a run's chain, and the rules by which a call or a timer matches one of theirs.
 *
 * A deed is a write, or in a resume a call that was pending. It keeps its serial number through all attempts,
 * and is claimed at most once in each. A read or a timer is matched within each attempt, and the latest
 * attempt wins in which a deed that may depend on it is still unclaimed. */
#include <stdlib.h>
#include <string.h>

#include "state.h"

#define DEED_MARK "d"
#define READ_MARK "r"
#define RAW_READ_MARK "R"
#define TIMER_MARK "t"

static const cm_record *record_of(const cm_history *history, uint32_t attempt) {
  return &history->past.attempts[attempt - 1].record;
}

static bool is_own(const cm_history *history, uint32_t attempt) {
  return history->first_own != 0 && attempt >= history->first_own;
}

static bool is_deed(const cm_history *history, uint32_t attempt, const cm_call *call) {
  return call->write || (call->asked && is_own(history, attempt));
}

/* Whether the program must get to this call again by the same way. */
static bool is_anchor(const cm_history *history, uint32_t attempt, const cm_call *call) {
  return (call->write && call->effect != CM_EFFECT_NONE) || (call->asked && is_own(history, attempt));
}

bool cm_history_binds(cm_run *run, cm_origin origin) {
  const cm_history *history = &run->history;
  if (origin.turn == 0) return false;
  const cm_call *calls = record_of(history, origin.attempt)->calls;
  uint32_t *last = &history->last_anchors[origin.attempt - 1];
  while (*last > 0 && (!is_anchor(history, origin.attempt, &calls[*last - 1]) ||
                       history->deeds[calls[*last - 1].serial - 1].claimed))
    --*last;
  return *last > 0 && calls[*last - 1].turn >= origin.turn;
}

static bool add_key(cm_buffer *out, const char *mark, cm_text tool_id, cm_text arguments) {
  cm_buffer_add_string(out, mark);
  cm_buffer_add_quoted(out, tool_id);
  cm_json_add_canonical(out, arguments);
  return !out->failed;
}

static bool add_timer_key(cm_buffer *out, uint32_t delay_ms) {
  cm_add_member(out, TIMER_MARK, delay_ms);
  return !out->failed;
}

/* Its key is what has been added to `keys` since `key_at`. */
static bool add_candidate(cm_run *run, size_t key_at, cm_candidate candidate) {
  cm_history *history = &run->history;
  cm_candidate *all = cm_grow(run->allocator, history->candidates, history->candidate_count,
                              &history->candidate_capacity, sizeof *all);
  if (all == NULL) return false;
  history->candidates = all;
  candidate.key.length = history->keys.length - key_at;
  all[history->candidate_count++] = candidate;
  return true;
}

static void note_deed(cm_run *run, uint32_t attempt, const cm_call *call) {
  cm_deed *deed = &run->history.deeds[call->serial - 1];
  const cm_origin origin = {attempt, call->event};
  const bool has_started = call->effect != CM_EFFECT_NONE && !call->replayed;
  if (deed->call == NULL || has_started || (deed->call->effect == CM_EFFECT_NONE && !call->replayed))
    deed->call = call;
  if (call->event != 0 && (cm_history_binds(run, origin) || !cm_history_binds(run, deed->origin)))
    deed->origin = origin;
}

static bool index_attempt(cm_run *run, uint32_t attempt) {
  cm_history *history = &run->history;
  const cm_record *record = record_of(history, attempt);
  bool has_memory = true;
  history->last_anchors[attempt - 1] = record->call_count;
  for (uint32_t id = 1; has_memory && id <= record->call_count; id++) {
    const cm_call *call = &record->calls[id - 1];
    const size_t key_at = history->keys.length;
    if (is_deed(history, attempt, call)) {
      note_deed(run, attempt, call);
    } else {
      has_memory = add_key(&history->keys, call->raw ? RAW_READ_MARK : READ_MARK, cm_owned_text(call->name),
                           cm_owned_text(call->arguments)) &&
                   add_candidate(run, key_at, (cm_candidate){.attempt = attempt, .id = id});
    }
  }
  for (uint32_t id = 1; has_memory && id <= record->timer_count; id++) {
    const size_t key_at = history->keys.length;
    has_memory = add_timer_key(&history->keys, record->timers[id - 1].delay_ms) &&
                 add_candidate(run, key_at, (cm_candidate){.attempt = attempt, .id = id});
  }
  for (uint32_t turn = 0; turn < record->event_count; turn++) {
    if (record->events[turn].stream > history->last_stream)
      history->last_stream = record->events[turn].stream;
  }
  return has_memory;
}

/* Of identical writes, those that may stand come first. A program that tried again by itself left a failed
 * one and then a done one, and its first call must not run again. */
static bool index_deed(cm_run *run, uint32_t serial) {
  cm_history *history = &run->history;
  const cm_call *call = history->deeds[serial - 1].call;
  if (call == NULL) return true;
  bool has_reply = false;
  const cm_effect effect = cm_call_verdict(call, &has_reply).effect;
  const size_t key_at = history->keys.length;
  history->unclaimed++;
  return add_key(&history->keys, DEED_MARK, cm_owned_text(call->name), cm_owned_text(call->arguments)) &&
         add_candidate(
             run, key_at,
             (cm_candidate){.id = serial, .rank = effect == CM_EFFECT_NONE ? 2 : effect == CM_EFFECT_FAILED});
}

static int compare_numbers(size_t a, size_t b) { return (a > b) - (a < b); }

static int compare_groups(const cm_candidate *a, const cm_candidate *b) {
  int order = compare_numbers(a->key.length, b->key.length);
  if (order == 0) order = memcmp(a->key.data, b->key.data, a->key.length);
  return order != 0 ? order : compare_numbers(a->attempt, b->attempt);
}

static int compare_candidates(const void *first, const void *second) {
  const cm_candidate *a = first;
  const cm_candidate *b = second;
  int order = compare_groups(a, b);
  if (order == 0) order = compare_numbers(a->rank, b->rank);
  return order != 0 ? order : compare_numbers(a->id, b->id);
}

static bool build_index(cm_run *run) {
  cm_history *history = &run->history;
  const cm_attempt *last = &history->past.attempts[history->past.count - 1];
  history->call_count = last->calls_before + last->record.call_count;
  const size_t deed_bytes = ((size_t)history->call_count + 1) * sizeof(cm_deed);
  history->deeds = cm_allocate(run->allocator, deed_bytes);
  history->last_anchors = cm_allocate(run->allocator, history->past.count * sizeof(uint32_t));
  if (history->deeds != NULL) memset(history->deeds, 0, deed_bytes);
  bool has_memory = history->deeds != NULL && history->last_anchors != NULL;
  for (uint32_t attempt = 1; has_memory && attempt <= history->past.count; attempt++)
    has_memory = index_attempt(run, attempt);
  for (uint32_t serial = 1; has_memory && serial <= history->call_count; serial++)
    has_memory = index_deed(run, serial);
  if (!has_memory || history->candidate_count == 0) return has_memory;
  const char *key = history->keys.data;
  for (uint32_t at = 0; at < history->candidate_count; at++) {
    history->candidates[at].key.data = key;
    key += history->candidates[at].key.length;
  }
  qsort(history->candidates, history->candidate_count, sizeof(cm_candidate), compare_candidates);
  return true;
}

/* The id of the next occurrence of `key` in an attempt, or with attempt 0, the serial number of the next
 * deed. */
static uint32_t take_next(cm_history *history, const cm_buffer *key, uint32_t attempt) {
  const cm_candidate wanted = {.key = cm_buffer_text(key), .attempt = attempt};
  uint32_t low = 0;
  for (uint32_t high = history->candidate_count; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if (compare_groups(&history->candidates[middle], &wanted) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == history->candidate_count || compare_groups(&history->candidates[low], &wanted) != 0) return 0;
  const uint32_t next = low + history->candidates[low].taken;
  if (next == history->candidate_count || compare_groups(&history->candidates[next], &wanted) != 0) return 0;
  history->candidates[low].taken++;
  return history->candidates[next].id;
}

static void claim(cm_history *history, cm_call *call, uint32_t serial) {
  cm_deed *deed = &history->deeds[serial - 1];
  if (deed->call == NULL || deed->claimed) return;
  deed->claimed = true;
  history->unclaimed--;
  call->serial = serial;
  call->match = deed->call;
  call->origin = deed->origin;
}

static void match_read(cm_run *run, cm_call *call, const cm_buffer *key) {
  for (uint32_t attempt = 1; attempt <= run->history.past.count; attempt++) {
    const uint32_t id = take_next(&run->history, key, attempt);
    const cm_call *earlier = id != 0 ? &record_of(&run->history, attempt)->calls[id - 1] : NULL;
    if (earlier == NULL || !cm_history_binds(run, (cm_origin){attempt, earlier->event})) continue;
    call->match = earlier;
    call->origin = (cm_origin){attempt, earlier->event};
  }
}

void cm_history_match_call(cm_run *run, uint32_t id) {
  cm_history *history = &run->history;
  cm_call *call = cm_run_call(run, id);
  const bool is_loaded = call->serial != 0;
  if (!is_loaded) call->serial = history->call_count + id;
  if (history->unclaimed == 0) return;
  if (call->serial <= history->call_count) claim(history, call, call->serial);
  if (call->match != NULL) return;
  cm_buffer key = {.allocator = run->allocator};
  if (add_key(&key, DEED_MARK, cm_call_tool_id(run, call), cm_owned_text(call->arguments))) {
    for (uint32_t serial = !is_loaded; serial != 0 && call->match == NULL;) {
      serial = take_next(history, &key, 0);
      if (serial != 0) claim(history, call, serial);
    }
    key.data[0] = *(call->raw ? RAW_READ_MARK : READ_MARK);
    if (call->match == NULL) match_read(run, call, &key);
  } else {
    cm_run_out_of_memory(run);
  }
  cm_buffer_clear(&key);
}

void cm_history_match_timer(cm_run *run, uint32_t id) {
  cm_timer *timer = &run->record.timers[id - 1];
  if (run->history.candidate_count == 0) return;
  cm_buffer key = {.allocator = run->allocator};
  if (!add_timer_key(&key, timer->delay_ms)) cm_run_out_of_memory(run);
  for (uint32_t attempt = 1; !key.failed && attempt <= run->history.past.count; attempt++) {
    const uint32_t earlier = take_next(&run->history, &key, attempt);
    const cm_origin origin = {
        attempt, earlier != 0 ? record_of(&run->history, attempt)->timers[earlier - 1].event : 0};
    if (origin.turn != 0 && (cm_history_binds(run, origin) || !cm_history_binds(run, timer->origin)))
      timer->origin = origin;
  }
  cm_buffer_clear(&key);
}

cm_origin cm_history_start(cm_run *run) {
  cm_origin origin = {run->history.past.count, 1};
  while (origin.attempt > 0 && !cm_history_binds(run, origin)) origin.attempt--;
  return origin.attempt > 0 ? origin : (cm_origin){0, 0};
}

/* The last attempt becomes this run's own record. */
static void take_over(cm_run *run, cm_attempt *attempt) {
  run->record = attempt->record;
  attempt->record = (cm_record){.calls = NULL};
  run->kept_bytes = attempt->bytes;
  run->timers.armed = run->saved.timers = run->record.timer_count;
  run->saved.calls = run->record.call_count;
  run->saved.events = run->record.event_count;
  run->saved.chunks = run->saved.committed_chunks = attempt->chunk_count;
  run->replay.is_loading = true;
  run->replay.elapsed_ns = attempt->elapsed_ns;
  cm_clock_skip(run, attempt->elapsed_ns);
  for (uint32_t at = 0; at < attempt->warning_count; at++)
    cm_logs_warn(run, cm_owned_text(attempt->warnings[at]));
  run->saved.warnings = run->logs.warning_count;
  cm_attempt_clear(attempt, run->allocator);
}

void cm_history_load(cm_run *run, const cm_frame *frame) {
  cm_history *history = &run->history;
  if (run->attached || run->saved.is_wanted || run->stage != CM_STAGE_RUNNING) {
    cm_run_protocol_broken(run);
    return;
  }
  run->saved.is_wanted = true;
  history->first_own = frame->id;
  cm_buffer problem = {.allocator = run->allocator};
  cm_buffer_add_string(&problem, "the run's record ");
  cm_status status = cm_journal_read(&history->past, run->allocator, frame->text, &problem);
  if (status == CM_OK) {
    if (frame->id != 0) run->logs.reported = history->past.attempts[history->past.count - 1].log_count;
    if (frame->detail != 0) take_over(run, &history->past.attempts[--history->past.count]);
    if (history->past.count > 0 && !build_index(run)) status = CM_NOMEM;
  }
  if (status == CM_INVALID) cm_run_stop(run, CM_STOP_ENGINE, cm_buffer_text(&problem));
  if (status == CM_NOMEM) cm_run_out_of_memory(run);
  cm_buffer_clear(&problem);
  if (status != CM_OK) {
    cm_history_clear(run);
    run->keeps_whole = false;
  }
  for (uint32_t id = 1; id <= run->record.call_count; id++) cm_history_match_call(run, id);
  for (uint32_t id = 1; id <= run->record.timer_count; id++) cm_history_match_timer(run, id);
}

void cm_history_clear(cm_run *run) {
  cm_history *history = &run->history;
  cm_journal_clear(&history->past, run->allocator);
  cm_buffer_clear(&history->keys);
  cm_release(run->allocator, history->candidates);
  cm_release(run->allocator, history->deeds);
  cm_release(run->allocator, history->last_anchors);
  *history = (cm_history){.keys = history->keys};
}
