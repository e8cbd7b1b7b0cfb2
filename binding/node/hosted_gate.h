// A gate with no guest beside it, on the host's own thread: `NativeGate` in lib/core/addon.ts.
#pragma once

#include <napi.h>

#include "binding/threads/job.h"
#include "outbox.h"

namespace codemode {

class HostedGate : public Napi::ObjectWrap<HostedGate> {
 public:
  static Napi::Function Class(Napi::Env env);
  explicit HostedGate(const Napi::CallbackInfo &info);

 private:
  Napi::Value Feed(const Napi::CallbackInfo &info);
  Napi::Value NextEvent(const Napi::CallbackInfo &info);
  Napi::Value Check(const Napi::CallbackInfo &info);
  Napi::Value TextCap(const Napi::CallbackInfo &info);
  void Free(const Napi::CallbackInfo &info);

  size_t TextCapOf(uint32_t type) const;

  SharedCatalog catalog_;
  Outbox outbox_;
  std::unique_ptr<cm_gate, void (*)(cm_gate *)> gate_{nullptr, cm_gate_free};
};

}  // namespace codemode
