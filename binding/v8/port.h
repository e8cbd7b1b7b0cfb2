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
  const cm_engine *engine() const { return &engine_; }

 private:
  using Info = const v8::FunctionCallbackInfo<v8::Value> &;

  // Sends `text`, after `name` and a line break if there is a name.
  void Feed(uint32_t type, uint32_t id, uint32_t detail, v8::Local<v8::Value> text,
            v8::Local<v8::Value> name = {});

  void Call(Info info);
  void Log(Info info);
  void Warn(Info info) { Feed(CM_FRAME_GUEST_WARN, 0, 0, info[0]); }
  void Succeed(Info info) { Feed(CM_FRAME_GUEST_RESULT, 0, 0, info[0]); }
  void Fail(Info info) { Feed(CM_FRAME_GUEST_ERROR, 0, 0, info[0]); }
  void Stop(Info info);
  void HasTool(Info info);
  void ToolNames(Info info);
  void Load(Info info);
  void Now(Info info);
  void Random(Info info);

  template <void (Port::*kMethod)(Info)>
  static void Dispatch(Info info);

  Isolate &isolate_;
  const Scripts &scripts_;
  Patterns patterns_;
  const cm_engine engine_;
  Job *job_ = nullptr;
};

}  // namespace codemode
