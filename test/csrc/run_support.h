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
          .epoch_ms = 1700000000000,
          .features = CM_REPORTS_EVENTS};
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
  uint32_t extra;
};

// A journal for a run to take up, and the calls of its last attempt that are approved on the way.
struct History {
  cm_sequel sequel;
  uint32_t attempts;
  std::string journal;
  std::vector<uint32_t> approved;
  std::vector<std::string> skipped;  // as in the code tool's input
};

// The test plays the guest and the tools. This carries the frames, as lib/run does.
class TestRun {
 public:
  explicit TestRun(const cm_settings &settings = Defaults(),
                   const cm_allocator *allocator = &cm_system_allocator, std::string_view tools = kTools,
                   const std::optional<History> &history = std::nullopt, std::string_view id = "run")
      : settings_(settings), allocator_(allocator) {
    Buffer problem;
    EXPECT_EQ(cm_catalog_new(&cm_system_allocator, Text(tools), &kEngine, &catalog_, problem.get()), CM_OK);
    const cm_host host{
        {allocator, Now, [](void *self, const cm_frame *frame) { Of(self).Post(*frame); }, nullptr, nullptr,
         this},
        [](void *self, const cm_notice *notice) {
          Of(self).posted_.push_back({CM_FIRST_NOTICE + static_cast<uint32_t>(notice->kind), notice->id,
                                      notice->detail, String(notice->text), notice->extra});
        }};
    run_ = cm_run_new(&host, catalog_, &settings);
    if (run_ == nullptr) return;
    cm_run_begin(run_, Text(id), Text("first()\n  second(null.x)"));
    if (history) {
      cm_run_load(run_, history->sequel, history->attempts, Text(history->journal));
      for (const uint32_t call : history->approved) cm_run_decide(run_, call, Text(R"({"approved":true})"));
      for (const std::string &name : history->skipped) cm_run_permit(run_, false, Text(name));
      cm_run_open_ledger(run_);
    }
    Do(cm_run_tick);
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
    Do(cm_run_attach, Text("seed"));
    NextReply();
  }

  // Calls one of the run's functions, and then carries what it has sent.
  template <typename Answer, typename... Parameters>
  std::conditional_t<std::is_same_v<Answer, cm_text>, std::string, Answer> Do(
      Answer (*function)(cm_run *, Parameters...), std::type_identity_t<Parameters>... arguments) {
    if constexpr (std::is_void_v<Answer>) {
      function(run_, arguments...);
      Carry();
    } else {
      const auto answer = Kept(function(run_, arguments...));
      Carry();
      return answer;
    }
  }

  // A guest's frame goes to the gate, and any other to the run.
  void Feed(uint32_t type, uint32_t id = 0, std::string_view text = "", uint32_t detail = 0) {
    const cm_frame frame{type, 0, id, detail, Text(text)};
    if (type > CM_FRAME_GUEST_IDLE) return Do(cm_run_receive, type, id, detail, frame.text);
    cm_gate_feed(gate_, &frame, &kEngine);
    Carry();
  }

  void Reply(uint32_t id, std::string_view json = "") { Do(cm_run_reply, id, CM_EFFECT_DONE, Text(json)); }
  void Reject(uint32_t id, std::string_view error, cm_effect effect = CM_EFFECT_FAILED) {
    Do(cm_run_reject, id, effect, Text(error));
  }
  void Refuse(uint32_t id, cm_call_status status, std::string_view why) {
    Do(cm_run_refuse, id, status, Text(why));
  }
  void Stop(cm_stop stop = CM_STOP_ABORT, std::string_view cause = "") { Do(cm_run_stop, stop, Text(cause)); }

  uint32_t Call(const std::string &name, const std::string &arguments = "{}") {
    Feed(CM_FRAME_GUEST_CALL, turn_, "external_" + name + "\n" + arguments);
    return ++last_id_;
  }

  // Asks leave for a call that the host has.
  void Start(uint32_t id) {
    if (cm_run_start(run_, id) == CM_START_GO) started_.push_back(id);
    Carry();
  }

  void Pass(uint64_t milliseconds) {
    now_ns += milliseconds * kMs;
    Do(cm_run_tick);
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

  std::vector<uint32_t> Ids(cm_notice_kind kind) const {
    const uint32_t type = TypeOf(kind);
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

  std::string Last(cm_notice_kind kind) const { return Last(TypeOf(kind)); }
  static uint32_t TypeOf(cm_notice_kind kind) { return CM_FIRST_NOTICE + static_cast<uint32_t>(kind); }

  // Empty until the run has ended.
  std::string Outcome() const { return String(cm_run_outcome(run_)); }

  uint64_t now_ns = 1000 * kMs;
  std::vector<Sent> sent;
  bool starts_at_once = true;
  std::vector<std::string> guards;  // the journals of unfinished runs

 private:
  static TestRun &Of(void *self) { return *static_cast<TestRun *>(self); }

  static std::string Kept(cm_text text) { return String(text); }
  template <typename Value>
  static Value Kept(Value value) {
    return value;
  }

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
    if (frame.type == CM_FRAME_GATE_SHAPES || frame.type >= CM_FIRST_NOTICE) sent.push_back(posted);
    if (frame.type < CM_FRAME_STOP) {
      cm_run_receive(run_, frame.type, frame.id, frame.detail, frame.text);
    } else if (frame.type <= CM_FRAME_EVENT_SYNC) {
      if (gate_ != nullptr) cm_gate_feed(gate_, &frame, nullptr);
    } else if (frame.type == TypeOf(CM_NOTICE_NEEDS_LEDGER)) {
      for (const std::string &journal : guards) cm_run_add_earlier(run_, false, Text(journal));
      cm_run_open_ledger(run_);
    } else if (frame.type == TypeOf(CM_NOTICE_MAY_START) ||
               (frame.type == TypeOf(CM_NOTICE_CALL) && starts_at_once)) {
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

// Ends the turn, and plays the store. Gives the chunk that it has appended.
inline std::string Commit(TestRun &run) {
  run.Idle();
  const std::string chunk = run.Do(cm_run_chunk);
  run.Do(cm_run_committed);
  return chunk;
}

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
