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
  // The process is about to dispose of V8, under any such thread that still runs.
  static void FreezeAll();
  // From V8 13, disposing of V8 fails a CHECK while any isolate is left. Node has nothing more to do by then,
  // so this exits in its place, with the code that the main thread noted.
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
