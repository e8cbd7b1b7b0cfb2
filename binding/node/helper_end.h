// A helper process as the host's JavaScript sees it: `NativeHelper` in lib/core/addon.ts. It lasts until the
// process has been reaped, at the latest when its Node environment ends.
#pragma once

#include <napi.h>

namespace codemode {

// spawnHelper(command, environment, onFrame, onEnd)
Napi::Value SpawnHelper(const Napi::CallbackInfo &info);

}  // namespace codemode
