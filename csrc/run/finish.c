/* The guest's last word, a result or an error, checked before it becomes the outcome. */
#include <cJSON.h>
#include <string.h>

#include "catalog/nearest.h"
#include "state.h"

#define MAX_ERROR_NAME_BYTES 100
#define MAX_ERROR_MESSAGE_BYTES 4000
#define MAX_FAILURE_DEPTH 4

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

static bool mentions_image(cm_text json) {
  const cm_text mark = cm_text_of("\"image/");
  for (size_t at = 0; at + mark.length <= json.length; at++) {
    if (json.data[at] == '"' && memcmp(json.data + at, mark.data, mark.length) == 0) return true;
  }
  return false;
}

static cm_status check_result(const cm_run *run, cm_text result, size_t *image_bytes) {
  const size_t max_depth = (size_t)run->settings.max_depth;
  cm_scratch scratch;
  cm_scratch_init(&scratch, run);
  cm_status status = CM_OK;
  if (mentions_image(result)) {
    const cm_json *value = NULL;
    status = cm_json_parse(result, max_depth, &scratch.arena, &value, &scratch.message);
    if (status == CM_OK) *image_bytes = image_bytes_in(value);
  } else if (result.length > 0 && result.length <= run->settings.max_result_bytes) {
    status = cm_json_check(result, max_depth, &scratch.arena, &scratch.message);
  }
  cm_scratch_clear(&scratch);
  return status;
}

void cm_run_succeed(cm_run *run, const cm_frame *frame) {
  const cm_text result = frame->text;
  const size_t bytes = cm_frame_value_bytes(frame, result);
  const bool past_cap = bytes > cm_run_text_cap(run, CM_FRAME_GUEST_RESULT);
  size_t image_bytes = 0;
  cm_status status = CM_OK;
  if (!past_cap) status = bytes == result.length ? check_result(run, result, &image_bytes) : CM_INVALID;

  if (!cm_run_enter(run, cm_run_now(run))) return;
  if (status != CM_OK) {
    cm_end_unchecked(run, status, "the result", cm_text_of(""));
  } else if (image_bytes > run->settings.max_image_bytes) {
    cm_end_past_limit(run, CM_LIMIT_IMAGES, image_bytes, cm_text_of(""));
  } else if (past_cap || bytes - image_bytes > run->settings.max_result_bytes) {
    cm_end_past_limit(run, CM_LIMIT_RESULT, bytes - image_bytes, result);
  } else {
    cm_end_with_result(run, result);
  }
  cm_run_unlock(run);
}

static uint32_t position_in(const cm_json *failure, const char *key) {
  const cm_json *number = cm_json_member(failure, key);
  return cJSON_IsNumber(number) && number->valueint > 0 ? (uint32_t)number->valueint : 0;
}

static void shorten(cm_buffer *text, size_t limit) {
  if (text->length <= limit) return;
  text->length = cm_text_prefix(cm_buffer_text(text), limit).length;
  cm_buffer_add_string(text, "...");
}

static void add_advice(const cm_run *run, const cm_json *failure, cm_buffer *message) {
  cm_buffer wanted;
  cm_buffer_init(&wanted, run->carrier.allocator);
  cm_json_add_text(&wanted, cm_json_member(failure, "wanted"));
  cm_add_suggestion(message, run->catalog, cm_buffer_text(&wanted));
  message->failed |= wanted.failed;
  cm_buffer_clear(&wanted);
}

void cm_run_fail(cm_run *run, const cm_frame *frame) {
  cm_scratch scratch;
  cm_scratch_init(&scratch, run);
  cm_buffer *message = &scratch.message;
  cm_buffer name;
  cm_buffer_init(&name, run->carrier.allocator);

  const cm_json *failure = NULL;
  cm_status status = CM_OK;
  if (cm_frame_value_bytes(frame, frame->text) > cm_run_text_cap(run, frame->type)) {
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
  add_advice(run, failure, message);

  if (cm_run_enter(run, cm_run_now(run))) {
    if (status == CM_NOMEM || name.failed || message->failed) {
      cm_end_out_of_memory(run);
    } else if (status != CM_OK) {
      cm_end_protocol_broken(run);
    } else {
      cm_end_with_failure(
          run, &(cm_failure){cm_buffer_text(&name), cm_buffer_text(message), position_in(failure, "line"),
                             position_in(failure, "column"), CM_STOP_NONE});
    }
    cm_run_unlock(run);
  }
  cm_buffer_clear(&name);
  cm_scratch_clear(&scratch);
}
