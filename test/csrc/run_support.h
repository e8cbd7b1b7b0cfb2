// A run and its gate on a clock that the test moves, with everything that they send to the host written down.
#ifndef CM_TEST_RUN_SUPPORT_H
#define CM_TEST_RUN_SUPPORT_H

#include <deque>
#include <optional>
#include <vector>

#include "gate/gate.h"
#include "run/run.h"
#include "support.h"

namespace cm_test {

constexpr uint64_t kMs = 1000000;

constexpr std::string_view kTools = R"([
  {"id": "echo", "name": "external_echo"},
  {"id": "list-items", "name": "external_list_items",
   "input": {"properties": {"limit": {"maximum": 100}}}, "output": {"type": "array"}},
  {"id": "coerce", "name": "external_coerce", "input": {"type": "number"}, "hasOwnValidator": true},
  {"id": "write", "name": "external_write", "lane": 1, "write": true},
  {"id": "slug", "name": "external_slug", "input": {"pattern": "slow"}},
  {"id": "pay", "name": "external_pay", "write": true}])";

// Every pattern compiles, and no match ever finishes.
inline const cm_engine kEngine{[](void *, cm_text, cm_text subject) {
                                 return subject.data == nullptr ? CM_MATCH_YES : CM_MATCH_STOPPED;
                               },
                               nullptr, nullptr};

inline cm_settings Defaults() {
  return {.timeout_ms = 300,
          .cpu_time_ms = 300,
          .memory_bytes = 1 << 20,
          .max_program_bytes = 1000,
          .max_calls = 1000,
          .max_concurrent_calls = 32,
          .max_log_lines = 10,
          .max_log_bytes = 100,
          .max_argument_bytes = 1 << 19,
          .max_tool_result_bytes = 1 << 19,
          .max_result_bytes = 100,
          .max_depth = 8,
          .max_image_bytes = 400,
          .max_journal_bytes = 1 << 20,
          .max_value_bytes = 1 << 20,
          .features = CM_REPORTS_EVENTS | CM_REPORTS_TRACE};
}

template <typename Change>
cm_settings With(Change change) {
  cm_settings settings = Defaults();
  change(settings);
  return settings;
}

struct Sent {
  uint32_t type;
  uint32_t id;
  uint32_t detail;
  std::string text;
};

// The test plays the guest and the tools. This carries the frames, as lib/run does.
class TestRun {
 public:
  explicit TestRun(const cm_settings &settings = Defaults(),
                   const cm_allocator *allocator = &cm_system_allocator, std::string_view tools = kTools,
                   const std::optional<Sent> &history = std::nullopt)
      : settings_(settings), allocator_(allocator) {
    Buffer problem;
    EXPECT_EQ(cm_catalog_new(&cm_system_allocator, Text(tools), &kEngine, &catalog_, problem.get()), CM_OK);
    const cm_carrier carrier{
        allocator, Now,     [](void *self, const cm_frame *frame) { Of(self).Post(*frame); },
        nullptr,   nullptr, this};
    run_ = cm_run_new(&carrier, catalog_, &settings);
    if (run_ == nullptr) return;
    Feed(CM_FRAME_HOST_TICK);
    if (history) Feed(history->type, history->id, history->text, history->detail);
    AttachEngine();
  }
  TestRun(const TestRun &) = delete;
  TestRun &operator=(const TestRun &) = delete;
  ~TestRun() {
    EXPECT_FALSE(locked_);
    cm_gate_free(gate_);
    cm_run_free(run_);
    cm_catalog_free(catalog_);
  }

  bool opened() const { return run_ != nullptr && gate_ != nullptr; }
  cm_gate *gate() { return gate_; }

  // A new engine takes the place of any other, and its guest begins the first turn.
  void AttachEngine() {
    const cm_carrier carrier{allocator_,
                             Now,
                             [](void *self, const cm_frame *frame) {
                               EXPECT_TRUE(Of(self).locked_);
                               Of(self).Post(*frame);
                             },
                             [](void *self) { EXPECT_FALSE(std::exchange(Of(self).locked_, true)); },
                             [](void *self) { EXPECT_TRUE(std::exchange(Of(self).locked_, false)); },
                             this};
    cm_gate_free(gate_);
    gate_ = cm_gate_new(&carrier, catalog_, &settings_);
    last_id_ = turn_ = 0;
    if (gate_ == nullptr) return;
    Feed(CM_FRAME_HOST_ATTACH, 0, "seed");
    NextReply();
  }

  // A guest's frame goes to the gate, and any other to the run.
  void Feed(uint32_t type, uint32_t id = 0, std::string_view text = "", uint32_t detail = 0) {
    const cm_frame frame{type, 0, id, detail, Text(text)};
    if (type <= CM_FRAME_GUEST_IDLE) {
      cm_gate_feed(gate_, &frame, &kEngine);
    } else {
      cm_run_feed(run_, &frame);
    }
    Carry();
  }

