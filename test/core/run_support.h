// A run on a clock that the test moves, with everything that it sends to the host written down.
#ifndef CM_TEST_RUN_SUPPORT_H
#define CM_TEST_RUN_SUPPORT_H

#include <optional>
#include <vector>

#include "run/run.h"
#include "support.h"

namespace cm_test {

constexpr uint64_t kMs = 1000000;

constexpr std::string_view kTools = R"([
  {"id": "echo", "name": "external_echo"},
  {"id": "list-items", "name": "external_list_items",
   "input": {"properties": {"limit": {"maximum": 100}}}, "output": {"type": "array"}},
  {"id": "coerce", "name": "external_coerce", "input": {"type": "number"}, "hasOwnValidator": true},
  {"id": "write", "name": "external_write", "lane": 1},
  {"id": "slug", "name": "external_slug", "input": {"pattern": "slow"}}])";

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
          .reports = CM_REPORT_LOGS | CM_REPORT_TRACE};
}

struct Sent {
  uint32_t type;
  uint32_t id;
  uint32_t detail;
  std::string text;
};

class TestRun {
 public:
  explicit TestRun(const cm_settings &settings = Defaults(),
                   const cm_allocator *allocator = &cm_system_allocator, std::string_view tools = kTools) {
    Buffer problem;
    EXPECT_EQ(cm_catalog_new(&cm_system_allocator, Text(tools), &kEngine, &catalog_, problem.get()), CM_OK);
    const cm_carrier carrier{
        allocator,
        [](void *self) { return static_cast<TestRun *>(self)->now_ns; },
        [](void *self, const cm_frame *frame) {
          EXPECT_TRUE(static_cast<TestRun *>(self)->locked_);
          static_cast<TestRun *>(self)->sent.push_back(
              {frame->type, frame->id, frame->detail, String(frame->text)});
        },
        [](void *self) { EXPECT_FALSE(std::exchange(static_cast<TestRun *>(self)->locked_, true)); },
        [](void *self) { EXPECT_TRUE(std::exchange(static_cast<TestRun *>(self)->locked_, false)); },
        this};
    run_ = cm_run_new(&carrier, catalog_, &settings);
  }
  TestRun(const TestRun &) = delete;
  TestRun &operator=(const TestRun &) = delete;
  ~TestRun() {
    EXPECT_FALSE(locked_);
    cm_run_free(run_);
    cm_catalog_free(catalog_);
  }

  cm_run *get() { return run_; }

  void Feed(uint32_t type, uint32_t id = 0, std::string_view text = "", uint32_t detail = 0) {
    const cm_frame frame{type, 0, id, detail, Text(text)};
    cm_run_feed(run_, &frame, &kEngine);
  }

  uint32_t Call(const std::string &name, const std::string &arguments = "{}") {
    Feed(CM_FRAME_GUEST_CALL, ++last_id_, "external_" + name + "\n" + arguments);
    return last_id_;
  }

  std::optional<Sent> NextReply() {
    cm_frame reply{};
    if (!cm_run_next_reply(run_, &kEngine, &reply)) return std::nullopt;
    replies_++;
    return Sent{reply.type, reply.id, 0, String(reply.text)};
  }

  std::string NextReplyText() { return NextReply().value_or(Sent{}).text; }
  void Idle() { Feed(CM_FRAME_GUEST_IDLE, replies_); }

  std::vector<uint32_t> Ids(uint32_t type) const {
    std::vector<uint32_t> ids;
    for (const Sent &frame : sent) {
      if (frame.type == type) ids.push_back(frame.id);
    }
    return ids;
  }

  std::vector<uint32_t> Started() const { return Ids(CM_FRAME_CALL); }

  // The text of the last frame of that type.
  std::string Last(uint32_t type) const {
    std::string text;
    for (const Sent &frame : sent) {
      if (frame.type == type) text = frame.text;
    }
    return text;
  }

  std::string Outcome() const { return Last(CM_FRAME_DONE); }

  uint64_t now_ns = 1000 * kMs;
  std::vector<Sent> sent;

 private:
  cm_catalog *catalog_ = nullptr;
  cm_run *run_ = nullptr;
  uint32_t last_id_ = 0;
  uint32_t replies_ = 0;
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
