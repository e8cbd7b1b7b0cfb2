#include "system.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <ctime>
#include <memory>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef __linux__
#include <linux/futex.h>
#include <sys/syscall.h>
#endif
#ifdef __APPLE__
#include <libproc.h>
#include <mach/mach.h>
#endif

namespace codemode::system {
namespace {

// Address space only: a page costs memory once it is touched.
constexpr size_t kStackBytes = size_t{128} << 20;

uint64_t PageBytes() {
  static const auto bytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

// Of the process: all, resident, backed by files. Safe in a signal handler after the first call.
std::array<uint64_t, 3> PageCounts() {
  static const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> line{};
  std::array<uint64_t, 3> pages{};
  const char *at = line.data();
  const char *end = at + std::max<ssize_t>(pread(file, line.data(), line.size(), 0), 0);
  for (uint64_t &count : pages) at = std::min(end, std::from_chars(at, end, count).ptr + 1);
  return pages;
}

thread_local SampleBox sample_box;

#ifdef __linux__
int SampleSignal() { return SIGRTMAX - 6; }

void FillSampleBox(int) {
  if (!sample_box.asked) return;  // Reading it also orders this after the last TakeSample.
  const int saved_errno = errno;
  rusage process{};
  rusage thread{};
  getrusage(RUSAGE_SELF, &process);
  getrusage(RUSAGE_THREAD, &thread);
  sample_box.sample = {ResidentBytes(), process.ru_minflt * PageBytes(), thread.ru_minflt * PageBytes(), 0,
                       0};
  // No process gets this far without a fault, so the kernel does not count them. gVisor is one such.
  if (process.ru_minflt == 0) sample_box.sample.faulted_by_thread = CM_FAULTS_UNKNOWN;
  sample_box.filled = true;
  errno = saved_errno;
}

// False when the application has its own use for the signal.
bool InstallSampler() {
  struct sigaction action {};
  if (sigaction(SampleSignal(), nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return false;
  action.sa_handler = FillSampleBox;
  action.sa_flags = SA_RESTART;
  return sigaction(SampleSignal(), &action, nullptr) == 0;
}
#endif

void *RunThread(void *argument) {
  const std::unique_ptr<std::function<void()>> body(static_cast<std::function<void()> *>(argument));
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : kFaultSignals) sigdelset(&signals, fault);
#ifdef __linux__
  sigdelset(&signals, ThrottleSignal());
  sigdelset(&signals, SampleSignal());
  pthread_setname_np(pthread_self(), "codemode");
#endif
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
  (*body)();
  return nullptr;
}

}  // namespace

uint64_t NowNs() { return uv_hrtime(); }

unsigned CoreCount() {
  static const unsigned count = uv_available_parallelism();
  return count;
}

int CurrentCore() {
#ifdef __linux__
  return sched_getcpu();
#else
  return kUnknownCore;
#endif
}

bool StartThread(std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  auto *argument = new std::function<void()>(std::move(body));
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, RunThread, argument) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) delete argument;
  return started;
}

#ifdef __linux__
int ThrottleSignal() { return SIGRTMAX - 5; }
#endif

void BlockAllSignals() {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
}

void ParkForever() {
  BlockAllSignals();
  for (;;) pause();
}

void SleepAt(std::atomic<uint32_t> &word, uint32_t value) {
#ifdef __linux__
  syscall(SYS_futex, &word, FUTEX_WAIT, value, nullptr);
#else
  word.wait(value);
#endif
}

void WakeAt(std::atomic<uint32_t> &word) {
#ifdef __linux__
  syscall(SYS_futex, &word, FUTEX_WAKE, 1);
#else
  word.notify_one();
#endif
}

Thread Thread::Current() {
  thread_local Thread current;
  if (current.id_ == 0) {
    current.handle_ = pthread_self();
    current.box_ = &sample_box;
#ifdef __linux__
    current.id_ = static_cast<int>(syscall(SYS_gettid));
#else
    current.id_ = -1;
#endif
  }
  return current;
}

uint64_t Thread::CpuNs() const {
#ifdef __APPLE__
  thread_basic_info_data_t info{};
  mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
  thread_info(pthread_mach_thread_np(handle_), THREAD_BASIC_INFO, reinterpret_cast<thread_info_t>(&info),
              &count);
  return (info.user_time.seconds + info.system_time.seconds) * 1000000000ULL +
         (info.user_time.microseconds + info.system_time.microseconds) * 1000ULL;
#else
  clockid_t clock{};
  timespec time{};
  if (pthread_getcpuclockid(handle_, &clock) == 0) clock_gettime(clock, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
#endif
}

void Thread::AskForSample() const {
  if (box_->asked.exchange(true)) return;
#ifdef __linux__
  static const bool installed = InstallSampler();
  if (installed && syscall(SYS_tgkill, getpid(), id_, SampleSignal()) == 0) return;
#endif
  box_->sample = {ResidentBytes(), 0, CM_FAULTS_UNKNOWN, 0, 0};
  box_->filled = true;
}

std::optional<cm_memory_sample> Thread::TakeSample() const {
  if (!box_->filled.exchange(false)) return std::nullopt;
  const cm_memory_sample sample = box_->sample;
  box_->asked = false;
  return sample;
}

void Thread::LowerPriority() const {
  sched_param lowest{};
#ifdef __linux__
  pthread_setschedparam(handle_, SCHED_IDLE, &lowest);
#else
  lowest.sched_priority = sched_get_priority_min(SCHED_OTHER);
  pthread_setschedparam(handle_, SCHED_OTHER, &lowest);
#endif
}

uint64_t ResidentBytes() {
#ifdef __APPLE__
  rusage_info_v2 usage{};
  proc_pid_rusage(getpid(), RUSAGE_INFO_V2, reinterpret_cast<rusage_info_t *>(&usage));
  return usage.ri_phys_footprint;
#else
  const auto [all, resident, file_backed] = PageCounts();
  return resident > file_backed ? (resident - file_backed) * PageBytes() : 0;
#endif
}

bool HasAddressSpace(size_t bytes) {
  static const rlim_t most = [] {
    rlimit limit{};
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
  }();
  return most == RLIM_INFINITY || PageCounts()[0] * PageBytes() + bytes <= most;
}

void ReturnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace codemode::system
