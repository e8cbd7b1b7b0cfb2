// A guest thread that could not be stopped. For as long as this object lasts, the thread counts against the
// process's cap and gets next to no CPU, and the process can exit without it.
#pragma once

#include <ctime>
#include <optional>
#include <string_view>

#include "system.h"

namespace codemode {

class Abandonment {
 public:
  // Any thread.
  Abandonment(const system::Thread &thread, uint64_t kept_bytes);
  // The abandoned thread itself, if it ever comes back.
  ~Abandonment();
  Abandonment(const Abandonment &) = delete;
  Abandonment &operator=(const Abandonment &) = delete;

  // Whether the process has given up too many threads to run more guests.
  static bool TooMany();
  // Node is about to dispose of V8. That would crash under a lost thread, or under a collection that it began
  // on V8's workers, and stopping the thread could leave a lock held. So this exits in Node's place, if it
  // must.
  static void BeforeProcessExit();
  // From V8 13, disposing of V8 fails a CHECK while any isolate is left. That is all the notice we get when
  // only a Worker used the addon.
  static void OnFailedCheck(std::string_view message);
  static void NoteExitCode(int code);

 private:
  bool Throttle(const system::Thread &thread);

  const uint64_t kept_bytes_;
#ifdef __linux__
  std::optional<timer_t> timer_;
#endif
};

}  // namespace codemode
