#include "entries.h"

#define MAX_NUMBERS 7
#define MAX_TEXTS 4
/* Of microseconds: some centuries, and far from overflowing as nanoseconds. */
#define MAX_NUMBER ((uint64_t)1 << 53)

/* Numbers that an older version lacks are 0. */
typedef struct entry {
  uint64_t numbers[MAX_NUMBERS];
  cm_text texts[MAX_TEXTS];
} entry;

bool cm_take_bytes(cm_text *text, uint64_t count, cm_text *taken) {
  if (count > text->length) return false;
  *taken = (cm_text){text->data, (size_t)count};
  *text = (cm_text){text->data + count, text->length - (size_t)count};
  return true;
}

static cm_status status_of(bool has_memory) { return has_memory ? CM_OK : CM_NOMEM; }

static bool keep(const cm_entry_reader *reader, const cm_call *call, cm_text text, cm_owned *kept) {
  return !(reader->with_reads || call->write) || cm_own(reader->allocator, text, kept);
}

static cm_status read_beginning(const cm_entry_reader *reader, const entry *read) {
  cm_record *record = reader->record;
  if (record->run_id.length > 0) return CM_INVALID;
  record->began_at_ms = read->numbers[0];
  return status_of(cm_own(reader->allocator, read->texts[0], &record->run_id) &&
                   cm_own(reader->allocator, read->texts[1], &record->terms));
}

static cm_status read_note(const cm_entry_reader *reader, const entry *read) {
  return cm_notes_take(reader->notes, reader->record, read->texts[0]);
}

static cm_status read_call(const cm_entry_reader *reader, const entry *read) {
  cm_record *record = reader->record;
  const uint64_t turn = read->numbers[0];
  const uint64_t serial = read->numbers[1];
  const uint64_t own_serial = (uint64_t)record->calls_before + record->call_count + 1;
  const uint32_t last_turn = record->call_count > 0 ? record->calls[record->call_count - 1].turn : 1;
  if (turn < last_turn || turn > UINT32_MAX || serial == 0 || own_serial >= INT32_MAX ||
      (serial > record->calls_before && serial != own_serial)) {
    return CM_INVALID;
  }
  cm_call *call = cm_record_add_call(record, reader->allocator);
  if (call == NULL || !cm_own(reader->allocator, read->texts[0], &call->name)) return CM_NOMEM;
  call->tool_id = cm_owned_text(call->name);
  call->turn = (uint32_t)turn;
  call->serial = (uint32_t)serial;
  call->raw = (read->numbers[2] & CM_FLAG_RAW) != 0;
  call->write = (read->numbers[2] & CM_FLAG_WRITE) != 0;
  call->argument_bytes = read->texts[1].length;
  return status_of(keep(reader, call, read->texts[1], &call->arguments));
}

static cm_status read_state(const cm_entry_reader *reader, const entry *read) {
  cm_call *call = cm_record_find_call(reader->record, read->numbers[0]);
  const uint64_t flags = read->numbers[1];
  if (call == NULL || call->state == CM_STATE_ANSWERED || read->numbers[2] >= CM_CALL_STATUS_COUNT ||
      read->numbers[3] >= CM_EFFECT_COUNT) {
    return CM_INVALID;
  }
  call->write = (flags & CM_FLAG_WRITE) != 0;
  call->was_pending = (flags & CM_FLAG_WAS_PENDING) != 0;
  call->was_skipped = (flags & CM_FLAG_WAS_SKIPPED) != 0;
  if (flags & CM_FLAG_ANSWERED) cm_call_move(call, CM_STATE_ANSWERED);
  call->status = (cm_call_status)read->numbers[2];
  call->effect = (cm_effect)read->numbers[3];
  if (call->effect != CM_EFFECT_NONE && call->start_order == 0)
    call->start_order = ++reader->record->start_count;
  call->start_ns = read->numbers[4] * 1000;
  call->end_ns = read->numbers[5] * 1000;
  call->started_at_ms = read->numbers[6];
  call->result_bytes = cm_call_rejects(call) ? 0 : read->texts[0].length;
  return status_of(keep(reader, call, read->texts[0], &call->reply));
}

