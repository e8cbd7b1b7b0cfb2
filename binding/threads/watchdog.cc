#include "watchdog.h"

#include <algorithm>
#include <chrono>

namespace codemode {
namespace {

// A thread can touch about 20 MB in this time.
constexpr uint64_t kTickNs = 10000000;
constexpr uint64_t kSampleWaitNs = 2500000;
// Long enough that runs which follow each other need not wake the watchdog.
constexpr uint64_t kLingerNs = 500000000;
constexpr uint64_t kLongestSleepNs = 3600000000000;

}  // namespace

Watchdog &Watchdog::Get() {
  // Never destroyed: its thread runs until the process is gone.
  static auto *const watchdog = new Watchdog();
  return *watchdog;
}

bool Watchdog::Start() {
  if (!started_) started_ = system::StartThread([this] { Loop(); });
  return started_;
}

void Watchdog::ReportTo(void (*listener)(uint64_t)) {
  listener(system::ResidentBytes());
  listener_ = listener;
  const std::lock_guard lock(mutex_);
  Start();
}

bool Watchdog::Watch(std::shared_ptr<Job> job) {
  {
    const std::lock_guard lock(mutex_);
    if (!Start()) return false;
    arrivals_.push_back(std::move(job));
  }
  KeepAwake();
  // The host may have held another guest for this one's sake, and a tick from now is too late for that.
  if (has_held_jobs_) LookNow();
  return true;
}

void Watchdog::LookNow() {
  {
    const std::lock_guard lock(mutex_);
    poked_ = true;
  }
  wake_.notify_one();
}

void Watchdog::KeepAwake() {
  active_ = true;
  if (!ticking_.exchange(true)) LookNow();
}

uint64_t Watchdog::Look(std::vector<std::shared_ptr<Job>> &jobs) {
  const uint64_t now_ns = system::NowNs();
  uint64_t next_ns = now_ns + kLongestSleepNs;
  const uint64_t resident_bytes = system::ResidentBytes();
  if (const auto listener = listener_.load()) listener(resident_bytes);
  has_held_jobs_ = std::ranges::any_of(jobs, [](const auto &job) { return job->sits_out(); });
  for (const auto &job : jobs) {
    next_ns = std::min(next_ns, job->CheckCpuTime(now_ns));
    if (job->asleep()) continue;
    last_active_ns_ = now_ns;
    if (job->CheckMemory(resident_bytes)) next_ns = std::min(next_ns, now_ns + kSampleWaitNs);
    job->CheckHold(now_ns);
    if (job->Overdue()) job->Abandon(CM_STOP_ENGINE);
  }
  std::erase_if(jobs, [](const auto &job) { return job->left() || job->abandoned(); });

  if (active_.exchange(false) || chores_ > 0) last_active_ns_ = now_ns;
  if (now_ns - last_active_ns_ > kLingerNs) {
    ticking_ = false;
    if (!active_) return next_ns;
  }
  ticking_ = true;
  return std::min(next_ns, now_ns + kTickNs);
}

void Watchdog::Loop() {
  std::vector<std::shared_ptr<Job>> jobs;
  for (;;) {
    const uint64_t next_ns = Look(jobs);
    const uint64_t now_ns = system::NowNs();
    std::unique_lock lock(mutex_);
    if (next_ns > now_ns)
      wake_.wait_for(lock, std::chrono::nanoseconds(next_ns - now_ns), [this] { return poked_; });
    poked_ = false;
    std::move(arrivals_.begin(), arrivals_.end(), std::back_inserter(jobs));
    arrivals_.clear();
  }
}

}  // namespace codemode
