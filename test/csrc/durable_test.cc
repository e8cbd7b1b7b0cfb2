// Commits, the reading of journals, approvals, replay and dormancy, one rule at a time.
#include "record/journal.h"
#include "run_support.h"

namespace cm_test {
namespace {

using Ids = std::vector<uint32_t>;

cm_settings Durable() {
  return With([](auto &s) { s.features |= CM_HAS_STORE | CM_HAS_LEDGER; });
}

// Of a run that paid once, got 7, and failed.
std::string JournalOfPayment(const std::string &arguments) {
  TestRun run(Durable());
  run.Call("pay", arguments);
  const std::string intent = Commit(run);
  run.Reply(1, "7");
  run.NextReply();
  run.Feed(CM_FRAME_GUEST_ERROR, 0, "{}");
  return intent + Commit(run);
}

std::string Describe(std::string_view journal) {
  Buffer out;
  cm_journal_describe(out.get(), Text(journal), 1);
  return out.str();
}

TEST(Intents, OfOneTurnShareACommitAndNoneStartsBeforeIt) {
  TestRun run(Durable());
  for (const char *name : {"pay", "echo", "pay"}) run.Call(name);
  EXPECT_EQ(run.Ids(CM_NOTICE_UNSAVED).size(), 0U);
  run.Idle();
  EXPECT_EQ(run.Ids(CM_NOTICE_UNSAVED).size(), 1U);
  run.Do(cm_run_chunk);
  run.Call("pay");
  EXPECT_EQ(run.Started(), Ids{2});
  run.Do(cm_run_committed);
  EXPECT_EQ(run.Started(), (Ids{2, 1, 3}));
}

TEST(Journal, ShowsAnIntentAsUnknownUntilItsReplyIsThere) {
  const std::string journal = JournalOfPayment("[1]");
  EXPECT_TRUE(Holds(Describe(journal.substr(0, journal.rfind(CM_JOURNAL_MARK))),
                    {R"("args":[1],"write":true,"state":"unknown")"}));
  EXPECT_TRUE(Holds(Describe(journal), {R"("state":"done","result":7)"}));
}

TEST(Journal, IsNeverMisreadWhenDamaged) {
  const std::string journal = JournalOfPayment("[1]");
  const std::string sound = Describe(journal);
  const size_t second = journal.rfind(CM_JOURNAL_MARK);
  for (size_t at = 0; at < journal.size(); at++) {
    EXPECT_EQ(!!Holds(Describe(journal.substr(0, at)), {"is damaged"}), at != second) << at;
    for (int bit = 0; bit < 8; bit++) {
      std::string flipped = journal;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << bit));
      const std::string read = Describe(flipped);
      EXPECT_TRUE(read == sound || Holds(read, {R"({"problem":)"})) << flipped;
    }
  }
  EXPECT_TRUE(Holds(Describe(journal.substr(second)), {"one before it is missing"}));
  EXPECT_TRUE(Holds(Describe(journal + "CMJ 3 anything"), {"format version 3", "newer release"}));
}

TEST(Journal, ReadsAChunkOnceThatWasSentTwice) {
  const std::string journal = JournalOfPayment("[1]");
  const std::string first = journal.substr(0, journal.rfind(CM_JOURNAL_MARK));
  EXPECT_EQ(Describe(first + journal), Describe(journal));
}

TEST(Journal, GivesTheLedgerNoRepliesOfReads) {
  TestRun run(Durable());
  run.Reply(run.Call("echo", "[1]"), "[2]");
  const std::string text = Commit(run);
  for (const uint32_t whole : {0, 1}) {
    cm_journal journal{};
    Buffer problem;
    ASSERT_EQ(cm_journal_read(&journal, &cm_system_allocator, Text(text), whole, problem.get()), CM_OK);
    EXPECT_EQ(journal.attempts[0].calls[0].reply.length, whole * 3U);
    cm_journal_clear(&journal, &cm_system_allocator);
  }
}

TEST(Journal, IsDescribedOrNotAtAllWhenAnAllocationFails) {
  const std::string journal = JournalOfPayment("[1]");
  const size_t failed = FailEachAllocation([&](FailingAllocator &allocator) {
    Buffer out(allocator.get());
    cm_journal_describe(out.get(), Text(journal), 1);
    EXPECT_TRUE(out.get()->failed ? allocator.has_failed() : out.str() == Describe(journal));
  });
  EXPECT_GT(failed, 5U);
}

