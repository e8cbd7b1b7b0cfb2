// process.exit() runs no cleanup hook, and takes V8's platform away from under any thread that still uses it.
#pragma once

#include <functional>

namespace codemode {

// Calls `on_exit` when the current Node environment ends, however it ends.
void OnExit(std::function<void()> on_exit);

}  // namespace codemode
