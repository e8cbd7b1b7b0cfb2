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
inline void LockSoon(std::mutex &mutex) {
  constexpr int kTries = 200;
  for (int tries = 0; tries < kTries; tries++) {
    if (mutex.try_lock()) return;
  }
  mutex.lock();
}

template <typename Condition>
bool SpinUntil(Condition arrived) {
  constexpr uint64_t kSpinNs = 60000;
  const uint64_t until = system::NowNs() + kSpinNs;
  while (!arrived()) {
    if (awake_threads >= system::CoreCount() || system::NowNs() > until) return false;
    // The other side may have been put on this very core.
    sched_yield();
  }
  return true;
}

}  // namespace codemode
