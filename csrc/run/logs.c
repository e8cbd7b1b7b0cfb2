/* Logs and warnings, kept within their budgets and ready to be spliced into the outcome. */
#include "state.h"

#define MAX_WARNING_BYTES 600

static void add_entry(cm_buffer *list, cm_text entry) {
  if (list->length > 0) cm_buffer_add_string(list, ",");
  cm_buffer_add_quoted(list, entry);
}

static void keep_log(cm_run *run, cm_text entry) {
  add_entry(&run->journal.logs, entry);
  run->journal.log_lines++;
  run->journal.log_bytes += entry.length;
  if (run->settings.reports & CM_REPORT_LOGS) cm_run_emit(run, CM_FRAME_LOG, 0, 0, entry);
}

void cm_journal_log(cm_run *run, const cm_frame *frame) {
  cm_journal *journal = &run->journal;
  if (atomic_load(&journal->logs_full)) return;
  const uint64_t bytes = cm_frame_value_bytes(frame, frame->text);
  const uint64_t room = run->settings.max_log_bytes - journal->log_bytes;
  const bool has_line = journal->log_lines < run->settings.max_log_lines;
  if (has_line && bytes <= room) {
    keep_log(run, frame->text);
    return;
  }
  /* An entry that could never fit still shows how it starts. */
  if (has_line && bytes > run->settings.max_log_bytes && room > 0) {
    keep_log(run, cm_text_prefix(frame->text, room < CM_PREVIEW_BYTES ? (size_t)room : CM_PREVIEW_BYTES));
  }
  keep_log(run, cm_text_of("[code mode logs truncated]"));
  atomic_store(&journal->logs_full, true);
}

void cm_journal_warn(cm_journal *journal, cm_text warning) {
  if (journal->warning_count == CM_MAX_WARNINGS) return;
  if (journal->warning_count == CM_MAX_WARNINGS - 1) warning = cm_text_of("Further warnings were left out.");
  cm_buffer *list = &journal->warnings;
  const size_t mark = list->length;
  add_entry(list, cm_text_prefix(warning, MAX_WARNING_BYTES));
  if (list->failed) return;

  size_t start = 0;
  for (size_t at = 0; at < journal->warning_count; at++) {
    const cm_text earlier = {list->data + start, journal->warning_ends[at] - start};
    if (cm_text_equal(earlier, (cm_text){list->data + mark + 1, list->length - mark - 1})) {
      list->length = mark;
      return;
    }
    start = journal->warning_ends[at] + 1;
  }
  journal->warning_ends[journal->warning_count++] = list->length;
}
