#include "confinement.h"

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <vector>

namespace codemode {
namespace {

#ifdef __x86_64__
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

// clang-format off
constexpr std::array kAllowedCalls{
    // The busiest first.
    SYS_futex, SYS_mprotect, SYS_mmap, SYS_munmap, SYS_madvise, SYS_sendto, SYS_read, SYS_clock_gettime,
    // Memory.
    SYS_brk, SYS_mremap, SYS_membarrier, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
    // Threads.
    SYS_exit, SYS_exit_group, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_getcpu, SYS_gettid, SYS_getpid, SYS_getrusage,
    // Signals to itself.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    // Time and chance.
    SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_getrandom,
    // Descriptors that it has. One of Node's threads waits in a loop of its own, for V8's delayed tasks.
    SYS_write, SYS_writev, SYS_pread64, SYS_close, SYS_epoll_ctl, SYS_epoll_pwait, SYS_ppoll,
#ifdef __x86_64__
    SYS_epoll_wait, SYS_poll,
#endif
};
// clang-format on

class Filter {
 public:
  Filter() {
    Load(offsetof(seccomp_data, arch));
    Jump(BPF_JEQ, kArchitecture, 1, 0);
    Return(SECCOMP_RET_KILL_PROCESS);
    Load(offsetof(seccomp_data, nr));
  }

  void Answer(uint32_t call, uint32_t verdict) {
    Jump(BPF_JEQ, call, 0, 1);
    Return(verdict);
  }

  // If the low word of its first argument passes `test` against `value`.
  void AllowIf(uint32_t call, uint16_t test, uint32_t value) {
    Jump(BPF_JEQ, call, 0, 4);
    Load(offsetof(seccomp_data, args));
    Jump(test, value, 0, 1);
    Return(SECCOMP_RET_ALLOW);
    Return(kRefuse);
  }

  bool Install() {
    Return(kRefuse);
    const sock_fprog program{static_cast<uint16_t>(steps_.size()), steps_.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0;
  }

 private:
  static constexpr uint32_t kRefuse = SECCOMP_RET_ERRNO | EPERM;

  void Load(uint32_t offset) { steps_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}); }
  void Return(uint32_t verdict) { steps_.push_back({BPF_RET | BPF_K, 0, 0, verdict}); }
  void Jump(uint16_t test, uint32_t value, uint8_t if_so, uint8_t if_not) {
    steps_.push_back({static_cast<uint16_t>(BPF_JMP | test | BPF_K), if_so, if_not, value});
  }

  std::vector<sock_filter> steps_;
};

uint32_t IfRefused(int result, Refusal refusal) { return result < 0 && errno == EPERM ? refusal : 0U; }

}  // namespace

uint32_t Confine() {
  const pid_t host = getppid();
  Filter filter;
  for (const int call : kAllowedCalls) filter.Answer(call, SECCOMP_RET_ALLOW);
  // A filter cannot read the flags of clone3. On this answer the C library falls back on clone.
  filter.Answer(SYS_clone3, SECCOMP_RET_ERRNO | ENOSYS);
  filter.AllowIf(SYS_clone, BPF_JSET, CLONE_THREAD);
  filter.AllowIf(SYS_tgkill, BPF_JEQ, getpid());
  filter.AllowIf(SYS_prctl, BPF_JEQ, PR_SET_NAME);
  if (!filter.Install()) return 0;

  // Each would be harmless if it were let through: no program has an empty name, and signal 0 is none.
  std::array<char *, 1> none{};
  uint32_t refusals = IfRefused(open("/dev/null", O_RDONLY), kRefusedFile);
  refusals |= IfRefused(socket(AF_UNIX, SOCK_STREAM, 0), kRefusedSocket);
  refusals |= IfRefused(execve("", none.data(), none.data()), kRefusedProgram);
  return refusals | IfRefused(kill(host, 0), kRefusedSignal);
}

}  // namespace codemode

#else

uint32_t codemode::Confine() { return 0; }

#endif
