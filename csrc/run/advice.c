#include "advice.h"

#include "json/json.h"
#include "logs.h"
#include "record/show.h"
#include "writes.h"

#define MAX_ARGUMENT_BYTES 100
#define MAX_UNKNOWN_NAMED 20
#define MAX_UNMATCHED_BYTES 280

static void add_write(cm_buffer *out, cm_text tool_id, cm_text arguments) {
  cm_buffer_add(out, tool_id);
  cm_buffer_add_string(out, "(");
  cm_json_add_shortened(out, arguments, MAX_ARGUMENT_BYTES);
  cm_buffer_add_string(out, ")");
}

static void add_unknown_writes(cm_buffer *out, const cm_run *run, uint32_t count) {
  cm_buffer_add_string(out, count == 1
                                ? " This one may or may not have taken effect, so check it with a read"
                                : " These may or may not have taken effect, so check them with a read");
  uint32_t named = 0;
  for (uint32_t id = 1; id <= run->record.call_count && named < MAX_UNKNOWN_NAMED; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (!call->write || call->effect != CM_EFFECT_UNKNOWN) continue;
    cm_buffer_add_string(out, named++ > 0 ? "; " : ": ");
    add_write(out, call->tool_id, cm_call_sent_arguments(call));
    cm_add_call_id(out, ", callId ", call, cm_run_journal_id(run));
  }
  if (count > named) cm_add_member(out, "; and more: ", count - named);
  cm_buffer_add_string(out, ".");
}

void cm_add_advice(cm_buffer *out, const cm_run *run, cm_text run_id) {
  const cm_write_counts counts = cm_count_writes(run);
  cm_add_member(out, "Writes: ", counts.done);
  cm_add_member(out, " done, ", counts.failed);
  cm_add_member(out, " failed, ", counts.unknown);
  cm_buffer_add_string(out, " unknown.");
  if (counts.unknown > 0) add_unknown_writes(out, run, counts.unknown);
  cm_buffer_add_string(out, run->closing.end == CM_END_SUCCESS
                                ? " If what failed still needs doing, send the whole program with retryOf: "
                            : run->closing.end == CM_END_INTERRUPTION && cm_run_has(run, CM_HAS_STORE)
                                ? " The run is interrupted, and its host may resume it. To go on yourself, "
                                  "send the whole program with retryOf: "
                                : " To go on, send the whole mended program with retryOf: ");
  cm_buffer_add_quoted(out, run_id);
  cm_buffer_add_string(out, ". Writes that are done will not be made again.");
}

void cm_warn_of_unmatched_writes(cm_run *run) {
  if (!run->judging.has_earlier_writes) return;
  cm_buffer list = {.allocator = run->allocator};
  uint32_t count = 0;
  uint32_t shown = 0;
  uint32_t cursor = 0;
  for (const cm_write *write; (write = cm_ledger_next_unmatched(run->judging.ledger, &cursor)) != NULL;
       count++) {
    if (list.length > MAX_UNMATCHED_BYTES) continue;
    cm_buffer_add_string(&list, shown++ > 0 ? ", " : ": ");
    add_write(&list, write->tool, write->arguments);
    cm_buffer_add_string(&list, write->state == CM_WRITE_DONE ? " (done)" : " (may or may not be done)");
  }
  cm_buffer warning = {.allocator = run->allocator, .failed = list.failed};
  cm_add_member(&warning, "An earlier run started ", count);
  cm_buffer_add_string(&warning, count == 1 ? " write" : " writes");
  cm_buffer_add_string(&warning, " that this program did not get to. Nothing was undone");
  cm_buffer_add(&warning, cm_buffer_text(&list));
  if (count > shown) cm_add_member(&warning, ", and more: ", count - shown);
  if (count > 0) cm_logs_warn_with(run, &warning);
  cm_buffer_clear(&warning);
  cm_buffer_clear(&list);
}
