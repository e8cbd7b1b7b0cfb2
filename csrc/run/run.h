/* One run of one program: every verdict on its calls, budgets, deadlines and outcome. Frames go in through
 * cm_run_feed, and come out through the carrier (to the host) and cm_run_next_reply (to the guest). */
#ifndef CM_RUN_H
#define CM_RUN_H

#include "catalog/catalog.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In the order in which they are passed as an array of doubles. lib/core/settings.ts mirrors it. */
#define CM_SETTINGS(X)                                              \
  X(timeout_ms)                                                     \
  X(cpu_time_ms)                                                    \
  X(memory_bytes)                                                   \
  X(max_program_bytes)                                              \
  X(max_calls)                                                      \
  X(max_concurrent_calls)                                           \
  X(max_log_lines)                                                  \
  X(max_log_bytes)                                                  \
  X(max_argument_bytes)                                             \
  X(max_tool_result_bytes)                                          \
  X(max_result_bytes)                                               \
  X(max_depth)                                                      \
  X(max_image_bytes)                                                \
  X(program_bytes)                                                  \
  X(spent_us) /* of the timeout, before the run reached the core */ \
  X(reports)  /* CM_REPORT_ flags */

#define CM_SETTING_FIELD(name) uint64_t name;
typedef struct cm_settings {
  CM_SETTINGS(CM_SETTING_FIELD)
} cm_settings;
#undef CM_SETTING_FIELD

#define CM_SETTING_COUNT (sizeof(cm_settings) / sizeof(uint64_t))

enum { CM_REPORT_LOGS = 1, CM_REPORT_TRACE = 2 };

/* Reads CM_SETTING_COUNT numbers, rounding up and saturating. */
cm_settings cm_settings_read(const double *values);

/* Reads the text of HELPER_START: the settings as doubles, then the program in UTF-16. False if malformed. */
bool cm_start_read(cm_text text, cm_settings *settings, cm_text *program);

/* What a run needs from whoever carries it. */
typedef struct cm_carrier {
  const cm_allocator *allocator;
  uint64_t (*now_ns)(void *context); /* monotonic */
  /* A frame for the host, valid during the call. Called under the lock, so it must not call the run. */
  void (*emit)(void *context, const cm_frame *frame);
  /* NULL when one thread does everything. The lock is never held while a value is validated. */
  void (*lock)(void *context);
  void (*unlock)(void *context);
  void *context;
} cm_carrier;

typedef struct cm_run cm_run;

#define CM_NEVER UINT64_MAX

/* Copies `carrier` and `settings`; `catalog` must outlive the run. NULL when out of memory. A program that
 * is too large ends the run at once, so DONE may be emitted from here. */
cm_run *cm_run_new(const cm_carrier *carrier, const cm_catalog *catalog, const cm_settings *settings);
void cm_run_free(cm_run *run);

/* Takes any frame as untrusted: one that breaks the protocol ends the run with EngineError, and all are
 * ignored once it has ended. GUEST_ frames come from one thread, with its `engine`; others from any thread,
 * and `engine` may then be NULL. */
void cm_run_feed(cm_run *run, const cm_frame *frame, const cm_engine *engine);

/* The guest's thread. Checks the next reply against its schema; the text lasts until the next call.
 * False when none is ready. */
bool cm_run_next_reply(cm_run *run, const cm_engine *engine, cm_frame *reply);

/* Any thread. Ends the run if a deadline has passed, given the CPU time that the guest has used. Returns the
 * time by which to call again (also due after each HOST_RESUME), or CM_NEVER once the run has ended. */
uint64_t cm_run_check(cm_run *run, uint64_t cpu_ns);

/* Any thread. */
bool cm_run_ended(const cm_run *run);

/* Any thread. The core refuses a longer text in a frame of this type, so a sender need copy no more than
 * CM_PREVIEW_BYTES of one, and gives its size in `detail`. For GUEST_LOG it is 0 once the log is full. */
size_t cm_run_text_cap(const cm_run *run, uint32_t type);

#define CM_PREVIEW_BYTES 1024

#ifdef __cplusplus
}
#endif

#endif