static cm_status read_judgement(const cm_entry_reader *reader, const entry *read) {
  cm_call *call = cm_record_find_call(reader->record, read->numbers[0]);
  if (call == NULL) return CM_INVALID;
  cm_judgement *judgement = cm_call_judgement(call, reader->allocator);
  if (judgement == NULL) return CM_NOMEM;
  judgement->keeps_id = (read->numbers[1] & CM_FLAG_KEEPS_ID) != 0;
  judgement->is_cut = (read->numbers[1] & CM_FLAG_IS_CUT) != 0;
  return status_of(cm_own(reader->allocator, read->texts[0], &judgement->earlier_id) &&
                   cm_own(reader->allocator, read->texts[1], &judgement->identity) &&
                   cm_own(reader->allocator, read->texts[2], &judgement->generated) &&
                   keep(reader, call, read->texts[3], &judgement->sent_arguments));
}

static cm_status read_labels(const cm_entry_reader *reader, const entry *read) {
  cm_call *call = cm_record_find_call(reader->record, read->numbers[0]);
  return call == NULL ? CM_INVALID : status_of(cm_own(reader->allocator, read->texts[0], &call->labels));
}

static cm_status read_question(const cm_entry_reader *reader, const entry *read) {
  if (cm_record_find_call(reader->record, read->numbers[0]) == NULL || read->numbers[1] >= CM_NEED_COUNT)
    return CM_INVALID;
  return status_of(cm_record_ask(reader->record, reader->allocator, (uint32_t)read->numbers[0],
                                 (cm_need)read->numbers[1], read->texts[0]));
}

static cm_status read_decision(const cm_entry_reader *reader, const entry *read) {
  if (read->numbers[0] > reader->record->question_count) return CM_INVALID;
  const cm_decision decision = {.question = (uint32_t)read->numbers[0],
                                .approved = (read->numbers[1] & CM_FLAG_APPROVED) != 0,
                                .remaining = (read->numbers[1] & CM_FLAG_REMAINING) != 0,
                                .at_ms = read->numbers[2],
                                .tool_id = cm_lend(read->texts[0]),
                                .reason = cm_lend(read->texts[1]),
                                .by = cm_lend(read->texts[2])};
  return status_of(cm_record_decide(reader->record, reader->allocator, decision));
}

static cm_status read_timer(const cm_entry_reader *reader, const entry *read) {
  if (read->numbers[0] > CM_MAX_DELAY_MS) return CM_INVALID;
  cm_timer *timer = cm_record_add_timer(reader->record, reader->allocator);
  if (timer == NULL) return CM_NOMEM;
  *timer = (cm_timer){.delay_ms = read->numbers[0], .due_ns = read->numbers[1] * 1000};
  reader->record->timers_armed++;
  return CM_OK;
}

static cm_status read_event(const cm_entry_reader *reader, const entry *read) {
  cm_record *record = reader->record;
  const uint64_t kind = read->numbers[0];
  const uint64_t id = read->numbers[1];
  const uint32_t turn = record->event_count + 1;
  cm_call *call = kind == CM_ENTRY_REPLIES ? cm_record_find_call(record, id) : NULL;
  cm_timer *timer =
      kind == CM_ENTRY_FIRES && id > 0 && id <= record->timer_count ? &record->timers[id - 1] : NULL;
  const bool is_sound = turn == 1 ? kind == CM_ENTRY_STARTS && id == 0
                        : call != NULL
                            ? call->state == CM_STATE_ANSWERED && call->event == 0 && call->turn < turn
                            : timer != NULL && timer->event == 0;
  if (!is_sound || read->numbers[2] > UINT32_MAX) return CM_INVALID;
  cm_event *event = cm_record_add_event(record, reader->allocator);
  if (event == NULL) return CM_NOMEM;
  *event = (cm_event){.type = CM_FRAME_EVENT_START, .id = (uint32_t)id, .stream = (uint32_t)read->numbers[2]};
  if (call != NULL) {
    event->type = cm_call_rejects(call) ? CM_FRAME_EVENT_ERROR : CM_FRAME_EVENT_RESULT;
    call->event = turn;
  } else if (timer != NULL) {
    event->type = CM_FRAME_EVENT_TIMER;
    timer->event = turn;
  }
  return CM_OK;
}

