/* What a run and its gate are opened with. */
#ifndef CM_SETTINGS_H
#define CM_SETTINGS_H

#include "frame.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In the order in which they are passed as an array of doubles. */
#define CM_SETTINGS(X)                                                                                \
  X(timeout_ms)                                                                                       \
  X(cpu_time_ms)                                                                                      \
  X(memory_bytes)                                                                                     \
  X(max_program_bytes)                                                                                \
  X(max_calls)                                                                                        \
  X(max_concurrent_calls)                                                                             \
  X(max_log_lines)                                                                                    \
  X(max_log_bytes)                                                                                    \
  X(max_argument_bytes)                                                                               \
  X(max_tool_result_bytes)                                                                            \
  X(max_result_bytes)                                                                                 \
  X(max_depth)                                                                                        \
  X(max_image_bytes)                                                                                  \
  X(max_journal_bytes)                                                                                \
  X(max_value_bytes)                                                                                  \
  X(program_bytes)                                                                                    \
  X(spent_us)         /* of the timeout, before the run was opened */                                 \
  X(epoch_ms)         /* the time of day when it was opened */                                        \
  X(dormant_after_ms) /* the shortest wait for which it goes dormant. With 0 it does at every wait */ \
  X(job_ms)           /* how long it may go on as a job, or 0 */                                      \
  X(features)         /* cm_feature flags */                                                          \
  X(checks)           /* cm_check flags */

#define CM_SETTING_FIELD(name) uint64_t name;
typedef struct cm_settings {
  CM_SETTINGS(CM_SETTING_FIELD)
} cm_settings;
#undef CM_SETTING_FIELD

#define CM_SETTING_COUNT (sizeof(cm_settings) / sizeof(uint64_t))

enum cm_feature {
  CM_REPORTS_EVENTS = 1,
  CM_TRACES_ORIGINS = 2, /* a tool has a label, or there is a policy */
  CM_KEEPS_RECORD = 4,   /* whole, so that another engine can take over */
  CM_HAS_STORE = 8,
  CM_SAVES_RESULT = 16, /* one that is too large goes to the host all the same */
  CM_HAS_LEDGER = 32,
  CM_GOES_DORMANT = 64,
  CM_HOLDS_WRITES = 128, /* each write needs an approved plan */
  CM_HAS_STAND_INS = 256 /* its engine can go on past a held write */
};

enum cm_check {
  CM_CHECK_ARGUMENTS = 1,
  CM_CHECK_ARGUMENTS_STRICTLY = 2,
  CM_CHECK_TEXT = 4,
  CM_CHECK_FIELDS = 8,
  CM_CHECK_SHAPES = 16,
  CM_CHECK_LEARN = 32 /* shapes are also reported for later runs */
};

/* Reads CM_SETTING_COUNT numbers, rounding up and saturating. */
cm_settings cm_settings_read(const double *values);

/* Reads the text of HELPER_START: the settings as doubles, then the program in UTF-16. False if malformed. */
bool cm_start_read(cm_text text, cm_settings *settings, cm_text *program);

/* A limit in bytes, as far as a frame can hold it. */
size_t cm_limit_size(uint64_t bytes);

/* What a run or a gate needs from whoever carries it. */
typedef struct cm_carrier {
  const cm_allocator *allocator;
  uint64_t (*now_ns)(void *context); /* monotonic */
  /* A frame on its way out, valid during the call, which must not call the sender. */
  void (*emit)(void *context, const cm_frame *frame);
  /* Only for a gate, and NULL when one thread does everything. Never held while a value is validated. */
  void (*lock)(void *context);
  void (*unlock)(void *context);
  void *context;
} cm_carrier;

#define CM_NEVER UINT64_MAX
#define CM_NS_PER_MS ((uint64_t)1000000)

#ifdef __cplusplus
}
#endif

#endif
