#include "tracing.h"

#include <string.h>

#include "base/hash.h"
#include "ending.h"
#include "record/show.h"

/* Of the run's memory, what the index may take. */
#define MEMORY_SHARE 2

/* Takes the first label off a list, with its line feed. */
static bool take_label(cm_text *labels, cm_text *label) {
  const char *end = labels->length > 0 ? memchr(labels->data, '\n', labels->length) : NULL;
  if (end == NULL) return false;
  *label = (cm_text){labels->data, (size_t)(end - labels->data) + 1};
  *labels = (cm_text){end + 1, labels->length - label->length};
  return true;
}

static bool has_label(cm_text labels, cm_text wanted) {
  for (cm_text label; take_label(&labels, &label);) {
    if (cm_text_equal(label, wanted)) return true;
  }
  return false;
}

/* Returns whether one was new. */
static bool merge(cm_run *run, cm_owned *list, cm_text labels) {
  cm_buffer all = {.allocator = run->allocator};
  for (cm_text label; take_label(&labels, &label);) {
    if (has_label(cm_owned_text(*list), label)) continue;
    if (all.length == 0) cm_buffer_add(&all, cm_owned_text(*list));
    cm_buffer_add(&all, label);
  }
  const bool has_grown = all.length > 0;
  if (has_grown && !all.failed) all.failed = !cm_own(run->allocator, cm_buffer_text(&all), list);
  cm_end_if_failed(run, &all);
  return has_grown;
}

/* By the record, which has another host's word, or by this host's catalog. */
static bool is_labelled(const cm_run *run, const cm_call *call, const char *label) {
  const cm_tool *tool = cm_run_tool(run, call);
  return has_label(cm_owned_text(call->labels), cm_text_of(label)) ||
         (tool != NULL && has_label(tool->labels, cm_text_of(label)));
}

bool cm_tracing_is_untrusted(const cm_run *run, const cm_call *call) {
  return is_labelled(run, call, "untrusted\n");
}

void cm_tracing_label(cm_run *run, uint32_t id, cm_text labels) {
  if (merge(run, &cm_run_call(run, id)->labels, labels)) cm_record_touch(&run->record, id);
}

static void meet(cm_run *run, const cm_call *call) {
  merge(run, &run->tracing.met, cm_owned_text(call->labels));
}

/* A call that was refused has had no word from its tool. */
static bool has_tools_reply(const cm_call *call) {
  return call->state == CM_STATE_ANSWERED && (call->status == CM_CALL_OK || call->status == CM_CALL_ERROR);
}

void cm_tracing_take_labels(cm_run *run, const cm_record *attempt) {
  for (uint32_t at = 0; at < attempt->call_count; at++) {
    if (has_tools_reply(&attempt->calls[at])) meet(run, &attempt->calls[at]);
  }
}

/* Of a call that the host has not asked about, as it was made before a resume or was skipped. */
static bool may_be_steered(cm_run *run, const cm_call *call) {
  cm_buffer unused = {.allocator = run->allocator};
  const bool found = cm_origins_find_untrusted(run->tracing.origins, cm_call_sent_arguments(call), &unused);
  cm_buffer_clear(&unused);
  return found || cm_call_sent_arguments(call).length == 0;
}

static void index_reply(cm_run *run, const cm_call *call, cm_text reply) {
  cm_trust trust = CM_UNTRUSTED;
  if (!has_tools_reply(call)) return;
  if (!cm_tracing_is_untrusted(run, call)) {
    /* An error only ever names what was not found. */
    if (cm_call_rejects(call)) return;
    const bool is_steered = call->work.is_traced ? call->work.is_steered : may_be_steered(run, call);
    trust = is_steered && (call->write || !cm_is_found_record(reply, run->allocator)) ? CM_ECHO : CM_TRUSTED;
  }
  if (!cm_origins_add(run->tracing.origins, call->tool_id, trust, reply)) cm_end_out_of_memory(run);
}

