#include "hosted_run.h"

#include <limits>

#include "binding/threads/text.h"
#include "host_values.h"

namespace codemode {

Napi::Function HostedRun::Class(Napi::Env env) {
  return DefineClass(
      env, "HostedRun",
      {InstanceMethod<&HostedRun::Feed>("feed"), InstanceMethod<&HostedRun::NextReply>("nextReply"),
       InstanceMethod<&HostedRun::Check>("check"), InstanceMethod<&HostedRun::TextCap>("textCap"),
       InstanceMethod<&HostedRun::Drain>("drain"), InstanceMethod<&HostedRun::Free>("free")});
}

HostedRun::HostedRun(const Napi::CallbackInfo &info) : ObjectWrap(info), catalog_(UnwrapCatalog(info[0])) {
  const cm_settings settings = SettingsOf(info[1]);
  const cm_carrier carrier{
      .allocator = &cm_system_allocator,
      .now_ns = [](void *) { return system::NowNs(); },
      .emit = [](void *frames,
                 const cm_frame *frame) { AppendFrame(*static_cast<std::string *>(frames), *frame); },
      .lock = nullptr,
      .unlock = nullptr,
      .context = &frames_,
  };
  run_.reset(cm_run_new(&carrier, catalog_.get(), &settings));
  if (!run_) throw Napi::Error::New(info.Env(), "Out of memory");
}

void HostedRun::Feed(const Napi::CallbackInfo &info) {
  if (!run_) return;
  const HostMatcher matcher(info[4].As<Napi::Function>());
  WithFrame(info, 0, run_.get(),
            [&](const cm_frame &frame) { cm_run_feed(run_.get(), &frame, matcher.engine()); });
}

Napi::Value HostedRun::NextReply(const Napi::CallbackInfo &info) {
  const HostMatcher matcher(info[0].As<Napi::Function>());
  cm_frame reply{};
  if (!run_ || !cm_run_next_reply(run_.get(), matcher.engine(), &reply)) return info.Env().Undefined();
  auto frame = Napi::Object::New(info.Env());
  frame.Set("type", reply.type);
  frame.Set("id", reply.id);
  frame.Set("detail", reply.detail);
  frame.Set("text", Napi::String::New(info.Env(), reply.text.data, reply.text.length));
  return frame;
}

Napi::Value HostedRun::Check(const Napi::CallbackInfo &info) {
  constexpr double kMaxCpuMs = 1e12;
  const double cpu_ms = std::min(kMaxCpuMs, std::max(0.0, info[0].As<Napi::Number>().DoubleValue()));
  const uint64_t now_ns = system::NowNs();
  const uint64_t due_ns = run_ ? cm_run_check(run_.get(), static_cast<uint64_t>(cpu_ms * 1e6)) : CM_NEVER;
  return Napi::Number::New(info.Env(), due_ns == CM_NEVER ? std::numeric_limits<double>::infinity()
                                                          : static_cast<double>(due_ns - now_ns) / 1e6);
}

Napi::Value HostedRun::TextCap(const Napi::CallbackInfo &info) {
  const size_t cap = run_ ? cm_run_text_cap(run_.get(), info[0].As<Napi::Number>()) : 0;
  return Napi::Number::New(info.Env(), static_cast<double>(cap));
}

void HostedRun::Drain(const Napi::CallbackInfo &info) {
  // The callback may feed the run, which adds frames.
  while (!frames_.empty()) {
    const std::string batch = std::exchange(frames_, {});
    cm_frame frame{};
    for (cm_text rest = TextOf(batch); run_ && cm_frame_read(&rest, &frame);) {
      if (!CallWithFrame(info.Env(), info[0], frame)) return;
    }
  }
}

void HostedRun::Free(const Napi::CallbackInfo &) {
  run_.reset();
  catalog_.reset();
}

}  // namespace codemode
