/* A gate's last frame: the guest's result or error once it has been checked, or a stop. */
#include <cJSON.h>
#include <string.h>

#include "catalog/nearest.h"
#include "state.h"

#define MAX_ERROR_NAME_BYTES 100
#define MAX_ERROR_MESSAGE_BYTES 4000
#define MAX_FAILURE_DEPTH 4
#define MAX_FIELD_BYTES 1000

static void end(cm_gate *gate, cm_frame_type type, cm_stop stop, cm_text text) {
  const uint64_t elapsed_ms = (gate->carrier.now_ns(gate->carrier.context) - gate->opened_ns) / CM_NS_PER_MS;
  cm_gate_emit(gate, type, elapsed_ms < UINT32_MAX ? (uint32_t)elapsed_ms : UINT32_MAX, stop, text);
}

/* Frees `error`. */
static void end_with_error(cm_gate *gate, cm_stop stop, cm_buffer *error) {
  end(gate, CM_FRAME_GATE_FAILURE, error->failed ? CM_STOP_ENGINE : stop,
      error->failed ? cm_text_of(CM_OUT_OF_MEMORY_ERROR) : cm_buffer_text(error));
  cm_buffer_clear(error);
}

void cm_gate_stop(cm_gate *gate, uint32_t stop, cm_text cause) {
  cm_buffer error = {.allocator = gate->carrier.allocator};
  end_with_error(gate, cm_add_stop_error(&error, &gate->settings, stop, cause), &error);
}

void cm_gate_pass_limit(cm_gate *gate, cm_limit limit, uint64_t amount, cm_text subject) {
  cm_buffer error = {.allocator = gate->carrier.allocator};
  cm_add_limit_error(&error, &gate->settings, limit, amount, subject);
  end_with_error(gate, CM_STOP_LIMIT, &error);
}

void cm_gate_end_unchecked(cm_gate *gate, cm_status status, const char *what, cm_text tool) {
  const cm_stop stop = status == CM_NOMEM      ? CM_STOP_MEMORY
                       : status == CM_TOO_DEEP ? CM_STOP_TOO_DEEP
                       : status == CM_STOPPED  ? CM_STOP_LIMIT
                                               : CM_STOP_ENGINE;
  cm_buffer cause = {.allocator = gate->carrier.allocator};
  if (status == CM_NOMEM) cm_buffer_add_string(&cause, "in checking ");
  if (status == CM_STOPPED) cm_buffer_add_string(&cause, "a schema's pattern could not finish matching ");
  if (status == CM_INVALID) cm_buffer_add_string(&cause, "the core got broken JSON as ");
  cm_buffer_add_string(&cause, what);
  cm_buffer_add(&cause, tool);
  if (status == CM_STOPPED) cm_buffer_add_string(&cause, ". Use shorter or simpler text.");
  cm_gate_stop(gate, stop, cm_buffer_text(&cause));
  cm_buffer_clear(&cause);
}

static bool starts_with(const cm_json *string, const char *prefix) {
  return cJSON_IsString(string) && strncmp(string->valuestring, prefix, strlen(prefix)) == 0;
}

