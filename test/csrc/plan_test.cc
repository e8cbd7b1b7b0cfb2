// A preview writes nothing, and the run after it makes only the writes that were approved.
#include "run_support.h"

namespace cm_test {
namespace {

using Ids = std::vector<uint32_t>;

constexpr const char *kOrder = R"({"order":1})";

class TestPlan : public TestRun {
 public:
  explicit TestPlan(const std::optional<History> &history = std::nullopt,
                    const cm_allocator *allocator = &cm_system_allocator)
      : TestRun(With([](auto &s) {
                  s.features |= CM_HAS_STORE | CM_HAS_LEDGER | CM_HOLDS_WRITES | CM_HAS_STAND_INS;
                }),
                allocator, kTools, history) {
    starts_at_once = false;
  }

  // Takes a write as far as a host may. If it reaches its tool, that gives `{"id":7}`, with `labels`.
  std::string Pay(const std::string &arguments, cm_need need = CM_NEED_NONE, std::string_view labels = "") {
    const uint32_t id = Call("pay", arguments);
    const auto handed = Ids(CM_NOTICE_CALL);
    if (!handed.empty() && handed.back() == id &&
        Do(cm_run_clear, id, need, Text(arguments)) == CM_CLEARANCE_GO) {
      Start(id);
      Commit(*this);
      Do(cm_run_label, id, Text(labels));
      Reply(id, R"({"id":7})");
    }
    return NextReplyText();
  }

  std::string Finish() {
    Feed(CM_FRAME_GUEST_RESULT, 0, "1");
    return Outcome();
  }
};

// Of two writes, of which the second takes a value from the reply to the first.
std::string Preview(TestPlan &plan) {
  plan.Pay(kOrder);
  plan.Pay(R"({"receipt":"{{stand_in_1.id=}}"})");
  return plan.Finish();
}

History Approving(Ids calls) {
  TestPlan plan;
  Preview(plan);
  return {CM_SEQUEL_RESTART, 1, Commit(plan), std::move(calls)};
}

TEST(Preview, ShowsEveryWriteWithItsReferencesAndMakesNone) {
  TestPlan plan;
  EXPECT_TRUE(Holds(Preview(plan), {"2 calls wait", R"({"callId":"run-1","tool":"pay","args":{"order":1}})",
                                    R"("args":{"receipt":"{{run-1.id}}"})", R"("plan":{"caveats":[]})"}));
  EXPECT_TRUE(plan.Started().empty());
}

TEST(Preview, KeepsAStandInFromARead) {
  TestPlan plan;
  plan.Pay(kOrder);
  plan.Call("echo", R"({"id":"{{stand_in_1.id=}}"})");
  EXPECT_EQ(plan.NextReplyText(), CM_STAND_IN_REPLY);
  EXPECT_EQ(plan.Ids(CM_NOTICE_CALL), Ids{1});
  EXPECT_TRUE(Holds(plan.Finish(), {"a call of echo needs what only the real run will know"}));
}

TEST(Plan, LetsAWriteStartOnlyWithItsReferenceFilledIn) {
  for (const bool is_planned : {true, false}) {
    TestPlan plan(Approving({1, 2}));
    plan.Pay(kOrder);
    plan.Pay(is_planned ? R"({"receipt":7})" : R"({"receipt":8})");
    EXPECT_EQ(plan.Started(), (is_planned ? Ids{1, 2} : Ids{1}));
    EXPECT_TRUE(Holds(plan.Finish(), {is_planned ? R"("success":true)" : "1 call waits"}));
  }
}

TEST(Plan, ServesEachApprovalOnce) {
  TestPlan plan(Approving({1, 2}));
  plan.Pay(kOrder);
  EXPECT_EQ(plan.Pay(kOrder), CM_STAND_IN_REPLY);
  EXPECT_EQ(plan.Started(), Ids{1});
}

TEST(Plan, HoldsAWriteThatWasShownButNotDecided) {
  TestPlan plan(Approving({1}));
  plan.Pay(kOrder);
  plan.Pay(R"({"receipt":7})");
  EXPECT_EQ(plan.Started(), Ids{1});
  EXPECT_TRUE(Holds(plan.Finish(), {R"("pending":[{"callId":"run-2","tool":"pay","args":{"receipt":7}}])"}));
}

TEST(Plan, ReportsAnApprovedWriteThatNoLongerArises) {
  TestPlan plan(Approving({1, 2}));
  plan.Pay(kOrder);
  EXPECT_TRUE(Holds(plan.Finish(), {R"("success":true)", "1 approved write was not made"}));
}

TEST(Plan, AsksAgainIfAReplyThatWasLabelledUntrustedFillsAReference) {
  for (const bool is_untrusted : {false, true}) {
    TestPlan plan(Approving({1, 2}));
    plan.Pay(kOrder, CM_NEED_NONE, is_untrusted ? "untrusted\n" : "");
    plan.Pay(R"({"receipt":7})", CM_NEED_OWN_APPROVAL);
    EXPECT_EQ(plan.Started(), (is_untrusted ? Ids{1} : Ids{1, 2}));
  }
}

TEST(Plan, StartsNothingUnseenAndLeaksNothingWhenMemoryRunsOut) {
  const History history = Approving({1, 2});
  const size_t failures = FailEachAllocation([&](FailingAllocator &allocator) {
    TestPlan plan(history, allocator.get());
    if (!plan.opened()) return;
    plan.Pay(kOrder);
    plan.Pay(R"({"receipt":7})");
    plan.Pay(R"({"order":2})");
    plan.Feed(CM_FRAME_GUEST_SPELT, 0, "{{stand_in_3.id}}");
    plan.Pay(R"({"receipt":"{{stand_in_3.id=}}"})");
    plan.Call("echo", R"({"id":"3"})");
    plan.NextReply();
    const std::string outcome = plan.Finish();
    for (const uint32_t id : plan.Started()) EXPECT_LE(id, 2U);
    if (allocator.has_failed()) return;
    EXPECT_EQ(plan.Started(), (Ids{1, 2}));
    EXPECT_TRUE(Holds(outcome, {"2 calls wait"}));
  });
  EXPECT_GT(failures, 50U);
}

}  // namespace
}  // namespace cm_test
