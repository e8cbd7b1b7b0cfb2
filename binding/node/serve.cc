#include "serve.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "binding/helper/channel.h"
#include "binding/helper/child.h"
#include "binding/helper/confinement.h"
#include "binding/threads/text.h"
#include "binding/threads/watchdog.h"
#include "host_values.h"

namespace codemode {
namespace {

constexpr int kBrokenProtocol = 70;
constexpr int kLostGuest = 71;

Commons *commons = nullptr;

void Blame(const Job &job, cm_stop reason) {
  // The seat of a run that has ended by itself may be another's by now.
  const uint32_t culprit = job.ended() && job.stop() == CM_STOP_NONE ? CM_HELPER_SEATS : job.id();
  uint32_t nobody = Commons::kNoSeat;
  if (commons->culprit.compare_exchange_strong(nobody, culprit))
    commons->culprit_stop = job.ended() ? job.stop() : reason;
}

void BlameCrashes() {
  // A crash here is expected now and then. Writing a core file would delay the answer and keep users' data.
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  action.sa_sigaction = [](int signal, siginfo_t *info, void *) {
    const bool from_outside = info->si_code <= 0 && info->si_pid != getpid();
    if (Job::Current() != nullptr && !from_outside) Blame(*Job::Current(), CM_STOP_ENGINE);
    raise(signal);
  };
  for (const int fault : system::kFaultSignals) sigaction(fault, &action, nullptr);
}

class Helper final : public HostLink, public std::enable_shared_from_this<Helper> {
 public:
  Helper(std::shared_ptr<Pool> pool, Napi::Function match)
      : pool_(std::move(pool)),
        matcher_(match),
        channel_(commons->to_host, commons->to_helper, kBellDescriptor) {}

  [[noreturn]] void Loop() {
    pool_->WarmUp();
    Watchdog::Get().ReportTo([](uint64_t resident_bytes) {
      commons->resident_bytes = resident_bytes;
      commons->pulse++;
    });
    const uint32_t refusals = Confine();
    pool_->AwaitWarm();
    Send({CM_FRAME_HELPER_READY, Commons::kNoSeat, 0, refusals, cm_text_of("")});
    for (std::array<char, 256> rings{};;) {
      // A read that blocked would also be woken each time that the host takes a byte of ours off the socket.
      pollfd bell{kBellDescriptor, POLLIN, 0};
      poll(&bell, 1, -1);
      const ssize_t count = read(kBellDescriptor, rings.data(), rings.size());
      if (count == 0 || (count < 0 && errno != EINTR)) _exit(0);
      // Reading and compiling a large catalog takes seconds.
      const Watchdog::Chore chore;
      Flush();
      const std::lock_guard lock(reading_);
      Dispatch(true);
    }
  }

  void Send(const cm_frame &frame) override {
    {
      LockSoon(writing_);
      const std::lock_guard lock(writing_, std::adopt_lock);
      channel_.Write(frame);
      backlogged_ = channel_.backlog_bytes() > CM_MAX_BACKLOG_BYTES;
    }
    WakeHost();
  }

  Seat *SeatOf(uint32_t run) override { return &commons->seats[run]; }
  bool HasUnread() const override { return channel_.HasUnread(); }
  bool backlogged() const override { return backlogged_; }

  void Fetch() override {
    LockSoon(reading_);
    const std::lock_guard lock(reading_, std::adopt_lock);
    Dispatch(false);
  }

  bool CanMoveRuns() const override { return true; }
  void GuestGone(uint32_t run) override { Send({CM_FRAME_HELPER_READY, run, 0, 0, cm_text_of("")}); }

  // Only the end of the process takes its thread and memory back. The host carries the other runs on.
  void GuestLost(const Job &job, cm_stop reason, const char *cause) override {
    Blame(job, reason);
    fputs(cause, stderr);
    _exit(kLostGuest);
  }

 private:
  void WakeHost() const {
    if (commons->host_asleep && commons->host_asleep.exchange(false)) channel_.RingBell();
  }

  void Flush() {
    const std::lock_guard lock(writing_);
    if (channel_.Flush()) WakeHost();
    backlogged_ = channel_.backlog_bytes() > CM_MAX_BACKLOG_BYTES;
  }

  // A guest leaves off at a frame for which the host has rung the main thread, which then reads on to the
  // end.
  void Dispatch(bool on_main_thread) {
    do {
      cm_text rest = TextOf(inbound_);
      size_t used = 0;
      for (cm_frame frame{}; cm_frame_read(&rest, &frame); used = inbound_.size() - rest.length) {
        if (!on_main_thread && !IsForGuests(frame)) break;
        if (!Handle(frame)) _exit(kBrokenProtocol);
      }
      inbound_.erase(0, used);
      if (!on_main_thread && inbound_.size() > 2 * kSmallFrameBytes) return;
      ShrinkIfEmpty(inbound_);
    } while (channel_.Read(inbound_, on_main_thread ? CM_RING_BYTES : kSmallFrameBytes));
  }

  bool Handle(const cm_frame &frame) {
    if (frame.run >= CM_HELPER_SEATS) return false;
    if (frame.type == CM_FRAME_HELPER_CATALOG) return frame.id < CM_HELPER_SLOTS && Compile(frame);
    if (frame.type == CM_FRAME_HELPER_START) return frame.id < CM_HELPER_SLOTS && Start(frame);
    if (frame.type < CM_FRAME_STOP || frame.type > CM_FRAME_EVENT_SYNC) return false;
    if (const auto job = jobs_[frame.run].lock()) job->FeedFromHost(frame);
    return true;
  }

  bool Compile(const cm_frame &frame) {
    std::string problem;
    catalogs_[frame.id] = CompileCatalog(frame.text, matcher_.engine(), problem);
    return catalogs_[frame.id] != nullptr;
  }

  bool Start(const cm_frame &frame) {
    cm_settings settings{};
    cm_text program{};
    if (!catalogs_[frame.id] || !cm_start_read(frame.text, &settings, &program)) return false;
    const auto job = std::make_shared<Job>(frame.run, catalogs_[frame.id], settings, shared_from_this());
    job->program.resize(program.length / 2);
    memcpy(job->program.data(), program.data, program.length);
    jobs_[frame.run] = job;
    pool_->Submit(job);
    return true;
  }

  const std::shared_ptr<Pool> pool_;
  const HostMatcher matcher_;
  Channel channel_;
  std::mutex writing_;
  std::atomic<bool> backlogged_{false};

  std::mutex reading_;
  std::string inbound_;
  std::array<SharedCatalog, CM_HELPER_SLOTS> catalogs_;
  std::array<std::weak_ptr<Job>, CM_HELPER_SEATS> jobs_;
};

}  // namespace

void Serve(const Napi::CallbackInfo &info) {
  commons = MapCommons(kCommonsDescriptor);
  if (commons == nullptr)
    throw Napi::Error::New(info.Env(), "The host has shared no memory with this process");
  close(kCommonsDescriptor);
  presence = &commons->presence;
  BlameCrashes();
  std::make_shared<Helper>(NewPool(info[0], info[1]), info[2].As<Napi::Function>())->Loop();
}

}  // namespace codemode
