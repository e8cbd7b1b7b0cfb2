/* Sends the checks' warnings and shapes to the host. */
#include "state.h"

/* Each report writes all the shapes anew. Past this many, only the last one is still sent. */
#define MAX_EARLY_REPORTS 64

static void send_shapes(cm_gate *gate) {
  if (!cm_checks_has_new_shapes(gate->checks)) return;
  gate->shape_reports++;
  cm_buffer json = {.allocator = gate->carrier.allocator};
  if (cm_checks_add_shapes(gate->checks, &json) && !json.failed)
    cm_gate_emit(gate, CM_FRAME_GATE_SHAPES, 0, 0, cm_buffer_text(&json));
  cm_buffer_clear(&json);
}

void cm_gate_report_shapes(cm_gate *gate) {
  if (gate->shape_reports < MAX_EARLY_REPORTS) send_shapes(gate);
}

void cm_gate_report_findings(cm_gate *gate) {
  cm_buffer warning = {.allocator = gate->carrier.allocator};
  for (; cm_checks_next_warning(gate->checks, &warning) && !warning.failed; warning.length = 0)
    cm_gate_emit(gate, CM_FRAME_GUEST_WARN, 0, 0, cm_buffer_text(&warning));
  cm_buffer_clear(&warning);
  send_shapes(gate);
}
