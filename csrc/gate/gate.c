/* A gate's life, its CPU budget, and the routing of frames. */
#include "base/deadline.h"
#include "schema/schema.h"
#include "state.h"

/* While the guest sleeps, its CPU budget does not shrink; this keeps the checks from spinning. */
#define MIN_CPU_CHECK_NS (2 * CM_NS_PER_MS)
/* For text that is no value: errors, warnings and causes. */
#define MAX_MESSAGE_FRAME_BYTES ((size_t)1 << 20)
#define MAX_NAME_BYTES 1024

cm_gate *cm_gate_new(const cm_carrier *carrier, const cm_catalog *catalog, const cm_settings *settings) {
  cm_gate *gate = cm_allocate(carrier->allocator, sizeof(cm_gate));
  if (gate == NULL) return NULL;
  *gate = (cm_gate){.carrier = *carrier, .catalog = catalog, .settings = *settings};
  if (settings->max_depth > CM_JSON_MAX_DEPTH) gate->settings.max_depth = CM_JSON_MAX_DEPTH;
  gate->opened_ns = carrier->now_ns(carrier->context);
  cm_buffer_init(&gate->substitute, carrier->allocator);
  gate->checks = cm_checks_new(carrier->allocator, catalog, (uint32_t)settings->checks);
  if (gate->checks != NULL) return gate;
  cm_gate_free(gate);
  return NULL;
}

void cm_gate_free(cm_gate *gate) {
  if (gate == NULL) return;
  const cm_allocator *allocator = gate->carrier.allocator;
  while (gate->first_event != NULL) {
    cm_queued_event *event = gate->first_event;
    gate->first_event = event->next;
    cm_release(allocator, event);
  }
  cm_release(allocator, gate->delivered);
  cm_release(allocator, gate->called);
  cm_checks_free(gate->checks);
  cm_buffer_clear(&gate->substitute);
  cm_release(allocator, gate);
}

bool cm_gate_ended(const cm_gate *gate) { return atomic_load(&gate->ended); }

void cm_gate_emit(cm_gate *gate, cm_frame_type type, uint32_t id, uint32_t detail, cm_text text) {
  const cm_frame frame = {.type = type, .id = id, .detail = detail, .text = text};
  cm_gate_lock(gate);
  if (!cm_gate_ended(gate)) {
    atomic_store(&gate->ended, type == CM_FRAME_GATE_RESULT || type == CM_FRAME_GATE_FAILURE);
    gate->carrier.emit(gate->carrier.context, &frame);
  }
  cm_gate_unlock(gate);
}

void cm_scratch_init(cm_scratch *scratch, const cm_gate *gate) {
  /* cJSON's tree is larger than the same value in the guest's heap. */
  const size_t cap = cm_limit_size(gate->settings.memory_bytes + gate->settings.memory_bytes / 2);
  cm_arena_init(&scratch->arena, gate->carrier.allocator, cap, scratch->storage, sizeof scratch->storage);
  cm_buffer_init(&scratch->message, gate->carrier.allocator);
  scratch->value = NULL;
}

void cm_scratch_clear(cm_scratch *scratch) {
  cm_arena_clear(&scratch->arena);
  cm_buffer_clear(&scratch->message);
}

cm_status cm_gate_validate(const cm_gate *gate, const cm_tool *tool, const cm_schema *schema, cm_text json,
                           const char *preamble, const cm_engine *engine, cm_scratch *scratch) {
  cm_status status = cm_json_parse(json, (size_t)gate->settings.max_depth, &scratch->arena, &scratch->value,
                                   &scratch->message);
  if (status != CM_OK) return status;
  cm_buffer problem;
  cm_buffer_init(&problem, gate->carrier.allocator);
  status = cm_schema_validate(schema, scratch->value, engine, &scratch->arena, &problem);
  if (status == CM_INVALID) {
    cm_buffer_add(&scratch->message, tool->id);
    cm_buffer_add_string(&scratch->message, preamble);
    cm_buffer_add(&scratch->message, cm_buffer_text(&problem));
    status = problem.failed || scratch->message.failed ? CM_NOMEM : CM_OK;
  }
  cm_buffer_clear(&problem);
  return status;
}

