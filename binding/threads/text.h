// Text on its way between an engine's strings and the core's bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <string>

#include "base/frame.h"

namespace codemode {

inline cm_text TextOf(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

// Unlike an engine's UTF-8 decoder, this keeps lone surrogates. The core has checked the bytes.
inline std::u16string DecodeWtf8(cm_text text) {
  std::u16string units;
  units.reserve(text.length);
  for (size_t at = 0; at < text.length;) {
    uint32_t code = static_cast<unsigned char>(text.data[at++]);
    int following = code < 0xC0 ? 0 : code < 0xE0 ? 1 : code < 0xF0 ? 2 : 3;
    if (following > 0) code &= 0x3FU >> following;
    for (; following > 0 && at < text.length; following--) code = code << 6 | (text.data[at++] & 0x3F);
    if (code > 0xFFFF) units.push_back(static_cast<char16_t>(0xD7C0 + (code >> 10)));
    units.push_back(static_cast<char16_t>(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code));
  }
  return units;
}

// A frame whose text is copied out of an engine's strings, unless it is past the `cap` of its type.
class InboundFrame {
 public:
  // `units` is the length of the string, in UTF-16.
  InboundFrame(size_t cap, uint32_t type, uint32_t id, uint32_t detail, size_t units)
      : frame_{type, 0, id, detail, {small_.data(), 0}} {
    if (units > std::max<size_t>(cap, CM_PREVIEW_BYTES)) {
      if (type != CM_FRAME_STOP) frame_.detail = static_cast<uint32_t>(units);
      room_ = CM_PREVIEW_BYTES;
    } else if (units * 3 + 1 > small_.size()) {
      room_ = units * 3 + 1;
      large_.reset(new char[room_]);
      frame_.text.data = large_.get();
    }
  }
  InboundFrame(const InboundFrame &) = delete;
  InboundFrame &operator=(const InboundFrame &) = delete;

  // `write(out, room)` returns the bytes that it wrote.
  template <typename Writer>
  void Write(Writer write) {
    frame_.text.length = write(large_ ? large_.get() : small_.data(), room_);
  }

  const cm_frame &frame() const { return frame_; }

 private:
  std::array<char, 2048> small_;
  std::unique_ptr<char[]> large_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch every page
  size_t room_ = small_.size();
  cm_frame frame_;
};

// Of the frame that `bytes` start with, or 0 while its header is incomplete.
inline size_t AnnouncedTextBytes(std::string_view bytes) {
  uint32_t length = 0;
  if (bytes.size() >= CM_FRAME_HEADER_BYTES)
    memcpy(&length, bytes.data() + CM_FRAME_HEADER_BYTES - sizeof length, sizeof length);
  return length;
}

// Frees the buffer of a very large frame once it has been used. One of the usual size is kept, since fresh
// pages cost more than the copy into them.
inline void ShrinkIfEmpty(std::string &bytes) {
  constexpr size_t kKeptBytes = size_t{4} << 20;
  if (bytes.empty() && bytes.capacity() > kKeptBytes) std::string().swap(bytes);
}

inline void AppendFrame(std::string &bytes, const cm_frame &frame) {
  std::array<char, CM_FRAME_HEADER_BYTES> header{};
  cm_frame_write_header(&frame, header.data());
  bytes.append(header.data(), header.size()).append(frame.text.data, frame.text.length);
}

}  // namespace codemode
