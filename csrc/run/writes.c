#include "writes.h"

#include <stdlib.h>

#include "json/json.h"
#include "record/show.h"

#define MAX_WRITES_BYTES 8192

typedef struct detail {
  size_t value_bytes;
  bool with_results;
} detail;

/* Tried in turn, before any entry is dropped. */
static const detail DETAILS[] = {
    {CM_SHOWN_VALUE_BYTES, true}, {512, true}, {160, true}, {64, true}, {64, false}, {24, false}};
#define DETAIL_COUNT (sizeof DETAILS / sizeof *DETAILS)

cm_write_counts cm_count_writes(const cm_run *run) {
  cm_write_counts counts = {.done = 0};
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (!call->write || call->effect == CM_EFFECT_NONE) continue;
    counts.done += call->effect == CM_EFFECT_DONE;
    counts.unknown += call->effect == CM_EFFECT_UNKNOWN;
    counts.failed += cm_effect_is_failure(call->effect);
    counts.skipped += call->was_skipped;
  }
  return counts;
}

static void add_write(cm_buffer *out, const cm_run *run, const cm_call *call, detail shown) {
  const cm_call_status status = cm_call_status_seen(call);
  cm_open_call(out, call->tool_id);
  cm_buffer_add_string(out, ",\"args\":");
  cm_json_add_shortened(out, cm_call_sent_arguments(call), shown.value_bytes);
  cm_buffer_add_string(out, ",\"state\":");
  cm_buffer_add_quoted(out, cm_effect_name(call->effect));
  if (call->effect == CM_EFFECT_UNKNOWN && run->judging.ledger != NULL)
    cm_add_call_id(out, ",\"callId\":", call, cm_run_journal_id(run));
  if (status == CM_CALL_ERROR) {
    cm_buffer_add_string(out, ",\"error\":");
    cm_add_brief_error(out, cm_owned_text(cm_call_rejects(call) ? call->reply : call->work.complaint),
                       shown.value_bytes);
  } else if (status == CM_CALL_OK && call->reply.length > 0 && shown.with_results) {
    cm_buffer_add_string(out, ",\"result\":");
    cm_json_add_shortened(out, cm_owned_text(call->reply), shown.value_bytes);
  }
  cm_buffer_add_string(out, "}");
}

static int compare_starts(const void *a, const void *b) {
  const uint32_t first = (*(const cm_call *const *)a)->start_order;
  const uint32_t second = (*(const cm_call *const *)b)->start_order;
  return (first > second) - (first < second);
}

/* Entries that are NULL have been dropped. Returns whether the list fits. */
static bool write_list(cm_buffer *list, const cm_run *run, const cm_call **writes, size_t count,
                       detail shown) {
  list->length = 0;
  cm_buffer_add_string(list, "[");
  for (size_t at = 0; at < count && list->length < MAX_WRITES_BYTES; at++) {
    if (writes[at] != NULL) add_write(list, run, writes[at], shown);
  }
  cm_buffer_add_string(list, "]");
  return list->length <= MAX_WRITES_BYTES;
}

/* Keeps the unknown ones first, then the failed, and of each kind the latest, which show where it stopped. */
static size_t drop_entries(cm_buffer *scratch, const cm_run *run, const cm_call **writes, size_t count,
                           detail shown) {
  static const cm_effect BY_WORTH[] = {CM_EFFECT_UNKNOWN, CM_EFFECT_FAILED, CM_EFFECT_REFUSED,
                                       CM_EFFECT_DONE};
  size_t bytes = sizeof "[]";
  size_t dropped = 0;
  for (size_t worth = 0; worth < sizeof BY_WORTH / sizeof *BY_WORTH; worth++) {
    for (size_t at = count; at-- > 0;) {
      if (writes[at] == NULL || writes[at]->effect != BY_WORTH[worth]) continue;
      scratch->length = 0;
      if (dropped == 0) add_write(scratch, run, writes[at], shown);
      bytes += scratch->length + 1;
      if (bytes <= MAX_WRITES_BYTES) continue;
      writes[at] = NULL;
      dropped++;
    }
  }
  return dropped;
}

void cm_add_writes(cm_buffer *out, const cm_run *run, bool only_answered) {
  const cm_call **writes =
      cm_allocate(run->allocator, (run->record.call_count + 1) * sizeof(const cm_call *));
  size_t count = 0;
  out->failed |= writes == NULL;
  for (uint32_t id = 1; writes != NULL && id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (only_answered && call->state != CM_STATE_ANSWERED) continue;
    if (call->write && call->effect != CM_EFFECT_NONE) writes[count++] = call;
  }
  if (count > 0) {
    qsort(writes, count, sizeof(const cm_call *), compare_starts);
    cm_buffer list = {.allocator = run->allocator};
    size_t level = 0;
    while (level < DETAIL_COUNT && !write_list(&list, run, writes, count, DETAILS[level])) level++;
    const size_t dropped =
        level < DETAIL_COUNT ? 0 : drop_entries(&list, run, writes, count, DETAILS[level - 1]);
    if (level == DETAIL_COUNT) write_list(&list, run, writes, count, DETAILS[level - 1]);
    cm_buffer_add_string(out, ",\"writes\":");
    cm_buffer_add(out, cm_buffer_text(&list));
    if (dropped > 0) cm_add_member(out, ",\"writesOmitted\":", dropped);
    out->failed |= list.failed;
    cm_buffer_clear(&list);
  }
  cm_release(run->allocator, writes);
}
