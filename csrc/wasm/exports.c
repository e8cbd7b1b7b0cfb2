/* The core's entry points in WebAssembly, for lib/core/wasm-instance.ts. The build also exports the functions
 * of run/run.h. One thread does everything. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gate/gate.h"
#include "linkage.h"
#include "record/journal.h"
#include "run/run.h"

#define NS_PER_MS 1e6

IMPORT(now_ms) double host_now_ms(void);
IMPORT(emit)
void host_emit(uint32_t type, uint32_t id, uint32_t detail, uint32_t extra, const char *text, size_t length);
IMPORT(complain) void host_complain(const char *text, size_t length);
IMPORT(match)
cm_match host_match(const char *pattern, size_t pattern_length, const char *subject, size_t subject_length);

typedef struct carried_gate {
  cm_gate *gate;
  cm_engine engine;
  uint64_t cpu_ns; /* as last reported */
  uint64_t entered_ns;
} carried_gate;

static uint64_t now_ns(void *context) {
  (void)context;
  return (uint64_t)(host_now_ms() * NS_PER_MS);
}

static void emit(void *context, const cm_frame *frame) {
  (void)context;
  host_emit(frame->type, frame->id, frame->detail, 0, frame->text.data, frame->text.length);
}

static void notify(void *context, const cm_notice *notice) {
  (void)context;
  host_emit(CM_FIRST_NOTICE + notice->kind, notice->id, notice->detail, notice->extra, notice->text.data,
            notice->text.length);
}

static const cm_carrier CARRIER = {.allocator = &cm_system_allocator, .now_ns = now_ns, .emit = emit};

static cm_match match(void *context, cm_text pattern, cm_text subject) {
  (void)context;
  return host_match(pattern.data, pattern.length, subject.data, subject.length);
}

/* No other thread watches the CPU time, so a long validation looks at it itself. */
static bool should_stop(void *context) {
  const carried_gate *carried = context;
  return cm_gate_check(carried->gate, carried->cpu_ns + (now_ns(NULL) - carried->entered_ns)) == CM_NEVER;
}

EXPORT(allocate) void *cm_wasm_allocate(size_t size) { return malloc(size); }

EXPORT(release) void cm_wasm_release(void *block) { free(block); }

/* NULL on failure, after complaining unless memory ran out. */
EXPORT(catalog_new) cm_catalog *cm_wasm_catalog_new(const char *description, size_t length) {
  const cm_engine engine = {.match = match};
  cm_catalog *catalog = NULL;
  cm_buffer problem;
  cm_buffer_init(&problem, &cm_system_allocator);
  cm_status status =
      cm_catalog_new(&cm_system_allocator, (cm_text){description, length}, &engine, &catalog, &problem);
  if (status != CM_OK && status != CM_NOMEM) host_complain(problem.data, problem.length);
  cm_buffer_clear(&problem);
  return status == CM_OK ? catalog : NULL;
}

EXPORT(catalog_free) void cm_wasm_catalog_free(cm_catalog *catalog) { cm_catalog_free(catalog); }

/* NULL when out of memory. */
EXPORT(open_run) cm_run *cm_wasm_open_run(const cm_catalog *catalog, const double *values) {
  const cm_host host = {.carrier = CARRIER, .notify = notify};
  const cm_settings settings = cm_settings_read(values);
  return cm_run_new(&host, catalog, &settings);
}

EXPORT(close_run) void cm_wasm_close_run(cm_run *run) { cm_run_free(run); }

/* Room for the texts of one call of a run's function: its answer, then its arguments. */
EXPORT(text_slot) cm_text *cm_wasm_text_slot(uint32_t slot, const char *text, size_t length) {
  static cm_text slots[4];
  if (slot >= sizeof slots / sizeof *slots) abort();
  slots[slot] = (cm_text){text, length};
  return &slots[slot];
}

/* Clears `text`. False when it had run out of memory. */
static bool emit_whole(cm_buffer *text) {
  const bool is_whole = !text->failed;
  if (is_whole) host_emit(0, 0, 0, 0, text->data, text->length);
  cm_buffer_clear(text);
  return is_whole;
}

EXPORT(describe) bool cm_wasm_describe(const char *journal, size_t length, uint32_t whole) {
  cm_buffer description = {.allocator = &cm_system_allocator};
  cm_journal_describe(&description, (cm_text){journal, length}, whole);
  return emit_whole(&description);
}

EXPORT(verdict_chunk)
bool cm_wasm_verdict_chunk(const char *text, size_t length, bool is_undo, uint32_t attempt, uint32_t call,
                           cm_effect effect) {
  cm_buffer chunk = {.allocator = &cm_system_allocator};
  cm_journal_add_verdict_chunk(&chunk, is_undo, attempt, call, effect, (cm_text){text, length});
  return emit_whole(&chunk);
}

/* `texts` is the name, a line feed and the JSON. */
EXPORT(message_chunk)
bool cm_wasm_message_chunk(const char *texts, size_t length, uint32_t kind, double at_ms) {
  const size_t name_length = (size_t)((const char *)memchr(texts, '\n', length) - texts);
  cm_buffer chunk = {.allocator = &cm_system_allocator};
  cm_journal_add_message(&chunk, (cm_message_kind)kind, (uint64_t)at_ms, (cm_text){texts, name_length},
                         (cm_text){texts + name_length + 1, length - name_length - 1});
  return emit_whole(&chunk);
}

/* NULL when out of memory. */
EXPORT(open_gate) carried_gate *cm_wasm_open_gate(const cm_catalog *catalog, const double *values) {
  const cm_settings settings = cm_settings_read(values);
  carried_gate *carried = malloc(sizeof *carried);
  if (!carried) return NULL;
  *carried = (carried_gate){.gate = cm_gate_new(&CARRIER, catalog, &settings),
                            .engine = {.match = match, .should_stop = should_stop, .context = carried}};
  if (carried->gate) return carried;
  free(carried);
  return NULL;
}

EXPORT(close_gate) void cm_wasm_close_gate(carried_gate *carried) {
  cm_gate_free(carried->gate);
  free(carried);
}

EXPORT(feed)
void cm_wasm_feed(carried_gate *carried, uint32_t type, uint32_t id, uint32_t detail, const char *text,
                  size_t length) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = {text, length}};
  carried->entered_ns = now_ns(NULL);
  cm_gate_feed(carried->gate, &frame, &carried->engine);
}

/* The event, if there is one, is the last frame emitted. */
EXPORT(next_event) bool cm_wasm_next_event(carried_gate *carried) {
  cm_frame event;
  carried->entered_ns = now_ns(NULL);
  if (!cm_gate_next_event(carried->gate, &carried->engine, &event)) return false;
  emit(NULL, &event);
  return true;
}

/* Milliseconds until the next check. */
EXPORT(check) double cm_wasm_check(carried_gate *carried, double cpu_ms) {
  carried->cpu_ns = (uint64_t)(cpu_ms * NS_PER_MS);
  uint64_t due_ns = cm_gate_check(carried->gate, carried->cpu_ns);
  if (due_ns == CM_NEVER) return INFINITY;
  return fmax(0, (double)due_ns / NS_PER_MS - host_now_ms());
}

EXPORT(text_cap) double cm_wasm_text_cap(const carried_gate *carried, uint32_t type) {
  return (double)cm_gate_text_cap(carried->gate, type);
}
