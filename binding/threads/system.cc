#include "system.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <string>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef __linux__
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

// The start of a file under /proc; empty where there is none.
std::string ReadProcFile(const std::string &path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return "";
  std::array<char, 256> text{};
  const ssize_t length = read(file, text.data(), text.size());
  close(file);
  return {text.data(), length > 0 ? static_cast<size_t>(length) : 0};
}

uint64_t NumberAfterSpaces(const std::string &line, size_t from, int spaces) {
  while (spaces-- > 0 && from != std::string::npos) from = line.find(' ', from + 1);
  return from == std::string::npos ? 0 : strtoull(line.c_str() + from, nullptr, 10);
}

void *RunThread(void *argument) {
  const std::unique_ptr<std::function<void()>> body(static_cast<std::function<void()> *>(argument));
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT}) sigdelset(&signals, fault);
#ifdef __linux__
  sigdelset(&signals, ThrottleSignal());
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

Thread Thread::Current() {
  thread_local Thread current;
  if (current.id_ == 0) {
    current.handle_ = pthread_self();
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

uint64_t Thread::FaultedBytes() const {
  const std::string line = ReadProcFile("/proc/self/task/" + std::to_string(id_) + "/stat");
  constexpr int kMinorFaultsAfterName = 8;
  return NumberAfterSpaces(line, line.rfind(')'), kMinorFaultsAfterName) * PageBytes();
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

uint64_t ResidentBytes(int pid) {
#ifdef __APPLE__
  rusage_info_v2 usage{};
  proc_pid_rusage(pid == 0 ? getpid() : pid, RUSAGE_INFO_V2, reinterpret_cast<rusage_info_t *>(&usage));
  return usage.ri_phys_footprint;
#else
  const std::string line =
      ReadProcFile(pid == 0 ? "/proc/self/statm" : "/proc/" + std::to_string(pid) + "/statm");
  const uint64_t resident = NumberAfterSpaces(line, 0, 1);
  const uint64_t file_backed = NumberAfterSpaces(line, 0, 2);
  return resident > file_backed ? (resident - file_backed) * PageBytes() : 0;
#endif
}

uint64_t ProcessFaultedBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt * PageBytes();
}

void ReturnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace codemode::system
