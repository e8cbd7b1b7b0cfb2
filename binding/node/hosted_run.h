// A run's core on the host's own thread, with no guest beside it: `NativeRun` in lib/core/addon.ts.
#pragma once

#include <napi.h>

#include "binding/threads/job.h"

namespace codemode {

class HostedRun : public Napi::ObjectWrap<HostedRun> {
 public:
  static Napi::Function Class(Napi::Env env);
  explicit HostedRun(const Napi::CallbackInfo &info);

 private:
  void Feed(const Napi::CallbackInfo &info);
  Napi::Value NextReply(const Napi::CallbackInfo &info);
  Napi::Value Check(const Napi::CallbackInfo &info);
  Napi::Value TextCap(const Napi::CallbackInfo &info);
  void Drain(const Napi::CallbackInfo &info);
  void Free(const Napi::CallbackInfo &info);

  SharedCatalog catalog_;
  std::string frames_;
  std::unique_ptr<cm_run, void (*)(cm_run *)> run_{nullptr, cm_run_free};
};

}  // namespace codemode
