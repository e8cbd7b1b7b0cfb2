#include "waits.h"

#include <cJSON.h>
#include <string.h>

#include "clock.h"
#include "commits.h"
#include "ending.h"
#include "json/json.h"
#include "json/json_slice.h"
#include "keeping.h"
#include "recalling.h"
#include "replies.h"
#include "steps.h"
#include "timers.h"

#define MAX_SHOWN_NAME_BYTES 200

static const char USAGE[] =
    "waitFor takes a signal's name, and perhaps a time: await waitFor('paid', { timeoutMs: 60_000 })";

bool cm_is_wait(const cm_run *run, const cm_call *call) {
  const cm_tool *tool = cm_run_tool(run, call);
  return tool != NULL && tool->builtin && cm_text_equal(tool->id, cm_text_of("waitFor"));
}

/* As JSON. Empty when there is none. */
static cm_text argument(const cm_call *call, size_t index) {
  cm_text rest = cm_owned_text(call->arguments);
  cm_text key;
  cm_text value = cm_text_of("");
  for (size_t at = 0; at <= index; at++) {
    if (rest.length == 0 || !cm_json_take_item(&rest, &key, &value)) return cm_text_of("");
  }
  return value;
}

/* False for anything but nothing, `{}` and `{ timeoutMs }`. A time that has passed already counts as 0. */
static bool read_timeout(const cm_run *run, cm_text options, uint64_t *timeout_ms) {
  *timeout_ms = CM_NEVER;
  if (options.length == 0) return true;
  cm_text number = cm_text_of("");
  cm_text key;
  if (options.data[0] != '{') return false;
  while (cm_json_take_item(&options, &key, &number)) {
    if (!cm_text_equal(key, cm_text_of("\"timeoutMs\""))) return false;
    cm_buffer problem = {.allocator = run->allocator};
    cm_arena arena;
    cm_arena_init(&arena, run->allocator, SIZE_MAX, NULL, 0);
    const cm_json *value = NULL;
    const bool is_number =
        cm_json_parse(number, 1, &arena, &value, &problem) == CM_OK && cJSON_IsNumber(value);
    const double ms = is_number ? value->valuedouble : 0;
    cm_arena_clear(&arena);
    cm_buffer_clear(&problem);
    if (!is_number) return false;
    *timeout_ms = ms <= 0 ? 0 : ms < (double)CM_MAX_DELAY_MS ? (uint64_t)ms : CM_MAX_DELAY_MS;
  }
  return true;
}

void cm_waits_open(cm_run *run, uint32_t id) {
  cm_waits *waits = &run->waits;
  cm_call *call = cm_run_call(run, id);
  const cm_text name = argument(call, 0);
  uint64_t timeout_ms = 0;
  call->work.is_reported = false;
  if (name.length <= 2 || name.data[0] != '"' || !read_timeout(run, argument(call, 1), &timeout_ms)) {
    cm_replies_refuse(run, id, CM_CALL_INVALID, "ValidationError", cm_text_of(USAGE));
    return;
  }
  cm_open_wait *open = cm_grow(run->allocator, waits->open, waits->count, &waits->capacity, sizeof *open);
  if (open == NULL) {
    cm_end_out_of_memory(run);
    return;
  }
  /* A resume finds the time at which the wait began. */
  if (call->started_at_ms == 0) call->started_at_ms = cm_recalled_wait_start_ms(run, id);
  if (call->started_at_ms == 0) call->started_at_ms = cm_clock_epoch_ms(run);
  const uint64_t due_ns = cm_clock_ns_at(run, cm_add_saturating(call->started_at_ms, timeout_ms));
  waits->open = open;
  open[waits->count++] = (cm_open_wait){.call = id, .name = name, .due_ns = due_ns};
  if (waits->count == 1 || due_ns < waits->first_due_ns) waits->first_due_ns = due_ns;
  waits->may_match = true;
  cm_step(run, id, CM_STATE_LISTENING);
  /* Only a run that the store has can be sent a signal. */
  if (!run->commits.is_wanted && cm_keep_require_whole(run)) cm_commits_want(run, true);
}

static bool is_free_signal(const cm_message *message, cm_text name) {
  return message->kind == CM_MESSAGE_SIGNAL && !message->is_taken &&
         cm_text_equal(cm_owned_text(message->name), name);
}

