// What the binding asks of the operating system. Linux answers everything; elsewhere some answers are 0.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <functional>
#include <optional>

#include "base/containment.h"

namespace codemode::system {

uint64_t NowNs();
unsigned CoreCount();
inline constexpr int kUnknownCore = -1;
int CurrentCore();

// Detached, with signals blocked, and with far more stack than V8 believes it has: some of its recursion
// (compiling a deep regex) checks no limit. False when the system refuses.
bool StartThread(std::function<void()> body);

[[noreturn]] void ParkForever();

// Sleeps, unless `word` has changed from `value`, until WakeAt. May return early.
void SleepAt(std::atomic<uint32_t> &word, uint32_t value);
void WakeAt(std::atomic<uint32_t> &word);

inline constexpr std::array kFaultSignals{SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT};
#ifdef __linux__
inline constexpr bool kWakesOtherProcesses = true;
// See abandonment.cc.
int ThrottleSignal();
#else
inline constexpr bool kWakesOtherProcesses = false;
#endif
void BlockAllSignals();

struct SampleBox {
  cm_memory_sample sample;
  std::atomic<bool> asked;
  std::atomic<bool> filled;
};

// Valid while the thread lives, and usable from any thread.
class Thread {
 public:
  static Thread Current();
  int id() const { return id_; }
  uint64_t CpuNs() const;
  // A thread reads its own counters, in a signal handler, since a helper can open no file under /proc.
  void AskForSample() const;
  std::optional<cm_memory_sample> TakeSample() const;
  void LowerPriority() const;

 private:
  pthread_t handle_{};
  int id_ = 0;
  SampleBox *box_ = nullptr;
};

// Memory that no file backs. The first call opens a file.
uint64_t ResidentBytes();
// False when a limit on the address space leaves less than this.
bool HasAddressSpace(size_t bytes);
void ReturnFreeMemory();

}  // namespace codemode::system
