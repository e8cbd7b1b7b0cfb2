/* Turns a journal's bytes into records. They come from a database, so nothing in them is trusted. */
#include <string.h>

#include "journal.h"

#define MAX_NUMBERS 6
#define MAX_TEXTS 2
/* Of microseconds: some centuries, and far from overflowing as nanoseconds. */
#define MAX_TIME_US ((uint64_t)1 << 53)

typedef struct entry {
  uint64_t numbers[MAX_NUMBERS];
  cm_text texts[MAX_TEXTS];
} entry;

typedef cm_status (*entry_reader)(cm_attempt *attempt, const cm_allocator *allocator, const entry *read);

uint32_t cm_journal_checksum(cm_text body) {
  uint32_t hash = 2166136261U;
  for (size_t at = 0; at < body.length; at++) hash = (hash ^ (unsigned char)body.data[at]) * 16777619U;
  return hash;
}

static bool take_bytes(cm_text *text, uint64_t count, cm_text *taken) {
  if (count > text->length) return false;
  *taken = (cm_text){text->data, (size_t)count};
  *text = (cm_text){text->data + count, text->length - (size_t)count};
  return true;
}

static cm_status status_of(bool has_memory) { return has_memory ? CM_OK : CM_NOMEM; }

static cm_call *call_of(const cm_attempt *attempt, uint64_t id) {
  return id > 0 && id <= attempt->record.call_count ? &attempt->record.calls[id - 1] : NULL;
}

static cm_status read_note(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  attempt->notes.allocator = allocator;
  if (attempt->notes.length > 0) cm_buffer_add_string(&attempt->notes, ",");
  cm_buffer_add(&attempt->notes, read->texts[0]);
  return status_of(!attempt->notes.failed);
}

static cm_status read_call(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  cm_record *record = &attempt->record;
  const uint64_t turn = read->numbers[0];
  const uint64_t serial = read->numbers[1];
  const uint64_t own_serial = (uint64_t)attempt->calls_before + record->call_count + 1;
  const uint32_t last_turn = record->call_count > 0 ? record->calls[record->call_count - 1].turn : 1;
  if (turn < last_turn || turn > UINT32_MAX || serial == 0 || own_serial >= INT32_MAX ||
      (serial > attempt->calls_before && serial != own_serial)) {
    return CM_INVALID;
  }
  cm_call *call = cm_record_add_call(record, allocator);
  if (call == NULL) return CM_NOMEM;
  call->turn = (uint32_t)turn;
  call->serial = (uint32_t)serial;
  call->raw = (read->numbers[2] & CM_FLAG_RAW) != 0;
  call->write = (read->numbers[2] & CM_FLAG_WRITE) != 0;
  call->phase = CM_PHASE_RECORDED;
  call->unreported = true;
  call->argument_bytes = read->texts[1].length;
  return status_of(cm_own(allocator, read->texts[0], &call->name) &&
                   cm_own(allocator, read->texts[1], &call->arguments));
}

static cm_status read_state(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  cm_call *call = call_of(attempt, read->numbers[0]);
  const uint64_t flags = read->numbers[1];
  if (call == NULL || call->phase == CM_PHASE_ANSWERED || read->numbers[2] >= CM_CALL_STATUS_COUNT ||
      read->numbers[3] >= CM_EFFECT_COUNT) {
    return CM_INVALID;
  }
  call->write = (flags & CM_FLAG_WRITE) != 0;
  call->asked = (flags & CM_FLAG_ASKED) != 0;
  call->rejects = (flags & CM_FLAG_REJECTS) != 0;
  call->replayed = (flags & CM_FLAG_REPLAYED) != 0;
  if (flags & CM_FLAG_ANSWERED) call->phase = CM_PHASE_ANSWERED;
  call->status = (cm_call_status)read->numbers[2];
  call->effect = (cm_effect)read->numbers[3];
  if (call->effect != CM_EFFECT_NONE && call->start_order == 0)
    call->start_order = ++attempt->record.start_count;
  call->start_ns = read->numbers[4] * 1000;
  call->end_ns = read->numbers[5] * 1000;
  call->result_bytes = call->rejects ? 0 : read->texts[0].length;
  return status_of(cm_own(allocator, read->texts[0], &call->reply));
}

static cm_status read_timer(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  if (read->numbers[0] > UINT32_MAX) return CM_INVALID;
  cm_timer *timer = cm_record_add_timer(&attempt->record, allocator);
  if (timer != NULL)
    *timer = (cm_timer){.delay_ms = (uint32_t)read->numbers[0], .due_ns = read->numbers[1] * 1000};
  return status_of(timer != NULL);
}

