// One side's end of the two lanes between a host and a helper. Writing never blocks.
#pragma once

#include <deque>
#include <string>

#include "base/frame.h"
#include "commons.h"

namespace codemode {

class Channel {
 public:
  Channel(Lane &out, Lane &in, int bell) : out_(out), in_(in), bell_(bell) {}

  // One thread at a time may write. What does not fit waits for a Flush.
  void Write(const cm_frame &frame);
  // For when the bell has rung. Returns whether anything went out.
  bool Flush();
  size_t backlog_bytes() const { return backlog_bytes_; }

  // One thread at a time may read. Appends at most `most` bytes, and returns whether there were any.
  bool Read(std::string &bytes, size_t most);

  // Any thread.
  bool HasUnread() const { return cm_ring_peek(&in_.ring).length > 0; }
  void RingBell() const;

 private:
  void Write(cm_text bytes);

  Lane &out_;
  Lane &in_;
  const int bell_;
  std::deque<std::string> backlog_;
  size_t sent_of_first_ = 0;
  size_t backlog_bytes_ = 0;
};

}  // namespace codemode
