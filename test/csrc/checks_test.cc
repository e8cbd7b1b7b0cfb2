// The checks at their bounds. test/checks/ has what they say of ordinary programs.
#include "checks/checks.h"

#include "run_support.h"

namespace cm_test {
namespace {

constexpr std::string_view kFacts = R"({"names": ["external_pay"], "reads": [
  {"name": "totl", "line": 3, "from": [{"path": ["external_echo", 0]}]}]})";

cm_settings Checked() {
  return With([](cm_settings &settings) {
    settings.checks = CM_CHECK_ARGUMENTS | CM_CHECK_TEXT | CM_CHECK_FIELDS | CM_CHECK_SHAPES | CM_CHECK_LEARN;
    settings.max_tool_result_bytes = settings.memory_bytes = settings.max_journal_bytes = 1 << 26;
    settings.max_depth = 100;
  });
}

void Reply(TestRun &run, std::string_view reply) {
  run.Reply(run.Call("echo"), reply);
  run.NextReply();
}

std::string OutcomeAfter(const std::string &reply, std::string_view facts = kFacts) {
  TestRun run(Checked());
  run.Feed(CM_FRAME_GUEST_FACTS, 0, facts);
  Reply(run, reply);
  run.Feed(CM_FRAME_GUEST_RESULT, 0, "1");
  return run.Outcome();
}

// `count` members, whose keys have no digit and so are not taken for data.
std::string Wide(size_t count, const std::string &value) {
  std::string object = "{\"total\":1";
  for (size_t index = 0; index < count; index++)
    object += std::string(",\"") + static_cast<char>('a' + index / 26) + static_cast<char>('a' + index % 26) +
              "\":" + value;
  return object + "}";
}

TEST(Checks, WarnOfAFieldThatNoRecordHas) {
  EXPECT_TRUE(
      Holds(OutcomeAfter("[" + Wide(10, "1") + "]"), {"Line 3 reads `totl`", "Did you mean `total`?"}));
}

TEST(Checks, SayNothingOfWhatTheyHadNoRoomFor) {
  for (const std::string &record : {Wide(600, "1"), Wide(100, Wide(100, Wide(10, "1")))}) {
    const std::string outcome = OutcomeAfter("[" + record + "]");
    EXPECT_TRUE(Holds(outcome, {"\"success\":true"}));
    EXPECT_FALSE(Holds(outcome, {"totl"}));
  }
}

constexpr std::string_view kComparison = R"({"names": [], "uses": [{"kind": "equals", "line": 2,
  "path": ["external_echo", 0, "state"], "literals": [{"json": "\"no-show\""}]}]})";

TEST(Checks, FindAnotherSpellingAmongMoreValuesThanTheyKeep) {
  std::string reply = "[";
  for (size_t index = 0; index < 500; index++) reply += R"({"state":"s)" + std::to_string(index) + "\"},";
  EXPECT_TRUE(Holds(OutcomeAfter(reply + R"({"state":"No_Show"}])", kComparison), {"Line 2", "No_Show"}));
  EXPECT_FALSE(Holds(OutcomeAfter(reply + R"({"state":"no-show"}])", kComparison), {"Line 2"}));
}

TEST(Checks, LetAWordPassOnceRepliesHaveItInTooManyPlaces) {
  for (const size_t places : {size_t{10}, size_t{1000}}) {
    TestRun run(Checked());
    run.Feed(CM_FRAME_GUEST_FACTS, 0, kFacts);
    std::string reply = "\"";
    for (size_t index = 0; index < places; index++) reply += "row " + std::to_string(index) + " is NaN; ";
    Reply(run, reply + "\"");
    run.Call("pay", R"({"text": "$NaN"})");
    EXPECT_EQ(Holds(run.NextReplyText(), {"ValidationError"}) ? 10U : 1000U, places);
  }
}

TEST(Checks, FindADepthBeyondThatOfAShape) {
  EXPECT_TRUE(Holds(OutcomeAfter(std::string(100, '[') + std::string(100, ']')), {"\"success\":true"}));
  EXPECT_TRUE(Holds(OutcomeAfter(std::string(101, '[') + std::string(101, ']')), {"LimitError"}));
}

TEST(Checks, TakeNoFactsOnceTheProgramRuns) {
  TestRun run(Checked());
  run.Feed(CM_FRAME_GUEST_FACTS, 0, kFacts);
  run.Feed(CM_FRAME_GUEST_FACTS, 0, R"({"names": [], "phrases": "NaN"})");
  run.Call("pay", R"({"text": "$NaN"})");
  EXPECT_TRUE(Holds(run.NextReplyText(), {"ValidationError", "NaN"}));
  EXPECT_TRUE(run.Started().empty());
}

TEST(Checks, TakeTheRawFormOfAFunctionForItsTool) {
  TestRun run(Checked(), &cm_system_allocator,
              R"([{"id": "pay", "name": "external_pay", "write": true, "raw": true}])");
  run.Feed(CM_FRAME_GUEST_FACTS, 0, R"({"names": ["external_pay.raw"]})");
  run.Call("pay.raw", R"({"text": "$NaN"})");
  EXPECT_TRUE(Holds(run.NextReplyText(), {"ValidationError", "NaN"}));
}

TEST(Checks, LeakNothingWhenMemoryRunsOut) {
  const size_t failures = FailEachAllocation([](FailingAllocator &allocator) {
    TestRun run(Checked(), allocator.get());
    if (!run.opened()) return;
    run.Feed(CM_FRAME_GUEST_FACTS, 0, kFacts);
    Reply(run, "[" + Wide(20, Wide(5, "[1]")) + "]");
    run.Call("list_items", R"({"limits": 1})");
    run.Feed(CM_FRAME_GUEST_ERROR, 0, R"({"message": "no"})");
    const std::string outcome = run.Outcome();
    if (!allocator.has_failed()) {
      EXPECT_TRUE(Holds(outcome, {"totl", "/limits"}));
    }
  });
  EXPECT_GT(failures, 10U);
}

}  // namespace
}  // namespace cm_test
