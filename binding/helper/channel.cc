#include "channel.h"

#include <sys/socket.h>

#include "binding/threads/text.h"

namespace codemode {

void Channel::Write(const cm_frame &frame) {
  std::array<char, CM_FRAME_HEADER_BYTES> header{};
  cm_frame_write_header(&frame, header.data());
  Write(cm_text{header.data(), header.size()});
  Write(frame.text);
  Flush();
}

void Channel::Write(cm_text bytes) {
  const size_t sent = backlog_.empty() ? cm_ring_write(&out_.ring, bytes) : 0;
  if (sent == bytes.length) return;
  if (backlog_.empty() || backlog_.back().size() > kSmallFrameBytes) backlog_.emplace_back();
  backlog_.back().append(bytes.data + sent, bytes.length - sent);
  backlog_bytes_ += bytes.length - sent;
}

bool Channel::Flush() {
  const size_t before = backlog_bytes_;
  while (!backlog_.empty()) {
    // First, or the reader could make room between our try and our asking.
    out_.wants_room = true;
    const std::string_view rest = std::string_view(backlog_.front()).substr(sent_of_first_);
    const size_t sent = cm_ring_write(&out_.ring, TextOf(rest));
    backlog_bytes_ -= sent;
    sent_of_first_ += sent;
    if (sent < rest.size()) break;
    backlog_.pop_front();
    sent_of_first_ = 0;
  }
  return backlog_bytes_ < before;
}

bool Channel::Read(std::string &bytes, size_t most) {
  const cm_text unread = cm_ring_peek(&in_.ring);
  if (unread.length == 0) return false;
  const size_t count = std::min(unread.length, most);
  bytes.append(unread.data, count);
  cm_ring_consume(&in_.ring, count);
  if (in_.wants_room && in_.wants_room.exchange(false)) RingBell();
  return true;
}

void Channel::RingBell() const {
  // If the socket is full, the bell is ringing already.
  send(bell_, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace codemode
