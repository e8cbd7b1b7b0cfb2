// Waking a sleeping thread costs more than a quick tool call, so both sides look out briefly before they
// sleep, but only while a core is free for each.
#pragma once

#include <sched.h>

#include <atomic>
#include <mutex>

#include "system.h"

namespace codemode {

// Our threads that are not asleep, in the whole process.
inline std::atomic<unsigned> awake_threads{0};

class AsleepScope {
 public:
  AsleepScope() { awake_threads--; }
  ~AsleepScope() { awake_threads++; }
  AsleepScope(const AsleepScope &) = delete;
  AsleepScope &operator=(const AsleepScope &) = delete;
};

// For a lock that host and guest pass back and forth, and hold for less time than falling asleep takes.
template <typename Lockable>
void LockSoon(Lockable &mutex) {
  constexpr int kTries = 200;
  for (int tries = 0; tries < kTries; tries++) {
    if (mutex.try_lock()) return;
  }
  mutex.lock();
}

inline bool CoreIsFree() { return awake_threads < system::CoreCount(); }

inline constexpr uint64_t kShortSpinNs = 60000;
// While the other side is known to be at work.
inline constexpr uint64_t kLongSpinNs = 1000000;

template <typename Arrived, typename AtWork>
bool SpinUntil(Arrived arrived, AtWork at_work) {
  const uint64_t since_ns = system::NowNs();
  while (!arrived()) {
    if (!CoreIsFree() || system::NowNs() - since_ns > (at_work() ? kLongSpinNs : kShortSpinNs)) return false;
    // The other side may have been put on this very core.
    sched_yield();
  }
  return true;
}

template <typename Arrived>
bool SpinUntil(Arrived arrived) {
  return SpinUntil(arrived, [] { return false; });
}

}  // namespace codemode
