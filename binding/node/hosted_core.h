// A run, or a gate with no guest beside it, on the host's own thread: `NativeCore` in lib/core/addon.ts.
#pragma once

#include <napi.h>

#include "binding/threads/job.h"
#include "run/run.h"

namespace codemode {

class HostedCore : public Napi::ObjectWrap<HostedCore> {
 public:
  static Napi::Function Class(Napi::Env env);
  explicit HostedCore(const Napi::CallbackInfo &info);

 private:
  Napi::Value Feed(const Napi::CallbackInfo &info);
  Napi::Value NextEvent(const Napi::CallbackInfo &info);
  Napi::Value Check(const Napi::CallbackInfo &info);
  Napi::Value TextCap(const Napi::CallbackInfo &info);
  void Free(const Napi::CallbackInfo &info);

  size_t TextCapOf(uint32_t type) const;
  // Hands the listener the frames that have gathered, unless a caller further up is doing so. Gives `result`.
  Napi::Value Drain(Napi::Value listener, Napi::Value result);

  SharedCatalog catalog_;
  std::string frames_;
  bool draining_ = false;
  std::unique_ptr<cm_run, void (*)(cm_run *)> run_{nullptr, cm_run_free};
  std::unique_ptr<cm_gate, void (*)(cm_gate *)> gate_{nullptr, cm_gate_free};
};

}  // namespace codemode
