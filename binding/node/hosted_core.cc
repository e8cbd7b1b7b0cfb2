#include "hosted_core.h"

#include <limits>

#include "binding/threads/text.h"
#include "host_values.h"

namespace codemode {

Napi::Function HostedCore::Class(Napi::Env env) {
  return DefineClass(
      env, "HostedCore",
      {InstanceMethod<&HostedCore::Feed>("feed"), InstanceMethod<&HostedCore::NextEvent>("nextEvent"),
       InstanceMethod<&HostedCore::Check>("check"), InstanceMethod<&HostedCore::TextCap>("textCap"),
       InstanceMethod<&HostedCore::Free>("free")});
}

HostedCore::HostedCore(const Napi::CallbackInfo &info) : ObjectWrap(info), catalog_(UnwrapCatalog(info[1])) {
  const cm_settings settings = SettingsOf(info[2]);
  const cm_carrier carrier{
      .allocator = &cm_system_allocator,
      .now_ns = [](void *) { return system::NowNs(); },
      .emit = [](void *frames,
                 const cm_frame *frame) { AppendFrame(*static_cast<std::string *>(frames), *frame); },
      .lock = nullptr,
      .unlock = nullptr,
      .context = &frames_,
  };
  if (info[0].As<Napi::Boolean>()) {
    gate_.reset(cm_gate_new(&carrier, catalog_.get(), &settings));
  } else {
    run_.reset(cm_run_new(&carrier, catalog_.get(), &settings));
  }
  if (!run_ && !gate_) throw Napi::Error::New(info.Env(), "Out of memory");
}

size_t HostedCore::TextCapOf(uint32_t type) const {
  return run_ ? cm_run_text_cap(run_.get(), type) : gate_ ? cm_gate_text_cap(gate_.get(), type) : 0;
}

Napi::Value HostedCore::Feed(const Napi::CallbackInfo &info) {
  cm_start answer = CM_START_NEVER;
  WithFrame(info, 0, TextCapOf(info[0].As<Napi::Number>()), [&](const cm_frame &frame) {
    if (run_) answer = cm_run_feed(run_.get(), &frame);
    if (gate_) cm_gate_feed(gate_.get(), &frame, HostMatcher(info[5].As<Napi::Function>()).engine());
  });
  return Drain(info[4], Napi::Number::New(info.Env(), answer));
}

Napi::Value HostedCore::NextEvent(const Napi::CallbackInfo &info) {
  const HostMatcher matcher(info[1].As<Napi::Function>());
  cm_frame event{};
  if (!gate_ || !cm_gate_next_event(gate_.get(), matcher.engine(), &event))
    return Drain(info[0], info.Env().Undefined());
  auto frame = Napi::Object::New(info.Env());
  frame.Set("type", event.type);
  frame.Set("id", event.id);
  frame.Set("detail", event.detail);
  frame.Set("text", Napi::String::New(info.Env(), event.text.data, event.text.length));
  return Drain(info[0], frame);
}

Napi::Value HostedCore::Check(const Napi::CallbackInfo &info) {
  constexpr double kMaxCpuMs = 1e12;
  const double cpu_ms = std::min(kMaxCpuMs, std::max(0.0, info[0].As<Napi::Number>().DoubleValue()));
  const uint64_t now_ns = system::NowNs();
  const uint64_t due_ns = gate_ ? cm_gate_check(gate_.get(), static_cast<uint64_t>(cpu_ms * 1e6)) : CM_NEVER;
  const double wait_ms = due_ns == CM_NEVER ? std::numeric_limits<double>::infinity()
                                            : static_cast<double>(due_ns - now_ns) / 1e6;
  return Drain(info[1], Napi::Number::New(info.Env(), wait_ms));
}

Napi::Value HostedCore::TextCap(const Napi::CallbackInfo &info) {
  return Napi::Number::New(info.Env(), static_cast<double>(TextCapOf(info[0].As<Napi::Number>())));
}

Napi::Value HostedCore::Drain(Napi::Value listener, Napi::Value result) {
  if (std::exchange(draining_, true)) return result;
  bool called = true;
  // The listener may feed the core, which adds frames, or free it.
  while (called && !frames_.empty()) {
    const std::string batch = std::exchange(frames_, {});
    cm_frame frame{};
    for (cm_text rest = TextOf(batch); called && catalog_ && cm_frame_read(&rest, &frame);)
      called = CallWithFrame(listener.Env(), listener, frame);
  }
  draining_ = false;
  return called ? result : Napi::Value();
}

void HostedCore::Free(const Napi::CallbackInfo &) {
  run_.reset();
  gate_.reset();
  catalog_.reset();
}

}  // namespace codemode
