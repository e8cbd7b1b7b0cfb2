#include "helper.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "binding/threads/text.h"
#include "host_values.h"

namespace codemode {
namespace {

constexpr int kBrokenProtocol = 70;
constexpr size_t kReadBytes = size_t{1} << 16;

class SocketOutbox final : public Outbox {
 public:
  explicit SocketOutbox(int socket) : socket_(socket) {}

  void Send(const cm_frame &frame) override {
    const std::lock_guard lock(mutex_);
    std::string bytes;
    AppendFrame(bytes, frame);
    for (size_t sent = 0; sent < bytes.size();) {
      const ssize_t count = write(socket_, bytes.data() + sent, bytes.size() - sent);
      if (count < 0 && errno != EINTR) _exit(0);
      if (count > 0) sent += count;
    }
  }

  void GuestGone(uint32_t run) override { Send({CM_FRAME_HELPER_READY, run, 0, 0, cm_text_of("")}); }

 private:
  const int socket_;
  std::mutex mutex_;
};

class Helper {
 public:
  Helper(std::shared_ptr<Pool> pool, int socket, Napi::Function match)
      : pool_(std::move(pool)),
        socket_(socket),
        matcher_(match),
        outbox_(std::make_shared<SocketOutbox>(socket)) {}

  [[noreturn]] void Loop() {
    pool_->WarmUp();
    pool_->AwaitWarm();
    outbox_->GuestGone(0);
    std::string pending;
    std::vector<char> chunk(kReadBytes);
    for (;;) {
      const ssize_t count = read(socket_, chunk.data(), chunk.size());
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) _exit(0);
      pending.append(chunk.data(), count);
      cm_text rest = TextOf(pending);
      for (cm_frame frame{}; cm_frame_read(&rest, &frame);) {
        if (!Handle(frame)) _exit(kBrokenProtocol);
      }
      const size_t used = pending.size() - rest.length;
      pending.erase(0, used);
      if (used > kReadBytes) pending.shrink_to_fit();
    }
  }

 private:
  bool Handle(const cm_frame &frame) {
    if (frame.type == CM_FRAME_HELPER_CATALOG) return frame.id < CM_HELPER_SLOTS && Compile(frame);
    if (frame.type == CM_FRAME_HELPER_START) return frame.id < CM_HELPER_SLOTS && Start(frame);
    if (frame.type < CM_FRAME_STOP || frame.type > CM_FRAME_EVENT_SYNC) return false;
    if (job_ && frame.run == run_) job_->FeedFromHost(frame);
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
    run_ = frame.run;
    job_ = std::make_shared<Job>(run_, catalogs_[frame.id], settings, outbox_);
    job_->program.resize(program.length / 2);
    memcpy(job_->program.data(), program.data, program.length);
    pool_->Submit(job_);
    return true;
  }

  const std::shared_ptr<Pool> pool_;
  const int socket_;
  const HostMatcher matcher_;
  const std::shared_ptr<SocketOutbox> outbox_;
  std::array<SharedCatalog, CM_HELPER_SLOTS> catalogs_;
  std::shared_ptr<Job> job_;
  uint32_t run_ = 0;
};

}  // namespace

void Serve(const Napi::CallbackInfo &info) {
  const int socket = info[2].As<Napi::Number>();
  fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) & ~O_NONBLOCK);
  // A crash here is expected now and then. Writing a core file would delay the answer and keep users' data.
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  Helper(NewPool(info[0], info[1]), socket, info[3].As<Napi::Function>()).Loop();
}

}  // namespace codemode
