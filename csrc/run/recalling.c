#include "recalling.h"

#include "ledger/tokens.h"

/* A retry skips the writes of earlier runs, and its reads are live in spite of those. */
static bool was_made_by_run(const cm_call *call, uint64_t began_at_ms) {
  if (!call->write || call->effect == CM_EFFECT_NONE || cm_effect_is_failure(call->effect)) return false;
  return !call->was_skipped || call->started_at_ms >= began_at_ms;
}

void cm_recalling_begin(cm_run *run, uint64_t began_at_ms) {
  cm_past *past = &run->past;
  if (past->restarted == NULL || !cm_run_has(run, CM_HAS_STAND_INS)) return;
  past->real_turns = past->restarted->event_count;
  for (uint32_t id = 1; id <= past->restarted->call_count; id++) {
    const cm_call *call = cm_record_call(past->restarted, id);
    if (was_made_by_run(call, began_at_ms)) past->last_write_turn = call->turn;
    if (cm_call_has_stand_in(call) && call->event != 0 && call->event <= past->real_turns)
      past->real_turns = call->event - 1;
  }
}

static bool is_equal_apart_from_times(cm_text one, cm_text other) {
  for (;;) {
    const cm_text rests[] = {one, other};
    cm_token tokens[2];
    if (!cm_take_token(&one, true, &tokens[0]) || !cm_take_token(&other, true, &tokens[1]))
      return cm_text_equal(rests[0], rests[1]);
    const bool are_times = tokens[0].unit_ms != 0 && tokens[0].kind == tokens[1].kind;
    const cm_text gaps[] = {{rests[0].data, rests[0].length - one.length - tokens[0].text.length},
                            {rests[1].data, rests[1].length - other.length - tokens[1].text.length}};
    if (!cm_text_equal(gaps[0], gaps[1]) || !(are_times || cm_text_equal(tokens[0].text, tokens[1].text)))
      return false;
  }
}

/* The same call of the attempt before, if its reply was seen within the first `turns`. */
static const cm_call *earlier_call(const cm_run *run, uint32_t id, uint32_t turns) {
  const cm_call *call = cm_run_call(run, id);
  const cm_call *earlier = turns > 0 ? cm_record_find_call(run->past.restarted, id) : NULL;
  if (earlier == NULL || earlier->event == 0 || earlier->event > turns || earlier->raw != call->raw ||
      !cm_text_equal(earlier->tool_id, call->tool_id))
    return NULL;
  const cm_text now = cm_owned_text(call->arguments);
  const cm_text then = cm_owned_text(earlier->arguments);
  /* Before the first reply, a time that differs can only have come from the clock. */
  const bool is_opening = call->turn == 1 && earlier->turn == 1;
  return cm_text_equal(now, then) || (is_opening && is_equal_apart_from_times(now, then)) ? earlier : NULL;
}

const cm_call *cm_recalled_call(const cm_run *run, uint32_t id) {
  const cm_call *earlier = earlier_call(run, id, run->past.last_write_turn);
  if (earlier == NULL || earlier->write || cm_run_call(run, id)->write || cm_call_has_stand_in(earlier))
    return NULL;
  return earlier->status == CM_CALL_OK || earlier->status == CM_CALL_ERROR ? earlier : NULL;
}

uint64_t cm_recalled_wait_start_ms(const cm_run *run, uint32_t id) {
  const cm_call *earlier = earlier_call(run, id, run->past.real_turns);
  return earlier != NULL && earlier->status == CM_CALL_ERROR ? earlier->started_at_ms : 0;
}

/* A shorter one may keep the pace of reads, which are made again. */
bool cm_recalls_sleep(const cm_run *run, uint32_t timer_id) {
  const cm_past *past = &run->past;
  if (past->real_turns == 0 || timer_id > past->restarted->timer_count) return false;
  const cm_timer *earlier = &past->restarted->timers[timer_id - 1];
  return earlier->event != 0 && earlier->event <= past->real_turns &&
         earlier->delay_ms >= run->settings.timeout_ms &&
         earlier->delay_ms == run->record.timers[timer_id - 1].delay_ms;
}
