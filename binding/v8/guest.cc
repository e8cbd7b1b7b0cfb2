#include "guest.h"

namespace codemode {
namespace {

// Next to the port's slot.
constexpr uint32_t kGuestSlot = 1;
// A short program runs most of its functions, and compiling them on first call would parse each twice.
constexpr size_t kEagerUnits = 8192;

}  // namespace

Guest::Guest(node::MultiIsolatePlatform *platform, const Scripts &scripts, size_t memory_bytes)
    : isolate_(platform, memory_bytes), port_(isolate_, scripts), scope_(isolate_) {
  isolate_.get()->SetData(kGuestSlot, this);
  isolate_.get()->SetPromiseRejectCallback([](v8::PromiseRejectMessage message) {
    const bool handled = message.GetEvent() == v8::kPromiseHandlerAddedAfterReject;
    if (!handled && message.GetEvent() != v8::kPromiseRejectWithNoHandler) return;
    // Only noted here: the stack may have no room for a call.
    v8::Isolate *isolate = v8::Isolate::GetCurrent();
    auto &rejections = static_cast<Guest *>(isolate->GetData(kGuestSlot))->rejections_;
    if (handled && !rejections.empty() && rejections.back().promise == message.GetPromise()) {
      rejections.pop_back();
    } else {
      rejections.push_back({{isolate, message.GetPromise()}, handled});
    }
  });
  installed_ = Install(scripts, memory_bytes);
}

bool Guest::Install(const Scripts &scripts, size_t memory_bytes) {
  static constexpr std::array<const char *, kMethodCount> kNames{"load", "failToCompile", "rejected",
                                                                 "handled", "step"};
  v8::Isolate *isolate = isolate_.get();
  const v8::HandleScope handles(isolate);
  const auto context = isolate_.context();
  const auto options = v8::Object::New(isolate);
  options->Set(context, NewName(isolate, "engine"), NewName(isolate, "v8")).Check();
  options
      ->Set(context, NewName(isolate, "memoryBytes"),
            v8::Number::New(isolate, static_cast<double>(memory_bytes)))
      .Check();

  v8::Local<v8::Value> install;
  v8::Local<v8::Value> runtime;
  std::array<v8::Local<v8::Value>, 2> arguments{{{}, options}};
  if (!port_.Create().ToLocal(arguments.data()) ||
      !scripts.runtime.Evaluate(isolate, context).ToLocal(&install) || !install->IsFunction() ||
      !install.As<v8::Function>()
           ->Call(context, v8::Undefined(isolate), 2, arguments.data())
           .ToLocal(&runtime) ||
      !runtime->IsObject()) {
    return false;
  }
  file_name_.Reset(isolate, NewName(isolate, "program.ts"));
  runtime_.Reset(isolate, runtime.As<v8::Object>());
  for (size_t method = 0; method < kMethodCount; method++) {
    methods_[method].Reset(isolate, FunctionOf(isolate, runtime.As<v8::Object>(), kNames[method]));
    if (methods_[method].IsEmpty()) return false;
  }
  return true;
}

v8::MaybeLocal<v8::Value> Guest::Call(Method method, std::initializer_list<v8::Local<v8::Value>> arguments) {
  if (job_->ended()) return {};
  v8::Isolate *isolate = isolate_.get();
  const v8::TryCatch caught(isolate);
  const auto result = methods_[method].Get(isolate)->Call(
      isolate_.context(), runtime_.Get(isolate), static_cast<int>(arguments.size()),
      const_cast<v8::Local<v8::Value> *>(arguments.begin()));
  if (result.IsEmpty())
    job_->Stop(CM_STOP_ENGINE, "the program broke the runtime around it. Leave the builtins as they are.");
  return result;
}

void Guest::Start(const PreparedProgram &program) {
  v8::Isolate *isolate = isolate_.get();
  const v8::HandleScope handles(isolate);
  const auto context = isolate_.context();
  const v8::TryCatch caught(isolate);
  v8::Local<v8::String> code;
  v8::Local<v8::String> facts;
  if (!NewString(isolate, program.code).ToLocal(&code) ||
      !NewString(isolate, program.facts).ToLocal(&facts)) {
    job_->Stop(CM_STOP_MEMORY);
    return;
  }
  v8::ScriptCompiler::Source source(code, compat::Origin(isolate, file_name_.Get(isolate)));
  v8::Local<v8::Script> script;
  v8::Local<v8::Value> function;
  const auto options = program.code.size() <= kEagerUnits ? v8::ScriptCompiler::kEagerCompile
                                                          : v8::ScriptCompiler::kNoCompileOptions;
  if (v8::ScriptCompiler::Compile(context, &source, options).ToLocal(&script) &&
      script->Run(context).ToLocal(&function)) {
    Call(kLoad, {function, facts});
  } else if (!job_->ended()) {
    const auto message = caught.Message();
    const int line = message.IsEmpty() ? 0 : message->GetLineNumber(context).FromMaybe(0);
    const int column = message.IsEmpty() ? 0 : message->GetStartColumn() + 1;
    Call(kFailToCompile,
         {caught.Exception(), v8::Integer::New(isolate, line), v8::Integer::New(isolate, column), facts});
  }
}

void Guest::ReportRejections() {
  for (const Rejection &rejection : std::exchange(rejections_, {})) {
    const v8::HandleScope handles(isolate_.get());
    const auto promise = rejection.promise.Get(isolate_.get());
    Call(rejection.handled ? kHandled : kRejected, {promise, promise->Result()});
  }
}

bool Guest::Step() {
  const v8::HandleScope handles(isolate_.get());
  isolate_.RunDueTasks();
  if (job_->ended()) return false;
  isolate_.get()->PerformMicrotaskCheckpoint();
  isolate_.CheckRefusedBuffer();
  ReportRejections();
  v8::Local<v8::Value> goes_on;
  return Call(kStep, {}).ToLocal(&goes_on) && goes_on->IsTrue();
}

void Guest::Run(Job &job, const PreparedProgram &program) {
  if (!installed_) job.Stop(CM_STOP_ENGINE, "the guest runtime could not be installed");
  const Isolate::Working working(isolate_, job);
  job_ = &job;
  port_.Serve(job);
  if (!job.ended()) Start(program);
  while (!job.ended()) {
    const uint32_t seen = job.host_frames();
    if (!Step()) job.WaitForHost(seen);
  }
}

}  // namespace codemode
