#include "helper_end.h"

#include <unistd.h>

#include "base/settings.h"
#include "binding/helper/channel.h"
#include "binding/helper/child.h"
#include "binding/threads/text.h"
#include "host_values.h"
#include "hosted_run.h"
#include "loop_end.h"

namespace codemode {
namespace {

class HelperEnd final : public LoopEnd {
 public:
  HelperEnd(std::unique_ptr<Child> child, Napi::Function on_frame, Napi::Function on_end)
      : LoopEnd(on_frame, child->commons().presence),
        commons_(child->commons()),
        child_(std::move(child)),
        channel_(std::in_place, commons_.to_helper, commons_.to_host, child_->bell()),
        on_end_(Napi::Persistent(on_end)) {
    bell_.data = this;
    uv_poll_init(loop_, &bell_, child_->bell());
    uv_poll_start(&bell_, UV_READABLE, [](uv_poll_t *bell, int status, int) {
      static_cast<HelperEnd *>(bell->data)->OnBell(status);
    });
    uv_unref(reinterpret_cast<uv_handle_t *>(&bell_));
  }

  Napi::Object Methods(Napi::Env env) {
    auto methods = Napi::Object::New(env);
    Offer(methods, "start", &HelperEnd::Start);
    Offer(methods, "send", &HelperEnd::Send);
    Offer(methods, "route", &HelperEnd::Route);
    Offer(methods, "vacate", &HelperEnd::Vacate);
    Offer(methods, "awakeSeats", &HelperEnd::AwakeSeats);
    Offer(methods, "hold", &HelperEnd::Hold);
    Offer(methods, "seat", &HelperEnd::DescribeSeat);
    Offer(methods, "isShortOfSpares", &HelperEnd::IsShortOfSpares);
    Offer(methods, "pulse", &HelperEnd::Pulse);
    Offer(methods, "residentBytes", &HelperEnd::ResidentBytes);
    Offer(methods, "kill", &HelperEnd::Kill);
    return methods;
  }

 private:
  using Info = const Napi::CallbackInfo &;

  static uint32_t SeatNumber(Info info) { return info[0].As<Napi::Number>().Uint32Value() % CM_HELPER_SEATS; }

  void Start(Info info) {
    const uint32_t number = SeatNumber(info);
    Seat &seat = commons_.seats[number];
    seat.state = Seat::kAwake;
    seat.megabytes = 0;
    seat.only_suspected = false;
    seat.held_until_ns = 0;
    seats_in_use_ = std::max(seats_in_use_, number + 1);
    max_text_bytes_ = std::max<size_t>(max_text_bytes_, info[4].As<Napi::Number>().Int64Value());

    const auto settings = info[2].As<Napi::Float64Array>();
    const std::u16string program = info[3].As<Napi::String>();
    std::string text(reinterpret_cast<const char *>(settings.Data()), settings.ByteLength());
    text.append(reinterpret_cast<const char *>(program.data()), program.size() * sizeof(char16_t));
    Write({CM_FRAME_HELPER_START, number, info[1].As<Napi::Number>(), 0, TextOf(text)});
  }

  void Send(Info info) {
    WithFrame(info, 1, SIZE_MAX, [this, number = SeatNumber(info)](cm_frame frame) {
      frame.run = number;
      Write(frame);
    });
  }

  void Route(Info info) {
    const uint32_t number = SeatNumber(info);
    const auto write = [this, number, kept = shared_from_this()](cm_frame frame) {
      frame.run = number;
      if (!closed()) Write(frame);
    };
    HostedRun::RouteEvents(info[1], number == Commons::kNoSeat ? Outbox::Route() : write);
  }

  void Write(const cm_frame &frame) {
    commons_.presence.host.IsHere();
    channel_->Write(frame);
    replied_ = true;
    // A guest that is awake will look by itself before it sleeps.
    if (!IsForGuests(frame) || channel_->backlog_bytes() > 0 || !system::kWakesOtherProcesses) {
      channel_->RingBell();
    } else if (!delivering_) {
      commons_.seats[frame.run].Wake();
    } else if (to_wake_.empty() || to_wake_.back() != frame.run) {
      to_wake_.push_back(frame.run);
    }
  }

  // Not for each frame: on a busy machine the guest would take the core, and give it back, every time.
  void AfterDelivery() override {
    for (const uint32_t number : to_wake_) commons_.seats[number].Wake();
    to_wake_.clear();
  }

