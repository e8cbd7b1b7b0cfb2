// Long-lived isolates that hold the full parser. A run's own thread borrows one, so preparing costs no thread
// hop, and the run's end terminates it like a guest. Programs are only text here: none ever runs in a
// preparer.
#pragma once

#include <condition_variable>
#include <optional>
#include <vector>

#include "binding/v8/isolate.h"
#include "binding/v8/prepared.h"
#include "binding/v8/script.h"

namespace codemode {

class Preparers {
 public:
  Preparers(node::MultiIsolatePlatform *platform, const Script &script, size_t guest_memory_bytes);
  ~Preparers();

  // Empty when the job has ended instead. Any of the pool's threads.
  std::optional<PreparedProgram> Prepare(Job &job);
  // Builds the first one ahead of time.
  void WarmUp();
  // Has a new one prepare a sample program. False when none needs to.
  bool Rehearse();
  // Disposes of those that are not in use.
  void Clear();

 private:
  class Preparer;

  std::unique_ptr<Preparer> Borrow(Job &job);
  void GiveBack(std::unique_ptr<Preparer> preparer, Job *job);
  // These want the lock held.
  void Build(std::unique_lock<std::mutex> &lock);
  std::unique_ptr<Preparer> TakeIdle(Job *job);
  bool AllStuck() const;

  node::MultiIsolatePlatform *const platform_;
  const Script &script_;
  const size_t memory_bytes_;

  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Preparer>> idle_;
  std::vector<Job *> borrowers_;  // null for a rehearsal
  bool building_ = false;
  uint64_t last_progress_ns_ = 0;
};

}  // namespace codemode
