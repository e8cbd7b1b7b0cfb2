/* A stored journal, described and then resumed or retried. The input is read twice: as it is, and as the
 * bodies of chunks, so that the checksums do not keep the fuzzer out. There a form feed ends a body, and the
 * letter before it is `a` for a new attempt, `l` for late replies, or any other for the next chunk. */
#include <stdlib.h>
#include <string.h>

#include "run/journal.h"

static const char TOOLS[] =
    "[{\"id\":\"look\",\"name\":\"look\",\"raw\":true},{\"id\":\"pay\",\"name\":\"pay\",\"write\":true},"
    "{\"id\":\"put\",\"name\":\"put\",\"write\":true,\"idempotent\":true,\"lane\":1}]";

static const cm_settings SETTINGS = {.timeout_ms = 1000,
                                     .memory_bytes = 1 << 20,
                                     .max_calls = 100,
                                     .max_concurrent_calls = 2,
                                     .max_argument_bytes = 1000,
                                     .max_tool_result_bytes = 1000,
                                     .max_journal_bytes = 1 << 20,
                                     .features = CM_DURABLE | CM_REPORTS_EVENTS | CM_REPORTS_TRACE};

typedef struct host {
  cm_run *run;
  cm_buffer journal;
  uint32_t turns;
  int answers;
} host;

static uint64_t now_ns(void *context) {
  (void)context;
  return 0;
}

static void emit(void *context, const cm_frame *frame) {
  host *self = context;
  self->turns += frame->type >= CM_FRAME_EVENT_START && frame->type <= CM_FRAME_EVENT_TIMER;
  self->answers += frame->type == CM_FRAME_RUN_DONE;
  if (frame->type == CM_FRAME_RUN_CHUNK) cm_buffer_add(&self->journal, frame->text);
}

static const cm_catalog *catalog(void) {
  static cm_catalog *compiled;
  cm_buffer problem = {.allocator = &cm_system_allocator};
  if (compiled == NULL &&
      cm_catalog_new(&cm_system_allocator, cm_text_of(TOOLS), NULL, &compiled, &problem) != CM_OK)
    abort();
  cm_buffer_clear(&problem);
  return compiled;
}

static void feed(host *self, cm_frame_type type, uint32_t id, uint32_t detail, cm_text text) {
  cm_run_feed(self->run, &(cm_frame){.type = type, .id = id, .detail = detail, .text = text});
}

/* Makes the calls and timers of `record`, turn by turn, for as long as events come. */
static void play_guest(host *self, const cm_record *record) {
  cm_buffer delay = {.allocator = &cm_system_allocator};
  uint32_t calls = 0;
  for (uint32_t turn = 1; turn <= self->turns; turn++) {
    for (; calls < record->call_count && record->calls[calls].turn == turn; calls++) {
      const cm_call *call = &record->calls[calls];
      const uint32_t tool = cm_catalog_find(catalog(), cm_owned_text(call->name));
      feed(self, CM_FRAME_GATE_CALL, turn, tool,
           cm_owned_text(tool == CM_NO_TOOL ? call->name : call->arguments));
    }
    if (turn <= record->timer_count) {
      delay.length = 0;
      cm_buffer_add_integer(&delay, record->timers[turn - 1].delay_ms);
      cm_buffer_add_string(&delay, ",");
      feed(self, CM_FRAME_GUEST_TIMERS, 0, 0, cm_buffer_text(&delay));
    }
    feed(self, CM_FRAME_GUEST_IDLE, turn, 0, cm_text_of(""));
  }
  cm_buffer_clear(&delay);
}

static cm_status read_journal(cm_text text, cm_journal *journal) {
  cm_buffer problem = {.allocator = &cm_system_allocator};
  const cm_status status = cm_journal_read(journal, &cm_system_allocator, text, &problem);
  if ((status == CM_INVALID) != (problem.length > 0)) abort();
  cm_buffer_clear(&problem);
  return status;
}

static void go_on(cm_text text, const cm_record *record, uint32_t first_own, bool replays) {
  host self = {.journal = {.allocator = &cm_system_allocator}};
  const cm_carrier carrier = {
      .allocator = &cm_system_allocator, .now_ns = now_ns, .emit = emit, .context = &self};
  const cm_text none = cm_text_of("");
  self.run = cm_run_new(&carrier, catalog(), &SETTINGS);
  cm_buffer_add(&self.journal, text);
  feed(&self, CM_FRAME_HOST_TICK, 0, 0, none);
  feed(&self, CM_FRAME_HOST_DESCRIBE, 0, 1, text);
  feed(&self, CM_FRAME_HOST_HISTORY, first_own, replays, text);
  feed(&self, CM_FRAME_HOST_ATTACH, 0, 0, none);
  if (record != NULL) play_guest(&self, record);
  feed(&self, CM_FRAME_STOP, 0, CM_STOP_ABORT, none);
  feed(&self, CM_FRAME_HOST_FLUSH, 0, 0, none);
  cm_run_free(self.run);

  /* What is added to a journal that could be read can be read. */
  cm_journal longer = {.attempts = NULL};
  if (self.answers != 1 ||
      (read_journal(cm_buffer_text(&self.journal), &longer) == CM_OK) != (record != NULL))
    abort();
  cm_journal_clear(&longer, &cm_system_allocator);
  cm_buffer_clear(&self.journal);
}

static void try_journal(cm_text text) {
  cm_journal journal = {.attempts = NULL};
  if (read_journal(text, &journal) == CM_OK) {
    const cm_record *last = &journal.attempts[journal.count - 1].record;
    go_on(text, last, 0, false);
    go_on(text, last, 1, false);
    go_on(text, last, journal.count, true);
  } else {
    go_on(text, NULL, 1, true);
  }
  cm_journal_clear(&journal, &cm_system_allocator);
}

static void add_chunk(cm_buffer *out, uint32_t attempt, uint32_t number, cm_text body) {
  const uint64_t header[] = {CM_JOURNAL_VERSION, attempt, number, body.length, cm_journal_checksum(body)};
  for (size_t at = 0; at < sizeof header / sizeof *header; at++) {
    cm_buffer_add_string(out, at == 0 ? CM_JOURNAL_MARK : " ");
    cm_buffer_add_integer(out, header[at]);
  }
  cm_buffer_add_string(out, "\n");
  cm_buffer_add(out, body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *bytes = (const char *)data;
  try_journal((cm_text){bytes, size});

  cm_buffer sealed = {.allocator = &cm_system_allocator};
  uint32_t attempt = 0;
  uint32_t number = 0;
  for (size_t start = 0, at = 1; at < size; at++) {
    if (bytes[at] != '\f' || at == start) continue;
    const char kind = bytes[at - 1];
    attempt += kind == 'a';
    if (kind != 'l') number = kind == 'a' ? 1 : number + 1;
    add_chunk(&sealed, attempt, kind == 'l' ? 0 : number, (cm_text){bytes + start, at - 1 - start});
    start = at + 1;
  }
  try_journal(cm_buffer_text(&sealed));
  cm_buffer_clear(&sealed);
  return 0;
}
