/* Events on their way to the guest. Queueing one is cheap; checking a reply, which may be slow, is left to
 * the guest's thread. */
#include <string.h>

#include "schema/quote.h"
#include "state.h"

#define MAX_STAND_IN_SCHEMA_BYTES 65536

void cm_gate_queue_event(cm_gate *gate, const cm_frame *frame) {
  cm_queued_event *event = cm_allocate(gate->carrier.allocator, sizeof *event + frame->text.length);
  if (event == NULL) {
    cm_gate_stop(gate, CM_STOP_MEMORY, cm_text_of("in a tool's reply"));
    return;
  }
  event->next = NULL;
  event->frame = *frame;
  event->frame.text.data = event->text;
  if (frame->text.length > 0) memcpy(event->text, frame->text.data, frame->text.length);
  cm_gate_lock(gate);
  *(gate->first_event == NULL ? &gate->first_event : &gate->last_event->next) = event;
  gate->last_event = event;
  cm_gate_unlock(gate);
}

static void refuse(cm_gate *gate, const cm_tool *tool, cm_text why, cm_frame *reply) {
  cm_add_refusal(&gate->substitute, "ValidationError", tool->id, why);
  reply->type = CM_FRAME_EVENT_ERROR;
  reply->text = cm_buffer_text(&gate->substitute);
  if (gate->substitute.failed) cm_gate_end_unchecked(gate, CM_NOMEM, "the reply of ", tool->id);
  cm_gate_emit(gate, CM_FRAME_GATE_REFUSAL, reply->id, 0, reply->text);
}

/* The checks do not hear of it, since it says nothing of what the tool really gives. */
static void shape_stand_in(cm_gate *gate, const cm_json *schema, cm_frame *reply) {
  if (schema == NULL) return;
  cm_buffer_add_string(&gate->substitute, " ");
  cm_add_preview(&gate->substitute, schema, MAX_STAND_IN_SCHEMA_BYTES);
  if (!gate->substitute.failed) reply->text = cm_buffer_text(&gate->substitute);
}

static void check_reply(cm_gate *gate, const cm_engine *engine, cm_frame *reply) {
  const uint32_t found =
      reply->id > 0 && reply->id <= gate->call_count ? gate->called[reply->id - 1] : CM_NO_TOOL;
  if (found == CM_NO_TOOL) return; /* A replay has gone astray, which the run is about to find. */
  const cm_tool *tool = cm_catalog_tool(gate->catalog, found & ~CM_RAW);
  if (cm_is_stand_in(reply->text)) {
    shape_stand_in(gate, found & CM_RAW ? NULL : tool->output_document, reply);
    return;
  }
  cm_status status = CM_OK;
  const size_t max_depth = (size_t)gate->settings.max_depth;
  if (cm_checks_see_reply(gate->checks, found, reply->text, max_depth)) {
    status = CM_TOO_DEEP;
  } else if (tool->output != NULL && !(found & CM_RAW)) {
    cm_scratch scratch;
    cm_scratch_init(&scratch, gate);
    status = cm_gate_validate(
        gate, tool, tool->output, reply->text.length > 0 ? reply->text : cm_text_of("null"),
        ": the tool ran, but its reply does not match its output schema: ", engine, &scratch);
    if (status == CM_OK && scratch.message.length > 0) {
      if (tool->lenient) {
        cm_gate_emit(gate, CM_FRAME_GUEST_WARN, 0, 0, cm_buffer_text(&scratch.message));
      } else {
        refuse(gate, tool, cm_buffer_text(&scratch.message), reply);
      }
    }
    cm_scratch_clear(&scratch);
  }
  cm_gate_report_shapes(gate);
  if (status == CM_OK) return;
  cm_gate_emit(gate, CM_FRAME_GATE_REFUSAL, reply->id, 0,
               cm_text_of("{\"name\":\"LimitError\",\"message\":\"the reply could not be checked\"}"));
  cm_gate_end_unchecked(gate, status, "the reply of ", tool->id);
}

bool cm_gate_next_event(cm_gate *gate, const cm_engine *engine, cm_frame *event) {
  cm_release(gate->carrier.allocator, gate->delivered);
  cm_buffer_clear(&gate->substitute);
  cm_gate_lock(gate);
  gate->delivered = gate->first_event;
  if (gate->delivered != NULL) gate->first_event = gate->delivered->next;
  cm_gate_unlock(gate);
  if (gate->delivered == NULL || cm_gate_ended(gate)) return false;
  *event = gate->delivered->frame;
  if (event->type == CM_FRAME_EVENT_RESULT) check_reply(gate, engine, event);
  if (event->type == CM_FRAME_EVENT_ERROR) cm_checks_see_error(gate->checks, event->text);
  return !cm_gate_ended(gate);
}