bool Matches(const std::string &recorded, const std::string &arguments, const char *name = "pay") {
  TestRun retry(Durable(), &cm_system_allocator, kTools,
                History{CM_SEQUEL_RETRY, 1, JournalOfPayment(recorded)}, "retry");
  retry.Call(name, arguments);
  const bool is_replayed = retry.NextReplyText() == "7";
  EXPECT_TRUE(!is_replayed || retry.Ids(CM_NOTICE_CALL).empty());
  return is_replayed;
}

TEST(Matching, GoesByValueWhateverTheSpelling) {
  EXPECT_TRUE(Matches(R"({"a":[{"x":1,"y":"é"}],"b":100})", R"({"b":1e2,"a":[{"y":"\u00e9","x":1}]})"));
  EXPECT_FALSE(Matches("{}", "{}", "write"));
  const std::vector<std::string> values{"1",
                                        R"("1")",
                                        "[1]",
                                        "[[1]]",
                                        "[1,2]",
                                        "[2,1]",
                                        "[]",
                                        "{}",
                                        "null",
                                        "false",
                                        R"("")",
                                        R"("a")",
                                        R"("a\u0000")",
                                        R"("a\u0000b")",
                                        R"("\ud800")",
                                        R"("\ud801")",
                                        R"(["a","b"])",
                                        R"({"a":"b"})",
                                        R"({"a":null})",
                                        "9007199254740991",
                                        "9007199254740990",
                                        "0.3",
                                        "0.30000000000000004"};
  for (const std::string &recorded : values) {
    for (const std::string &arguments : values)
      EXPECT_EQ(Matches(recorded, arguments), recorded == arguments) << recorded << arguments;
  }
}

TEST(Replay, GivesANewEngineNoTimerAheadOfTheRecord) {
  TestRun run(With([](auto &s) { s.features |= CM_KEEPS_RECORD; }));
  for (const bool is_first_engine : {true, false}) {
    run.Feed(CM_FRAME_GUEST_TIMERS, 0, "5,");
    run.Idle();
    run.now_ns += 5 * kMs;
    if (is_first_engine) run.AttachEngine();
  }
  EXPECT_EQ(run.NextReply().value_or(Sent{}).type, CM_FRAME_EVENT_TIMER);
  EXPECT_FALSE(run.NextReply());
  EXPECT_EQ(run.Outcome(), "");
}

TEST(Replay, StartsNothingOnceItHasDeparted) {
  TestRun run(With([](auto &s) { s.features |= CM_KEEPS_RECORD; }));
  run.Reply(run.Call("echo", "1"));
  run.AttachEngine();
  run.Call("pay", "2");
  EXPECT_TRUE(Holds(run.Outcome(), {"ReplayError", "now calls pay(2), where the record has echo(1)"}));
  EXPECT_EQ(run.Started(), Ids{1});
}

// Of a run that is paused for two serial writes, of which the second was approved at once.
std::string JournalOfPause() {
  TestRun run(Durable());
  run.starts_at_once = false;
  run.Call("write", "1");
  run.Call("write", "2");
  EXPECT_EQ(run.Do(cm_run_clear, 1, CM_NEED_APPROVAL, Text("10")), CM_CLEARANCE_ASK);
  run.Do(cm_run_postpone, 1);
  EXPECT_EQ(run.Do(cm_run_clear, 2, CM_NEED_APPROVAL, Text("20")), CM_CLEARANCE_ASK);
  run.Do(cm_run_decide, 2, Text(R"({"approved":true,"by":"lead"})"));
  EXPECT_EQ(run.Do(cm_run_clear, 2, CM_NEED_APPROVAL, Text("20")), CM_CLEARANCE_SETTLED);
  run.Idle();
  EXPECT_TRUE(Holds(run.Outcome(), {R"("pending":[{"callId":"run-1","tool":"write","args":10}])"}));
  return Commit(run);
}

TEST(Approvals, AreEntriesOfTheRecord) {
  EXPECT_TRUE(Holds(Describe(JournalOfPause()),
                    {R"("ending":"paused","suspension":"person")", R"("pending":[{"callId":"run-1","id":1,)",
                     R"("decisions":[{"callId":"run-2","approved":true,"by":"lead","at":1700000000000}])"}));
}

