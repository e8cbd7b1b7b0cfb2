// What the binding asks of the operating system. Linux answers everything; elsewhere some answers are 0.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <functional>

namespace codemode::system {

uint64_t NowNs();
unsigned CoreCount();
inline constexpr int kUnknownCore = -1;
int CurrentCore();

// Detached, with signals blocked, and with far more stack than V8 believes it has: some of its recursion
// (compiling a deep regex) checks no limit. False when the system refuses.
bool StartThread(std::function<void()> body);

[[noreturn]] void ParkForever();

#ifdef __linux__
// The one signal, faults apart, that our threads take. See abandonment.cc.
int ThrottleSignal();
#endif
void BlockAllSignals();

// Valid while the thread lives, and usable from any thread.
class Thread {
 public:
  static Thread Current();
  int id() const { return id_; }
  uint64_t CpuNs() const;
  uint64_t FaultedBytes() const;
  void LowerPriority() const;

 private:
  pthread_t handle_{};
  int id_ = 0;
};

// Memory that no file backs. 0 means this process.
uint64_t ResidentBytes(int pid);
uint64_t ProcessFaultedBytes();
void ReturnFreeMemory();

}  // namespace codemode::system
