#include "progress.h"

#include "json/json.h"
#include "logs.h"
#include "record/show.h"
#include "report.h"
#include "waits.h"
#include "writes.h"

#define MAX_SHOWN_NAME_BYTES 100

static void add_count(cm_buffer *out, uint64_t count, const char *noun) {
  cm_buffer_add_integer(out, count);
  cm_buffer_add_string(out, " ");
  cm_buffer_add_string(out, noun);
  if (count != 1) cm_buffer_add_string(out, "s");
}

static void add_span(cm_buffer *out, uint64_t span_ns) {
  static const struct {
    uint64_t seconds;
    const char *name;
  } UNITS[] = {{86400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}};
  const uint64_t seconds = (span_ns / CM_NS_PER_MS + 999) / 1000;
  size_t at = 0;
  while (UNITS[at].seconds > 1 && seconds + UNITS[at].seconds / 2 < 2 * UNITS[at].seconds) at++;
  add_count(out, (seconds + UNITS[at].seconds / 2) / UNITS[at].seconds, UNITS[at].name);
}

static void add_activity(cm_buffer *out, const cm_run *run) {
  if (!cm_run_is_running(run) && !run->job.is_parked) {
    cm_buffer_add_string(out, " Its host has let go of it, and another will take it up.");
  } else if (run->calls.under_way > 0) {
    cm_buffer_add_string(out, " It is waiting for ");
    add_count(out, run->calls.under_way, "call");
    cm_buffer_add_string(out, ".");
  } else if (run->waits.count > 0) {
    cm_buffer_add_string(out, " It is waiting for the signal ");
    cm_json_add_shortened(out, run->waits.open[0].name, MAX_SHOWN_NAME_BYTES);
    cm_buffer_add_string(out, run->waits.count > 1 ? ", among others." : ".");
  } else if (run->timers.due.count > 0 && run->timers.due.items[0].rank > run->clock.now_ns) {
    cm_buffer_add_string(out, " It sleeps for about ");
    add_span(out, run->timers.due.items[0].rank - run->clock.now_ns);
    cm_buffer_add_string(out, ".");
  }
}

void cm_add_progress(cm_buffer *out, const cm_run *run) {
  uint32_t answered = 0;
  for (uint32_t id = 1; id <= run->record.call_count; id++)
    answered += cm_run_call(run, id)->state == CM_STATE_ANSWERED;
  cm_buffer message = {.allocator = run->allocator};
  cm_buffer_add_string(&message, "The program has not failed: it goes on in the background. So far: ");
  add_count(&message, answered, "call");
  cm_buffer_add_string(&message, " answered, ");
  add_count(&message, cm_count_writes(run).done, "write");
  cm_buffer_add_string(&message, " done.");
  add_activity(&message, run);
  cm_buffer_add_string(
      &message, " Do not poll, and do not send the program again. Tell the user that it is under way.");
  cm_buffer_add_string(out, "{\"success\":false,\"error\":");
  cm_open_error(out, cm_text_of("Running"), cm_buffer_text(&message));
  cm_buffer_add_string(out, "},\"runId\":");
  cm_buffer_add_quoted(out, cm_owned_text(run->record.run_id));
  cm_add_call_counts(out, run, true);
  cm_add_writes(out, run, true);
  cm_logs_write(out, run, cm_text_of(""));
  cm_buffer_add_string(out, "}");
  out->failed |= message.failed;
  cm_buffer_clear(&message);
}
