#include "hosted_gate.h"

#include <limits>

#include "host_values.h"

namespace codemode {

Napi::Function HostedGate::Class(Napi::Env env) {
  return DefineClass(
      env, "HostedGate",
      {InstanceMethod<&HostedGate::Feed>("feed"), InstanceMethod<&HostedGate::NextEvent>("nextEvent"),
       InstanceMethod<&HostedGate::Check>("check"), InstanceMethod<&HostedGate::TextCap>("textCap"),
       InstanceMethod<&HostedGate::Free>("free")});
}

HostedGate::HostedGate(const Napi::CallbackInfo &info) : ObjectWrap(info), catalog_(UnwrapCatalog(info[0])) {
  const cm_settings settings = SettingsOf(info[1]);
  const cm_carrier carrier = outbox_.Carrier();
  gate_.reset(cm_gate_new(&carrier, catalog_.get(), &settings));
  if (!gate_) throw Napi::Error::New(info.Env(), "Out of memory");
}

size_t HostedGate::TextCapOf(uint32_t type) const { return gate_ ? cm_gate_text_cap(gate_.get(), type) : 0; }

Napi::Value HostedGate::Feed(const Napi::CallbackInfo &info) {
  WithFrame(info, 0, TextCapOf(info[0].As<Napi::Number>()), [&](const cm_frame &frame) {
    if (gate_) cm_gate_feed(gate_.get(), &frame, HostMatcher(info[5].As<Napi::Function>()).engine());
  });
  return outbox_.Drain(info[4], info.Env().Undefined());
}

Napi::Value HostedGate::NextEvent(const Napi::CallbackInfo &info) {
  const HostMatcher matcher(info[1].As<Napi::Function>());
  cm_frame event{};
  if (!gate_ || !cm_gate_next_event(gate_.get(), matcher.engine(), &event))
    return outbox_.Drain(info[0], info.Env().Undefined());
  auto frame = Napi::Object::New(info.Env());
  frame.Set("type", event.type);
  frame.Set("id", event.id);
  frame.Set("detail", event.detail);
  frame.Set("text", Napi::String::New(info.Env(), event.text.data, event.text.length));
  return outbox_.Drain(info[0], frame);
}

Napi::Value HostedGate::Check(const Napi::CallbackInfo &info) {
  constexpr double kMaxCpuMs = 1e12;
  const double cpu_ms = std::min(kMaxCpuMs, std::max(0.0, info[0].As<Napi::Number>().DoubleValue()));
  const uint64_t now_ns = system::NowNs();
  const uint64_t due_ns = gate_ ? cm_gate_check(gate_.get(), static_cast<uint64_t>(cpu_ms * 1e6)) : CM_NEVER;
  const double wait_ms = due_ns == CM_NEVER ? std::numeric_limits<double>::infinity()
                                            : static_cast<double>(due_ns - now_ns) / 1e6;
  return outbox_.Drain(info[1], Napi::Number::New(info.Env(), wait_ms));
}

Napi::Value HostedGate::TextCap(const Napi::CallbackInfo &info) {
  return Napi::Number::New(info.Env(), static_cast<double>(TextCapOf(info[0].As<Napi::Number>())));
}

void HostedGate::Free(const Napi::CallbackInfo &) {
  gate_.reset();
  catalog_.reset();
  outbox_.Close();
}

}  // namespace codemode
