#include "preparers.h"

#include <array>
#include <chrono>

#include "spin.h"

namespace codemode {
namespace {

// When none has come back for this long, those in use count as stuck and another is built.
constexpr std::chrono::nanoseconds kPatience = std::chrono::milliseconds(25);
constexpr size_t kMaxIdle = 2;
// Holds the syntax tree of the largest program that is allowed by default.
constexpr size_t kMinMemoryBytes = size_t{256} << 20;

}  // namespace

class Preparers::Preparer {
 public:
  Preparer(node::MultiIsolatePlatform *platform, const Script &script, size_t memory_bytes)
      : isolate_(platform, memory_bytes) {
    const Isolate::Scope scope(isolate_);
    v8::Local<v8::Value> value;
    if (script.Evaluate(isolate_.get(), isolate_.context()).ToLocal(&value) && value->IsFunction()) {
      prepare_.Reset(isolate_.get(), value.As<v8::Function>());
      // The first parse compiles most of the parser.
      Call(u"const a: T[] = await f({ b: 1 })\nreturn a.map((c) => `${c.d}`)");
    }
  }

  bool usable() const { return !prepare_.IsEmpty() && !isolate_.spent(); }

  std::optional<PreparedProgram> Prepare(Job &job) {
    std::optional<PreparedProgram> prepared;
    {
      const Isolate::Scope scope(isolate_);
      const Isolate::Working working(isolate_, job);
      isolate_.RunDueTasks();
      if (usable()) prepared = Call(job.program);
    }
    // V8 would otherwise keep a record of every thread that ever came by.
    isolate_.get()->DiscardThreadSpecificMetadata();
    return prepared;
  }

 private:
  std::optional<PreparedProgram> Call(std::u16string_view program) {
    v8::Isolate *isolate = isolate_.get();
    const auto context = isolate_.context();
    const v8::TryCatch caught(isolate);
    v8::Local<v8::Value> source;
    v8::Local<v8::Value> result;
    v8::Local<v8::Value> code;
    v8::Local<v8::Value> facts;
    if (!NewString(isolate, program).ToLocal(&source) ||
        !prepare_.Get(isolate)->Call(context, v8::Undefined(isolate), 1, &source).ToLocal(&result) ||
        !result.As<v8::Object>()->Get(context, NewName(isolate, "code")).ToLocal(&code) ||
        !result.As<v8::Object>()->Get(context, NewName(isolate, "facts")).ToLocal(&facts)) {
      return std::nullopt;
    }
    return PreparedProgram{compat::ToUtf16(isolate, code.As<v8::String>()),
                           compat::ToUtf16(isolate, facts.As<v8::String>())};
  }

  Isolate isolate_;
  v8::Global<v8::Function> prepare_;
};

Preparers::Preparers(node::MultiIsolatePlatform *platform, const Script &script, size_t guest_memory_bytes)
    : platform_(platform), script_(script), memory_bytes_(std::max(guest_memory_bytes, kMinMemoryBytes)) {}

Preparers::~Preparers() = default;

std::unique_ptr<Preparers::Preparer> Preparers::Build(std::unique_lock<std::mutex> &lock) {
  count_++;
  building_ = true;
  lock.unlock();
  auto preparer = std::make_unique<Preparer>(platform_, script_, memory_bytes_);
  lock.lock();
  building_ = false;
  last_progress_ns_ = system::NowNs();
  return preparer;
}

std::unique_ptr<Preparers::Preparer> Preparers::Borrow(const Job &job) {
  std::unique_lock lock(mutex_);
  while (idle_.empty()) {
    if (job.ended()) return nullptr;
    const bool stuck = system::NowNs() - last_progress_ns_ > static_cast<uint64_t>(kPatience.count());
    if (!building_ && (count_ == 0 || stuck)) return Build(lock);
    const AsleepScope asleep;
    returned_.wait_for(lock, kPatience);
  }
  last_progress_ns_ = system::NowNs();
  auto preparer = std::move(idle_.back());
  idle_.pop_back();
  return preparer;
}

void Preparers::GiveBack(std::unique_ptr<Preparer> preparer) {
  {
    const std::lock_guard lock(mutex_);
    if (preparer->usable() && idle_.size() < kMaxIdle) {
      idle_.push_back(std::move(preparer));
    } else {
      count_--;
    }
  }
  returned_.notify_one();
}

std::optional<PreparedProgram> Preparers::Prepare(Job &job) {
  auto preparer = Borrow(job);
  if (!preparer) return std::nullopt;
  auto prepared = preparer->Prepare(job);
  GiveBack(std::move(preparer));
  if (!prepared) job.Stop(CM_STOP_ENGINE, "the program could not be prepared");
  return prepared;
}

void Preparers::WarmUp() {
  std::unique_lock lock(mutex_);
  if (count_ > 0) return;
  auto preparer = Build(lock);
  lock.unlock();
  GiveBack(std::move(preparer));
}

void Preparers::Clear() {
  std::vector<std::unique_ptr<Preparer>> dropped;
  const std::lock_guard lock(mutex_);
  count_ -= idle_.size();
  dropped.swap(idle_);
}

}  // namespace codemode
