#include "advice.h"

#include "json/json.h"
#include "logs.h"
#include "record/show.h"
#include "writes.h"

#define MAX_ARGUMENT_BYTES 100
#define MAX_UNKNOWN_NAMED 20
#define MAX_SAMPLE_BYTES 280

static void add_unknown_writes(cm_buffer *out, const cm_run *run, uint32_t count) {
  cm_buffer_add_string(out, count == 1
                                ? " This one may or may not have taken effect, so check it with a read"
                                : " These may or may not have taken effect, so check them with a read");
  uint32_t named = 0;
  for (uint32_t id = 1; id <= run->record.call_count && named < MAX_UNKNOWN_NAMED; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (!call->write || call->effect != CM_EFFECT_UNKNOWN) continue;
    cm_buffer_add_string(out, named++ > 0 ? "; " : ": ");
    cm_json_add_call(out, call->tool_id, cm_call_sent_arguments(call), MAX_ARGUMENT_BYTES);
    cm_add_call_id(out, ", callId ", call, cm_run_journal_id(run));
  }
  if (count > named) cm_add_member(out, "; and more: ", count - named);
  cm_buffer_add_string(out, ".");
}

/* A retry would otherwise meet them one turn at a time. Returns whether there are any. */
static bool add_earlier_unknown_writes(cm_buffer *out, const cm_run *run) {
  uint32_t count = 0;
  uint32_t cursor = 0;
  for (const cm_write *write; (write = cm_ledger_next_unmatched(run->judging.ledger, &cursor)) != NULL;) {
    if (write->state != CM_WRITE_UNKNOWN || count++ >= MAX_UNKNOWN_NAMED) continue;
    cm_buffer_add_string(out, count > 1 ? "; " : " Unknown from an earlier run, and still to be checked: ");
    cm_json_add_call(out, write->tool, write->arguments, MAX_ARGUMENT_BYTES);
    cm_buffer_add_string(out, ", callId ");
    cm_buffer_add(out, write->call_id);
  }
  if (count > MAX_UNKNOWN_NAMED) cm_add_member(out, "; and more: ", count - MAX_UNKNOWN_NAMED);
  if (count > 0) cm_buffer_add_string(out, ".");
  return count > 0;
}

void cm_add_advice(cm_buffer *out, const cm_run *run, cm_text run_id) {
  const cm_write_counts counts = cm_count_writes(run);
  cm_add_member(out, "Writes: ", counts.done);
  cm_add_member(out, " done, ", counts.failed);
  cm_add_member(out, " failed, ", counts.unknown);
  cm_buffer_add_string(out, " unknown.");
  if (counts.unknown > 0) add_unknown_writes(out, run, counts.unknown);
  const bool has_earlier_unknown = add_earlier_unknown_writes(out, run);
  cm_buffer_add_string(out, run->closing.end == CM_END_SUCCESS
                                ? " If what failed still needs doing, send the whole program with retryOf: "
                            : run->closing.end == CM_END_INTERRUPTION && cm_run_has(run, CM_HAS_STORE)
                                ? " The run is interrupted, and its host may resume it. To go on yourself, "
                                  "send the whole program with retryOf: "
                                : " To go on, send the whole mended program with retryOf: ");
  cm_buffer_add_quoted(out, run_id);
  cm_buffer_add_string(out, ". Writes that are done are not made again, so it goes on from there.");
  if (counts.unknown > 0 || has_earlier_unknown)
    cm_buffer_add_string(
        out, " Add the callId of an unknown one to `skip` if it took effect, or to `repeat` if it did not.");
}

/* The first few of some writes, and their count. */
typedef struct sample {
  cm_buffer list;
  uint32_t count;
  uint32_t shown;
} sample;

static void add_to_sample(sample *writes, cm_text tool_id, cm_text arguments, const char *remark) {
  writes->count++;
  if (writes->list.length > MAX_SAMPLE_BYTES) return;
  cm_buffer_add_string(&writes->list, writes->shown++ > 0 ? ", " : ": ");
  cm_json_add_call(&writes->list, tool_id, arguments, MAX_ARGUMENT_BYTES);
  cm_buffer_add_string(&writes->list, remark);
}

/* Clears the sample. */
static void warn_of_sample(cm_run *run, sample *writes, const char *before, const char *after) {
  cm_buffer warning = {.allocator = run->allocator, .failed = writes->list.failed};
  if (writes->count > 0) {
    cm_add_member(&warning, before, writes->count);
    cm_buffer_add_string(&warning, writes->count == 1 ? " write" : " writes");
    cm_buffer_add_string(&warning, after);
    cm_buffer_add(&warning, cm_buffer_text(&writes->list));
    if (writes->count > writes->shown) cm_add_member(&warning, ", and more: ", writes->count - writes->shown);
    cm_logs_warn_with(run, &warning);
  }
  cm_buffer_clear(&writes->list);
}

void cm_warn_of_unmatched_writes(cm_run *run) {
  if (!run->judging.has_earlier_writes) return;
  sample writes = {.list.allocator = run->allocator};
  uint32_t cursor = 0;
  for (const cm_write *write; (write = cm_ledger_next_unmatched(run->judging.ledger, &cursor)) != NULL;)
    add_to_sample(&writes, write->tool, write->arguments,
                  write->state == CM_WRITE_DONE ? " (done)" : " (may or may not be done)");
  warn_of_sample(run, &writes, "An earlier run started ",
                 " that this program did not get to. Nothing was undone");
}

static bool was_waived(const cm_call *call) {
  if (!call->was_skipped || call->status != CM_CALL_OK || call->judgement == NULL) return false;
  return call->effect == CM_EFFECT_UNKNOWN || cm_ledger_was_waived(cm_owned_text(call->judgement->generated));
}

void cm_warn_of_waived_writes(cm_run *run) {
  sample writes = {.list.allocator = run->allocator};
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (was_waived(call)) add_to_sample(&writes, call->tool_id, cm_owned_text(call->arguments), "");
  }
  warn_of_sample(run, &writes, "Because of `skip`, this run did not make ", "");
}
