#include "frame.h"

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
