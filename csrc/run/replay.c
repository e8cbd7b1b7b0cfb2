#include "replay.h"

#include "approvals.h"
#include "calls.h"
#include "clock.h"
#include "commits.h"
#include "earlier.h"
#include "ending.h"
#include "events.h"
#include "job.h"
#include "judging.h"
#include "plan/allowlist.h"
#include "recalling.h"
#include "record/journal.h"
#include "record/show.h"
#include "saved_values.h"
#include "timers.h"
#include "tracing.h"
#include "waits.h"

#define MAX_SHOWN_BYTES 200

static void take_over(cm_run *run, cm_record *attempt) {
  cm_record *record = &run->record;
  cm_record_clear(record, run->allocator);
  *record = *attempt;
  *attempt = (cm_record){.calls = NULL};
  /* A job's clock runs on while no host has it, unless it is paused. */
  const uint64_t now_ms = cm_clock_epoch_ms(run);
  const uint64_t left_at_ms = record->progress.at_ms;
  run->replay.keeps_time = cm_run_is_job(run) && record->ending == CM_ENDING_NONE && left_at_ms != 0;
  if (run->replay.keeps_time && now_ms > left_at_ms) cm_clock_skip(run, (now_ms - left_at_ms) * CM_NS_PER_MS);
  record->ending = CM_ENDING_NONE;
  cm_disown(run->allocator, &record->outcome);
  for (uint32_t at = 0; at < record->event_count; at++) {
    if (record->events[at].stream > run->guest.last_stream)
      run->guest.last_stream = record->events[at].stream;
  }
  run->keeping.bytes = record->saved.bytes;
  run->commits.durable_chunks = record->saved.chunks;
  run->replay.is_loading = true;
  cm_clock_skip(run, record->progress.elapsed_ns);
  if (record->began_at_ms == 0) record->began_at_ms = cm_clock_epoch_ms(run);
  cm_judging_begin(run);
}

static void restart(cm_run *run, cm_record *attempt) {
  run->past.restarted = cm_allocate(run->allocator, sizeof *attempt);
  if (run->past.restarted == NULL) {
    cm_end_out_of_memory(run);
    return;
  }
  *run->past.restarted = *attempt;
  *attempt = (cm_record){.calls = NULL};
}

/* A run that was resumed by starting it again has several attempts. */
static uint64_t first_attempt_ms(const cm_journal *journal, cm_text run_id) {
  for (uint32_t at = 0; at < journal->count; at++) {
    const cm_record *attempt = &journal->attempts[at];
    if (cm_text_equal(cm_owned_text(attempt->run_id), run_id)) return attempt->began_at_ms;
  }
  return CM_NEVER;
}

static bool is_told_to_end(const cm_run *run, const cm_messages *messages) {
  for (uint32_t at = 0; at < messages->count; at++) {
    if (cm_job_is_ended_by(run, &messages->items[at])) return true;
  }
  return false;
}

static void take_up(cm_run *run, cm_sequel sequel, cm_journal *journal) {
  cm_record *last = &journal->attempts[journal->count - 1];
  if (!cm_own(run->allocator, cm_journal_id(journal), &run->past.journal_id) ||
      !cm_own(run->allocator, cm_owned_text(last->run_id), &run->past.last_run_id)) {
    cm_end_out_of_memory(run);
    return;
  }
  /* It ends as its record stands. A new attempt would end before it had begun, and so would not be kept. */
  if (sequel == CM_SEQUEL_RESTART && is_told_to_end(run, &journal->messages)) sequel = CM_SEQUEL_RESUME;
  run->commits.is_wanted = cm_run_has(run, CM_HAS_STORE);
  for (uint32_t at = 0; at < journal->count; at++) cm_tracing_take_labels(run, &journal->attempts[at]);
  if (sequel != CM_SEQUEL_RETRY) run->logs.reported = last->progress.log_count;
  if (sequel == CM_SEQUEL_RESUME) {
    take_over(run, last);
  } else {
    run->record.attempt = journal->count + 1;
    run->record.calls_before = last->calls_before + last->call_count;
  }
  for (uint32_t at = 0; at < journal->count; at++)
    cm_earlier_add_record(run, &journal->attempts[at], cm_run_journal_id(run), true);
  if (sequel == CM_SEQUEL_RESTART) {
    const uint64_t began_at_ms = first_attempt_ms(journal, cm_owned_text(run->record.run_id));
    restart(run, last);
    cm_recalling_begin(run, began_at_ms);
  }
  /* An attempt that was interrupted is still held to the plan of the one before it. */
  if (sequel == CM_SEQUEL_RESUME && cm_run_has(run, CM_HOLDS_WRITES) && journal->count > 1 &&
      cm_text_equal(cm_owned_text(last[-1].run_id), cm_owned_text(run->record.run_id)))
    restart(run, last - 1);
  cm_job_take_messages(run, &journal->messages);
}