TEST(Approvals, CoverOnlyTheArgumentsThatWereShown) {
  for (const cm_sequel sequel : {CM_SEQUEL_RESUME, CM_SEQUEL_RESTART}) {
    for (const char *shown : {"10", "11"}) {
      TestRun run(Durable(), &cm_system_allocator, kTools, History{sequel, 1, JournalOfPause(), {1}});
      run.starts_at_once = false;
      run.Call("write", "1");
      run.Call("write", "2");
      run.Idle();
      EXPECT_EQ(run.Do(cm_run_call_id, 1), "run-1");
      EXPECT_EQ(run.Do(cm_run_clear, 1, CM_NEED_NONE, Text(shown)) == CM_CLEARANCE_GO, shown[1] == '0');
    }
  }
}

TEST(Approvals, ThatStandForAToolLeaveOutACallThatNeedsItsOwn) {
  TestRun run;
  run.starts_at_once = false;
  for (int call = 0; call < 3; call++) run.Call("pay");
  run.Do(cm_run_clear, 1, CM_NEED_APPROVAL, Text("1"));
  run.Do(cm_run_decide, 1, Text(R"({"approved":true,"remaining":true})"));
  EXPECT_EQ(run.Do(cm_run_clear, 2, CM_NEED_APPROVAL, Text("2")), CM_CLEARANCE_GO);
  EXPECT_EQ(run.Do(cm_run_clear, 3, CM_NEED_OWN_APPROVAL, Text("3")), CM_CLEARANCE_ASK);
}

TEST(Resume, ThatDepartsLeavesTheJournalAsItWas) {
  TestRun run(Durable(), &cm_system_allocator, kTools, History{CM_SEQUEL_RESUME, 1, JournalOfPause(), {1}});
  EXPECT_EQ(run.Do(cm_run_chunk), "");
  run.Call("write", "3");
  EXPECT_TRUE(Holds(run.Outcome(), {"ReplayError", "the run is as it was", R"("runId":"run")"}));
  EXPECT_EQ(run.Do(cm_run_chunk), "");
}

TEST(Interruption, LeavesAWriteThatHadNotStartedToTheResume) {
  TestRun run(Durable());
  run.Call("pay", "1");
  run.Idle();
  std::string journal = run.Do(cm_run_chunk);
  run.Do(cm_run_interrupt, Text("shutdown"));
  journal += run.Do(cm_run_chunk);
  EXPECT_TRUE(Holds(run.Do(cm_run_summary), {R"("status":"running")"}));
  EXPECT_TRUE(Holds(Describe(journal), {R"("ending":"none")", R"("state":"skipped")"}));
}

cm_settings Drowsy() {
  return With([](auto &s) {
    s.features |= CM_KEEPS_RECORD | CM_GOES_DORMANT;
    s.timeout_ms = 1000000;
    s.dormant_after_ms = 2000;
  });
}

TEST(Dormancy, ComesAfterALongWaitAndEndsWithTheNextEvent) {
  TestRun run(Drowsy());
  run.Call("echo", "1");
  run.Pass(1999);
  run.NextReply();
  EXPECT_TRUE(run.Ids(CM_NOTICE_DORMANT).empty());
  run.Pass(1);
  run.NextReply();
  EXPECT_EQ(run.Ids(CM_NOTICE_DORMANT).size(), 1U);
  EXPECT_TRUE(run.Ids(CM_NOTICE_WAKE).empty());
  run.Reply(1, "7");
  EXPECT_EQ(run.Ids(CM_NOTICE_WAKE).size(), 1U);
  run.AttachEngine();
  run.Call("echo", "1");
  EXPECT_EQ(run.NextReplyText(), "7");
  EXPECT_EQ(run.Started(), Ids{1});
}

TEST(Dormancy, WaitsLongerForARunThatHasComputedMuchUnlessOthersNeedItsEngine) {
  TestRun run(Drowsy());
  run.Call("echo");
  run.Do(cm_run_receive, CM_FRAME_GUEST_IDLE, 1, 999000, Text(""));
  run.Pass(99999);
  EXPECT_TRUE(run.Ids(CM_NOTICE_DORMANT).empty());
  run.Do(cm_run_yield);
  EXPECT_EQ(run.Ids(CM_NOTICE_DORMANT).size(), 1U);
}

}  // namespace
}  // namespace cm_test
