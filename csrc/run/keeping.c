/* How much of its values a record keeps: all, while it may have to be replayed and fits its limit, and
 * otherwise what `writes` and warnings show. */
#include "state.h"

/* About what an entry takes in a journal beside its texts. */
#define ENTRY_BYTES 40

bool cm_keep_brief(const cm_run *run, bool wanted, cm_text json, cm_owned *kept) {
  if (!wanted) json.length = 0;
  if (json.length <= CM_SHOWN_VALUE_BYTES)
    return (json.length == kept->length && json.data == kept->data) || cm_own(run->allocator, json, kept);
  cm_buffer brief = {.allocator = run->allocator};
  cm_json_add_shortened(&brief, json, CM_SHOWN_VALUE_BYTES);
  const bool copied = !brief.failed && cm_own(run->allocator, cm_buffer_text(&brief), kept);
  cm_buffer_clear(&brief);
  return copied;
}

void cm_keep_arguments(cm_run *run, cm_call *call) {
  if (!run->keeps_whole && !cm_keep_brief(run, call->write, cm_owned_text(call->arguments), &call->arguments))
    cm_run_out_of_memory(run);
}

void cm_keep_values(cm_run *run, cm_call *call, cm_text reply) {
  cm_keep_arguments(run, call);
  const bool kept = run->keeps_whole ? cm_own(run->allocator, reply, &call->reply)
                                     : cm_keep_brief(run, call->write || call->rejects, reply, &call->reply);
  if (kept) return;
  cm_run_out_of_memory(run);
  /* What is not there must never be stored as the reply. */
  run->keeps_whole = false;
}

bool cm_keep_give_up(cm_run *run, cm_limit why) {
  run->forgot_because = why;
  if (cm_commits_are_needed(run)) {
    cm_run_pass_limit(run, why, 0, cm_text_of(""));
    return false;
  }
  if (!run->keeps_whole || run->replay.turns != 0) return true;
  run->keeps_whole = false;
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    cm_call *call = cm_run_call(run, id);
    if (call->phase == CM_PHASE_ANSWERED) cm_keep_values(run, call, cm_owned_text(call->reply));
    if (cm_call_is_with_host(call)) cm_keep_arguments(run, call);
  }
  cm_run_signal(run, CM_FRAME_RUN_FORGOT, 0, 0);
  return true;
}

bool cm_keep_afford(cm_run *run, size_t bytes) {
  if (!run->keeps_whole) return true;
  const uint64_t total = run->kept_bytes + bytes + ENTRY_BYTES;
  if (total > run->settings.max_journal_bytes && !cm_keep_give_up(run, CM_LIMIT_JOURNAL)) return false;
  run->kept_bytes = total;
  return true;
}

bool cm_keep_require_whole(cm_run *run) {
  if (!run->keeps_whole) cm_run_pass_limit(run, run->forgot_because, 0, cm_text_of(""));
  return run->keeps_whole;
}