void cm_replay_load(cm_run *run, cm_sequel sequel, uint32_t attempt_count, cm_text text) {
  if (run->guest.engine != CM_ENGINE_AWAITED || run->past.journal_id.length > 0) {
    cm_end_in_broken_protocol(run);
    return;
  }
  cm_journal journal = {.attempts = NULL};
  cm_buffer problem = {.allocator = run->allocator};
  cm_buffer_add_string(&problem, "The run's record ");
  const cm_status status = cm_journal_read(&journal, run->allocator, text,
                                           sequel == CM_SEQUEL_RETRY ? 0 : attempt_count, &problem);
  if (status == CM_NOMEM) {
    cm_end_out_of_memory(run);
  } else if (status != CM_OK) {
    cm_end_in_message(run, "StoreError", &problem);
  } else if (sequel != CM_SEQUEL_RETRY && journal.count != attempt_count) {
    cm_end_in_broken_protocol(run);
  } else {
    take_up(run, sequel, &journal);
  }
  cm_buffer_clear(&problem);
  cm_journal_clear(&journal, run->allocator);
}

void cm_replay_clear(cm_run *run) {
  cm_disown(run->allocator, &run->past.journal_id);
  cm_disown(run->allocator, &run->past.last_run_id);
  cm_allowlist_free(run->past.allowlist);
  if (run->past.restarted != NULL) cm_record_clear(run->past.restarted, run->allocator);
  cm_release(run->allocator, run->past.restarted);
}

void cm_replay_begin(cm_run *run, cm_text start) {
  const cm_record *record = &run->record;
  if (!run->keeping.is_whole) {
    cm_end_in_stop(run, CM_STOP_ENGINE,
                   cm_text_of("it was lost, and the run's record was too large to keep"));
    return;
  }
  run->replay.turns = record->event_count;
  run->replay.calls_seen = run->replay.timers_seen = 0;
  run->guest.turns_over = run->guest.synced_turn = run->logs.seen = 0;
  cm_disown(run->allocator, &run->guest.complaint);
  for (uint32_t turn = 1; turn <= record->event_count; turn++) {
    const cm_event *event = &record->events[turn - 1];
    cm_events_send(run, turn,
                   turn == 1                             ? start
                   : event->type == CM_FRAME_EVENT_TIMER ? cm_text_of("")
                                                         : cm_owned_text(cm_run_call(run, event->id)->reply));
  }
  cm_events_sync(run);
}

static void add_call(cm_buffer *out, cm_text tool_id, cm_text arguments) {
  cm_buffer_add(out, tool_id);
  cm_buffer_add_string(out, "(");
  cm_buffer_add(out, cm_text_prefix(arguments, MAX_SHOWN_BYTES));
  cm_buffer_add_string(out, ")");
}

/* Opens the message of a ReplayError, which `depart` closes. */
static cm_buffer departure(const cm_run *run, const char *what) {
  cm_buffer message = {.allocator = run->allocator};
  cm_buffer_add_string(&message,
                       "The run cannot go on, as its program no longer does what its record says: it ");
  cm_buffer_add_string(&message, what);
  return message;
}

static void depart(cm_run *run, cm_buffer message) {
  const cm_call *expected = cm_record_find_call(&run->record, (uint64_t)run->replay.calls_seen + 1);
  if (expected != NULL) {
    cm_buffer_add_string(&message, ", where the record has ");
    add_call(&message, expected->tool_id, cm_owned_text(expected->arguments));
  }
  cm_buffer_add_string(&message, ". The tools may have changed since. Nothing new was started");
  cm_buffer_add_string(&message, run->replay.is_loading ? ", and the run is as it was." : ".");
  cm_end_in_message(run, "ReplayError", &message);
}

