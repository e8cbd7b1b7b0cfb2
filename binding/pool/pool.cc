#include "pool.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "binding/threads/spin.h"
#include "binding/threads/watchdog.h"

namespace codemode {
namespace {

constexpr size_t kRestingSpares = 2;
// After a burst, spares up to this many wait a while for the next one.
constexpr size_t kMaxSpares = 16;
constexpr std::chrono::seconds kExtraSpareLife(1);
constexpr std::chrono::seconds kShutDownPatience(3);

// A stack, a range for code and an arena of the allocator, with room for a preparer. V8 aborts without it.
constexpr size_t kAddressSpacePerGuest = size_t{512} << 20;

constexpr const char *kNoThread = "the system has no thread or no address space left for it";
constexpr const char *kClosed = "the process is ending";

}  // namespace

Pool::Pool(node::MultiIsolatePlatform *platform, std::unique_ptr<Scripts> scripts, size_t memory_bytes)
    : platform_(platform),
      scripts_(std::move(scripts)),
      memory_bytes_(memory_bytes),
      preparers_(platform, scripts_->preparer, memory_bytes) {}

const char *Pool::Exhaustion() {
  if (Abandonment::TooMany()) {
    return "too many earlier programs could not be stopped, and their threads are lost to this process. Use "
           "ProcessCodeModeTransport, which can always stop a program, or restart the process.";
  }
  if (cm_too_much_leaked(Isolate::LeakedBytes())) {
    return "this version of Node leaks a little for every isolate, and many more runs would crash the "
           "process. "
           "Use ProcessCodeModeTransport or Node 26, or restart the process.";
  }
  return nullptr;
}

// More builders than cores would only slow the host down; each starts the next when it is done.
void Pool::StartThreads(size_t wanted_spares) {
  while (!shut_down_ && spares_.size() + building_ < queue_.size() + wanted_spares &&
         building_ < std::max(2U, system::CoreCount())) {
    if (!system::HasAddressSpace(kAddressSpacePerGuest * (building_ + 1) + memory_bytes_) ||
        !system::StartThread([self = shared_from_this()] { self->Work(); }))
      return;
    building_++;
    threads_++;
  }
}

// A lone run keeps the cores to itself, and its thread builds the next spare afterwards.
void Pool::Restock() {
  StartThreads(live_.size() > 1 && keeps_spares_ ? kRestingSpares : 0);
  presence->is_short_of_spares =
      building_ > 0 && (spares_.size() < kRestingSpares || building_ + 1 >= system::CoreCount());
}

void Pool::WarmUp() {
  const std::lock_guard lock(mutex_);
  keeps_spares_ = true;
  StartThreads(kRestingSpares);
}

void Pool::AwaitWarm() {
  std::unique_lock lock(mutex_);
  while (building_ > 0) changed_.wait_for(lock, std::chrono::milliseconds(1));
}

void Pool::Submit(const std::shared_ptr<Job> &job) {
  const char *refusal = Exhaustion();
  if (refusal == nullptr && !Watchdog::Get().Watch(job)) refusal = kNoThread;
  if (refusal == nullptr) {
    const std::lock_guard lock(mutex_);
    keeps_spares_ = true;
    if (shut_down_) {
      refusal = kClosed;
    } else if (!spares_.empty() && queue_.empty()) {
      live_.insert(job);
      spares_.back()->job = job;
      spares_.back()->wake.notify_one();
      spares_.pop_back();
      Restock();
    } else {
      queue_.push_back(job);
      Restock();
      if (threads_ == 0) refusal = kNoThread;
    }
  }
  if (refusal == nullptr) return;
  job->Stop(CM_STOP_ENGINE, refusal);
  job->Leave();
}

std::shared_ptr<Job> Pool::TakeQueued() {
  if (queue_.empty()) return nullptr;
  auto job = std::move(queue_.front());
  queue_.pop_front();
  live_.insert(job);
  Restock();
  return job;
}

void Pool::Sleep(Spare &spare, std::unique_lock<std::mutex> &lock) {
  const auto woken = [&] { return Called(spare); };
  const AsleepScope asleep;
  if (!spare.wake.wait_for(lock, kExtraSpareLife, woken) && spares_.size() <= kRestingSpares) {
    spare.wake.wait(lock, woken);
  }
}

std::shared_ptr<Job> Pool::AwaitJob() {
  std::unique_lock lock(mutex_);
  building_--;
  if (auto job = TakeQueued()) return job;

  Spare spare;
  spares_.push_back(&spare);
  Restock();
  for (bool more = true; more && !Called(spare) && live_.empty(); lock.lock()) {
    lock.unlock();
    more = preparers_.Rehearse();
  }
  Sleep(spare, lock);
  if (!spare.job) std::erase(spares_, &spare);
  return spare.job;
}

bool Pool::FinishJob(const std::shared_ptr<Job> &job) {
  const std::lock_guard lock(mutex_);
  live_.erase(job);
  // An abandoned thread that came back has lost its priority or its signals for good.
  const bool stays = !job->abandoned() && !shut_down_ &&
                     spares_.size() + building_ < queue_.size() + (keeps_spares_ ? kMaxSpares : 0);
  if (stays) building_++;
  Restock();
  return stays;
}

void Pool::Run(Guest &guest, Job &job) {
  if (const auto program = preparers_.Prepare(job)) guest.Run(job, *program);
}

void Pool::Work() {
  presence->awake_threads++;
  preparers_.WarmUp();
  for (bool stays = true; stays;) {
    std::optional<Guest> guest(std::in_place, platform_, *scripts_, memory_bytes_);
    const auto job = AwaitJob();
    if (!job) break;
    const auto dispose = [&] {
      guest.reset();
      if (job->was_large()) system::ReturnFreeMemory();
    };
    job->Enter();
    if (!job->ended()) Run(*guest, *job);
    // The host starts a suspect again once it has left, and should not hold its memory twice.
    if (job->suspected()) dispose();
    job->Leave();
    stays = FinishJob(job);
    // The host gets its answer before the next spare is built, even when both need the same core.
    if (presence->host.SharesThisCore()) std::this_thread::yield();
    if (guest) dispose();
  }
  presence->awake_threads--;

  std::unique_lock lock(mutex_);
  if (!keeps_spares_ || shut_down_) {
    lock.unlock();
    preparers_.Clear();
    lock.lock();
  }
  threads_--;
  changed_.notify_all();
}

void Pool::Trim() {
  const std::lock_guard lock(mutex_);
  keeps_spares_ = false;
  for (Spare *spare : spares_) spare->wake.notify_one();
}

void Pool::ShutDown() {
  std::unique_lock lock(mutex_);
  if (std::exchange(shut_down_, true)) return;
  for (Spare *spare : spares_) spare->wake.notify_one();
  for (const auto &job : live_) job->Stop(CM_STOP_ABORT, kClosed);
  for (const auto &job : std::exchange(queue_, {})) {
    job->Stop(CM_STOP_ABORT, kClosed);
    job->Leave();
  }
  const auto abandoned = [this] {
    return static_cast<size_t>(
        std::count_if(live_.begin(), live_.end(), [](const auto &job) { return job->abandoned(); }));
  };
  const auto until = std::chrono::steady_clock::now() + kShutDownPatience;
  while (threads_ > abandoned() && std::chrono::steady_clock::now() < until) {
    changed_.wait_for(lock, std::chrono::milliseconds(10));
  }
  lock.unlock();
  preparers_.Clear();
}

}  // namespace codemode