/* The run decides what of the log stays. This only stops a flood, after the entry that shows the overflow. */
static void pass_log(cm_gate *gate, const cm_frame *frame) {
  if (atomic_load(&gate->logs_full)) return;
  gate->log_bytes += cm_frame_value_bytes(frame, frame->text);
  atomic_store(&gate->logs_full, ++gate->log_lines > gate->settings.max_log_lines ||
                                     gate->log_bytes > gate->settings.max_log_bytes);
  cm_gate_emit(gate, CM_FRAME_GUEST_LOG, 0, frame->detail, frame->text);
}

void cm_gate_feed(cm_gate *gate, const cm_frame *frame, const cm_engine *engine) {
  if (cm_gate_ended(gate)) return;
  switch (frame->type) {
    case CM_FRAME_GUEST_FACTS:
      cm_checks_take_facts(gate->checks, frame->id, frame->text);
      break;
    case CM_FRAME_GUEST_CALL:
      cm_gate_admit_call(gate, frame, engine);
      break;
    case CM_FRAME_GUEST_RESULT:
      cm_gate_report_findings(gate);
      cm_gate_succeed(gate, frame);
      break;
    case CM_FRAME_GUEST_ERROR:
      cm_gate_report_findings(gate);
      cm_gate_fail(gate, frame);
      break;
    case CM_FRAME_GUEST_LOG:
      pass_log(gate, frame);
      break;
    case CM_FRAME_GUEST_WARN:
    case CM_FRAME_GUEST_TIMERS:
    case CM_FRAME_GUEST_CLOCK:
    case CM_FRAME_GUEST_SPELT:
      cm_gate_emit(gate, frame->type, frame->id, 0, frame->text);
      break;
    case CM_FRAME_GUEST_IDLE:
      cm_gate_emit(gate, frame->type, frame->id, frame->detail, frame->text);
      break;
    case CM_FRAME_STOP:
      cm_gate_stop(gate, frame->detail, frame->text);
      break;
    default:
      if (frame->type >= CM_FRAME_EVENT_START && frame->type <= CM_FRAME_EVENT_SYNC) {
        cm_gate_queue_event(gate, frame);
      } else {
        cm_gate_stop(gate, CM_STOP_ENGINE, cm_text_of(CM_BROKEN_PROTOCOL));
      }
  }
}

uint64_t cm_gate_check(cm_gate *gate, uint64_t cpu_ns) {
  const uint64_t budget_ns = cm_scale_saturating(gate->settings.cpu_time_ms, CM_NS_PER_MS);
  if (cpu_ns >= budget_ns && !cm_gate_ended(gate)) cm_gate_stop(gate, CM_STOP_CPU_TIME, cm_text_of(""));
  if (cm_gate_ended(gate)) return CM_NEVER;
  const uint64_t wait_ns = budget_ns - cpu_ns > MIN_CPU_CHECK_NS ? budget_ns - cpu_ns : MIN_CPU_CHECK_NS;
  const uint64_t due_ns = cm_add_saturating(gate->carrier.now_ns(gate->carrier.context), wait_ns);
  return due_ns == CM_NEVER ? due_ns - 1 : due_ns;
}

size_t cm_gate_text_cap(const cm_gate *gate, uint32_t type) {
  const cm_settings *settings = &gate->settings;
  const uint64_t result_bytes = settings->max_result_bytes + settings->max_image_bytes;
  switch (type) {
    case CM_FRAME_GUEST_CALL:
      return cm_limit_size(settings->max_argument_bytes + MAX_NAME_BYTES);
    case CM_FRAME_GUEST_LOG:
      return atomic_load(&gate->logs_full) ? 0 : cm_limit_size(settings->max_log_bytes);
    case CM_FRAME_GUEST_RESULT:
      return cm_limit_size((settings->features & CM_SAVES_RESULT) && settings->max_value_bytes > result_bytes
                               ? settings->max_value_bytes
                               : result_bytes);
    case CM_FRAME_GUEST_FACTS:
      return cm_limit_size(8 * settings->max_program_bytes + MAX_MESSAGE_FRAME_BYTES);
    default:
      return type >= CM_FRAME_EVENT_START ? cm_limit_size(UINT64_MAX) : MAX_MESSAGE_FRAME_BYTES;
  }
}
