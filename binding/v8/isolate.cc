#include "isolate.h"

#include <cstdlib>
#include <map>
#include <mutex>

#include "binding/threads/spin.h"

namespace codemode {
namespace {

std::atomic<uint64_t> leaked_bytes{0};

// V8 cannot go on, and cannot be unwound. Returns only on a thread that is not ours.
void GiveUpThread(cm_stop reason, const char *cause) {
  if (Job::Current() == nullptr) return;
  system::BlockAllSignals();
  Job::Current()->Abandon(reason, cause);
  presence->awake_threads--;
  system::ParkForever();
}

void OnFatalError(const char *message) {
  const std::string_view text(message == nullptr ? "" : message);
  const bool too_large = text.find("invalid size") != std::string_view::npos;
  GiveUpThread(too_large ? CM_STOP_MEMORY : CM_STOP_ENGINE, too_large ? "" : text.data());
  Abandonment::OnFailedCheck(text);
}

}  // namespace

class Isolate::Tasks final : public compat::TaskRunner {
 public:
  Task TakeDue() {
    if (empty_) return nullptr;
    const std::lock_guard lock(mutex_);
    if (by_time_.empty() || by_time_.begin()->first > system::NowNs()) return nullptr;
    Task task = std::move(by_time_.extract(by_time_.begin()).mapped());
    empty_ = by_time_.empty();
    return task;
  }

  // Tasks refer to their isolate, so they must go before it does.
  void Close() {
    std::multimap<uint64_t, Task> dropped;
    const std::lock_guard lock(mutex_);
    closed_ = true;
    dropped.swap(by_time_);
  }

 private:
  void Post(Task task, double delay_seconds) override {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    by_time_.emplace(system::NowNs() + static_cast<uint64_t>(delay_seconds * 1e9), std::move(task));
    empty_ = false;
  }

  std::mutex mutex_;
  std::multimap<uint64_t, Task> by_time_;
  std::atomic<bool> empty_{true};
  bool closed_ = false;
};

Isolate::Isolate(node::MultiIsolatePlatform *platform, size_t memory_bytes)
    : platform_(platform),
      memory_bytes_(memory_bytes),
      tasks_(std::make_shared<Tasks>()),
      isolate_(v8::Isolate::Allocate()) {
  v8::Isolate::CreateParams params;
  params.array_buffer_allocator = this;
  params.allow_atomics_wait = false;
  params.constraints.set_max_old_generation_size_in_bytes(memory_bytes);
  params.constraints.set_max_young_generation_size_in_bytes(cm_young_heap_bytes(memory_bytes));
  platform_->RegisterIsolate(isolate_, this);
  v8::Isolate::Initialize(isolate_, params);
  leaked_bytes += compat::kLeakedPerIsolate;
  isolate_->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
  InstallHandlers();
}

Isolate::~Isolate() {
  context_.Reset();
  tasks_->Close();
  compat::DisposeIsolate(platform_, isolate_);
}

uint64_t Isolate::LeakedBytes() { return leaked_bytes; }

void Isolate::InstallHandlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    compat::OnFailedCheck([](const char *, int, const char *message) { OnFatalError(message); });
  });
  isolate_->SetFatalErrorHandler([](const char *, const char *message) { OnFatalError(message); });
  isolate_->SetOOMErrorHandler(
      [](const char *, const v8::OOMDetails &) { GiveUpThread(CM_STOP_MEMORY, ""); });
  // Node's --abort-on-uncaught-exception is meant for the host's exceptions.
  isolate_->SetAbortOnUncaughtExceptionCallback([](v8::Isolate *) { return false; });
  // Node's --max-old-space-size overrides our constraint. Removing a callback is how V8 lets us lower its
  // limit.
  const v8::NearHeapLimitCallback near_limit = [](void *self, size_t current, size_t) {
    return static_cast<Isolate *>(self)->NearHeapLimit(current);
  };
  isolate_->AddNearHeapLimitCallback(near_limit, this);
  isolate_->RemoveNearHeapLimitCallback(near_limit, memory_bytes_);
  isolate_->AddNearHeapLimitCallback(near_limit, this);
  isolate_->AddGCPrologueCallback(
      [](v8::Isolate *, v8::GCType, v8::GCCallbackFlags, void *self) {
        // A builtin that ignores termination still comes by here if it allocates.
        if (Job::Current() != nullptr && Job::Current()->Overdue()) GiveUpThread(CM_STOP_ENGINE, "");
        static_cast<Isolate *>(self)->MeasureHeap();
      },
      this);
  isolate_->AddGCEpilogueCallback([](v8::Isolate *, v8::GCType type, v8::GCCallbackFlags,
                                     void *self) { static_cast<Isolate *>(self)->AfterCollection(type); },
                                  this);
}

