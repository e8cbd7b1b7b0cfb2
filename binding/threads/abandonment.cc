#include "abandonment.h"

#include <unistd.h>
#include <uv.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/containment.h"

namespace codemode {
namespace {

std::atomic<size_t> thread_count{0};
std::atomic<uint64_t> memory_bytes{0};
// A thread that has come back may still be disposing of its isolate, so this is never reset.
std::atomic<bool> ever_abandoned{false};
constexpr int kUnknown = -1;
std::atomic<int> exit_code{kUnknown};

// Without the static destructors, which free what V8's threads still use.
[[noreturn]] void ExitAtOnce(int code) {
  uv_tty_reset_mode();
  fflush(nullptr);
  _exit(code);
}

#ifdef __linux__
// The thread is slowed and not stopped, because it may be interrupted with a lock in its hand. A low priority
// would not do: it still burns an idle core, and a container's quota.
constexpr timespec kNap{0, 50000000};
constexpr itimerspec kNextNap{{0, 0}, {0, 1000000}};

void Nap(int, siginfo_t *info, void *) {
  if (info->si_code != SI_TIMER) return;
  const int saved_errno = errno;
  nanosleep(&kNap, nullptr);
  // The timer is deleted on this same thread, which takes no signal from then on.
  timer_settime(*static_cast<timer_t *>(info->si_value.sival_ptr), 0, &kNextNap, nullptr);
  errno = saved_errno;
}

// False when the application has its own use for the signal.
bool InstallNap() {
  struct sigaction action {};
  if (sigaction(system::ThrottleSignal(), nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
    return false;
  action.sa_sigaction = Nap;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  return sigaction(system::ThrottleSignal(), &action, nullptr) == 0;
}
#endif

}  // namespace

Abandonment::Abandonment(const system::Thread &thread, uint64_t kept_bytes) : kept_bytes_(kept_bytes) {
  ever_abandoned = true;
  thread_count++;
  memory_bytes += kept_bytes_;
  if (!Throttle(thread)) thread.LowerPriority();
}

Abandonment::~Abandonment() {
#ifdef __linux__
  system::BlockAllSignals();
  if (timer_) timer_delete(*timer_);
#endif
  memory_bytes -= kept_bytes_;
  thread_count--;
}

bool Abandonment::Throttle([[maybe_unused]] const system::Thread &thread) {
#ifdef __linux__
  static const bool installed = InstallNap();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = system::ThrottleSignal();
  event.sigev_value.sival_ptr = &timer_.emplace();
#ifdef __GLIBC__
  event._sigev_un._tid = thread.id();
#else
  event.sigev_notify_thread_id = thread.id();
#endif
  if (installed && timer_create(CLOCK_MONOTONIC, &event, &*timer_) == 0) {
    return timer_settime(*timer_, 0, &kNextNap, nullptr) == 0;
  }
  timer_.reset();
#endif
  return false;
}

bool Abandonment::TooMany() { return cm_too_much_abandoned(thread_count, memory_bytes); }

void Abandonment::NoteExitCode(int code) { exit_code = code & 0xFF; }

void Abandonment::OnFailedCheck(std::string_view message) {
  if (thread_count == 0 || message.find("reference_count_") == std::string_view::npos) return;
  if (exit_code == kUnknown) {
    fputs("codemode-isolate: a Worker left a program that could not be stopped, so the exit code is lost.\n",
          stderr);
  }
  ExitAtOnce(exit_code == kUnknown ? EXIT_FAILURE : exit_code.load());
}

void Abandonment::BeforeProcessExit() {
  if (ever_abandoned && exit_code != kUnknown) ExitAtOnce(exit_code);
}

}  // namespace codemode
