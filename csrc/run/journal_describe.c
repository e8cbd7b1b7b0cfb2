/* A journal as JSON, for the host: its own notes, and the calls for `runs.get`. */
#include "state.h"

#define MAX_ERROR_BYTES 4000

static void add_call(cm_buffer *out, const cm_call *call) {
  bool has_reply = false;
  const cm_verdict verdict = cm_call_verdict(call, &has_reply);
  cm_open_call(out, cm_owned_text(call->name));
  cm_add_member(out, ",\"serial\":", call->serial);
  if (call->arguments.length > 0) cm_buffer_add_string(out, ",\"args\":");
  cm_buffer_add(out, cm_owned_text(call->arguments));
  cm_buffer_add_string(out, call->write ? ",\"write\":true,\"state\":" : ",\"write\":false,\"state\":");
  cm_buffer_add_quoted(out, cm_effect_name(verdict.effect));
  if (call->replayed) cm_buffer_add_string(out, ",\"replayed\":true");
  if (has_reply && verdict.rejects) {
    cm_buffer_add_string(out, ",\"error\":");
    cm_add_brief_error(out, cm_owned_text(verdict.reply), MAX_ERROR_BYTES);
  } else if (has_reply && verdict.reply.length > 0) {
    cm_buffer_add_string(out, ",\"result\":");
    cm_buffer_add(out, cm_owned_text(verdict.reply));
  }
  cm_add_milliseconds(out, ",\"startMs\":", call->start_ns);
  cm_add_milliseconds(out,
                      ",\"durationMs\":", call->end_ns > call->start_ns ? call->end_ns - call->start_ns : 0);
  cm_buffer_add_string(out, "}");
}

static void add_attempts(cm_buffer *out, const cm_journal *journal, bool with_calls) {
  cm_buffer_add_string(out, "{\"attempts\":[");
  for (uint32_t at = 0; at < journal->count; at++) {
    const cm_attempt *attempt = &journal->attempts[at];
    cm_buffer_add_string(out, at > 0 ? ",{\"notes\":[" : "{\"notes\":[");
    cm_buffer_add(out, cm_buffer_text(&attempt->notes));
    cm_buffer_add_string(out, "],\"calls\":[");
    for (uint32_t call = 0; with_calls && call < attempt->record.call_count; call++)
      add_call(out, &attempt->record.calls[call]);
    cm_buffer_add_string(out, "]}");
  }
  cm_buffer_add_string(out, "]}");
}

void cm_journal_describe(cm_buffer *out, cm_text text, bool with_calls) {
  cm_journal journal = {.attempts = NULL};
  cm_buffer problem = {.allocator = out->allocator};
  const cm_status status = cm_journal_read(&journal, out->allocator, text, &problem);
  if (status == CM_OK) {
    add_attempts(out, &journal, with_calls);
  } else {
    cm_buffer_add_string(out, "{\"problem\":");
    cm_buffer_add_quoted(out, cm_buffer_text(&problem));
    cm_buffer_add_string(out, "}");
  }
  out->failed |= status == CM_NOMEM || problem.failed;
  cm_buffer_clear(&problem);
  cm_journal_clear(&journal, out->allocator);
}
