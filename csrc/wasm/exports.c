/* The core's entry points in WebAssembly, for lib/core/wasm.ts. One thread does everything. */
#include <math.h>
#include <stdlib.h>

#include "linkage.h"
#include "run/run.h"

#define NS_PER_MS 1e6

IMPORT(now_ms) double host_now_ms(void);
IMPORT(emit) void host_emit(uint32_t type, uint32_t id, uint32_t detail, const char *text, size_t length);
IMPORT(complain) void host_complain(const char *text, size_t length);
IMPORT(match)
cm_match host_match(const char *pattern, size_t pattern_length, const char *subject, size_t subject_length);

typedef struct carried_run {
  cm_run *run;
  cm_engine engine;
  uint64_t cpu_ns; /* as last reported */
} carried_run;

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

/* No other thread watches the deadline, so a long validation looks at it itself. */
static bool should_stop(void *context) {
  const carried_run *carried = context;
  return cm_run_check(carried->run, carried->cpu_ns) == CM_NEVER;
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
EXPORT(run_new) carried_run *cm_wasm_run_new(const cm_catalog *catalog, const double *values) {
  const cm_carrier carrier = {.allocator = &cm_system_allocator, .now_ns = now_ns, .emit = emit};
  const cm_settings settings = cm_settings_read(values);
  carried_run *carried = malloc(sizeof *carried);
  if (!carried) return NULL;
  *carried = (carried_run){.run = cm_run_new(&carrier, catalog, &settings),
                           .engine = {.match = match, .should_stop = should_stop, .context = carried}};
  if (carried->run) return carried;
  free(carried);
  return NULL;
}

EXPORT(run_free) void cm_wasm_run_free(carried_run *carried) {
  cm_run_free(carried->run);
  free(carried);
}

EXPORT(run_feed)
void cm_wasm_run_feed(carried_run *carried, uint32_t type, uint32_t id, uint32_t detail, const char *text,
                      size_t length) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = {text, length}};
  cm_run_feed(carried->run, &frame, &carried->engine);
}

/* The reply, if there is one, is the last frame emitted. */
EXPORT(run_next_reply) bool cm_wasm_run_next_reply(carried_run *carried) {
  cm_frame reply;
  if (!cm_run_next_reply(carried->run, &carried->engine, &reply)) return false;
  emit(NULL, &reply);
  return true;
}

/* Milliseconds until the next check. */
EXPORT(run_check) double cm_wasm_run_check(carried_run *carried, double cpu_ms) {
  carried->cpu_ns = (uint64_t)(cpu_ms * NS_PER_MS);
  uint64_t due_ns = cm_run_check(carried->run, carried->cpu_ns);
  if (due_ns == CM_NEVER) return INFINITY;
  return fmax(0, (double)due_ns / NS_PER_MS - host_now_ms());
}

EXPORT(run_text_cap) double cm_wasm_run_text_cap(const carried_run *carried, uint32_t type) {
  return (double)cm_run_text_cap(carried->run, type);
}
