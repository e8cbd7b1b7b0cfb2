/* The errors that a program cannot catch. Each message names the limit and what to do instead. */
#include <stddef.h>

#include "state.h"

#define MAX_CAUSE_BYTES 2000
#define MAX_SUBJECT_BYTES 300
#define NO_SETTING SIZE_MAX

/* In `wording`, `@` stands for the setting, `^` for the setting in MB, `#` for the amount and `$` for the
 * subject. What stands between `[` and `]` is left out when there is no subject. */
typedef struct form {
  const char *name;
  size_t setting;
  const char *wording;
} form;

#define SETTING(field) offsetof(cm_settings, field)

static const form STOPS[CM_STOP_COUNT] = {
    [CM_STOP_TIMEOUT] =
        {"TimeoutError", SETTING(timeout_ms),
         "The program timed out after @ms (timeout). Look for a loop that never ends or a promise "
         "that never settles, run independent calls with Promise.all, or do less in one run."},
    [CM_STOP_CPU_TIME] =
        {"TimeoutError", SETTING(cpu_time_ms),
         "The program timed out after @ms of CPU time (limits.cpuTimeMs). Look for a loop that "
         "never ends, or compute less in one run."},
    [CM_STOP_ABORT] = {"AbortError", NO_SETTING, "The run was aborted[: $]"},
    [CM_STOP_MEMORY] =
        {"MemoryLimitError", SETTING(memory_bytes),
         "The program exceeded its memory limit of ^ MB (memoryLimitMb)[ $]. Work through the data "
         "in smaller batches and keep only what the answer needs."},
    [CM_STOP_LIMIT] = {"LimitError", NO_SETTING, "The program went past a limit[: $]"},
    [CM_STOP_ENGINE] = {"EngineError", NO_SETTING, "The engine failed[: $]"},
    [CM_STOP_TOO_DEEP] = {"LimitError", SETTING(max_depth),
                          "A value is nested more than @ levels deep (limits.maxDepth)[ in $]. Flatten it."},
};

static const form LIMITS[] = {
    [CM_LIMIT_PROGRAM] =
        {"LimitError", SETTING(max_program_bytes),
         "The program has # bytes, more than the limit of @ (limits.maxProgramBytes). Fetch data "
         "with tools instead of writing it into the program."},
    [CM_LIMIT_CALLS] =
        {"LimitError", SETTING(max_calls),
         "The program made more than @ tool calls (limits.maxCalls); the next was to $. Ask for "
         "more in each call, or split the work over several runs."},
    [CM_LIMIT_ARGUMENTS] = {"LimitError", SETTING(max_argument_bytes),
                            "The arguments of $ have at least # bytes, more than the limit of @ "
                            "(limits.maxArgumentBytes). Send the data in smaller parts."},
    [CM_LIMIT_TOOL_RESULT] =
        {"LimitError", SETTING(max_tool_result_bytes),
         "The reply of $ has at least # bytes, more than the limit of @ "
         "(limits.maxToolResultBytes). Ask the tool for less, with a filter or in pages."},
    [CM_LIMIT_RESULT] =
        {"LimitError", SETTING(max_result_bytes),
         "The result has at least # bytes, more than the limit of @ (limits.maxResultBytes; images "
         "have their own, limits.maxImageBytes). Filter or summarise it in the program. It starts: $"},
    [CM_LIMIT_IMAGES] =
        {"LimitError", SETTING(max_image_bytes),
         "The images in the result have # bytes, more than the limit of @ (limits.maxImageBytes). "
         "Return fewer or smaller images."},
};

static void fill_in(cm_buffer *out, const cm_run *run, const form *error, uint64_t amount, cm_text subject) {
  const uint64_t setting =
      error->setting == NO_SETTING ? 0 : *(const uint64_t *)((const char *)&run->settings + error->setting);
  bool skipping = false;
  for (const char *at = error->wording; *at != '\0'; at++) {
    if (*at == '[' || *at == ']') {
      skipping = *at == '[' && subject.length == 0;
    } else if (skipping) {
      continue;
    } else if (*at == '@' || *at == '^' || *at == '#') {
      cm_buffer_add_integer(out, *at == '#' ? amount : *at == '^' ? setting >> 20 : setting);
    } else {
      cm_buffer_add(out, *at == '$' ? subject : (cm_text){at, 1});
    }
  }
}

static void end_with(cm_run *run, const form *error, cm_stop stop, uint64_t amount, cm_text subject) {
  cm_buffer message;
  cm_buffer_init(&message, run->carrier.allocator);
  fill_in(&message, run, error, amount, subject);
  if (message.failed) {
    cm_end_out_of_memory(run);
  } else {
    cm_end_with_failure(run, &(cm_failure){cm_text_of(error->name), cm_buffer_text(&message), .stop = stop});
  }
  cm_buffer_clear(&message);
}

void cm_end_with_stop(cm_run *run, cm_stop stop, cm_text cause) {
  end_with(run, &STOPS[stop], stop, 0, cm_text_prefix(cause, MAX_CAUSE_BYTES));
}

void cm_end_past_limit(cm_run *run, cm_limit limit, uint64_t amount, cm_text subject) {
  end_with(run, &LIMITS[limit], CM_STOP_LIMIT, amount, cm_text_prefix(subject, MAX_SUBJECT_BYTES));
}

void cm_end_unchecked(cm_run *run, cm_status status, const char *what, cm_text tool) {
  const cm_stop stop = status == CM_NOMEM      ? CM_STOP_MEMORY
                       : status == CM_TOO_DEEP ? CM_STOP_TOO_DEEP
                       : status == CM_STOPPED  ? CM_STOP_LIMIT
                                               : CM_STOP_ENGINE;
  cm_buffer cause;
  cm_buffer_init(&cause, run->carrier.allocator);
  if (status == CM_NOMEM) cm_buffer_add_string(&cause, "in checking ");
  if (status == CM_STOPPED) cm_buffer_add_string(&cause, "a schema's pattern could not finish matching ");
  if (status == CM_INVALID) cm_buffer_add_string(&cause, "the core got broken JSON as ");
  cm_buffer_add_string(&cause, what);
  cm_buffer_add(&cause, cm_text_prefix(tool, MAX_SUBJECT_BYTES));
  if (status == CM_STOPPED) cm_buffer_add_string(&cause, ". Use shorter or simpler text.");
  if (cause.failed) {
    cm_end_out_of_memory(run);
  } else {
    cm_end_with_stop(run, stop, cm_buffer_text(&cause));
  }
  cm_buffer_clear(&cause);
}

void cm_end_protocol_broken(cm_run *run) {
  cm_end_with_stop(run, CM_STOP_ENGINE, cm_text_of("the core got a message that breaks its protocol"));
}