  uint32_t Call(const std::string &name, const std::string &arguments = "{}") {
    Feed(CM_FRAME_GUEST_CALL, turn_, "external_" + name + "\n" + arguments);
    return ++last_id_;
  }

  // Asks leave for a call that the host has.
  void Start(uint32_t id) {
    const cm_frame frame{CM_FRAME_HOST_START, 0, id, 0, Text("")};
    if (cm_run_feed(run_, &frame) == CM_START_GO) started_.push_back(id);
    Carry();
  }

  void Pass(uint64_t milliseconds) {
    now_ns += milliseconds * kMs;
    Feed(CM_FRAME_HOST_TICK);
  }

  uint64_t CheckCpu(uint64_t milliseconds) {
    const uint64_t next_ns = cm_gate_check(gate_, milliseconds * kMs);
    Carry();
    return next_ns;
  }

  // The guest ends its turn and begins the next, with a reply or a timer.
  std::optional<Sent> NextReply() {
    std::string readings;
    for (cm_frame event{};;) {
      const bool came = cm_gate_next_event(gate_, &kEngine, &event);
      const Sent taken{event.type, event.id, event.detail, came ? String(event.text) : ""};
      Carry();
      if (!came) return std::nullopt;
      if (event.type == CM_FRAME_EVENT_SYNC) {
        Idle();
      } else if (event.type == CM_FRAME_EVENT_CLOCK) {
        readings = taken.text;
      } else {
        turn_++;
        stream_ = event.detail;
        readings_ = readings;
        return taken;
      }
    }
  }

  std::string NextReplyText() { return NextReply().value_or(Sent{}).text; }
  void Idle() { Feed(CM_FRAME_GUEST_IDLE, turn_); }

  // What the guest would get from the clock and from its random numbers in this turn.
  std::string Chance() {
    if (readings_.empty()) {
      readings_ = std::to_string(now_ns / kMs) + "*1,";
      Feed(CM_FRAME_GUEST_CLOCK, turn_, readings_);
    }
    return readings_ + std::to_string(stream_);
  }

  std::vector<uint32_t> Ids(uint32_t type) const {
    std::vector<uint32_t> ids;
    for (const Sent &frame : sent) {
      if (frame.type == type) ids.push_back(frame.id);
    }
    return ids;
  }

  // The calls that have reached their tools.
  const std::vector<uint32_t> &Started() const { return started_; }

  // The text of the last frame of that type.
  std::string Last(uint32_t type) const {
    std::string text;
    for (const Sent &frame : sent) {
      if (frame.type == type) text = frame.text;
    }
    return text;
  }

  std::string Outcome() const { return Last(CM_FRAME_RUN_DONE); }

  uint64_t now_ns = 1000 * kMs;
  std::vector<Sent> sent;
  bool starts_at_once = true;

 private:
  static TestRun &Of(void *self) { return *static_cast<TestRun *>(self); }

  static uint64_t Now(void *self) { return Of(self).now_ns; }

  void Post(const cm_frame &frame) {
    posted_.push_back({frame.type, frame.id, frame.detail, String(frame.text)});
  }

  void Carry() {
    if (std::exchange(carrying_, true)) return;
    for (; !posted_.empty(); posted_.pop_front()) Deliver(posted_.front());
    carrying_ = false;
  }

  void Deliver(const Sent &posted) {
    const cm_frame frame{posted.type, 0, posted.id, posted.detail, Text(posted.text)};
    if (frame.type == CM_FRAME_GATE_SHAPES) {
      sent.push_back(posted);
    } else if (frame.type < CM_FRAME_STOP) {
      cm_run_feed(run_, &frame);
    } else if (frame.type <= CM_FRAME_EVENT_SYNC) {
      if (gate_ != nullptr) cm_gate_feed(gate_, &frame, nullptr);
    } else {
      sent.push_back(posted);
      if (frame.type == CM_FRAME_RUN_MAY_START || (frame.type == CM_FRAME_RUN_CALL && starts_at_once))
        Start(frame.id);
    }
  }

  cm_settings settings_;
  const cm_allocator *allocator_;
  cm_catalog *catalog_ = nullptr;
  cm_run *run_ = nullptr;
  cm_gate *gate_ = nullptr;
  std::deque<Sent> posted_;
  std::vector<uint32_t> started_;
  uint32_t last_id_ = 0;
  uint32_t turn_ = 0;
  uint32_t stream_ = 0;
  std::string readings_;
  bool carrying_ = false;
  bool locked_ = false;
};

inline testing::AssertionResult Holds(const std::string &text,
                                      std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no " << part << " in " << text;
  }
  return testing::AssertionSuccess();
}

}  // namespace cm_test

#endif
