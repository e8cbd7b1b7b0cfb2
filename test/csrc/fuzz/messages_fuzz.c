/* The byte stream between a host and its helper: decoded into frames, each fed to a live gate or run.
 * A frame of a type past the last stands for a function of the host's. */
#include <stdlib.h>

#include "gate/gate.h"
#include "run/run.h"

static const char TOOLS[] =
    "[{\"id\":\"a\",\"name\":\"a\"},{\"id\":\"b\",\"name\":\"b\",\"lane\":1,\"write\":true,\"raw\":true},"
    "{\"id\":\"c\",\"name\":\"c\",\"input\":{\"type\":\"array\"},\"output\":{\"type\":\"number\"}},"
    "{\"id\":\"d\",\"name\":\"d\",\"input\":{\"pattern\":\"x\"},\"hasOwnValidator\":true,\"lane\":1}]";

static const cm_settings SMALL_LIMITS = {
    .timeout_ms = 500,
    .cpu_time_ms = 500,
    .memory_bytes = 65536,
    .max_program_bytes = 99,
    .max_calls = 40,
    .max_concurrent_calls = 2,
    .max_log_lines = 4,
    .max_log_bytes = 40,
    .max_argument_bytes = 60,
    .max_tool_result_bytes = 60,
    .max_result_bytes = 60,
    .max_depth = 5,
    .max_image_bytes = 60,
    .max_journal_bytes = 4096,
    .features = CM_REPORTS_EVENTS | CM_HAS_LEDGER,
    .checks = CM_CHECK_ARGUMENTS | CM_CHECK_TEXT | CM_CHECK_FIELDS | CM_CHECK_SHAPES};

typedef struct session {
  cm_run *run;
  cm_gate *gate;
  cm_buffer from_gate; /* frames that the run has yet to get */
  uint64_t now_ns;
  int answers;
} session;

static uint64_t now_ns(void *context) { return ((session *)context)->now_ns += 1000000; }

static void emit_from_run(void *context, const cm_frame *frame) {
  session *live = context;
  if (live->answers > 0) abort(); /* nothing follows the answer */
  cm_gate_feed(live->gate, frame, NULL);
}

static void notify(void *context, const cm_notice *notice) {
  session *live = context;
  if (notice->kind == CM_NOTICE_CALL && notice->detail >= 4 * CM_MARKS_END) abort();
  live->answers += notice->kind == CM_NOTICE_ENDED;
}

static void emit_from_gate(void *context, const cm_frame *frame) {
  session *live = context;
  char header[CM_FRAME_HEADER_BYTES];
  cm_frame_write_header(frame, header);
  cm_buffer_add(&live->from_gate, (cm_text){header, sizeof header});
  cm_buffer_add(&live->from_gate, frame->text);
}

static cm_match match(void *context, cm_text pattern, cm_text subject) {
  (void)context;
  (void)pattern;
  return subject.length % 2 == 0 ? CM_MATCH_YES : CM_MATCH_NO;
}

static const cm_engine ENGINE = {match, NULL, NULL};

static const cm_catalog *catalog(void) {
  static cm_catalog *compiled;
  cm_buffer problem;
  cm_buffer_init(&problem, &cm_system_allocator);
  if (compiled == NULL &&
      cm_catalog_new(&cm_system_allocator, cm_text_of(TOOLS), &ENGINE, &compiled, &problem) != CM_OK)
    abort();
  cm_buffer_clear(&problem);
  return compiled;
}

static void tell_run(cm_run *run, const cm_frame *frame) {
  const uint32_t id = frame->id;
  const uint32_t function = frame->type - CM_FRAME_TYPE_COUNT;
  if (frame->type < CM_FRAME_TYPE_COUNT) cm_run_receive(run, frame->type, id, frame->detail, frame->text);
  if (function == 0) cm_run_tick(run);
  if (function == 1) cm_run_open_ledger(run);
  if (function == 2) cm_run_wait(run, id, (cm_wait)frame->detail);
  if (function == 3) cm_run_clear(run, id, (cm_need)frame->detail, frame->text);
  if (function == 4) cm_run_decide(run, id, frame->text);
  if (function == 5) cm_run_postpone(run, id);
  if (function == 6) cm_run_start(run, id);
  if (function == 7) cm_run_returned(run, id);
  if (function == 8) cm_run_reply(run, id, (cm_effect)frame->detail, frame->text);
  if (function == 9) cm_run_reject(run, id, (cm_effect)frame->detail, frame->text);
  if (function == 10) cm_run_refuse(run, id, (cm_call_status)frame->detail, frame->text);
  if (function == 11) cm_run_stop(run, (cm_stop)frame->detail, frame->text);
  if (function == 12) cm_run_forget(run);
  if (function == 13) cm_run_chunk(run);
  if (function == 14) cm_run_committed(run);
}

static void begin(session *live, const cm_settings *settings) {
  *live = (session){.from_gate = {.allocator = &cm_system_allocator}};
  cm_carrier carrier = {
      .allocator = &cm_system_allocator, .now_ns = now_ns, .emit = emit_from_gate, .context = live};
  live->gate = cm_gate_new(&carrier, catalog(), settings);
  carrier.emit = emit_from_run;
  live->run = cm_run_new(&(cm_host){carrier, notify}, catalog(), settings);
  cm_run_begin(live->run, cm_text_of("run"), cm_text_of("Date\nsecond line"));
  cm_run_tick(live->run);
  cm_run_attach(live->run, cm_text_of(""));
}

static void finish(session *live) {
  cm_run_stop(live->run, CM_STOP_ABORT, cm_text_of(""));
  if (live->answers != 1 || cm_run_outcome(live->run).length == 0) abort();
  cm_run_trace(live->run);
  cm_run_free(live->run);
  cm_gate_free(live->gate);
  cm_buffer_clear(&live->from_gate);
}

/* The spare word says whether a guest's frame goes round the gate, and whether the guest looks for an event
 * now. */
static void take(session *live, cm_frame frame) {
  if (frame.type <= CM_FRAME_GUEST_IDLE && (frame.run & 2) == 0) {
    cm_gate_feed(live->gate, &frame, &ENGINE);
  } else {
    tell_run(live->run, &frame);
  }
  if ((frame.run & 1) == 0) cm_gate_next_event(live->gate, &ENGINE, &frame);
  cm_gate_check(live->gate, 0);

  cm_buffer said = live->from_gate;
  cm_buffer_init(&live->from_gate, &cm_system_allocator);
  for (cm_text rest = cm_buffer_text(&said); cm_frame_read(&rest, &frame);) tell_run(live->run, &frame);
  cm_buffer_clear(&said);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  session live;
  cm_settings settings = SMALL_LIMITS;
  begin(&live, &settings);
  cm_text input = {(const char *)data, size};
  cm_frame frame;
  cm_text program;
  while (cm_frame_read(&input, &frame)) {
    if (frame.type == CM_FRAME_HELPER_START && cm_start_read(frame.text, &settings, &program)) {
      finish(&live);
      begin(&live, &settings);
    } else {
      take(&live, frame);
    }
  }
  finish(&live);
  return 0;
}
