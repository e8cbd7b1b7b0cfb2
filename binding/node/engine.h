// The pool as the host's JavaScript sees it: `NativeEngine` in lib/core/addon.ts. It lasts as long as its
// Node environment, and keeps the loop alive only while a run is under way.
#pragma once

#include <napi.h>

namespace codemode {

// createEngine(scripts, memoryBytes, onFrame)
Napi::Value CreateEngine(const Napi::CallbackInfo &info);

}  // namespace codemode