static cm_status read_event(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  cm_record *record = &attempt->record;
  const uint64_t kind = read->numbers[0];
  const uint64_t id = read->numbers[1];
  const uint32_t turn = record->event_count + 1;
  cm_call *call = kind == CM_ENTRY_REPLIES ? call_of(attempt, id) : NULL;
  cm_timer *timer =
      kind == CM_ENTRY_FIRES && id > 0 && id <= record->timer_count ? &record->timers[id - 1] : NULL;
  const bool is_sound = turn == 1 ? kind == CM_ENTRY_STARTS && id == 0
                        : call != NULL
                            ? call->phase == CM_PHASE_ANSWERED && call->event == 0 && call->turn < turn
                            : timer != NULL && timer->event == 0;
  if (!is_sound || read->numbers[2] > UINT32_MAX) return CM_INVALID;
  cm_event *event = cm_record_add_event(record, allocator);
  if (event == NULL) return CM_NOMEM;
  *event = (cm_event){.type = CM_FRAME_EVENT_START, .id = (uint32_t)id, .stream = (uint32_t)read->numbers[2]};
  if (call != NULL) {
    event->type = call->rejects ? CM_FRAME_EVENT_ERROR : CM_FRAME_EVENT_RESULT;
    call->event = turn;
  } else if (timer != NULL) {
    event->type = CM_FRAME_EVENT_TIMER;
    timer->event = turn;
  }
  return CM_OK;
}

/* A turn's readings are written whole each time that they have grown. */
static cm_status read_readings(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  const uint64_t turn = read->numbers[0];
  if (turn == 0 || turn > attempt->record.event_count) return CM_INVALID;
  attempt->record.events[turn - 1].readings_length = 0;
  return status_of(cm_record_add_readings(&attempt->record, allocator, (uint32_t)turn, read->texts[0]));
}

static cm_status read_warning(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  if (attempt->warning_count == CM_MAX_WARNINGS) return CM_OK;
  return status_of(cm_own(allocator, read->texts[0], &attempt->warnings[attempt->warning_count++]));
}

static cm_status read_progress(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  (void)allocator;
  if (read->numbers[0] > attempt->record.event_count || read->numbers[1] > UINT32_MAX) return CM_INVALID;
  attempt->record.turns_over = (uint32_t)read->numbers[0];
  attempt->log_count = (uint32_t)read->numbers[1];
  attempt->elapsed_ns = read->numbers[2] * 1000;
  return CM_OK;
}

static cm_status read_late(cm_attempt *attempt, const cm_allocator *allocator, const entry *read) {
  cm_call *call = call_of(attempt, read->numbers[0]);
  const uint64_t effect = read->numbers[2];
  if (call == NULL || (effect != CM_EFFECT_DONE && effect != CM_EFFECT_FAILED)) return CM_INVALID;
  if (call->late != NULL) return CM_OK;
  call->late = cm_allocate(allocator, sizeof *call->late);
  if (call->late == NULL) return CM_NOMEM;
  *call->late =
      (cm_verdict){.effect = (cm_effect)effect, .rejects = (read->numbers[1] & CM_FLAG_REJECTS) != 0};
  return status_of(cm_own(allocator, read->texts[0], &call->late->reply));
}

static const struct form {
  char kind;
  uint8_t number_count;
  uint8_t text_count;
  entry_reader read;
} FORMS[] = {
    {CM_ENTRY_CALL, 3, 2, read_call},         {CM_ENTRY_STATE, 6, 1, read_state},
    {CM_ENTRY_EVENT, 3, 0, read_event},       {CM_ENTRY_TIMER, 2, 0, read_timer},
    {CM_ENTRY_READINGS, 1, 1, read_readings}, {CM_ENTRY_PROGRESS, 3, 0, read_progress},
    {CM_ENTRY_NOTE, 0, 1, read_note},         {CM_ENTRY_WARNING, 0, 1, read_warning},
    {CM_ENTRY_LATE, 3, 1, read_late},
};

static cm_status read_entry(cm_attempt *attempt, const cm_allocator *allocator, cm_text *body, bool is_late) {
  const struct form *form = NULL;
  cm_text taken;
  if (!take_bytes(body, 2, &taken)) return CM_INVALID;
  for (size_t at = 0; form == NULL && at < sizeof FORMS / sizeof *FORMS; at++) {
    if (FORMS[at].kind == taken.data[0]) form = &FORMS[at];
  }
  if (form == NULL || is_late != (form->kind == CM_ENTRY_LATE)) return CM_INVALID;
  entry read = {.numbers = {0}};
  for (size_t at = 0; at < form->number_count; at++) {
    if (!cm_take_number(body, &read.numbers[at]) || read.numbers[at] > MAX_TIME_US) return CM_INVALID;
  }
  for (size_t at = 0; at < form->text_count; at++) {
    uint64_t length = 0;
    if (!cm_take_number(body, &length) || !take_bytes(body, length, &read.texts[at]) ||
        !take_bytes(body, 1, &taken))
      return CM_INVALID;
  }
  return form->read(attempt, allocator, &read);
}

