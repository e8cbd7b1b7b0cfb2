#include "exit_hook.h"

#include <node.h>

#include <memory>
#include <string_view>

namespace codemode {
namespace {

struct Hook {
  v8::Isolate *isolate;
  node::Environment *environment;
  std::function<void()> on_exit;
};

bool IsInProcessKill(v8::Isolate *isolate) {
  const v8::HandleScope handles(isolate);
  const auto stack = v8::StackTrace::CurrentStackTrace(isolate, 1);
  if (stack->GetFrameCount() == 0) return false;
  const v8::String::Utf8Value name(isolate, stack->GetFrame(isolate, 0)->GetFunctionName());
  return *name != nullptr && std::string_view(*name) == "kill";
}

void RunHook(void *argument);

void Register(v8::Isolate *, void *hook) {
  node::AtExit(static_cast<Hook *>(hook)->environment, RunHook, hook);
}

void RunHook(void *argument) {
  std::unique_ptr<Hook> hook(static_cast<Hook *>(argument));
  v8::Isolate *isolate = hook->isolate;
  // Node also runs its hooks when a process signals itself, as on Ctrl-Z, and then forgets them. A signal
  // that does end the process needs no hook.
  if (IsInProcessKill(isolate)) {
    isolate->RequestInterrupt(Register, hook.release());
  } else {
    hook->on_exit();
  }
}

}  // namespace

void OnExit(std::function<void()> on_exit) {
  v8::Isolate *isolate = v8::Isolate::GetCurrent();
  Register(isolate,
           new Hook{isolate, node::GetCurrentEnvironment(isolate->GetCurrentContext()), std::move(on_exit)});
}

}  // namespace codemode
