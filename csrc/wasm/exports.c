/* The core's entry points in WebAssembly, for lib/core/wasm.ts. One thread does everything. */
#include <math.h>
#include <stdlib.h>

#include "gate/gate.h"
#include "linkage.h"
#include "run/run.h"

#define NS_PER_MS 1e6

IMPORT(now_ms) double host_now_ms(void);
IMPORT(emit) void host_emit(uint32_t type, uint32_t id, uint32_t detail, const char *text, size_t length);
IMPORT(complain) void host_complain(const char *text, size_t length);
IMPORT(match)
cm_match host_match(const char *pattern, size_t pattern_length, const char *subject, size_t subject_length);

/* One of the two. */
typedef struct carried_core {
  cm_run *run;
  cm_gate *gate;
  cm_engine engine;
  uint64_t cpu_ns; /* as last reported */
  uint64_t entered_ns;
} carried_core;

static uint64_t now_ns(void *context) {
  (void)context;
  return (uint64_t)(host_now_ms() * NS_PER_MS);
}

static void emit(void *context, const cm_frame *frame) {
  (void)context;
  host_emit(frame->type, frame->id, frame->detail, frame->text.data, frame->text.length);
}

static cm_match match(void *context, cm_text pattern, cm_text subject) {
  (void)context;
  return host_match(pattern.data, pattern.length, subject.data, subject.length);
}

/* No other thread watches the CPU time, so a long validation looks at it itself. */
static bool should_stop(void *context) {
  const carried_core *carried = context;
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
EXPORT(open) carried_core *cm_wasm_open(bool is_gate, const cm_catalog *catalog, const double *values) {
  const cm_carrier carrier = {.allocator = &cm_system_allocator, .now_ns = now_ns, .emit = emit};
  const cm_settings settings = cm_settings_read(values);
  carried_core *carried = malloc(sizeof *carried);
  if (!carried) return NULL;
  *carried = (carried_core){.run = is_gate ? NULL : cm_run_new(&carrier, catalog, &settings),
                            .gate = is_gate ? cm_gate_new(&carrier, catalog, &settings) : NULL,
                            .engine = {.match = match, .should_stop = should_stop, .context = carried}};
  if (carried->run || carried->gate) return carried;
  free(carried);
  return NULL;
}

EXPORT(close) void cm_wasm_close(carried_core *carried) {
  cm_run_free(carried->run);
  cm_gate_free(carried->gate);
  free(carried);
}

EXPORT(feed)
uint32_t cm_wasm_feed(carried_core *carried, uint32_t type, uint32_t id, uint32_t detail, const char *text,
                      size_t length) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = {text, length}};
  if (carried->run) return cm_run_feed(carried->run, &frame);
  carried->entered_ns = now_ns(NULL);
  cm_gate_feed(carried->gate, &frame, &carried->engine);
  return 0;
}

/* The event, if there is one, is the last frame emitted. */
EXPORT(next_event) bool cm_wasm_next_event(carried_core *carried) {
  cm_frame event;
  carried->entered_ns = now_ns(NULL);
  if (!cm_gate_next_event(carried->gate, &carried->engine, &event)) return false;
  emit(NULL, &event);
  return true;
}

/* Milliseconds until the next check. */
EXPORT(check) double cm_wasm_check(carried_core *carried, double cpu_ms) {
  carried->cpu_ns = (uint64_t)(cpu_ms * NS_PER_MS);
  uint64_t due_ns = cm_gate_check(carried->gate, carried->cpu_ns);
  if (due_ns == CM_NEVER) return INFINITY;
  return fmax(0, (double)due_ns / NS_PER_MS - host_now_ms());
}

EXPORT(text_cap) double cm_wasm_text_cap(const carried_core *carried, uint32_t type) {
  return (double)(carried->run ? cm_run_text_cap(carried->run, type) : cm_gate_text_cap(carried->gate, type));
}
