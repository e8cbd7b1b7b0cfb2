#include "keeping.h"

#include "ending.h"
#include "json/json.h"
#include "record/show.h"
#include "tracing.h"

/* About what an entry takes in a journal beside its texts. */
#define ENTRY_BYTES 40
/* Of a run's large arguments and replies, for the ledger alone. More would hold up the host as the run ends.
 */
#define MAX_WRITE_BYTES ((size_t)8 << 20)

/* `text` may be what `kept` holds. */
static bool keep(const cm_run *run, cm_text text, cm_owned *kept) {
  return (text.length == kept->length && text.data == kept->data) || cm_own(run->allocator, text, kept);
}

bool cm_keep_brief(const cm_run *run, cm_text json, cm_owned *kept) {
  if (json.length <= CM_SHOWN_VALUE_BYTES) return keep(run, json, kept);
  cm_buffer brief = {.allocator = run->allocator};
  cm_json_add_shortened(&brief, json, CM_SHOWN_VALUE_BYTES);
  const bool copied = !brief.failed && cm_own(run->allocator, cm_buffer_text(&brief), kept);
  cm_buffer_clear(&brief);
  return copied;
}

static bool keep_of_write(cm_run *run, cm_call *call, cm_text json, cm_owned *kept) {
  if (json.length <= CM_SHOWN_VALUE_BYTES) return keep(run, json, kept);
  if (run->judging.ledger == NULL) return cm_keep_brief(run, json, kept);
  const uint64_t total = run->keeping.write_bytes + json.length;
  if (total <= MAX_WRITE_BYTES && total <= run->settings.max_journal_bytes) {
    run->keeping.write_bytes = total;
    return keep(run, json, kept);
  }
  if (cm_call_judgement(call, run->allocator) == NULL) return false;
  call->judgement->is_cut = true;
  return cm_keep_brief(run, json, kept);
}

void cm_keep_arguments(cm_run *run, cm_call *call) {
  if (run->keeping.is_whole) return;
  cm_owned *kept = &call->arguments;
  if (call->judgement != NULL && call->judgement->sent_arguments.length > 0) {
    cm_disown(run->allocator, kept);
    kept = &call->judgement->sent_arguments;
  }
  if (!call->write) {
    cm_disown(run->allocator, kept);
  } else if (!keep_of_write(run, call, cm_owned_text(*kept), kept)) {
    cm_end_out_of_memory(run);
  }
}

void cm_keep_reply(cm_run *run, cm_call *call, cm_text reply) {
  const bool is_kept = run->keeping.is_whole   ? keep(run, reply, &call->reply)
                       : cm_call_rejects(call) ? cm_keep_brief(run, reply, &call->reply)
                       : call->write           ? keep_of_write(run, call, reply, &call->reply)
                                               : keep(run, cm_text_of(""), &call->reply);
  if (is_kept) return;
  cm_end_out_of_memory(run);
  /* What is not there must never be stored as the reply. */
  run->keeping.is_whole = false;
}

static void forget(cm_run *run) {
  cm_tracing_keep_up(run);
  run->keeping.is_whole = false;
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    cm_call *call = cm_run_call(run, id);
    if (call->state >= CM_STATE_HANDED) cm_keep_arguments(run, call);
    if (call->state == CM_STATE_ANSWERED) cm_keep_reply(run, call, cm_owned_text(call->reply));
  }
}

void cm_keep_for_ledger(cm_run *run) {
  if (run->keeping.is_whole && run->keeping.bytes > MAX_WRITE_BYTES) forget(run);
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    cm_call *call = cm_run_call(run, id);
    if (call->state < CM_STATE_HANDED) cm_keep_arguments(run, call);
  }
}

bool cm_keep_give_up(cm_run *run, cm_limit why) {
  run->keeping.forgot_because = why;
  if (run->commits.is_wanted) {
    cm_end_at_limit(run, why, 0, cm_text_of(""));
    return false;
  }
  /* An engine that is yet to catch up needs all of it. The next entry after that brings the run here again.
   */
  const bool is_needed = run->replay.turns != 0 || run->guest.engine > CM_ENGINE_ATTACHED;
  if (!run->keeping.is_whole || is_needed) return true;
  forget(run);
  cm_run_notify(run, CM_NOTICE_FORGOT, 0, 0);
  return true;
}

bool cm_keep_afford(cm_run *run, size_t bytes) {
  if (!run->keeping.is_whole) return true;
  const uint64_t total = run->keeping.bytes + bytes + ENTRY_BYTES;
  if (total > run->settings.max_journal_bytes && !cm_keep_give_up(run, CM_LIMIT_JOURNAL)) return false;
  run->keeping.bytes = total;
  return true;
}

bool cm_keep_require_whole(cm_run *run) {
  if (!run->keeping.is_whole) cm_end_at_limit(run, run->keeping.forgot_because, 0, cm_text_of(""));
  return run->keeping.is_whole;
}