bool cm_replay_takes_call(cm_run *run, const cm_frame *frame, const cm_tool *tool) {
  cm_replay *replay = &run->replay;
  if (replay->turns == 0) return false;
  cm_call *call = cm_record_find_call(&run->record, (uint64_t)replay->calls_seen + 1);
  /* The last engine may not have got to the end of this turn. */
  if (call == NULL && frame->id > run->record.progress.turns_over) {
    replay->calls_seen++;
    return false;
  }
  const cm_text tool_id = tool != NULL ? tool->id : frame->text;
  const cm_text arguments = tool != NULL ? frame->text : cm_text_of("");
  if (call == NULL || call->turn != frame->id || !cm_text_equal(call->tool_id, tool_id) ||
      !cm_text_equal(cm_owned_text(call->arguments), arguments)) {
    cm_buffer message = departure(run, tool != NULL ? "now calls " : "now finds no tool for ");
    add_call(&message, tool_id, arguments);
    depart(run, message);
    return true;
  }
  replay->calls_seen++;
  if (tool != NULL) call->work.tool = frame->detail & ~CM_RAW;
  const bool saves_found_value = cm_saved_values_see(run, call);
  if (call->state == CM_STATE_RECORDED) {
    cm_calls_take_complaint(run, call);
    call->write |= saves_found_value || (tool != NULL && tool->write);
  }
  cm_disown(run->allocator, &run->guest.complaint);
  return true;
}

bool cm_replay_takes_timer(cm_run *run, uint64_t delay_ms) {
  cm_replay *replay = &run->replay;
  if (replay->turns == 0 || replay->timers_seen++ >= run->record.timer_count) return false;
  const uint64_t recorded_ms = run->record.timers[replay->timers_seen - 1].delay_ms;
  /* In a journal of version 1, a longer delay was cut to this. */
  if (recorded_ms != delay_ms && (recorded_ms != UINT32_MAX || delay_ms < UINT32_MAX))
    depart(run, departure(run, "now sets another timer"));
  return true;
}

bool cm_replay_takes_ending(cm_run *run, const cm_frame *frame) {
  cm_replay *replay = &run->replay;
  if (replay->turns == 0) return false;
  const bool is_early =
      replay->calls_seen < run->record.call_count || run->record.progress.turns_over >= replay->turns;
  /* The program has got past its record, so how it ends there is the run's own end. */
  if (!is_early && frame->detail != CM_STOP_ENGINE) replay->is_loading = false;
  if (!is_early || frame->detail != CM_STOP_NONE) return false;
  const bool throws = frame->type == CM_FRAME_GATE_FAILURE;
  cm_buffer message = departure(run, throws ? "now throws \"" : "now returns");
  if (throws) {
    cm_add_error_message(&message, frame->text, MAX_SHOWN_BYTES);
    cm_buffer_add_string(&message, "\"");
  }
  depart(run, message);
  return true;
}

/* Neither the pause nor the replay counts, for the timeout or for a timer. */
static void go_on_after_load(cm_run *run) {
  cm_record *record = &run->record;
  run->replay.is_loading = false;
  cm_clock_restart(run);
  for (uint32_t id = 1; id <= record->timers_armed; id++) {
    if (!run->replay.keeps_time)
      record->timers[id - 1].due_ns += run->clock.now_ns - record->progress.elapsed_ns;
    if (record->timers[id - 1].event == 0) cm_timers_schedule(run, id);
  }
  for (uint32_t id = 1; id <= record->call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    if (call->state == CM_STATE_ANSWERED && call->event == 0)
      cm_events_add_reply(run, id, cm_owned_text(call->reply));
  }
  cm_waits_restore(run);
  cm_commits_want(run, true);
}

void cm_replay_check_progress(cm_run *run) {
  cm_replay *replay = &run->replay;
  if (replay->turns == 0 || run->guest.turns_over < replay->turns) return;
  if (replay->calls_seen < run->record.call_count || replay->timers_seen < run->record.timer_count) {
    depart(run, departure(run, "now waits"));
    return;
  }
  replay->turns = 0;
  if (replay->is_loading) go_on_after_load(run);
  for (uint32_t id = 1; id <= run->record.call_count && cm_run_is_running(run); id++) {
    if (cm_run_call(run, id)->state == CM_STATE_RECORDED) cm_calls_dispatch(run, id);
  }
}