void Isolate::OnHeapFull() {
  spent_ = true;
  if (job_ != nullptr) job_->Stop(CM_STOP_MEMORY);
}

size_t Isolate::NearHeapLimit(size_t current_limit) {
  // The host's flag has made it lower than ours.
  if (current_limit < memory_bytes_) return memory_bytes_;
  OnHeapFull();
  return std::max(current_limit, cm_unwinding_heap_bytes(memory_bytes_));
}

size_t Isolate::MeasureHeap() {
  v8::HeapStatistics heap;
  isolate_->GetHeapStatistics(&heap);
  const size_t before = std::exchange(physical_heap_bytes_, heap.total_physical_size());
  if (job_ != nullptr && physical_heap_bytes_ < before) job_->NoteReleased(before - physical_heap_bytes_);
  return heap.used_heap_size();
}

void Isolate::AfterCollection(v8::GCType type) {
  const size_t used_bytes = MeasureHeap();
  if (type != v8::kGCTypeMarkSweepCompact) return;
  live_heap_bytes_ = used_bytes;
  // One large object can get past V8's own limit.
  if (live_heap_bytes_ > memory_bytes_) OnHeapFull();
}

void *Isolate::Allocate(size_t length) {
  // Tiny typed arrays move off the heap by an allocation whose failure is fatal.
  constexpr size_t kNeverRefused = 64;
  const bool fits = length <= kNeverRefused ||
                    (length <= memory_bytes_ && buffer_bytes_ + live_heap_bytes_ <= memory_bytes_ - length);
  void *data = fits ? calloc(length > 0 ? length : 1, 1) : nullptr;
  if (data != nullptr) {
    buffer_bytes_ += length;
  } else {
    // V8 now collects garbage and tries again. By the time of the interrupt it has either succeeded or
    // thrown.
    isolate_->RequestInterrupt(
        [](v8::Isolate *, void *self) { static_cast<Isolate *>(self)->CheckRefusedBuffer(); }, this);
  }
  if (length > kNeverRefused) buffer_refused_ = data == nullptr;
  return data;
}

void Isolate::Free(void *data, size_t length) {
  buffer_bytes_ -= length;
  free(data);
}

void Isolate::CheckRefusedBuffer() {
  if (buffer_refused_ && job_ != nullptr) job_->Stop(CM_STOP_MEMORY, "in array buffers");
}

std::shared_ptr<v8::TaskRunner> Isolate::GetForegroundTaskRunner() { return tasks_; }

void Isolate::RunDueTasks() {
  while (job_ == nullptr || !job_->ended()) {
    const auto task = tasks_->TakeDue();
    if (!task) return;
    task->Run();
  }
}

v8::Local<v8::Context> Isolate::context() {
  if (context_.IsEmpty()) context_.Reset(isolate_, v8::Context::New(isolate_));
  return context_.Get(isolate_);
}

Isolate::Scope::Scope(Isolate &owner)
    : locker_(owner.isolate_),
      isolate_scope_(owner.isolate_),
      handle_scope_(owner.isolate_),
      context_scope_(owner.context()) {}

Isolate::Working::Working(Isolate &owner, Job &job) : owner_(owner) {
  owner.job_ = &job;
  if (!job.Attach(owner.isolate_)) owner.isolate_->TerminateExecution();
}

Isolate::Working::~Working() {
  owner_.job_->Detach();
  owner_.job_ = nullptr;
  owner_.isolate_->CancelTerminateExecution();
}

}  // namespace codemode
