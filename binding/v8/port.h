// The functions through which the guest runtime reaches the core: `GuestPort` in
// lib/realms/guest/contract.ts.
#pragma once

#include "isolate.h"
#include "patterns.h"
#include "script.h"

namespace codemode {

class Port {
 public:
  Port(Isolate &isolate, const Scripts &scripts);
  Port(const Port &) = delete;
  Port &operator=(const Port &) = delete;

  // The object for the runtime, in the current context. Empty on failure.
  v8::MaybeLocal<v8::Object> Create();
  void Serve(Job &job) { job_ = &job; }

 private:
  using Info = const v8::FunctionCallbackInfo<v8::Value> &;

  void Send(Info info);
  void HasRoomForLogs(Info info);
  void NextEvent(Info info);
  void HasTool(Info info);
  void ToolNames(Info info);
  void Load(Info info);
  void Now(Info info);

  template <void (Port::*kMethod)(Info)>
  static void Dispatch(Info info);

  Isolate &isolate_;
  const Scripts &scripts_;
  Patterns patterns_;
  const cm_engine engine_;
  Job *job_ = nullptr;
};

}  // namespace codemode
