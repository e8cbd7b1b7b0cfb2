/* Each message names the limit and what to do instead. */
#include "stops.h"

#include <stddef.h>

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
    [CM_STOP_TIMEOUT] = {"TimeoutError", SETTING(timeout_ms), "The program timed out after @ms (timeout). $"},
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
    [CM_STOP_BUSY] = {"BusyError", NO_SETTING,
                      "Nothing ran, as the host is too busy[: $]. Send the same program again shortly."},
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
    [CM_LIMIT_RECORDS] = {"LimitError", NO_SETTING,
                          "The host holds too much of other runs to record this one, so it can neither write "
                          "nor pause. Try again shortly, or read less before writing."},
    [CM_LIMIT_JOURNAL] =
        {"LimitError", SETTING(max_journal_bytes),
         "The record of this run has more than @ bytes (limits.maxJournalBytes), so it can neither write nor "
         "pause. Read less before writing, or split the work over several runs."},
};

static void fill_in(cm_buffer *out, const cm_settings *settings, const form *error, uint64_t amount,
                    cm_text subject) {
  const uint64_t setting =
      error->setting == NO_SETTING ? 0 : *(const uint64_t *)((const char *)settings + error->setting);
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

void cm_open_error(cm_buffer *out, cm_text name, cm_text message) {
  cm_buffer_add_string(out, "{\"name\":");
  cm_buffer_add_quoted(out, name);
  cm_buffer_add_string(out, ",\"message\":");
  cm_buffer_add_quoted(out, message);
}

void cm_add_refusal(cm_buffer *out, const char *name, cm_text tool, cm_text message) {
  cm_open_error(out, cm_text_of(name), message);
  cm_buffer_add_string(out, ",\"tool\":");
  cm_buffer_add_quoted(out, tool);
  cm_buffer_add_string(out, "}");
}

static void add_error(cm_buffer *out, const cm_settings *settings, const form *error, uint64_t amount,
                      cm_text subject) {
  cm_buffer message;
  cm_buffer_init(&message, out->allocator);
  fill_in(&message, settings, error, amount, subject);
  cm_open_error(out, cm_text_of(error->name), cm_buffer_text(&message));
  cm_buffer_add_string(out, "}");
  out->failed |= message.failed;
  cm_buffer_clear(&message);
}

cm_stop cm_add_stop_error(cm_buffer *out, const cm_settings *settings, uint32_t stop, cm_text cause) {
  const cm_stop known = stop > CM_STOP_NONE && stop < CM_STOP_COUNT ? (cm_stop)stop : CM_STOP_ENGINE;
  add_error(out, settings, &STOPS[known], 0, cm_text_prefix(cause, MAX_CAUSE_BYTES));
  return known;
}

void cm_add_limit_error(cm_buffer *out, const cm_settings *settings, cm_limit limit, uint64_t amount,
                        cm_text subject) {
  add_error(out, settings, &LIMITS[limit], amount, cm_text_prefix(subject, MAX_SUBJECT_BYTES));
}