/* A turn's readings are written whole each time that they have grown. */
static cm_status read_readings(const cm_entry_reader *reader, const entry *read) {
  const uint64_t turn = read->numbers[0];
  if (turn == 0 || turn > reader->record->event_count) return CM_INVALID;
  if (!reader->with_reads) return CM_OK;
  reader->record->events[turn - 1].readings_length = 0;
  return status_of(cm_record_add_readings(reader->record, reader->allocator, (uint32_t)turn, read->texts[0]));
}

static cm_status read_warning(const cm_entry_reader *reader, const entry *read) {
  cm_record *record = reader->record;
  if (record->warning_count == CM_MAX_WARNINGS) return CM_OK;
  return status_of(cm_own(reader->allocator, read->texts[0], &record->warnings[record->warning_count++]));
}

static cm_status read_progress(const cm_entry_reader *reader, const entry *read) {
  if (read->numbers[0] > reader->record->event_count || read->numbers[1] > UINT32_MAX ||
      read->numbers[4] >= CM_SUSPENSION_COUNT) {
    return CM_INVALID;
  }
  reader->record->progress = (cm_progress){.turns_over = (uint32_t)read->numbers[0],
                                           .log_count = (uint32_t)read->numbers[1],
                                           .elapsed_ns = read->numbers[2] * 1000,
                                           .at_ms = read->numbers[3],
                                           .suspension = (cm_suspension)read->numbers[4]};
  return CM_OK;
}

static cm_status read_outcome(const cm_entry_reader *reader, const entry *read) {
  cm_record *record = reader->record;
  if (read->numbers[0] == CM_ENDING_NONE || read->numbers[0] >= CM_ENDING_COUNT) return CM_INVALID;
  record->ending = (cm_ending)read->numbers[0];
  record->has_paused |= record->ending == CM_ENDING_PAUSED;
  return status_of(cm_own(reader->allocator, read->texts[0], &record->outcome));
}

static cm_status read_late(const cm_entry_reader *reader, const entry *read) {
  cm_call *call = cm_record_find_call(reader->record, read->numbers[0]);
  const uint64_t effect = read->numbers[2];
  if (call == NULL || effect <= CM_EFFECT_UNKNOWN || effect >= CM_EFFECT_COUNT) return CM_INVALID;
  if (call->late != NULL) return CM_OK;
  call->late = cm_allocate(reader->allocator, sizeof *call->late);
  if (call->late == NULL) return CM_NOMEM;
  *call->late =
      (cm_verdict){.effect = (cm_effect)effect, .rejects = (read->numbers[1] & CM_FLAG_REJECTS) != 0};
  return status_of(cm_own(reader->allocator, read->texts[0], &call->late->reply));
}

static cm_status read_undo(const cm_entry_reader *reader, const entry *read) {
  cm_call *call = cm_record_find_call(reader->record, read->numbers[0]);
  const uint64_t effect = read->numbers[1];
  if (call == NULL || !call->write || effect == CM_EFFECT_NONE || effect >= CM_EFFECT_COUNT)
    return CM_INVALID;
  if (call->undo == NULL) {
    call->undo = cm_allocate(reader->allocator, sizeof *call->undo);
    if (call->undo == NULL) return CM_NOMEM;
    *call->undo = (cm_undo){.effect = CM_EFFECT_NONE};
  }
  /* Nothing brings a write back, not even a chunk that is sent again. */
  if (call->undo->effect == CM_EFFECT_DONE) return CM_OK;
  call->undo->refusals += effect == CM_EFFECT_REFUSED && call->undo->effect != CM_EFFECT_REFUSED;
  call->undo->effect = (cm_effect)effect;
  return status_of(cm_own(reader->allocator, read->texts[0], &call->undo->reply));
}

