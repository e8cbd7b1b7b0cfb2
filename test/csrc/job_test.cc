// A job outlasts its caller, sleeps in the store, and hears signals.
#include "record/journal.h"
#include "run_support.h"

namespace cm_test {
namespace {

constexpr uint64_t kHourMs = 3600000;

constexpr std::string_view kJobTools = R"([
  {"id": "echo", "name": "external_echo"},
  {"id": "waitFor", "name": "external_waitFor", "builtin": true}])";

// On a host that opens it `later_ms` after the first did.
class TestJob : public TestRun {
 public:
  explicit TestJob(const cm_allocator *allocator = &cm_system_allocator,
                   const std::optional<History> &history = std::nullopt, uint64_t later_ms = 0)
      : TestRun(With([&](auto &s) {
                  s.features |= CM_HAS_STORE | CM_HAS_LEDGER;
                  s.job_ms = 24 * kHourMs;
                  s.epoch_ms += later_ms;
                }),
                allocator, kJobTools, history) {}

  void Sleep(uint64_t milliseconds) {
    Feed(CM_FRAME_GUEST_TIMERS, 0, std::to_string(milliseconds) + ",");
    Idle();
  }

  // The first commit lets it park, and the second says that it has.
  std::string Park() {
    const std::string first = Commit(*this);
    return first + Commit(*this);
  }
};

History Resuming(const std::string &journal) { return {CM_SEQUEL_RESUME, 1, journal}; }

std::string Message(cm_message_kind kind, uint64_t later_ms, std::string_view name, std::string_view json) {
  Buffer chunk;
  cm_journal_add_message(chunk.get(), kind, Defaults().epoch_ms + later_ms, Text(name), Text(json));
  return chunk.str();
}

std::string Paid(uint64_t later_ms, std::string_view json) {
  return Message(CM_MESSAGE_SIGNAL, later_ms, R"("paid")", json);
}

TEST(Job, ThatStillWaitsAtTheTimeoutGoesOnWithoutItsCaller) {
  TestJob job;
  job.Call("echo");
  job.Idle();
  job.Pass(299);
  EXPECT_TRUE(job.Ids(CM_NOTICE_UNATTENDED).empty());
  job.Pass(1);
  EXPECT_EQ(job.Ids(CM_NOTICE_UNATTENDED).size(), 1U);
  EXPECT_TRUE(
      Holds(job.Do(cm_run_progress), {R"("name":"Running")", "0 calls answered", "waiting for 1 call."}));
  job.Pass(24 * kHourMs);
  EXPECT_TRUE(Holds(job.Outcome(), {"TimeoutError", "jobs.maxMs"}));
}

TEST(Job, ThatOnlyComputesTimesOut) {
  TestJob job;
  job.Pass(300);
  EXPECT_TRUE(Holds(job.Outcome(), {"timed out after 300ms"}));
}

TEST(Job, FailsAtOnceIfItWouldSleepPastItsEnd) {
  TestJob job;
  job.Sleep(25 * kHourMs);
  EXPECT_TRUE(Holds(job.Outcome(), {"next timer is due after", "jobs.maxMs"}));
}

TEST(Job, ParksOnlyOnceTheStoreHasIt) {
  TestJob job;
  job.Sleep(3 * kHourMs);
  EXPECT_EQ(job.Outcome(), "");
  job.Park();
  EXPECT_TRUE(Holds(job.Outcome(), {R"("name":"Running")", "sleeps for about 3 hours."}));
  EXPECT_TRUE(Holds(job.Do(cm_run_summary), {R"("status":"waiting","wakeAt":1700010800001)"}));
}

TEST(Job, SleepsOnWhileNoHostHasIt) {
  TestJob first;
  first.Sleep(3 * kHourMs);
  const std::string journal = first.Park();
  for (const uint64_t hours : {2, 3}) {
    TestJob job(&cm_system_allocator, Resuming(journal), hours * kHourMs);
    job.Sleep(3 * kHourMs);
    EXPECT_EQ(job.NextReply().has_value(), hours == 3);
  }
}

TEST(Job, EndsOnAMessageThatNamesIt) {
  TestJob job;
  job.Call("echo");
  const std::string journal = Commit(job) + Message(CM_MESSAGE_END, 0, "other", R"({"name":"NotMine"})");
  job.Do(cm_run_read_messages, Text(journal));
  EXPECT_EQ(job.Outcome(), "");
  job.Do(cm_run_read_messages, Text(journal + Message(CM_MESSAGE_END, 0, "run", R"({"name":"AbortError"})")));
  EXPECT_TRUE(Holds(job.Outcome(), {"AbortError"}));
}

constexpr const char *kWait = R"(["paid",{"timeoutMs":3600000}])";

std::string JournalOfWait() {
  TestJob job;
  job.Call("waitFor", kWait);
  const std::string journal = job.Park();
  EXPECT_TRUE(Holds(job.Outcome(), {R"(waiting for the signal \"paid\".)"}));
  return journal;
}

TEST(WaitFor, RefusesWhatIsNoNameOrNoTime) {
  for (const char *arguments :
       {"[]", "[7]", R"([""])", R"(["a",5])", R"(["a",{"timeout":5}])", R"(["a",{"timeoutMs":"5"}])"}) {
    TestJob job;
    job.Call("waitFor", arguments);
    EXPECT_TRUE(Holds(job.NextReplyText(), {"ValidationError"})) << arguments;
  }
}

TEST(WaitFor, GoesByWhenASignalWasSentHoweverLateItIsRead) {
  for (const uint64_t sent_ms : {kHourMs - 1, kHourMs + 1}) {
    TestJob job(&cm_system_allocator, Resuming(JournalOfWait() + Paid(sent_ms, "7")), 5 * kHourMs);
    job.Call("waitFor", kWait);
    job.Idle();
    EXPECT_TRUE(Holds(job.NextReplyText(), {sent_ms < kHourMs ? "7" : "TimeoutError"}));
  }
}

TEST(WaitFor, HearsEachSignalOnceAcrossResumes) {
  std::string journal = JournalOfWait() + Paid(1, "7");
  for (const bool has_second : {false, true}) {
    if (has_second) journal += Paid(2, "8");
    TestJob job(&cm_system_allocator, Resuming(journal), 10);
    job.Call("waitFor", kWait);
    EXPECT_EQ(job.NextReplyText(), "7");
    job.Call("waitFor", kWait);
    EXPECT_EQ(job.NextReplyText(), has_second ? "8" : "");
    journal += Commit(job);
  }
}

TEST(Job, LeaksNothingWhenMemoryRunsOut) {
  const std::string journal = JournalOfWait() + Paid(1, "7");
  const size_t failures = FailEachAllocation([&](FailingAllocator &allocator) {
    TestJob job(allocator.get(), Resuming(journal), 10);
    if (!job.opened()) return;
    job.Call("waitFor", kWait);
    const std::string signal = job.NextReplyText();
    job.Call("waitFor", R"(["sent",{"timeoutMs":0}])");
    job.NextReply();
    job.Sleep(3 * kHourMs);
    job.Park();
    const std::string outcome = job.Outcome();
    if (allocator.has_failed()) return;
    EXPECT_EQ(signal, "7");
    EXPECT_TRUE(Holds(outcome, {"2 calls answered", "sleeps for about 3 hours."}));
  });
  EXPECT_GT(failures, 30U);
}

}  // namespace
}  // namespace cm_test
