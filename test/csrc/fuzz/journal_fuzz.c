/* A stored journal, described and then resumed or retried. The input is read twice: as it is, and as the
 * bodies of chunks, so that the checksums do not keep the fuzzer out. There a form feed ends a body, and the
 * letter before it is `a` for a new attempt, `l` for late replies, or any other for the next chunk. A capital
 * makes the chunk one of version 1. */
#include <stdlib.h>
#include <string.h>

#include "record/journal.h"
#include "run/run.h"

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
                                     .features = CM_HAS_STORE | CM_HAS_LEDGER | CM_REPORTS_EVENTS};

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
}

static void notify(void *context, const cm_notice *notice) {
  ((host *)context)->answers += notice->kind == CM_NOTICE_ENDED;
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
  cm_run_receive(self->run, type, id, detail, text);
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

static cm_status read_journal(cm_text text, uint32_t whole, cm_journal *journal) {
  cm_buffer problem = {.allocator = &cm_system_allocator};
  const cm_status status = cm_journal_read(journal, &cm_system_allocator, text, whole, &problem);
  if ((status == CM_INVALID) != (problem.length > 0)) abort();
  cm_buffer_clear(&problem);
  return status;
}

static void go_on(cm_text text, const cm_record *record, cm_sequel sequel) {
  host self = {.journal = {.allocator = &cm_system_allocator}};
  const cm_host callbacks = {
      .carrier = {.allocator = &cm_system_allocator, .now_ns = now_ns, .emit = emit, .context = &self},
      .notify = notify};
  const cm_text none = cm_text_of("");
  const uint32_t attempts = record != NULL ? record->attempt : 1;
  cm_journal_describe(&self.journal, text, attempts);
  self.journal.length = 0;
  cm_buffer_add(&self.journal, text);
  self.run = cm_run_new(&callbacks, catalog(), &SETTINGS);
  cm_run_begin(self.run, cm_text_of("run"), cm_text_of("Date"));
  cm_run_load(self.run, sequel, attempts, text);
  cm_run_decide(self.run, 1, cm_text_of("{\"approved\":true}"));
  cm_run_add_earlier(self.run, true, text);
  cm_run_open_ledger(self.run);
  cm_run_attach(self.run, none);
  if (record != NULL) play_guest(&self, record);
  cm_run_stop(self.run, CM_STOP_ABORT, none);
  cm_buffer_add(&self.journal, cm_run_chunk(self.run));
  cm_run_free(self.run);

  /* What is added to a journal that could be read can be read. */
  cm_journal longer = {.attempts = NULL};
  if (self.answers != 1 ||
      (read_journal(cm_buffer_text(&self.journal), 0, &longer) == CM_OK) != (record != NULL))
    abort();
  cm_journal_clear(&longer, &cm_system_allocator);
  cm_buffer_clear(&self.journal);
}

static void try_journal(cm_text text) {
  cm_journal journal = {.attempts = NULL};
  const bool is_sound = read_journal(text, 0, &journal) == CM_OK;
  const uint32_t count = journal.count;
  cm_journal_clear(&journal, &cm_system_allocator);
  if (is_sound && read_journal(text, count, &journal) != CM_OK) abort();
  for (cm_sequel sequel = CM_SEQUEL_RETRY; sequel <= CM_SEQUEL_RESTART; sequel++)
    go_on(text, is_sound ? &journal.attempts[count - 1] : NULL, sequel);
  cm_journal_clear(&journal, &cm_system_allocator);
}

static void add_chunk(cm_buffer *out, uint32_t version, uint32_t attempt, uint32_t number, cm_text body) {
  const uint64_t header[] = {version, attempt, number, body.length, cm_journal_checksum(body)};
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
    const int kind = bytes[at - 1] | ('a' - 'A');
    const uint32_t version = kind == bytes[at - 1] ? CM_JOURNAL_VERSION : 1;
    attempt += kind == 'a';
    if (kind != 'l') number = kind == 'a' ? 1 : number + 1;
    add_chunk(&sealed, version, attempt, kind == 'l' ? 0 : number, (cm_text){bytes + start, at - 1 - start});
    start = at + 1;
  }
  try_journal(cm_buffer_text(&sealed));
  cm_buffer_clear(&sealed);
  return 0;
}