static cm_status read_message(const cm_entry_reader *reader, const entry *read) {
  if (read->numbers[0] >= CM_MESSAGE_COUNT) return CM_INVALID;
  const cm_message message = {.kind = (cm_message_kind)read->numbers[0],
                              .at_ms = read->numbers[1],
                              .name = cm_lend(read->texts[0]),
                              .json = cm_lend(read->texts[1])};
  return status_of(cm_messages_add(reader->messages, reader->allocator, &message));
}

static const struct form {
  char kind;
  uint8_t first_version;
  uint8_t last_version;
  uint8_t number_count;
  uint8_t text_count;
  cm_status (*read)(const cm_entry_reader *reader, const entry *read);
} FORMS[] = {
    {CM_ENTRY_CALL, 1, 2, 3, 2, read_call},           {CM_ENTRY_STATE, 2, 2, 7, 1, read_state},
    {CM_ENTRY_EVENT, 1, 2, 3, 0, read_event},         {CM_ENTRY_TIMER, 1, 2, 2, 0, read_timer},
    {CM_ENTRY_READINGS, 1, 2, 1, 1, read_readings},   {CM_ENTRY_PROGRESS, 2, 2, 5, 0, read_progress},
    {CM_ENTRY_JUDGEMENT, 2, 2, 2, 4, read_judgement}, {CM_ENTRY_QUESTION, 2, 2, 2, 1, read_question},
    {CM_ENTRY_DECISION, 2, 2, 3, 3, read_decision},   {CM_ENTRY_BEGINNING, 2, 2, 1, 2, read_beginning},
    {CM_ENTRY_OUTCOME, 2, 2, 1, 1, read_outcome},     {CM_ENTRY_WARNING, 1, 2, 0, 1, read_warning},
    {CM_ENTRY_LATE, 1, 2, 3, 1, read_late},           {CM_ENTRY_STATE, 1, 1, 6, 1, read_state},
    {CM_ENTRY_PROGRESS, 1, 1, 3, 0, read_progress},   {CM_ENTRY_NOTE, 1, 1, 0, 1, read_note},
    {CM_ENTRY_UNDO, 2, 2, 2, 1, read_undo},           {CM_ENTRY_MESSAGE, 2, 2, 2, 2, read_message},
    {CM_ENTRY_LABELS, 2, 2, 1, 1, read_labels},
};

static const struct form *form_of(char kind, uint64_t version) {
  for (const struct form *form = FORMS; form < FORMS + sizeof FORMS / sizeof *FORMS; form++) {
    if (form->kind == kind && version >= form->first_version && version <= form->last_version) return form;
  }
  return NULL;
}

cm_status cm_entry_read(const cm_entry_reader *reader, cm_text *body) {
  cm_text taken;
  const struct form *form = cm_take_bytes(body, 2, &taken) ? form_of(taken.data[0], reader->version) : NULL;
  if (form == NULL || reader->is_late != (form->kind == CM_ENTRY_LATE || form->kind == CM_ENTRY_UNDO ||
                                          form->kind == CM_ENTRY_MESSAGE))
    return CM_INVALID;
  entry read = {.numbers = {0}};
  for (size_t at = 0; at < form->number_count; at++) {
    if (!cm_take_number(body, &read.numbers[at]) || read.numbers[at] > MAX_NUMBER) return CM_INVALID;
  }
  for (size_t at = 0; at < form->text_count; at++) {
    uint64_t length = 0;
    if (!cm_take_number(body, &length) || !cm_take_bytes(body, length, &read.texts[at]) ||
        !cm_take_bytes(body, 1, &taken))
      return CM_INVALID;
  }
  return form->read(reader, &read);
}
