#include "frame.h"

#define MAX_JOINED_BYTES ((size_t)16 << 10)

static uint32_t read_word(const char *at) {
  const unsigned char *bytes = (const unsigned char *)at;
  return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void write_word(char *at, uint32_t word) {
  for (int byte = 0; byte < 4; byte++) at[byte] = (char)(word >> (8 * byte));
}

void cm_frame_write_header(const cm_frame *frame, char header[CM_FRAME_HEADER_BYTES]) {
  write_word(header, frame->type);
  write_word(header + 4, frame->run);
  write_word(header + 8, frame->id);
  write_word(header + 12, frame->detail);
  write_word(header + 16, (uint32_t)frame->text.length);
}

bool cm_frame_read(cm_text *input, cm_frame *frame) {
  if (input->length < CM_FRAME_HEADER_BYTES) return false;
  const char *header = input->data;
  const size_t length = read_word(header + 16);
  if (length > input->length - CM_FRAME_HEADER_BYTES) return false;
  *frame = (cm_frame){read_word(header), read_word(header + 4), read_word(header + 8), read_word(header + 12),
                      (cm_text){header + CM_FRAME_HEADER_BYTES, length}};
  input->data += CM_FRAME_HEADER_BYTES + length;
  input->length -= CM_FRAME_HEADER_BYTES + length;
  return true;
}

size_t cm_frame_value_bytes(const cm_frame *frame, cm_text value) {
  const size_t header = frame->text.length - value.length;
  return frame->detail > frame->text.length ? frame->detail - header : value.length;
}

static bool is_small_call(const cm_frame *frame) {
  return frame->type == CM_FRAME_GATE_CALL && frame->detail != CM_NO_TOOL &&
         frame->text.length <= CM_PREVIEW_BYTES;
}

static void add_call(cm_buffer *joined, const cm_frame *call) {
  const uint64_t numbers[] = {call->id, call->detail, call->text.length};
  for (size_t at = 0; at < sizeof numbers / sizeof *numbers; at++) {
    cm_buffer_add_integer(joined, numbers[at]);
    cm_buffer_add_string(joined, " ");
  }
  cm_buffer_add(joined, call->text);
}

void cm_frame_join_calls(cm_frame *frame, cm_text *input, cm_buffer *joined) {
  if (!is_small_call(frame)) return;
  cm_text rest = *input;
  cm_text ahead = rest;
  joined->length = 0;
  for (cm_frame next; joined->length < MAX_JOINED_BYTES && cm_frame_read(&ahead, &next) &&
                      next.run == frame->run && is_small_call(&next);
       rest = ahead) {
    if (joined->length == 0) add_call(joined, frame);
    add_call(joined, &next);
  }
  if (joined->length == 0 || joined->failed) return;
  *frame = (cm_frame){.type = CM_FRAME_GATE_CALLS, .run = frame->run, .text = cm_buffer_text(joined)};
  *input = rest;
}

bool cm_frame_take_call(cm_text *joined, cm_frame *call) {
  uint64_t turn = 0, tool = 0, length = 0;
  if (!cm_take_number(joined, &turn) || !cm_take_number(joined, &tool) || !cm_take_number(joined, &length) ||
      turn > UINT32_MAX || tool > UINT32_MAX || length > joined->length)
    return false;
  *call = (cm_frame){CM_FRAME_GATE_CALL, 0, (uint32_t)turn, (uint32_t)tool, {joined->data, (size_t)length}};
  *joined = (cm_text){joined->data + length, joined->length - (size_t)length};
  return true;
}
