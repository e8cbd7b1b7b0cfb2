/* Writes what a run's record has gained since its last chunk. Nothing is written until the host asks, so a
 * run that is never stored pays nothing. */
#include "state.h"

static void add_entry(cm_buffer *out, enum cm_entry_kind kind, const uint64_t *numbers, size_t count) {
  const char head[] = {(char)kind, ' '};
  cm_buffer_add(out, (cm_text){head, sizeof head});
  for (size_t at = 0; at < count; at++) {
    if (at > 0) cm_buffer_add_string(out, " ");
    cm_buffer_add_integer(out, numbers[at]);
  }
  if (count > 0) cm_buffer_add_string(out, "\n");
}

#define ADD_ENTRY(out, kind, ...)                       \
  add_entry(out, kind, (const uint64_t[]){__VA_ARGS__}, \
            sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void add_text(cm_buffer *out, cm_text text) {
  cm_buffer_add_integer(out, text.length);
  cm_buffer_add_string(out, ":");
  cm_buffer_add(out, text);
  cm_buffer_add_string(out, "\n");
}

static uint64_t flags_of(const cm_call *call) {
  return (call->write ? CM_FLAG_WRITE : 0U) | (call->raw ? CM_FLAG_RAW : 0U) |
         (call->asked ? CM_FLAG_ASKED : 0U) | (call->phase == CM_PHASE_ANSWERED ? CM_FLAG_ANSWERED : 0U) |
         (call->rejects ? CM_FLAG_REJECTS : 0U) | (call->replayed ? CM_FLAG_REPLAYED : 0U);
}

void cm_journal_add_note(cm_run *run, cm_text note) {
  add_entry(&run->saved.notes, CM_ENTRY_NOTE, NULL, 0);
  add_text(&run->saved.notes, note);
}

void cm_journal_mark(cm_run *run, uint32_t id) {
  cm_saved *saved = &run->saved;
  cm_call *call = cm_run_call(run, id);
  if (call->unsaved || !cm_run_has(run, CM_DURABLE)) return;
  call->unsaved = true;
  call->next_unsaved = 0;
  *(saved->changed.first == 0 ? &saved->changed.first
                              : &cm_run_call(run, saved->changed.last)->next_unsaved) = id;
  saved->changed.last = id;
}

static void add_state(cm_buffer *out, cm_run *run, uint32_t id) {
  cm_call *call = cm_run_call(run, id);
  const bool is_answered = call->phase == CM_PHASE_ANSWERED;
  /* From its intent on, nobody else can tell whether it has started. */
  const bool may_start =
      call->intent != CM_INTENT_NONE && call->phase < CM_PHASE_STARTED && run->stage == CM_STAGE_RUNNING;
  /* The gate's refusal of a reply is not stored, since a replay brings it again. */
  const cm_call_status status = may_start                       ? CM_CALL_ABORTED
                                : is_answered && !call->rejects ? CM_CALL_OK
                                                                : call->status;
  ADD_ENTRY(out, CM_ENTRY_STATE, id, flags_of(call), status, may_start ? CM_EFFECT_UNKNOWN : call->effect,
            call->start_ns / 1000, call->end_ns / 1000);
  add_text(out, cm_owned_text(call->reply));
  call->unsaved = false;
  if (is_answered) call->reply_chunk = run->saved.chunks;
}

static void add_event(cm_buffer *out, const cm_event *event) {
  const enum cm_entry_event kind = event->type == CM_FRAME_EVENT_START   ? CM_ENTRY_STARTS
                                   : event->type == CM_FRAME_EVENT_TIMER ? CM_ENTRY_FIRES
                                                                         : CM_ENTRY_REPLIES;
  ADD_ENTRY(out, CM_ENTRY_EVENT, kind, event->id, event->stream);
}

static void add_readings(cm_buffer *out, cm_run *run) {
  const cm_record *record = &run->record;
  for (uint32_t turn = run->saved.first_read_turn; turn != 0 && turn <= record->event_count; turn++) {
    if (record->events[turn - 1].readings_length == 0) continue;
    ADD_ENTRY(out, CM_ENTRY_READINGS, turn);
    add_text(out, cm_record_readings(record, turn));
  }
  run->saved.first_read_turn = 0;
}

static void add_news(cm_buffer *out, cm_run *run) {
  cm_saved *saved = &run->saved;
  const cm_record *record = &run->record;
  cm_buffer_add(out, cm_buffer_text(&saved->notes));
  out->failed |= saved->notes.failed;
  cm_buffer_clear(&saved->notes);
  while (saved->calls < record->call_count) {
    const cm_call *call = &record->calls[saved->calls++];
    ADD_ENTRY(out, CM_ENTRY_CALL, call->turn, call->serial, flags_of(call) & (CM_FLAG_WRITE | CM_FLAG_RAW));
    add_text(out, cm_call_tool_id(run, call));
    add_text(out, cm_owned_text(call->arguments));
  }
  for (uint32_t id = saved->changed.first; id != 0; id = cm_run_call(run, id)->next_unsaved)
    add_state(out, run, id);
  saved->changed.first = 0;
  while (saved->timers < run->timers.armed) {
    const cm_timer *timer = &record->timers[saved->timers++];
    ADD_ENTRY(out, CM_ENTRY_TIMER, timer->delay_ms, timer->due_ns / 1000);
  }
  while (saved->events < record->event_count) add_event(out, &record->events[saved->events++]);
  add_readings(out, run);
  /* Later ones are about the outcome, and a resume has its own. */
  const uint32_t warnings =
      run->stage == CM_STAGE_ENDED ? run->logs.warnings_of_program : run->logs.warning_count;
  while (saved->warnings < warnings) {
    add_entry(out, CM_ENTRY_WARNING, NULL, 0);
    add_text(out, cm_owned_text(run->logs.warnings[saved->warnings++]));
  }
  const uint32_t turns_over =
      record->turns_over > run->replay.turns_over ? record->turns_over : run->replay.turns_over;
  const uint32_t logs = run->logs.taken > run->logs.reported ? run->logs.taken : run->logs.reported;
  ADD_ENTRY(out, CM_ENTRY_PROGRESS, turns_over, logs,
            run->replay.is_loading ? run->replay.elapsed_ns / 1000 : run->clock.now_ns / 1000);
}

/* Only writes that this host has started, and whose end is certain: another may be at work on the run by now.
 */
static void add_late_replies(cm_buffer *out, cm_run *run) {
  for (uint32_t id = 1; id <= run->record.call_count; id++) {
    cm_call *call = cm_run_call(run, id);
    const bool is_safe = call->reply_chunk != 0 && call->reply_chunk <= run->saved.committed_chunks;
    const bool is_certain = call->effect == CM_EFFECT_DONE || call->effect == CM_EFFECT_FAILED;
    if (call->intent != CM_INTENT_DURABLE || call->phase != CM_PHASE_ANSWERED || is_safe || !is_certain)
      continue;
    ADD_ENTRY(out, CM_ENTRY_LATE, id, flags_of(call), call->effect);
    add_text(out, cm_owned_text(call->reply));
    call->reply_chunk = run->saved.committed_chunks;
  }
}

void cm_journal_add_chunk(cm_buffer *out, cm_run *run, bool is_late) {
  cm_buffer body = {.allocator = run->allocator};
  if (!is_late) run->saved.chunks++;
  (is_late ? add_late_replies : add_news)(&body, run);
  const uint64_t header[] = {CM_JOURNAL_VERSION, run->history.past.count + 1, is_late ? 0 : run->saved.chunks,
                             body.length, cm_journal_checksum(cm_buffer_text(&body))};
  const size_t fields = body.length > 0 ? sizeof header / sizeof *header : 0;
  for (size_t at = 0; at < fields; at++) cm_add_member(out, at == 0 ? CM_JOURNAL_MARK : " ", header[at]);
  if (fields > 0) cm_buffer_add_string(out, "\n");
  cm_buffer_add(out, cm_buffer_text(&body));
  out->failed |= body.failed;
  cm_buffer_clear(&body);
}
