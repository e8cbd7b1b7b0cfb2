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

  // Not after several waits in vain, as for slow tools or on a busy machine; but now and then even so.
  bool IsWorthWaitingFor() {
    const unsigned misses = misses_.load(std::memory_order_relaxed);
    if (misses < kPatience || misses % kRetryEvery == 0) return true;
    NoteWait(false);
    return false;
  }

  void NoteWait(bool answered) {
    const unsigned misses = misses_.load(std::memory_order_relaxed);
    if (!answered || misses > 0) misses_.store(answered ? 0 : misses + 1, std::memory_order_relaxed);
  }

 private:
  static constexpr unsigned kPatience = 3;
  static constexpr unsigned kRetryEvery = 32;

  std::atomic<int> core_{system::kUnknownCore};
  std::atomic<unsigned> misses_{0};
};

// Of one process's guests, and their host.
struct Presence {
  template <typename Arrived>
  bool SpinUntil(Side &other, Arrived arrived) const {
    // Long enough for a turn whose code runs for the first time, as most do in a fresh isolate.
    constexpr uint64_t kSpinNs = 300000;
    const auto has_core = [&] { return awake_threads < system::CoreCount() && !other.SharesThisCore(); };
    if (arrived()) return true;
    if (!has_core() || !other.IsWorthWaitingFor()) return false;
    const uint64_t until_ns = system::NowNs() + kSpinNs;
    bool answered = false;
    while (!answered && has_core() && system::NowNs() < until_ns) answered = arrived();
    other.NoteWait(answered);
    return answered;
  }

  Side host;
  Side guest;
  std::atomic<unsigned> awake_threads{0};
  // Spare isolates are being built, and one more run would take the last of them, or the last core.
  std::atomic<bool> is_short_of_spares{false};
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