void cm_waits_restore(cm_run *run) {
  const cm_messages *messages = &run->waits.messages;
  for (uint32_t id = 1; id <= run->record.call_count && messages->count > 0; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->status != CM_CALL_OK || !cm_is_wait(run, call)) continue;
    const cm_text name = argument(call, 0);
    uint32_t at = 0;
    while (at < messages->count && !is_free_signal(&messages->items[at], name)) at++;
    if (at < messages->count) messages->items[at].is_taken = true;
  }
}

static cm_open_wait take_wait(cm_waits *waits, uint32_t index) {
  const cm_open_wait taken = waits->open[index];
  memmove(&waits->open[index], &waits->open[index + 1], (--waits->count - index) * sizeof taken);
  waits->first_due_ns = CM_NEVER;
  for (uint32_t at = 0; at < waits->count; at++) {
    if (waits->open[at].due_ns < waits->first_due_ns) waits->first_due_ns = waits->open[at].due_ns;
  }
  return taken;
}

static void expire_first(cm_run *run) {
  cm_waits *waits = &run->waits;
  uint32_t index = 0;
  while (waits->open[index].due_ns != waits->first_due_ns) index++;
  const cm_open_wait wait = take_wait(waits, index);
  cm_buffer rest = {.allocator = run->allocator};
  cm_buffer_add_string(&rest, "(");
  cm_json_add_shortened(&rest, wait.name, MAX_SHOWN_NAME_BYTES);
  cm_buffer_add_string(&rest, ") got no signal within its timeoutMs. Catch this error to go on without it.");
  cm_replies_explain(run, wait.call, CM_CALL_ERROR, "TimeoutError", cm_buffer_text(&rest));
  cm_end_if_failed(run, &rest);
}

static void fire_until(cm_run *run, uint64_t until_ns) {
  const cm_waits *waits = &run->waits;
  while (cm_run_is_running(run) && waits->count > 0 && waits->first_due_ns <= until_ns) {
    cm_timers_fire(run, waits->first_due_ns);
    expire_first(run);
  }
  cm_timers_fire(run, until_ns);
}

/* The first of the latest turn that has any: one of an earlier turn has most likely lost a Promise.race, and
 * nothing would hear its answer. Gives `waits->count` when there is none. */
static uint32_t listener_of(const cm_run *run, const cm_message *signal) {
  const cm_waits *waits = &run->waits;
  uint32_t found = waits->count;
  uint32_t turn = 0;
  for (uint32_t at = 0; at < waits->count; at++) {
    const uint32_t own_turn = cm_run_call(run, waits->open[at].call)->turn;
    if (own_turn <= turn || !is_free_signal(signal, waits->open[at].name)) continue;
    found = at;
    turn = own_turn;
  }
  return found;
}

static void deliver(cm_run *run, cm_message *signal) {
  cm_waits *waits = &run->waits;
  if (signal->is_taken || listener_of(run, signal) == waits->count) return;
  const uint64_t sent_ns = cm_clock_ns_at(run, signal->at_ms);
  if (sent_ns > 0) fire_until(run, sent_ns <= run->clock.now_ns ? sent_ns - 1 : run->clock.now_ns);
  const uint32_t index = listener_of(run, signal);
  if (index == waits->count || !cm_run_is_running(run)) return;
  signal->is_taken = true;
  cm_replies_take_result(run, take_wait(waits, index).call, CM_EFFECT_DONE, cm_owned_text(signal->json),
                         signal->json.length);
}

void cm_waits_fire(cm_run *run) {
  cm_waits *waits = &run->waits;
  for (uint32_t at = 0; waits->may_match && at < waits->messages.count; at++)
    deliver(run, &waits->messages.items[at]);
  waits->may_match = false;
  fire_until(run, run->clock.now_ns);
}

uint64_t cm_waits_next_ns(const cm_run *run) {
  const cm_waits *waits = &run->waits;
  const uint64_t timer_ns = cm_timers_next_ns(run);
  const bool is_sooner = cm_run_is_running(run) && waits->count > 0 && waits->first_due_ns < timer_ns;
  return is_sooner ? waits->first_due_ns : timer_ns;
}
