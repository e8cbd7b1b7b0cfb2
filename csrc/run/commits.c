/* When the journal is written: a write's intent is durable before it starts, and intents share a commit. */
#include "state.h"

static const char OUT_OF_MEMORY[] = "{\"problem\":\"cannot be read, as the host ran out of memory\"}";

bool cm_commits_are_needed(const cm_run *run) { return run->saved.is_wanted || run->saved.chunks > 0; }

void cm_commits_await_intent(cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  call->phase = CM_PHASE_BLOCKED;
  call->intent = CM_INTENT_WANTED;
  run->saved.is_wanted = true;
  cm_journal_mark(run, id);
  cm_queue_push(run, &run->saved.intents, id);
}

void cm_commits_note_reply(cm_run *run, const cm_call *call) {
  if (call->intent != CM_INTENT_DURABLE || run->saved.has_told_of_reply) return;
  run->saved.has_told_of_reply = true;
  cm_run_signal(run, CM_FRAME_RUN_UNSAVED, 0, 0);
}

/* The turn is left to finish, as it may make more writes, or throw. */
void cm_commits_ask(cm_run *run) {
  cm_saved *saved = &run->saved;
  if (saved->intents.first == 0 || saved->has_told_of_intent) return;
  if (run->record.turns_over < cm_run_call(run, saved->intents.first)->turn) return;
  saved->has_told_of_intent = true;
  cm_run_signal(run, CM_FRAME_RUN_UNSAVED, 0, 1);
}

static void flush(cm_run *run, bool is_late) {
  cm_saved *saved = &run->saved;
  cm_buffer chunk = {.allocator = run->allocator};
  const bool can_be_written = run->keeps_whole && run->record.event_count > 0 &&
                              (is_late || saved->chunks == saved->committed_chunks);
  if (can_be_written) cm_journal_add_chunk(&chunk, run, is_late);
  saved->has_told_of_reply = false;
  if (!can_be_written) {
    cm_run_protocol_broken(run);
  } else if (chunk.failed) {
    cm_run_out_of_memory(run);
  } else {
    cm_run_emit(run, CM_FRAME_RUN_CHUNK, 0, 0, cm_buffer_text(&chunk));
  }
  if (can_be_written && !chunk.failed && !is_late) {
    saved->committing = saved->intents;
    saved->flushed_ns = run->clock.now_ns;
    saved->intents.first = 0;
    saved->has_told_of_intent = false;
  }
  cm_buffer_clear(&chunk);
}

static void take_commit(cm_run *run) {
  cm_saved *saved = &run->saved;
  saved->committed_chunks = saved->chunks;
  while (saved->committing.first != 0) {
    const uint32_t id = cm_queue_pop(run, &saved->committing);
    cm_run_call(run, id)->intent = CM_INTENT_DURABLE;
    cm_queue_push(run, &run->blocked, id);
  }
}

static void describe(cm_run *run, const cm_frame *frame) {
  cm_buffer json = {.allocator = run->allocator};
  cm_journal_describe(&json, frame->text, frame->detail != 0);
  cm_run_emit(run, CM_FRAME_RUN_DESCRIPTION, 0, 0,
              json.failed ? cm_text_of(OUT_OF_MEMORY) : cm_buffer_text(&json));
  cm_buffer_clear(&json);
}

void cm_commits_take(cm_run *run, const cm_frame *frame) {
  if (frame->type == CM_FRAME_HOST_DESCRIBE) {
    describe(run, frame);
  } else if (!cm_run_has(run, CM_DURABLE)) {
    cm_run_protocol_broken(run);
  } else if (frame->type == CM_FRAME_HOST_HISTORY) {
    cm_history_load(run, frame);
  } else if (frame->type == CM_FRAME_HOST_NOTE) {
    cm_journal_add_note(run, frame->text);
  } else if (frame->type == CM_FRAME_HOST_FLUSH) {
    flush(run, frame->detail != 0);
  } else {
    take_commit(run);
  }
}
