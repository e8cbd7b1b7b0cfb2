/* The table of calls and its queues: which call starts next, and which reply the guest gets next. */
#include "state.h"

cm_call *cm_run_call(const cm_run *run, uint32_t id) { return &run->calls[id - 1]; }

cm_text cm_call_tool_id(const cm_run *run, const cm_call *call) {
  if (call->tool != CM_NO_TOOL) return cm_catalog_tool(run->catalog, call->tool)->id;
  return (cm_text){call->note.data, call->note.length};
}

static void enqueue(cm_run *run, cm_queue *queue, uint32_t id) {
  cm_run_call(run, id)->next = 0;
  if (queue->first == 0) {
    queue->first = id;
  } else {
    cm_run_call(run, queue->last)->next = id;
  }
  queue->last = id;
}

static uint32_t dequeue(cm_run *run, cm_queue *queue) {
  const uint32_t id = queue->first;
  if (id != 0) queue->first = cm_run_call(run, id)->next;
  return id;
}

static bool hold(cm_run *run, size_t bytes, const char *cause) {
  run->held_bytes += bytes;
  if (run->held_bytes <= run->settings.memory_bytes) return true;
  cm_end_with_stop(run, CM_STOP_MEMORY, cm_text_of(cause));
  return false;
}

cm_call *cm_calls_add(cm_run *run, uint32_t tool, size_t argument_bytes, uint64_t now_ns) {
  if (run->call_count == run->call_capacity) {
    const cm_allocator *allocator = run->carrier.allocator;
    const uint32_t capacity = run->call_capacity > 0 ? run->call_capacity * 2 : 8;
    const bool affordable = capacity <= INT32_MAX / sizeof(cm_call) &&
                            (uint64_t)run->call_count * sizeof(cm_call) <= run->settings.memory_bytes;
    cm_call *calls =
        affordable ? allocator->resize(allocator->context, run->calls, capacity * sizeof(cm_call)) : NULL;
    if (calls == NULL) {
      cm_end_with_stop(run, CM_STOP_MEMORY, cm_text_of("in the record of its tool calls"));
      return NULL;
    }
    run->calls = calls;
    run->call_capacity = capacity;
  }
  cm_call *call = &run->calls[run->call_count++];
  *call = (cm_call){.tool = tool, .start_ns = now_ns, .end_ns = now_ns, .argument_bytes = argument_bytes};
  return call;
}

static bool is_unfinished(const cm_call *call) {
  return call->status == CM_CALL_SKIPPED || call->status == CM_CALL_ABORTED;
}

/* Makes the call the last of its lane. `ahead` gets the unfinished call before it, or 0. */
static bool join_lane(cm_run *run, uint32_t lane, uint32_t id, uint32_t *ahead) {
  for (uint32_t at = 0; at < run->lane_count; at++) {
    if (run->lanes[at].lane != lane) continue;
    if (is_unfinished(cm_run_call(run, run->lanes[at].last_call))) *ahead = run->lanes[at].last_call;
    run->lanes[at].last_call = id;
    return true;
  }
  const cm_allocator *allocator = run->carrier.allocator;
  cm_lane *lanes = allocator->resize(allocator->context, run->lanes, (run->lane_count + 1) * sizeof(cm_lane));
  if (lanes == NULL) return false;
  run->lanes = lanes;
  lanes[run->lane_count++] = (cm_lane){lane, id};
  return true;
}

static bool may_start(const cm_run *run) {
  return run->running < run->settings.max_concurrent_calls && run->replies_acted_on >= run->last_failed_reply;
}

static void start(cm_run *run, uint32_t id, cm_text arguments) {
  cm_call *call = cm_run_call(run, id);
  call->status = CM_CALL_ABORTED;
  run->running++;
  cm_run_emit(run, CM_FRAME_CALL, id, call->tool, arguments);
}

void cm_calls_schedule(cm_run *run, uint32_t id, cm_text arguments) {
  if (!hold(run, arguments.length, "in the arguments of unfinished tool calls")) return;
  cm_call *call = cm_run_call(run, id);
  const uint32_t lane = cm_catalog_tool(run->catalog, call->tool)->lane;
  uint32_t ahead = 0;
  const bool placed = lane == 0 || join_lane(run, lane, id, &ahead);
  if (placed && ahead == 0 && run->waiting.first == 0 && may_start(run)) {
    start(run, id, arguments);
  } else if (!placed || !cm_own(run, arguments, &call->text)) {
    cm_end_out_of_memory(run);
  } else if (ahead != 0) {
    cm_run_call(run, ahead)->next_in_lane = id;
  } else {
    enqueue(run, &run->waiting, id);
  }
}

void cm_calls_start_waiting(cm_run *run, uint64_t now_ns) {
  while (run->waiting.first != 0 && may_start(run)) {
    const uint32_t id = dequeue(run, &run->waiting);
    cm_call *call = cm_run_call(run, id);
    /* `now_ns` was read before the lock was taken, and the call may have come in since. */
    if (now_ns > call->start_ns) call->start_ns = now_ns;
    start(run, id, (cm_text){call->text.data, call->text.length});
    cm_disown(run, &call->text);
  }
}

void cm_calls_answer(cm_run *run, uint32_t id, cm_call_status status, cm_owned reply, uint64_t now_ns) {
  cm_call *call = cm_run_call(run, id);
  if (call->status == CM_CALL_ABORTED) {
    run->running--;
    run->held_bytes -= call->argument_bytes;
  }
  call->status = status;
  call->end_ns = now_ns;
  call->text = reply;
  if (!hold(run, reply.length, "in tool replies that it had not read yet")) return;
  enqueue(run, &run->replies, id);
  run->replies_queued++;
  if (status != CM_CALL_OK) run->last_failed_reply = run->replies_queued;
  if (call->next_in_lane != 0) enqueue(run, &run->waiting, call->next_in_lane);
  cm_calls_start_waiting(run, now_ns);
}

uint32_t cm_calls_take_reply(cm_run *run) {
  const uint32_t id = dequeue(run, &run->replies);
  if (id == 0) return 0;
  run->replies_delivered++;
  run->held_bytes -= cm_run_call(run, id)->text.length;
  return id;
}

void cm_calls_clear(cm_run *run) {
  for (uint32_t at = 0; at < run->call_count; at++) {
    cm_disown(run, &run->calls[at].text);
    cm_disown(run, &run->calls[at].note);
  }
  cm_release(run->carrier.allocator, run->calls);
  cm_release(run->carrier.allocator, run->lanes);
}

bool cm_refusal_json(const cm_run *run, const char *name, cm_text tool, const cm_buffer *message,
                     cm_owned *json) {
  cm_buffer out;
  cm_buffer_init(&out, run->carrier.allocator);
  cm_buffer_add_string(&out, "{\"name\":");
  cm_buffer_add_quoted(&out, cm_text_of(name));
  cm_buffer_add_string(&out, ",\"message\":");
  cm_buffer_add_quoted(&out, cm_buffer_text(message));
  cm_buffer_add_string(&out, ",\"tool\":");
  cm_buffer_add_quoted(&out, tool);
  cm_buffer_add_string(&out, "}");
  const bool whole = !out.failed && !message->failed;
  if (!whole) cm_buffer_clear(&out);
  *json = (cm_owned){out.data, out.length};
  return whole;
}
