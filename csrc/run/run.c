/* A run's life, its clock, and the routing of frames. */
#include <string.h>

#include "state.h"

#define NS_PER_MS 1000000U
/* While the guest sleeps, its CPU budget does not shrink; this keeps the checks from spinning. */
#define MIN_CPU_CHECK_NS (2 * (uint64_t)NS_PER_MS)
/* For text that is no value: errors, warnings and causes. */
#define MAX_MESSAGE_FRAME_BYTES ((size_t)1 << 20)
#define MAX_NAME_BYTES 1024
#define MAX_SETTING 9007199254740992.0

static uint64_t read_setting(double value) {
  if (!(value > 0)) return 0;
  if (value > MAX_SETTING) value = MAX_SETTING;
  const uint64_t whole = (uint64_t)value;
  return (double)whole < value ? whole + 1 : whole;
}

cm_settings cm_settings_read(const double *values) {
  cm_settings settings;
#define READ(name) settings.name = read_setting(*values++);
  CM_SETTINGS(READ)
#undef READ
  return settings;
}

bool cm_start_read(cm_text text, cm_settings *settings, cm_text *program) {
  double values[CM_SETTING_COUNT];
  if (text.length < sizeof values || text.length % 2 != 0) return false;
  memcpy(values, text.data, sizeof values);
  *settings = cm_settings_read(values);
  *program = (cm_text){text.data + sizeof values, text.length - sizeof values};
  return true;
}

void cm_run_lock(cm_run *run) {
  if (run->carrier.lock != NULL) run->carrier.lock(run->carrier.context);
}

void cm_run_unlock(cm_run *run) {
  if (run->carrier.unlock != NULL) run->carrier.unlock(run->carrier.context);
}

uint64_t cm_run_now(const cm_run *run) { return run->carrier.now_ns(run->carrier.context); }

bool cm_run_ended(const cm_run *run) { return atomic_load(&run->ended); }

void cm_run_emit(cm_run *run, cm_frame_type type, uint32_t id, uint32_t detail, cm_text text) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = text};
  run->carrier.emit(run->carrier.context, &frame);
}

bool cm_run_enter(cm_run *run, uint64_t now_ns) {
  cm_run_lock(run);
  if (!cm_run_ended(run) && cm_deadline_left_ns(&run->deadline, now_ns) == 0) {
    cm_end_with_stop(run, CM_STOP_TIMEOUT, cm_text_of(""));
  }
  if (!cm_run_ended(run)) return true;
  cm_run_unlock(run);
  return false;
}

size_t cm_frame_value_bytes(const cm_frame *frame, cm_text value) {
  const size_t header = frame->text.length - value.length;
  return frame->detail > frame->text.length ? frame->detail - header : value.length;
}

bool cm_own(const cm_run *run, cm_text text, cm_owned *owned) {
  *owned = (cm_owned){NULL, 0};
  if (text.length == 0) return true;
  owned->data = cm_allocate(run->carrier.allocator, text.length);
  if (owned->data == NULL) return false;
  memcpy(owned->data, text.data, text.length);
  owned->length = text.length;
  return true;
}

void cm_disown(const cm_run *run, cm_owned *owned) {
  cm_release(run->carrier.allocator, owned->data);
  *owned = (cm_owned){NULL, 0};
}

static size_t as_size(uint64_t bytes) { return bytes > UINT32_MAX / 2 ? UINT32_MAX / 2 : (size_t)bytes; }

void cm_scratch_init(cm_scratch *scratch, const cm_run *run) {
  /* cJSON's tree is larger than the same value in the guest's heap. */
  const size_t cap = as_size(run->settings.memory_bytes + run->settings.memory_bytes / 2);
  cm_arena_init(&scratch->arena, run->carrier.allocator, cap, scratch->storage, sizeof scratch->storage);
  cm_buffer_init(&scratch->message, run->carrier.allocator);
}

void cm_scratch_clear(cm_scratch *scratch) {
  cm_arena_clear(&scratch->arena);
  cm_buffer_clear(&scratch->message);
}

cm_run *cm_run_new(const cm_carrier *carrier, const cm_catalog *catalog, const cm_settings *settings) {
  cm_run *run = cm_allocate(carrier->allocator, sizeof(cm_run));
  if (run == NULL) return NULL;
  *run = (cm_run){.carrier = *carrier, .catalog = catalog, .settings = *settings};
  if (run->settings.max_depth > CM_JSON_MAX_DEPTH) run->settings.max_depth = CM_JSON_MAX_DEPTH;
  cm_buffer_init(&run->journal.logs, carrier->allocator);
  cm_buffer_init(&run->journal.warnings, carrier->allocator);

  const uint64_t now_ns = cm_run_now(run);
  const uint64_t timeout_ns = cm_scale_saturating(settings->timeout_ms, NS_PER_MS);
  const uint64_t spent_ns = cm_scale_saturating(settings->spent_us, 1000);
  /* Wraps around when the clock is younger than the run; only differences are ever taken. */
  run->start_ns = now_ns - spent_ns;
  run->deadline = cm_deadline_after(now_ns, spent_ns < timeout_ns ? timeout_ns - spent_ns : 0);

  if (settings->program_bytes > settings->max_program_bytes) {
    cm_run_lock(run);
    cm_end_past_limit(run, CM_LIMIT_PROGRAM, settings->program_bytes, cm_text_of(""));
    cm_run_unlock(run);
  }
  return run;
}