static bool add_attempt(cm_journal *journal, const cm_allocator *allocator) {
  cm_attempt *attempts =
      cm_grow(allocator, journal->attempts, journal->count, &journal->capacity, sizeof *attempts);
  if (attempts == NULL) return false;
  journal->attempts = attempts;
  const cm_attempt *last = journal->count > 0 ? &attempts[journal->count - 1] : NULL;
  attempts[journal->count++] =
      (cm_attempt){.calls_before = last != NULL ? last->calls_before + last->record.call_count : 0};
  return true;
}

enum { VERSION, ATTEMPT, CHUNK, LENGTH, CHECKSUM, HEADER_FIELDS };

/* On CM_INVALID, `*why` says what is wrong with the chunk, or is NULL for a version that is too new. */
static cm_status read_chunk(cm_journal *journal, const cm_allocator *allocator, cm_text *text,
                            uint64_t *header, const char **why) {
  cm_text body;
  *why = "is not a chunk of a journal";
  if (!take_bytes(text, strlen(CM_JOURNAL_MARK), &body) || !cm_text_equal(body, cm_text_of(CM_JOURNAL_MARK)))
    return CM_INVALID;
  for (size_t field = 0; field < HEADER_FIELDS; field++) {
    if (!cm_take_number(text, &header[field]) || header[VERSION] == 0) return CM_INVALID;
    if (header[VERSION] <= CM_JOURNAL_VERSION) continue;
    *why = NULL;
    return CM_INVALID;
  }
  *why = "is cut short";
  if (!take_bytes(text, header[LENGTH], &body)) return CM_INVALID;
  *why = "does not match its checksum";
  if (cm_journal_checksum(body) != header[CHECKSUM]) return CM_INVALID;

  *why = "is out of order, or one before it is missing";
  if (header[ATTEMPT] == (uint64_t)journal->count + 1 && header[CHUNK] == 1 &&
      !add_attempt(journal, allocator))
    return CM_NOMEM;
  if (header[ATTEMPT] == 0 || header[ATTEMPT] > journal->count) return CM_INVALID;
  cm_attempt *attempt = &journal->attempts[header[ATTEMPT] - 1];
  const bool is_late = header[CHUNK] == 0;
  if (!is_late && (header[ATTEMPT] != journal->count || header[CHUNK] != ++attempt->chunk_count))
    return CM_INVALID;

  *why = "has an entry that makes no sense";
  attempt->bytes += body.length;
  cm_status status = CM_OK;
  while (status == CM_OK && body.length > 0) status = read_entry(attempt, allocator, &body, is_late);
  const cm_record *record = &attempt->record;
  const uint32_t last_turn = record->call_count > 0 ? record->calls[record->call_count - 1].turn : 1;
  return status == CM_OK && last_turn > record->event_count ? CM_INVALID : status;
}

cm_status cm_journal_read(cm_journal *journal, const cm_allocator *allocator, cm_text text,
                          cm_buffer *problem) {
  const size_t whole = text.length;
  cm_status status = CM_OK;
  do {
    const size_t offset = whole - text.length;
    uint64_t header[HEADER_FIELDS] = {0};
    const char *why = NULL;
    status = read_chunk(journal, allocator, &text, header, &why);
    if (status != CM_INVALID) continue;
    cm_buffer_add_string(problem, why != NULL ? "is damaged: the part at byte " : "has format version ");
    cm_buffer_add_integer(problem, why != NULL ? offset : header[VERSION]);
    cm_buffer_add_string(problem,
                         why != NULL ? " " : ", which only a newer release of codemode-isolate can read");
    if (why != NULL) cm_buffer_add_string(problem, why);
  } while (status == CM_OK && text.length > 0);
  return status;
}

void cm_attempt_clear(cm_attempt *attempt, const cm_allocator *allocator) {
  cm_record_clear(&attempt->record, allocator);
  cm_release(allocator, attempt->notes.data);
  while (attempt->warning_count > 0) cm_disown(allocator, &attempt->warnings[--attempt->warning_count]);
}

void cm_journal_clear(cm_journal *journal, const cm_allocator *allocator) {
  while (journal->count > 0) cm_attempt_clear(&journal->attempts[--journal->count], allocator);
  cm_release(allocator, journal->attempts);
  *journal = (cm_journal){.attempts = NULL};
}
