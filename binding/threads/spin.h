// Waking a sleeping thread costs more than a quick tool call, so both sides look out briefly before they
// sleep, but only while a core is free for each. They do not yield as they wait: on a busy machine that would
// hand another process a whole time slice for every call.
#pragma once

#include <atomic>
#include <mutex>

#include "system.h"

namespace codemode {

// Where the hosts, or the guests, were last seen. It is a hint, so with several of them the latest will do.
class Side {
 public:
  void IsHere() {
    const int core = system::CurrentCore();
    if (core_.load(std::memory_order_relaxed) != core) core_.store(core, std::memory_order_relaxed);
  }

  // If so, it cannot answer while this thread spins.
  bool SharesThisCore() const {
    const int core = core_.load(std::memory_order_relaxed);
    return core != system::kUnknownCore && core == system::CurrentCore();
  }

 private:
  std::atomic<int> core_{system::kUnknownCore};
};

// Of one process's guests, and their host.
struct Presence {
  template <typename Arrived>
  bool SpinUntil(const Side &other, Arrived arrived) const {
    constexpr uint64_t kSpinNs = 60000;
    const uint64_t since_ns = system::NowNs();
    while (!arrived()) {
      if (awake_threads >= system::CoreCount() || other.SharesThisCore()) return false;
      if (system::NowNs() - since_ns > kSpinNs) return false;
    }
    return true;
  }

  Side host;
  Side guest;
  std::atomic<unsigned> awake_threads{0};
};

inline Presence presence_in_process;
// A helper points this at what it shares with its host, before it starts a thread.
inline Presence *presence = &presence_in_process;

class AsleepScope {
 public:
  AsleepScope() { presence->awake_threads--; }
  ~AsleepScope() {
    presence->awake_threads++;
    presence->guest.IsHere();
  }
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

}  // namespace codemode
