// A run of the core, with each function of csrc/run/run.h as a method: `NativeRun` in lib/core/addon.ts.
#pragma once

#include <napi.h>

#include "binding/threads/job.h"
#include "outbox.h"

namespace codemode {

class HostedRun : public Napi::ObjectWrap<HostedRun> {
 public:
  static Napi::Function Class(Napi::Env env);
  explicit HostedRun(const Napi::CallbackInfo &info);

  // Its events go to `route` in place of the listener. Does nothing to a run of the WebAssembly core.
  static void RouteEvents(Napi::Value run, Outbox::Route route);

 private:
  template <auto Function>
  static PropertyDescriptor Method(const char *name);
  template <auto Function>
  Napi::Value Call(const Napi::CallbackInfo &info);
  void Free(const Napi::CallbackInfo &info);

  SharedCatalog catalog_;
  Outbox outbox_;
  // Weak, or a run that nobody frees could never be collected.
  Napi::FunctionReference listener_;
  std::unique_ptr<cm_run, void (*)(cm_run *)> run_{nullptr, cm_run_free};
};

}  // namespace codemode
