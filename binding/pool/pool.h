// The guests' threads. Each builds a spare isolate, waits for a job, runs it, and only after the answer has
// gone out destroys the isolate and builds the next.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "binding/v8/guest.h"
#include "preparers.h"

namespace codemode {

class Pool : public std::enable_shared_from_this<Pool> {
 public:
  Pool(node::MultiIsolatePlatform *platform, std::unique_ptr<Scripts> scripts, size_t memory_bytes);

  // Why this process must run no more guests, or null.
  static const char *Exhaustion();

  // Builds the first spares, and keeps some from now on.
  void WarmUp();
  // Waits until a run would start at once.
  void AwaitWarm();
  void Submit(const std::shared_ptr<Job> &job);
  // Keeps no spares until the next job.
  void Trim();
  // Ends every job, and waits for all threads but the abandoned: V8 may be disposed of next.
  void ShutDown();

 private:
  struct Spare {
    std::condition_variable wake;
    std::shared_ptr<Job> job;
  };

  void Work();
  void Run(Guest &guest, Job &job);
  // Null when the thread is no longer needed.
  std::shared_ptr<Job> AwaitJob();
  // Returns whether the thread is to build another spare.
  bool FinishJob(const std::shared_ptr<Job> &job);
  // These want the lock held.
  bool Called(const Spare &spare) const { return spare.job || !keeps_spares_ || shut_down_; }
  // Until it is called, or has been surplus for long enough.
  void Sleep(Spare &spare, std::unique_lock<std::mutex> &lock);
  void StartThreads(size_t wanted_spares);
  void Restock();
  std::shared_ptr<Job> TakeQueued();

  node::MultiIsolatePlatform *const platform_;
  const std::unique_ptr<Scripts> scripts_;
  const size_t memory_bytes_;
  Preparers preparers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Job>> queue_;
  std::unordered_set<std::shared_ptr<Job>> live_;
  std::vector<Spare *> spares_;
  size_t building_ = 0;
  size_t threads_ = 0;
  bool keeps_spares_ = false;
  bool shut_down_ = false;
};

}  // namespace codemode
