// One thread for the whole process that shows each run its CPU time and its memory use, whatever the host's
// loop is doing. It ticks while a guest has lately been awake, and otherwise sleeps until the next deadline.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "job.h"

namespace codemode {

class Watchdog {
 public:
  static Watchdog &Get();

  // Until the job's guest has left. False when the thread cannot be started.
  bool Watch(std::shared_ptr<Job> job);
  // Starts it. At each look it tells `listener` the process's resident memory.
  void ReportTo(void (*listener)(uint64_t));
  // A guest has woken up. Costs no system call while the watchdog ticks.
  void KeepAwake();

  // While one exists the watchdog ticks, so that long work which is no guest's is not taken for silence.
  class Chore {
   public:
    Chore() {
      Get().chores_++;
      Get().KeepAwake();
    }
    ~Chore() { Get().chores_--; }
    Chore(const Chore &) = delete;
    Chore &operator=(const Chore &) = delete;
  };

 private:
  bool Start();
  void LookNow();
  [[noreturn]] void Loop();
  // Returns when to look again.
  uint64_t Look(std::vector<std::shared_ptr<Job>> &jobs);

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::shared_ptr<Job>> arrivals_;
  std::atomic<void (*)(uint64_t)> listener_{nullptr};
  bool started_ = false;
  bool poked_ = false;
  std::atomic<bool> ticking_{false};
  std::atomic<bool> active_{false};
  std::atomic<bool> has_held_jobs_{false};
  std::atomic<unsigned> chores_{0};
  uint64_t last_active_ns_ = 0;
};

}  // namespace codemode
