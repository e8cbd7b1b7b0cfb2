// The whole life of a helper process: frames from the parent's socket go straight to the core, and the
// guest's thread writes back. No JavaScript of the helper's own runs after this starts.
#pragma once

#include <napi.h>

namespace codemode {

// serve(scripts, memoryBytes, socket). Ends the process when the socket closes, as it does when the parent
// dies.
void Serve(const Napi::CallbackInfo &info);

}  // namespace codemode
