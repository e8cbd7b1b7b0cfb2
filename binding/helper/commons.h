// The memory that a host and one helper share. Frames cross here, so a system call is needed only to wake a
// side that sleeps. The host takes all of it as untrusted.
#pragma once

#include <array>

#include "base/frame.h"
#include "binding/threads/seat.h"
#include "binding/threads/spin.h"
#include "ring/ring.h"

namespace codemode {

// The descriptors that a helper starts with. The socket carries no data: a byte on it wakes the other side,
// and its end says that the other side is gone.
inline constexpr int kBellDescriptor = 3;
inline constexpr int kCommonsDescriptor = 4;

// No guest is to pay, in time or memory, for reading a longer frame of a neighbour's.
inline constexpr size_t kSmallFrameBytes = size_t{1} << 16;

// Whether a guest may read it. For any other frame the host rings the helper's main thread.
inline bool IsForGuests(const cm_frame &frame) {
  return frame.type > CM_FRAME_STOP && frame.type <= CM_FRAME_EVENT_SYNC &&
         frame.text.length <= kSmallFrameBytes;
}

struct Lane {
  cm_ring ring;
  // The writer has more, and is to be woken when some has been read.
  std::atomic<bool> wants_room;
};

// What each side writes often has its own cache line.
struct Commons {  // NOLINT(clang-analyzer-optin.performance.Padding)
  static constexpr uint32_t kNoSeat = 0;

  Presence presence;
  alignas(CM_CACHE_LINE_BYTES) std::atomic<bool> host_asleep{true};

  // From the helper's watchdog, which ticks while any guest is awake.
  alignas(CM_CACHE_LINE_BYTES) std::atomic<uint32_t> pulse{0};
  std::atomic<uint64_t> resident_bytes{0};
  // A dying helper's last word: the run that it dies of, and a cm_stop.
  std::atomic<uint32_t> culprit{kNoSeat};
  std::atomic<uint32_t> culprit_stop{0};

  // A run's frames carry the number of its seat.
  std::array<Seat, CM_HELPER_SEATS> seats;
  Lane to_helper;
  Lane to_host;
};

}  // namespace codemode