  void Vacate(Info info) { commons_.seats[SeatNumber(info)].state = Seat::kFree; }

  Napi::Value AwakeSeats(Info info) {
    auto numbers = Napi::Array::New(info.Env());
    for (uint32_t number = 0, count = 0; number < seats_in_use_; number++) {
      if (commons_.seats[number].state == Seat::kAwake) numbers.Set(count++, number);
    }
    return numbers;
  }

  void Hold(Info info) {
    const uint32_t ms = info[1].As<Napi::Number>();
    commons_.seats[SeatNumber(info)].held_until_ns = system::NowNs() + ms * CM_NS_PER_MS;
  }

  Napi::Value DescribeSeat(Info info) {
    const Seat &seat = commons_.seats[SeatNumber(info)];
    auto description = Napi::Object::New(info.Env());
    description.Set("awake", seat.state == Seat::kAwake);
    description.Set("megabytes", seat.megabytes.load());
    description.Set("onlySuspected", seat.only_suspected.load());
    return description;
  }

  Napi::Value IsShortOfSpares(Info info) {
    return Napi::Boolean::New(info.Env(), commons_.presence.is_short_of_spares);
  }

  Napi::Value Pulse(Info info) { return Napi::Number::New(info.Env(), commons_.pulse); }

  Napi::Value ResidentBytes(Info info) {
    return Napi::Number::New(info.Env(), static_cast<double>(commons_.resident_bytes));
  }

  void Kill(Info) {
    child_->Kill();
    KeepLoopAlive(true);
  }

  void Take(std::string &bytes) override {
    commons_.host_asleep = false;
    if (!broke_protocol_ && AnnouncedTextBytes(bytes) > max_text_bytes_) {
      broke_protocol_ = true;
      child_->Kill();
    }
    if (!broke_protocol_) channel_->Read(bytes, CM_RING_BYTES);
  }

  bool HasArrivals() const override { return !broke_protocol_ && channel_->HasUnread(); }

  void Release() override {
    commons_.host_asleep = true;
    if (HasArrivals()) uv_async_send(&wake_);
  }

  void OnBell(int status) {
    std::array<char, 256> rings{};
    const ssize_t count = read(child_->bell(), rings.data(), rings.size());
    if (status < 0 || count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
      End();
      return;
    }
    if (channel_->Flush()) channel_->RingBell();
    Visit();
  }

  void End() {
    const Child::Ending ending = child_->Reap();
    Drain();
    AsCallback([&](napi_value) {
      try {
        auto report = Napi::Object::New(on_end_.Env());
        report.Set("signal", ending.signal);
        report.Set("exitCode", ending.exit_code);
        report.Set("errorOutput",
                   broke_protocol_ ? "it announced a message past all limits" : ending.error_output);
        report.Set("culprit", commons_.culprit.load());
        report.Set("culpritStop", commons_.culprit_stop.load());
        on_end_.Call({report});
      } catch (const Napi::Error &error) {
        error.ThrowAsJavaScriptException();  // An exception must not unwind through libuv.
      }
    });
    Close();
  }

  void OnClose() override {
    uv_close(reinterpret_cast<uv_handle_t *>(&bell_), nullptr);
    on_end_.Reset();
    channel_.reset();
    child_.reset();
  }

  Commons &commons_;
  std::unique_ptr<Child> child_;
  std::optional<Channel> channel_;
  Napi::FunctionReference on_end_;
  uv_poll_t bell_{};
  std::vector<uint32_t> to_wake_;
  uint32_t seats_in_use_ = 0;
  size_t max_text_bytes_ = 0;
  bool broke_protocol_ = false;
};

std::vector<std::string> TextsOf(Napi::Value value) {
  const auto array = value.As<Napi::Array>();
  std::vector<std::string> texts(array.Length());
  for (uint32_t at = 0; at < texts.size(); at++) texts[at] = array.Get(at).As<Napi::String>();
  return texts;
}

}  // namespace

Napi::Value SpawnHelper(const Napi::CallbackInfo &info) {
  auto child = std::make_unique<Child>(TextsOf(info[0]), TextsOf(info[1]));
  return std::make_shared<HelperEnd>(std::move(child), info[2].As<Napi::Function>(),
                                     info[3].As<Napi::Function>())
      ->Methods(info.Env());
}

}  // namespace codemode
