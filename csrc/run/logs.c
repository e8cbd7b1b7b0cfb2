#include "logs.h"

#include "ending.h"
#include "record/show.h"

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
    cm_end_out_of_memory(run);
    return;
  }
  entries[logs->count++] = copy;
  logs->bytes += cost_of(entry.length);
  if (cm_run_has(run, CM_REPORTS_EVENTS) && logs->taken > logs->reported)
    cm_run_tell(run, CM_NOTICE_LOG, 0, 0, entry);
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

void cm_logs_add(cm_run *run, cm_text entry, uint64_t bytes) {
  if (run->logs.full || run->logs.seen++ < run->logs.taken) return;
  run->logs.taken++;
  if (has_room(run, 1, cost_of(bytes))) {
    keep(run, entry);
  } else {
    truncate_logs(run, entry, bytes);
  }
}

void cm_logs_warn(cm_run *run, cm_text warning) {
  cm_record *record = &run->record;
  if (record->warning_count == CM_MAX_WARNINGS) return;
  warning = cm_text_prefix(warning, MAX_WARNING_BYTES);
  for (uint32_t at = 0; at < record->warning_count; at++) {
    if (cm_text_equal(cm_owned_text(record->warnings[at]), warning)) return;
  }
  if (record->warning_count == CM_MAX_WARNINGS - 1) warning = cm_text_of("Further warnings were left out.");
  if (cm_own(run->allocator, warning, &record->warnings[record->warning_count])) {
    record->warning_count++;
  } else {
    cm_end_out_of_memory(run);
  }
}

void cm_logs_warn_with(cm_run *run, cm_buffer *warning) {
  cm_logs_warn(run, cm_buffer_text(warning));
  cm_end_if_failed(run, warning);
}

void cm_logs_remark(cm_run *run, cm_text remark) {
  cm_add_separator(&run->logs.remarks);
  cm_buffer_add_quoted(&run->logs.remarks, cm_text_prefix(remark, MAX_WARNING_BYTES));
}

static void open_list(cm_buffer *out, const char *opening, const cm_owned *entries, uint32_t count) {
  cm_buffer_add_string(out, opening);
  for (uint32_t at = 0; at < count; at++) {
    cm_add_separator(out);
    cm_buffer_add_quoted(out, cm_owned_text(entries[at]));
  }
}

void cm_logs_write(cm_buffer *outcome, const cm_run *run, cm_text advice) {
  const cm_logs *logs = &run->logs;
  open_list(outcome, ",\"logs\":[", logs->entries, logs->count);
  cm_buffer_add_string(outcome, "]");
  outcome->failed |= logs->remarks.failed;
  if (run->record.warning_count == 0 && logs->remarks.length == 0 && advice.length == 0) return;
  open_list(outcome, ",\"warnings\":[", run->record.warnings, run->record.warning_count);
  if (logs->remarks.length > 0) cm_add_separator(outcome);
  cm_buffer_add(outcome, cm_buffer_text(&logs->remarks));
  if (advice.length > 0) {
    cm_add_separator(outcome);
    cm_buffer_add_quoted(outcome, advice);
  }
  cm_buffer_add_string(outcome, "]");
}

void cm_logs_clear(cm_run *run) {
  cm_logs *logs = &run->logs;
  while (logs->count > 0) cm_disown(run->allocator, &logs->entries[--logs->count]);
  cm_release(run->allocator, logs->entries);
  cm_buffer_clear(&logs->remarks);
}