/* The base64 text of every `{type: "image", data, mimeType}`. The parser has bounded the depth. */
static size_t image_bytes_in(const cm_json *value) { /* NOLINT(misc-no-recursion) */
  const cm_json *type = cm_json_member(value, "type");
  if (cJSON_IsString(type) && strcmp(type->valuestring, "image") == 0) {
    const cm_json *data = cm_json_member(value, "data");
    if (cJSON_IsString(data) && starts_with(cm_json_member(value, "mimeType"), "image/")) {
      return strspn(data->valuestring, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=-_");
    }
  }
  size_t bytes = 0;
  for (const cm_json *child = value->child; child != NULL; child = child->next)
    bytes += image_bytes_in(child);
  return bytes;
}

static cm_status check_result(const cm_gate *gate, cm_text result, size_t *image_bytes) {
  const size_t max_depth = (size_t)gate->settings.max_depth;
  cm_scratch scratch;
  cm_scratch_init(&scratch, gate);
  cm_status status = CM_OK;
  if (cm_text_contains(result, cm_text_of("\"image/"))) {
    const cm_json *value = NULL;
    status = cm_json_parse(result, max_depth, &scratch.arena, &value, &scratch.message);
    if (status == CM_OK) *image_bytes = image_bytes_in(value);
  } else if (result.length > 0 && result.length <= gate->settings.max_result_bytes) {
    status = cm_json_check(result, max_depth, &scratch.arena, &scratch.message);
  }
  cm_scratch_clear(&scratch);
  return status;
}

void cm_gate_succeed(cm_gate *gate, const cm_frame *frame) {
  const cm_text result = frame->text;
  const size_t bytes = cm_frame_value_bytes(frame, result);
  const bool past_cap = bytes > cm_gate_text_cap(gate, CM_FRAME_GUEST_RESULT);
  size_t image_bytes = 0;
  cm_status status = CM_OK;
  if (!past_cap) status = bytes == result.length ? check_result(gate, result, &image_bytes) : CM_INVALID;

  if (status != CM_OK) {
    cm_gate_end_unchecked(gate, status, "the result", cm_text_of(""));
  } else if (image_bytes > gate->settings.max_image_bytes) {
    cm_gate_pass_limit(gate, CM_LIMIT_IMAGES, image_bytes, cm_text_of(""));
  } else if (past_cap || bytes - image_bytes > gate->settings.max_result_bytes) {
    if (!past_cap && (gate->settings.features & CM_SAVES_RESULT))
      cm_gate_emit(gate, CM_FRAME_GATE_OVERSIZED, 0, 0, result);
    cm_gate_pass_limit(gate, CM_LIMIT_RESULT, bytes - image_bytes, result);
  } else {
    end(gate, CM_FRAME_GATE_RESULT, CM_STOP_NONE, result);
  }
}

static void add_position(cm_buffer *error, const cm_json *failure, const char *key) {
  const cm_json *number = cm_json_member(failure, key);
  if (!cJSON_IsNumber(number) || number->valueint <= 0) return;
  cm_buffer_add_string(error, ",\"");
  cm_buffer_add_string(error, key);
  cm_buffer_add_string(error, "\":");
  cm_buffer_add_integer(error, (uint64_t)number->valueint);
}

/* The thrown error's plain fields come as the text of an object, whose members join the open `error`. */
static void add_fields(cm_buffer *error, const cm_json *failure, cm_scratch *scratch) {
  cm_buffer fields = {.allocator = error->allocator};
  cm_json_add_text(&fields, cm_json_member(failure, "fields"));
  const size_t brace = error->length;
  if (fields.length > 2 && fields.data[0] == '{' && fields.data[1] == '"' &&
      cm_json_check(cm_buffer_text(&fields), CM_JSON_MAX_DEPTH, &scratch->arena, &scratch->message) ==
          CM_OK) {
    cm_json_add_shortened(error, cm_buffer_text(&fields), MAX_FIELD_BYTES);
    if (!error->failed) error->data[brace] = ',';
  } else {
    cm_buffer_add_string(error, "}");
  }
  cm_buffer_clear(&fields);
}

static void shorten(cm_buffer *text, size_t limit) {
  if (text->length <= limit) return;
  text->length = cm_text_prefix(cm_buffer_text(text), limit).length;
  cm_buffer_add_string(text, "...");
}

static void add_advice(const cm_gate *gate, const cm_json *failure, cm_buffer *message) {
  cm_buffer wanted;
  cm_buffer_init(&wanted, gate->carrier.allocator);
  cm_json_add_text(&wanted, cm_json_member(failure, "wanted"));
  cm_add_suggestion(message, gate->catalog, cm_buffer_text(&wanted));
  message->failed |= wanted.failed;
  cm_buffer_clear(&wanted);
}

void cm_gate_fail(cm_gate *gate, const cm_frame *frame) {
  cm_scratch scratch;
  cm_scratch_init(&scratch, gate);
  cm_buffer *message = &scratch.message;
  cm_buffer name;
  cm_buffer_init(&name, gate->carrier.allocator);

  const cm_json *failure = NULL;
  cm_status status = CM_OK;
  if (cm_frame_value_bytes(frame, frame->text) > cm_gate_text_cap(gate, frame->type)) {
    cm_buffer_add_string(message, "The program threw a very large error. It starts: ");
    cm_buffer_add(message, cm_text_prefix(frame->text, CM_PREVIEW_BYTES));
  } else {
    status = cm_json_parse(frame->text, MAX_FAILURE_DEPTH, &scratch.arena, &failure, message);
    if (status != CM_OK) failure = NULL;
  }
  cm_json_add_text(&name, cm_json_member(failure, "name"));
  if (name.length == 0) cm_buffer_add_string(&name, "Error");
  shorten(&name, MAX_ERROR_NAME_BYTES);
  cm_json_add_text(message, cm_json_member(failure, "message"));
  shorten(message, MAX_ERROR_MESSAGE_BYTES);
  add_advice(gate, failure, message);

  if (status != CM_OK && status != CM_NOMEM)
    cm_gate_stop(gate, CM_STOP_ENGINE, cm_text_of(CM_BROKEN_PROTOCOL));
  cm_buffer error = {.allocator = gate->carrier.allocator,
                     .failed = status == CM_NOMEM || name.failed || message->failed};
  cm_open_error(&error, cm_buffer_text(&name), cm_buffer_text(message));
  add_position(&error, failure, "line");
  add_position(&error, failure, "column");
  add_fields(&error, failure, &scratch);
  end_with_error(gate, CM_STOP_NONE, &error);
  cm_buffer_clear(&name);
  cm_scratch_clear(&scratch);
}
