// A V8 isolate of our own with one context: no Node, no event loop, and a cap on its memory. Whatever goes
// wrong in it ends the job that it is working for, and not the process.
#pragma once

#include <atomic>
#include <memory>

#include "binding/threads/job.h"
#include "v8_compat.h"

namespace codemode {

class Isolate final : node::IsolatePlatformDelegate, v8::ArrayBuffer::Allocator {
 public:
  Isolate(node::MultiIsolatePlatform *platform, size_t memory_bytes);
  ~Isolate() override;
  Isolate(const Isolate &) = delete;
  Isolate &operator=(const Isolate &) = delete;

  // Lets this thread use the isolate and its context.
  class Scope {
   public:
    explicit Scope(Isolate &owner);

   private:
    v8::Locker locker_;
    v8::Isolate::Scope isolate_scope_;
    v8::HandleScope handle_scope_;
    v8::Context::Scope context_scope_;
  };

  // While it lasts, the job's end terminates the isolate, and the isolate's faults end the job.
  class Working {
   public:
    Working(Isolate &owner, Job &job);
    ~Working();
    Working(const Working &) = delete;
    Working &operator=(const Working &) = delete;

   private:
    Isolate &owner_;
  };

  // What V8 has kept of all the isolates that this process has built.
  static uint64_t LeakedBytes();

  v8::Isolate *get() const { return isolate_; }
  v8::Local<v8::Context> context();

  // V8's own foreground work, such as finishing a collection. Inside a Scope.
  void RunDueTasks();
  // Ends the job if an array buffer was refused for good, even though the program caught the error.
  void CheckRefusedBuffer();
  // Its heap has outgrown the cap, so it must not be used again.
  bool spent() const { return spent_; }

 private:
  class Tasks;

  std::shared_ptr<v8::TaskRunner> GetForegroundTaskRunner() override;
  bool IdleTasksEnabled() override { return false; }

  void *Allocate(size_t length) override;
  void *AllocateUninitialized(size_t length) override { return Allocate(length); }
  void Free(void *data, size_t length) override;

  void InstallHandlers();
  void OnHeapFull();
  size_t NearHeapLimit(size_t current_limit);
  // Tells the job if the heap has shrunk, and returns the bytes in use.
  size_t MeasureHeap();
  void AfterCollection(v8::GCType type);

  node::MultiIsolatePlatform *const platform_;
  const size_t memory_bytes_;
  const std::shared_ptr<Tasks> tasks_;
  v8::Isolate *const isolate_;
  v8::Global<v8::Context> context_;
  Job *job_ = nullptr;
  std::atomic<size_t> buffer_bytes_{0};
  size_t live_heap_bytes_ = 0;
  size_t physical_heap_bytes_ = 0;
  bool buffer_refused_ = false;
  bool spent_ = false;
};

}  // namespace codemode
