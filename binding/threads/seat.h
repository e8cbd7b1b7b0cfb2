// What a host can see of one run's guest. In a helper it lies in memory that the two processes share.
#pragma once

#include <atomic>

#include "system.h"

namespace codemode {

struct Seat {
  enum State : uint32_t { kFree, kAwake, kAsleep };

  // Any thread, of either process.
  void Wake() {
    uint32_t asleep = kAsleep;
    if (state == kAsleep && state.compare_exchange_strong(asleep, kAwake)) system::WakeAt(state);
  }

  std::atomic<uint32_t> state{kFree};
  // The most that the guest can have added to its process.
  std::atomic<uint16_t> megabytes{0};
  // It was stopped for memory that may have been its neighbours'.
  std::atomic<bool> only_suspected{false};
  // Until then the guest is not to compute, since it is another's turn on the cores.
  std::atomic<uint64_t> held_until_ns{0};
};

}  // namespace codemode