/* Indexes the replies of the first `turns`. False when the run has ended. */
static bool catch_up(cm_run *run, uint32_t turns) {
  cm_tracing *tracing = &run->tracing;
  if (tracing->origins == NULL) {
    const uint64_t seed = cm_hash_mix(cm_hash_text(cm_owned_text(run->record.run_id)) + run->clock.origin_ns);
    tracing->origins =
        cm_origins_new(run->allocator, cm_limit_size(run->settings.memory_bytes / MEMORY_SHARE), seed,
                       cm_owned_text(run->program));
    if (tracing->origins == NULL) cm_end_out_of_memory(run);
  }
  while (cm_run_is_running(run) && tracing->turns < turns) {
    const cm_event *event = &run->record.events[tracing->turns++];
    if (event->type != CM_FRAME_EVENT_RESULT && event->type != CM_FRAME_EVENT_ERROR) continue;
    const cm_call *call = cm_run_call(run, event->id);
    index_reply(run, call, cm_owned_text(call->reply));
  }
  return cm_run_is_running(run);
}

static bool is_wanted(const cm_run *run) {
  return cm_run_has(run, CM_TRACES_ORIGINS) || run->tracing.met.length > 0;
}

void cm_tracing_note_reply(cm_run *run, cm_text reply) {
  const uint32_t turn = run->record.event_count;
  const cm_call *call = cm_run_call(run, run->record.events[turn - 1].id);
  if (call->labels.length > 0 && has_tools_reply(call)) meet(run, call);
  if (run->keeping.is_whole || !is_wanted(run) || !catch_up(run, turn - 1)) return;
  run->tracing.turns = turn;
  index_reply(run, call, reply);
}

void cm_tracing_keep_up(cm_run *run) {
  if (is_wanted(run)) catch_up(run, run->record.event_count);
}

void cm_tracing_add_steering(cm_buffer *out, cm_run *run, uint32_t id, cm_text arguments) {
  cm_call *call = cm_run_call(run, id);
  const bool acts = !cm_run_tool(run, call)->builtin && (call->write || is_labelled(run, call, "outbound\n"));
  const bool has_untrusted = has_label(cm_owned_text(run->tracing.met), cm_text_of("untrusted\n"));
  /* A read matters only to its reply, and a whole record can tell when that is indexed. */
  if (!acts && run->keeping.is_whole) return;
  call->work.is_traced = true;
  call->work.is_steered = has_untrusted && catch_up(run, run->record.event_count) &&
                          cm_origins_find_untrusted(run->tracing.origins, arguments, out);
  if (out->failed) cm_end_out_of_memory(run);
  if (!acts) out->length = 0;
}

void cm_tracing_add_origins(cm_buffer *out, cm_run *run, cm_text arguments) {
  if (catch_up(run, run->record.event_count)) cm_origins_list(run->tracing.origins, arguments, out);
}

void cm_tracing_add_writes(cm_buffer *out, const cm_run *run, uint32_t first) {
  const char *separator = "";
  uint32_t id = first > 0 ? first : 1;
  uint32_t next = 0;
  cm_buffer_add_string(out, "{\"writes\":[");
  for (; id <= run->record.call_count; id++) {
    const cm_call *call = cm_run_call(run, id);
    /* The ledger may yet skip it. */
    if (call->state <= CM_STATE_UNJUDGED && next == 0) next = id;
    /* One that is traced has been with this host, which knows of it. */
    if (!call->write || call->effect == CM_EFFECT_NONE || call->work.is_traced) continue;
    cm_buffer_add_string(out, separator);
    cm_add_member(out, "{\"id\":", id);
    cm_buffer_add_string(out, ",\"tool\":");
    cm_buffer_add_quoted(out, call->tool_id);
    cm_buffer_add_string(out, ",\"args\":");
    cm_buffer_add(
        out, cm_call_sent_arguments(call).length > 0 ? cm_call_sent_arguments(call) : cm_text_of("null"));
    cm_buffer_add_string(out, "}");
    separator = ",";
  }
  cm_add_member(out, "],\"next\":", next != 0 ? next : id);
  cm_buffer_add_string(out, "}");
}

void cm_tracing_clear(cm_run *run) {
  cm_origins_free(run->tracing.origins);
  cm_disown(run->allocator, &run->tracing.met);
}
