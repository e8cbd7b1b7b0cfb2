/* Logs and warnings, kept within their budgets. */
#include "state.h"

#define MAX_WARNING_BYTES 600

static const char TRUNCATED[] = "[code mode logs truncated]";

/* An empty entry is not free, so that the bytes also bound the lines. */
static uint64_t cost_of(size_t bytes) { return bytes > 0 ? bytes : 1; }

static bool has_room(const cm_run *run, uint32_t lines, uint64_t bytes) {
  return run->logs.count + lines <= run->settings.max_log_lines &&
         run->logs.bytes + bytes <= run->settings.max_log_bytes;
}

static void keep(cm_run *run, cm_text entry) {
  cm_logs *logs = &run->logs;
  cm_owned *entries = cm_grow(run->allocator, logs->entries, logs->count, &logs->capacity, sizeof *entries);
  if (entries != NULL) logs->entries = entries;
  cm_owned copy = {NULL, 0};
  if (entries == NULL || !cm_own(run->allocator, entry, &copy)) {
    cm_run_out_of_memory(run);
    return;
  }
  entries[logs->count++] = copy;
  logs->bytes += cost_of(entry.length);
  if (cm_run_has(run, CM_REPORTS_EVENTS) && logs->taken > logs->reported)
    cm_run_emit(run, CM_FRAME_RUN_LOG, 0, 0, entry);
}

/* The marker counts towards both limits, so the last entries give way to it. */
static void truncate_logs(cm_run *run, cm_text entry, uint64_t bytes) {
  cm_logs *logs = &run->logs;
  const cm_text marker = cm_text_of(TRUNCATED);
  logs->full = true;
  /* An entry that could never fit still shows how it starts. */
  if (bytes > run->settings.max_log_bytes && has_room(run, 2, marker.length + 4)) {
    const uint64_t room = run->settings.max_log_bytes - logs->bytes - marker.length;
    keep(run, cm_text_prefix(entry, room < CM_PREVIEW_BYTES ? (size_t)room : CM_PREVIEW_BYTES));
  }
  while (logs->count > 0 && !has_room(run, 1, marker.length)) {
    logs->bytes -= cost_of(logs->entries[--logs->count].length);
    cm_disown(run->allocator, &logs->entries[logs->count]);
  }
  if (has_room(run, 1, marker.length)) keep(run, marker);
}

void cm_logs_add(cm_run *run, const cm_frame *frame) {
  if (run->logs.full || run->logs.seen++ < run->logs.taken) return;
  run->logs.taken++;
  const uint64_t bytes = cm_frame_value_bytes(frame, frame->text);
  if (has_room(run, 1, cost_of(bytes))) {
    keep(run, frame->text);
  } else {
    truncate_logs(run, frame->text, bytes);
  }
}

void cm_logs_warn(cm_run *run, cm_text warning) {
  cm_logs *logs = &run->logs;
  if (logs->warning_count == CM_MAX_WARNINGS) return;
  warning = cm_text_prefix(warning, MAX_WARNING_BYTES);
  for (uint32_t at = 0; at < logs->warning_count; at++) {
    if (cm_text_equal(cm_owned_text(logs->warnings[at]), warning)) return;
  }
  if (logs->warning_count == CM_MAX_WARNINGS - 1) warning = cm_text_of("Further warnings were left out.");
  if (cm_own(run->allocator, warning, &logs->warnings[logs->warning_count])) {
    logs->warning_count++;
  } else {
    cm_run_out_of_memory(run);
  }
}

static void add_list(cm_buffer *out, const char *opening, const cm_owned *entries, uint32_t count) {
  cm_buffer_add_string(out, opening);
  for (uint32_t at = 0; at < count; at++) {
    if (at > 0) cm_buffer_add_string(out, ",");
    cm_buffer_add_quoted(out, cm_owned_text(entries[at]));
  }
  cm_buffer_add_string(out, "]");
}

void cm_logs_write(cm_buffer *outcome, const cm_logs *logs) {
  add_list(outcome, ",\"logs\":[", logs->entries, logs->count);
  if (logs->warning_count > 0) add_list(outcome, ",\"warnings\":[", logs->warnings, logs->warning_count);
}

void cm_logs_clear(cm_run *run) {
  cm_logs *logs = &run->logs;
  while (logs->count > 0) cm_disown(run->allocator, &logs->entries[--logs->count]);
  while (logs->warning_count > 0) cm_disown(run->allocator, &logs->warnings[--logs->warning_count]);
  cm_release(run->allocator, logs->entries);
}
