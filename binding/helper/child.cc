#include "child.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <system_error>

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

namespace codemode {
namespace {

constexpr int kCannotExecute = 127;

int Checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

void OpenPair(Descriptor &ours, Descriptor &theirs) {
  std::array<uv_os_sock_t, 2> ends{};
  errno = -uv_socketpair(SOCK_STREAM, 0, ends.data(), UV_NONBLOCK_PIPE, 0);
  Checked(-errno);
  ours.Reset(ends[0]);
  theirs.Reset(ends[1]);
}

int OpenSharedMemory() {
#ifdef __linux__
  return memfd_create("codemode", MFD_CLOEXEC);
#else
  const std::string name = "/codemode" + std::to_string(system::NowNs());
  const int descriptor = shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
  if (descriptor >= 0) shm_unlink(name.c_str());
  return descriptor;
#endif
}

std::vector<char *> PointersTo(std::vector<std::string> &texts) {
  std::vector<char *> pointers(texts.size() + 1);
  for (size_t at = 0; at < texts.size(); at++) pointers[at] = texts[at].data();
  return pointers;
}

// False where the system has no such call.
bool CloseFrom([[maybe_unused]] unsigned first) {
#ifdef SYS_close_range
  return syscall(SYS_close_range, first, ~0U, 0) == 0;
#else
  return false;
#endif
}

// The highest descriptor that a child must close one by one. The limit on their number may be a billion.
int LastToClose() {
  if (CloseFrom(~0U)) return 0;
  DIR *const listing = opendir("/dev/fd");
  if (listing == nullptr) return static_cast<int>(std::min(sysconf(_SC_OPEN_MAX), 1L << 16));
  long last = 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing
  while (const dirent *entry = readdir(listing)) last = std::max(last, strtol(entry->d_name, nullptr, 10));
  closedir(listing);
  return static_cast<int>(last);
}

// `descriptors` become 0, 1, 2 and so on, and all others are closed: the host may have been started with
// some, or a library may have opened some without O_CLOEXEC. The child borrows our memory until it executes,
// so it makes only system calls, with all signals blocked; Node unblocks them as it starts.
[[gnu::noinline]] pid_t Spawn(char *const *command, char *const *environment,
                              std::array<int, 5> descriptors) {
  [[maybe_unused]] const pid_t host = getpid();
  const int last_to_close = LastToClose();
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions)
  const pid_t pid = vfork();
  if (pid != 0) return pid;
  // A session of its own, so that a Ctrl-C which the host handles does not end it.
  setsid();
#ifdef __linux__
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != host) _exit(kCannotExecute);
#endif
  const int count = static_cast<int>(descriptors.size());
  for (int &descriptor : descriptors) {
    if (descriptor < count) descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, count);
  }
  for (int number = 0; number < count; number++) dup2(descriptors[number], number);
  CloseFrom(count);
  for (int number = count; number <= last_to_close; number++) close(number);
  execve(command[0], command, environment);
  _exit(kCannotExecute);
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions)
}

}  // namespace

void Descriptor::Reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

Commons *MapCommons(int descriptor) {
  void *memory = mmap(nullptr, sizeof(Commons), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<Commons *>(memory);
}

void Child::Unmap::operator()(Commons *commons) const { munmap(commons, sizeof(Commons)); }

Child::Child(std::vector<std::string> command, std::vector<std::string> environment) {
  Descriptor memory;
  memory.Reset(Checked(OpenSharedMemory()));
  Checked(ftruncate(memory.get(), sizeof(Commons)));
  commons_.reset(MapCommons(memory.get()));
  if (!commons_) Checked(-1);
  new (commons_.get()) Commons;  // The rings stay as the kernel zeroed them, and so cost nothing yet.

  Descriptor nothing;
  Descriptor their_bell;
  Descriptor their_errors;
  nothing.Reset(Checked(open("/dev/null", O_RDWR | O_CLOEXEC)));
  OpenPair(bell_, their_bell);
  OpenPair(errors_, their_errors);
  static_assert(kBellDescriptor == 3 && kCommonsDescriptor == 4);

  const auto arguments = PointersTo(command);
  const auto variables = PointersTo(environment);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_ = Spawn(arguments.data(), variables.data(),
               {nothing.get(), nothing.get(), their_errors.get(), their_bell.get(), memory.get()});
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  Checked(pid_);
}

Child::~Child() {
  if (!reaped_) Reap();
}

void Child::Kill() const {
  if (!reaped_) kill(pid_, SIGKILL);
}

Child::Ending Child::Reap() {
  Kill();
  reaped_ = true;
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  std::array<char, 400> output{};
  const ssize_t length = read(errors_.get(), output.data(), output.size());
  errors_.Reset();
  return {WIFSIGNALED(status) ? WTERMSIG(status) : 0, WEXITSTATUS(status),
          std::string(output.data(), std::max<ssize_t>(length, 0))};
}

}  // namespace codemode
