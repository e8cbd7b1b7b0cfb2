// Commits, the reading of journals, and the rules of matching, one at a time.
#include "run/journal.h"
#include "run_support.h"

namespace cm_test {
namespace {

using Ids = std::vector<uint32_t>;

cm_settings Durable() {
  return With([](auto &s) { s.features |= CM_DURABLE; });
}

std::string Commit(TestRun &run) {
  run.Idle();
  run.Feed(CM_FRAME_HOST_FLUSH);
  run.Feed(CM_FRAME_HOST_COMMITTED);
  return run.Last(CM_FRAME_RUN_CHUNK);
}

// Of a run that paid once, got 7, and failed.
std::string JournalOfPayment(const std::string &arguments) {
  TestRun run(Durable());
  run.Call("pay", arguments);
  const std::string intent = Commit(run);
  run.Feed(CM_FRAME_HOST_RESULT, 1, "7");
  run.NextReply();
  run.Feed(CM_FRAME_GUEST_ERROR, 0, "{}");
  return intent + Commit(run);
}

std::string Describe(std::string_view journal) {
  Buffer out;
  cm_journal_describe(out.get(), Text(journal), true);
  return out.str();
}

TEST(Intents, OfOneTurnShareACommitAndNoneStartsBeforeIt) {
  TestRun run(Durable());
  for (const char *name : {"pay", "echo", "pay"}) run.Call(name);
  EXPECT_EQ(run.Ids(CM_FRAME_RUN_UNSAVED).size(), 0U);
  run.Idle();
  EXPECT_EQ(run.Ids(CM_FRAME_RUN_UNSAVED).size(), 1U);
  run.Feed(CM_FRAME_HOST_FLUSH);
  run.Call("pay");
  EXPECT_EQ(run.Started(), Ids{2});
  run.Feed(CM_FRAME_HOST_COMMITTED);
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
  EXPECT_TRUE(Holds(Describe(journal + journal.substr(second)), {"out of order"}));
  EXPECT_TRUE(Holds(Describe(journal + "CMJ 2 anything"), {"format version 2", "newer release"}));
}

TEST(Journal, IsDescribedOrNotAtAllWhenAnAllocationFails) {
  const std::string journal = JournalOfPayment("[1]");
  const size_t failed = FailEachAllocation([&](FailingAllocator &allocator) {
    Buffer out(allocator.get());
    cm_journal_describe(out.get(), Text(journal), true);
    EXPECT_TRUE(out.get()->failed ? allocator.has_failed() : out.str() == Describe(journal));
  });
  EXPECT_GT(failed, 5U);
}

bool Matches(const std::string &recorded, const std::string &arguments, const char *name = "pay") {
  TestRun retry(Durable(), &cm_system_allocator, kTools,
                Sent{CM_FRAME_HOST_HISTORY, 0, 0, JournalOfPayment(recorded)});
  retry.Call(name, arguments);
  const bool is_replayed = retry.NextReplyText() == "7";
  EXPECT_EQ(retry.Ids(CM_FRAME_RUN_CALL).empty(), is_replayed);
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
  run.Feed(CM_FRAME_HOST_RESULT, run.Call("echo", "1"));
  run.AttachEngine();
  run.Call("pay", "2");
  EXPECT_TRUE(Holds(run.Outcome(), {"ReplayError", "now calls pay(2), where the record has echo(1)"}));
  EXPECT_EQ(run.Started(), Ids{1});
}

}  // namespace
}  // namespace cm_test
