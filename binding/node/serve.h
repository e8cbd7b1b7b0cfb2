// The whole life of a helper process: the host's frames go straight to the gates, and guests write back. The
// helper's own event loop never turns again.
#pragma once

#include <napi.h>

namespace codemode {

// serve(scripts, memoryBytes, match). Ends the process when the host is gone, or a guest cannot be stopped.
void Serve(const Napi::CallbackInfo &info);

}  // namespace codemode
