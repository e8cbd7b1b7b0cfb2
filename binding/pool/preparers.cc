#include "preparers.h"

#include <algorithm>
#include <chrono>

#include "binding/threads/spin.h"

namespace codemode {
namespace {

// When none has come back for this long, and each in use has had some of a core, they count as stuck and
// another is built. A thread that is merely waiting for a core is not stuck, and building would take one from
// it.
constexpr std::chrono::nanoseconds kPatience = std::chrono::milliseconds(25);
constexpr uint64_t kStuckCpuNs = 5000000;
constexpr size_t kMaxIdle = 2;
// Holds the syntax tree of the largest program that is allowed by default.
constexpr size_t kMinMemoryBytes = size_t{256} << 20;

// The first parse compiles the parser, and V8 needs some more before it runs at a good speed.
constexpr unsigned kRehearsals = 24;
constexpr std::u16string_view kRehearsal =
    uR"(interface Row { id: string; n?: number }
const { rows } = await external_list({ limit: 5, tags: ['a'] }) // note
const sum = (all: number[]): number => all.reduce((a, b) => a + b, 0)
const seen = new Map<string, Row[]>()
for (const row of rows as Row[]) if (row.n! > 1 && !seen.has(row.id)) seen.set(row.id, [...rows])
try { console.log(`${seen.size}`) } catch (error) { throw error }
return await Promise.all(rows.map(async ({ id }) => ({ id, n: id ? sum((await external_get({ id }))?.n ?? []) : null }))))";

}  // namespace

class Preparers::Preparer {
 public:
  Preparer(node::MultiIsolatePlatform *platform, const Script &script, size_t memory_bytes)
      : isolate_(platform, memory_bytes) {
    const Isolate::Scope scope(isolate_);
    v8::Local<v8::Value> value;
    if (script.Evaluate(isolate_.get(), isolate_.context()).ToLocal(&value) && value->IsFunction()) {
      prepare_.Reset(isolate_.get(), value.As<v8::Function>());
    }
  }

  bool usable() const { return !prepare_.IsEmpty() && !isolate_.spent(); }
  bool practised() const { return calls_ >= kRehearsals; }

  void Rehearse() {
    {
      const Isolate::Scope scope(isolate_);
      isolate_.RunDueTasks();
      Call(kRehearsal);
    }
    isolate_.get()->DiscardThreadSpecificMetadata();
  }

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
    if (!practised()) calls_++;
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
  unsigned calls_ = 0;
};

Preparers::Preparers(node::MultiIsolatePlatform *platform, const Script &script, size_t guest_memory_bytes)
    : platform_(platform), script_(script), memory_bytes_(std::max(guest_memory_bytes, kMinMemoryBytes)) {}

Preparers::~Preparers() = default;

void Preparers::Build(std::unique_lock<std::mutex> &lock) {
  building_ = true;
  lock.unlock();
  auto preparer = std::make_unique<Preparer>(platform_, script_, memory_bytes_);
  lock.lock();
  building_ = false;
  idle_.push_back(std::move(preparer));
}

bool Preparers::AllStuck() const {
  if (system::NowNs() - last_progress_ns_ <= static_cast<uint64_t>(kPatience.count())) return false;
  return std::all_of(borrowers_.begin(), borrowers_.end(), [](Job *job) {
    return job != nullptr && (job->ended() || job->UsedCpuNs() > kStuckCpuNs);
  });
}

std::unique_ptr<Preparers::Preparer> Preparers::TakeIdle(Job *job) {
  last_progress_ns_ = system::NowNs();
  borrowers_.push_back(job);
  auto preparer = std::move(idle_.back());
  idle_.pop_back();
  return preparer;
}

std::unique_ptr<Preparers::Preparer> Preparers::Borrow(Job &job) {
  std::unique_lock lock(mutex_);
  while (idle_.empty()) {
    if (job.ended()) return nullptr;
    if (!building_ && (borrowers_.empty() || AllStuck())) {
      Build(lock);
    } else {
      const AsleepScope asleep;
      returned_.wait_for(lock, kPatience);
    }
  }
  return TakeIdle(&job);
}

void Preparers::GiveBack(std::unique_ptr<Preparer> preparer, Job *job) {
  {
    const std::lock_guard lock(mutex_);
    borrowers_.erase(std::find(borrowers_.begin(), borrowers_.end(), job));
    if (preparer->usable() && idle_.size() < kMaxIdle) idle_.push_back(std::move(preparer));
  }
  returned_.notify_one();
}

std::optional<PreparedProgram> Preparers::Prepare(Job &job) {
  auto preparer = Borrow(job);
  if (!preparer) return std::nullopt;
  auto prepared = preparer->Prepare(job);
  GiveBack(std::move(preparer), &job);
  if (!prepared) job.Stop(CM_STOP_ENGINE, "the program could not be prepared");
  return prepared;
}

void Preparers::WarmUp() {
  std::unique_lock lock(mutex_);
  if (building_ || !idle_.empty() || !borrowers_.empty()) return;
  Build(lock);
  returned_.notify_one();
}

bool Preparers::Rehearse() {
  std::unique_lock lock(mutex_);
  if (idle_.empty() || !idle_.back()->usable() || idle_.back()->practised()) return false;
  auto preparer = TakeIdle(nullptr);
  lock.unlock();
  preparer->Rehearse();
  GiveBack(std::move(preparer), nullptr);
  return true;
}

void Preparers::Clear() {
  std::vector<std::unique_ptr<Preparer>> dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(idle_);
}

}  // namespace codemode
