/* The byte stream between a host and its helper: decoded into frames, each fed to a live run. */
#include <stdlib.h>

#include "run/run.h"

static const char TOOLS[] =
    "[{\"id\":\"a\",\"name\":\"a\"},{\"id\":\"b\",\"name\":\"b\",\"lane\":1},"
    "{\"id\":\"c\",\"name\":\"c\",\"input\":{\"type\":\"array\"},\"output\":{\"type\":\"number\"}},"
    "{\"id\":\"d\",\"name\":\"d\",\"input\":{\"pattern\":\"x\"},\"hasOwnValidator\":true,\"lane\":1}]";

static const double SMALL_LIMITS[CM_SETTING_COUNT] = {500, 500, 65536, 99, 40, 2, 4, 40,
                                                      60,  60,  60,    5,  60, 0, 0, 3};

typedef struct observer {
  uint64_t now_ns;
  int answers;
} observer;

static uint64_t now_ns(void *context) { return ((observer *)context)->now_ns += 1000000; }

static void emit(void *context, const cm_frame *frame) {
  observer *seen = context;
  if (seen->answers > 0) abort(); /* nothing follows the answer */
  if (frame->type == CM_FRAME_CALL && frame->detail >= 4) abort();
  if (frame->type == CM_FRAME_DONE) seen->answers++;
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

static void finish(cm_run *run, const observer *seen) {
  const cm_frame stop = {.type = CM_FRAME_STOP, .detail = CM_STOP_ABORT, .text = cm_text_of("")};
  cm_run_feed(run, &stop, &ENGINE);
  if (seen->answers != 1) abort();
  cm_run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  observer seen = {0, 0};
  const cm_carrier carrier = {
      .allocator = &cm_system_allocator, .now_ns = now_ns, .emit = emit, .context = &seen};
  cm_settings settings = cm_settings_read(SMALL_LIMITS);
  cm_run *run = cm_run_new(&carrier, catalog(), &settings);

  cm_text input = {(const char *)data, size};
  cm_frame frame;
  cm_text program;
  while (cm_frame_read(&input, &frame)) {
    if (frame.type == CM_FRAME_HELPER_START && cm_start_read(frame.text, &settings, &program)) {
      finish(run, &seen);
      seen.answers = 0;
      run = cm_run_new(&carrier, catalog(), &settings);
      continue;
    }
    cm_run_feed(run, &frame, &ENGINE);
    /* The spare word decides whether the guest looks for a reply now, so that replies also pile up. */
    if (frame.run % 2 == 0) cm_run_next_reply(run, &ENGINE, &frame);
    cm_run_check(run, 0);
  }
  finish(run, &seen);
  return 0;
}