void cm_run_free(cm_run *run) {
  if (run == NULL) return;
  cm_calls_clear(run);
  cm_disown(run, &run->delivered);
  cm_buffer_clear(&run->journal.logs);
  cm_buffer_clear(&run->journal.warnings);
  cm_release(run->carrier.allocator, run);
}

static void apply_short_frame(cm_run *run, const cm_frame *frame, uint64_t now_ns) {
  switch (frame->type) {
    case CM_FRAME_GUEST_LOG:
      cm_journal_log(run, frame);
      break;
    case CM_FRAME_GUEST_WARN:
      cm_journal_warn(&run->journal, frame->text);
      break;
    case CM_FRAME_GUEST_IDLE:
      run->replies_acted_on = frame->id < run->replies_delivered ? frame->id : run->replies_delivered;
      cm_calls_start_waiting(run, now_ns);
      break;
    case CM_FRAME_HOST_PAUSE:
      cm_deadline_pause(&run->deadline, now_ns);
      break;
    case CM_FRAME_HOST_RESUME:
      cm_deadline_resume(&run->deadline, now_ns);
      break;
    case CM_FRAME_STOP: {
      const bool known = frame->detail > CM_STOP_NONE && frame->detail < CM_STOP_COUNT;
      cm_end_with_stop(run, known ? (cm_stop)frame->detail : CM_STOP_ENGINE, frame->text);
      break;
    }
    default:
      cm_end_protocol_broken(run);
  }
}

void cm_run_feed(cm_run *run, const cm_frame *frame, const cm_engine *engine) {
  if (cm_run_ended(run)) return;
  switch (frame->type) {
    case CM_FRAME_GUEST_CALL:
      cm_run_admit_call(run, frame, engine);
      break;
    case CM_FRAME_GUEST_RESULT:
      cm_run_succeed(run, frame);
      break;
    case CM_FRAME_GUEST_ERROR:
      cm_run_fail(run, frame);
      break;
    case CM_FRAME_HOST_RESULT:
    case CM_FRAME_HOST_ERROR:
    case CM_FRAME_HOST_INVALID:
    case CM_FRAME_HOST_DENIED:
      cm_run_settle_call(run, frame);
      break;
    default: {
      const uint64_t now_ns = cm_run_now(run);
      if (!cm_run_enter(run, now_ns)) return;
      apply_short_frame(run, frame, now_ns);
      cm_run_unlock(run);
    }
  }
}

uint64_t cm_run_check(cm_run *run, uint64_t cpu_ns) {
  const uint64_t now_ns = cm_run_now(run);
  if (!cm_run_enter(run, now_ns)) return CM_NEVER;
  const uint64_t cpu_budget_ns = cm_scale_saturating(run->settings.cpu_time_ms, NS_PER_MS);
  uint64_t due_ns = CM_NEVER;
  if (cpu_ns >= cpu_budget_ns) {
    cm_end_with_stop(run, CM_STOP_CPU_TIME, cm_text_of(""));
  } else {
    uint64_t wait_ns = cpu_budget_ns - cpu_ns > MIN_CPU_CHECK_NS ? cpu_budget_ns - cpu_ns : MIN_CPU_CHECK_NS;
    const uint64_t left_ns = cm_deadline_left_ns(&run->deadline, now_ns);
    if (run->deadline.pauses == 0 && left_ns < wait_ns) wait_ns = left_ns;
    due_ns = cm_add_saturating(now_ns, wait_ns);
    if (due_ns == CM_NEVER) due_ns--;
  }
  cm_run_unlock(run);
  return due_ns;
}

size_t cm_run_text_cap(const cm_run *run, uint32_t type) {
  const cm_settings *settings = &run->settings;
  switch (type) {
    case CM_FRAME_GUEST_CALL:
      return as_size(settings->max_argument_bytes + MAX_NAME_BYTES);
    case CM_FRAME_GUEST_LOG:
      return atomic_load(&run->journal.logs_full) ? 0 : as_size(settings->max_log_bytes);
    case CM_FRAME_GUEST_RESULT:
      return as_size(settings->max_result_bytes + settings->max_image_bytes);
    case CM_FRAME_HOST_RESULT:
      return as_size(settings->max_tool_result_bytes);
    default:
      return MAX_MESSAGE_FRAME_BYTES;
  }
}
