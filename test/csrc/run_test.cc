#include "run_support.h"

namespace cm_test {
namespace {

using Ids = std::vector<uint32_t>;

TEST(Calls, PassTheirTextOnUnchangedAndAreTraced) {
  TestRun run;
  run.now_ns += 2 * kMs;
  run.Call("echo", R"({"n":9007199254740991})");
  EXPECT_EQ(run.Last(CM_NOTICE_CALL), R"({"n":9007199254740991})");
  run.now_ns += 5 * kMs;
  run.Reply(1, "0.30000000000000004");
  EXPECT_EQ(run.NextReplyText(), "0.30000000000000004");
  EXPECT_FALSE(run.NextReply());
  run.Feed(CM_FRAME_GUEST_RESULT, 0, "[1]");
  EXPECT_EQ(run.Outcome(), R"({"success":true,"result":[1],"logs":[]})");
  EXPECT_EQ(run.Do(cm_run_trace),
            R"({"durationMs":7000e-3,"calls":[{"tool":"echo","status":"ok","id":1,"startMs":2000e-3,)"
            R"("durationMs":5000e-3,"argumentBytes":22,"resultBytes":19}]})");
}

TEST(Calls, OutsideTheCatalogAreRefusedWithTheNearestName) {
  TestRun run;
  run.Call("listItems");
  run.Call("unrelated");
  EXPECT_TRUE(Holds(run.NextReplyText(), {"NotAllowedError", "Did you mean external_list_items?"}));
  EXPECT_TRUE(Holds(run.NextReplyText(), {"The tools are external_echo, external_list_items"}));
  EXPECT_EQ(run.Started(), Ids{});
}

TEST(Calls, WithBadArgumentsNeverReachTheHost) {
  TestRun run;
  run.Call("list_items", R"({"limit":500})");
  EXPECT_TRUE(Holds(run.NextReplyText(), {"ValidationError", "list-items: /limit must be <= 100, got 500"}));
  EXPECT_EQ(run.Started(), Ids{});
}

TEST(Calls, LeaveTheLastWordToAnOwnValidatorButKeepTheCoresMessage) {
  TestRun run;
  run.Call("coerce", R"("7")");
  run.Call("coerce", R"("x")");
  run.Call("coerce", "7");
  EXPECT_EQ(run.Started(), (Ids{1, 2, 3}));
  run.Reply(1, "7");
  run.Refuse(2, CM_CALL_INVALID, "own words");
  run.Refuse(3, CM_CALL_INVALID, "own words");
  EXPECT_EQ(run.NextReplyText(), "7");
  EXPECT_TRUE(Holds(run.NextReplyText(), {"ValidationError", "coerce: ", "number"}));
  EXPECT_TRUE(Holds(run.NextReplyText(), {"ValidationError", "own words"}));
}

TEST(Calls, FailWhenTheReplyBreaksItsSchema) {
  TestRun run;
  run.Reply(run.Call("list_items"), "{}");
  EXPECT_TRUE(Holds(run.NextReplyText(), {"ValidationError", "the tool ran", "array"}));
  run.Feed(CM_FRAME_GUEST_ERROR, 0, "{}");
  EXPECT_TRUE(Holds(run.Outcome(), {R"({"tool":"list-items","status":"error","count":1})"}));
}

TEST(Calls, WaitPastTheCapAndDoNotStartUntilAFailureHasBeenSeen) {
  TestRun run(With([](auto &s) { s.max_concurrent_calls = 1; }));
  for (int call = 0; call < 4; call++) run.Call("echo");
  EXPECT_EQ(run.Started(), Ids{1});
  run.Reply(1, "1");
  EXPECT_EQ(run.Started(), (Ids{1, 2}));
  run.NextReply();
  run.Reject(2, R"({"message":"no"})");
  EXPECT_EQ(run.Started(), (Ids{1, 2}));
  run.NextReply();
  EXPECT_EQ(run.Started(), (Ids{1, 2}));
  run.NextReply();
  EXPECT_EQ(run.Started(), (Ids{1, 2, 3}));
  run.Stop();
  EXPECT_TRUE(Holds(run.Outcome(), {R"("ok","count":1)", R"("error","count":1)", R"("aborted","count":1)",
                                    R"("skipped","count":1)"}));
}

TEST(Calls, InOneLaneRunInOrderWhileOthersOvertake) {
  TestRun run;
  for (const char *name : {"write", "write", "echo", "write"}) run.Call(name);
  EXPECT_EQ(run.Started(), (Ids{1, 3}));
  run.Reply(1);
  run.Reply(2);
  run.Reply(4);
  run.Call("write");
  EXPECT_EQ(run.Started(), (Ids{1, 3, 2, 4, 5}));
}

TEST(Calls, LeaveTheirArgumentsToTheHostUnlessTheRecordIsWhole) {
  const auto blocks_kept = [](uint64_t features, bool forgets) {
    FailingAllocator allocator;
    TestRun run(With([&](cm_settings &settings) { settings.features = features; }), allocator.get());
    run.Call("echo");
    if (forgets) run.Call("echo");
    const size_t before = allocator.live_blocks();
    run.Call("echo", "[1]");
    EXPECT_EQ(run.Last(CM_NOTICE_CALL), "[1]");
    if (forgets) run.Do(cm_run_forget);
    return static_cast<int>(allocator.live_blocks()) - static_cast<int>(before);
  };
  EXPECT_EQ(blocks_kept(0, false), 0);
  EXPECT_EQ(blocks_kept(CM_KEEPS_RECORD, false), 1);
  EXPECT_EQ(blocks_kept(CM_KEEPS_RECORD, true), -2);
}

TEST(Limits, AllowExactlyTheirValue) {
  const auto text = [](size_t bytes) { return '"' + std::string(bytes - 2, 'x') + '"'; };
  const cm_settings settings = With([](auto &s) { s.max_argument_bytes = s.max_tool_result_bytes = 50; });
  for (const size_t over : {0, 1}) {
    TestRun arguments(settings);
    arguments.Call("echo", text(50 + over));
    TestRun reply(settings);
    reply.Reply(reply.Call("echo"), text(50 + over));
    TestRun result(settings);
    result.Feed(CM_FRAME_GUEST_RESULT, 0, text(100 + over));
    TestRun program(With([&](auto &s) { s.program_bytes = 1000 + over; }));
    TestRun depth(settings);
    depth.Call("echo", std::string(8 + over, '[') + std::string(8 + over, ']'));
    TestRun calls(With([](auto &s) { s.max_calls = 2; }));
    for (size_t call = 0; call < 2 + over; call++) calls.Call("echo");

    EXPECT_EQ(!!Holds(arguments.Outcome(), {"LimitError", "maxArgumentBytes", "echo", " 51 "}), over);
    EXPECT_EQ(!!Holds(reply.Outcome(), {"LimitError", "maxToolResultBytes"}), over);
    EXPECT_EQ(!!Holds(result.Outcome(), {"LimitError", "maxResultBytes", R"(It starts: \"xxx)"}), over);
    EXPECT_EQ(!!Holds(program.Outcome(), {"LimitError", "maxProgramBytes"}), over);
    EXPECT_EQ(!!Holds(depth.Outcome(), {"LimitError", "maxDepth", "the arguments of echo"}), over);
    EXPECT_EQ(!!Holds(calls.Outcome(), {"LimitError", "maxCalls"}), over);
  }
}

TEST(Limits, GoByTheDeclaredSizeOfATextThatWasCutShort) {
  TestRun run;
  run.Feed(CM_FRAME_GUEST_RESULT, 0, "[1,2,", 5000000);
  EXPECT_TRUE(Holds(run.Outcome(), {"5000000 bytes", "It starts: [1,2,"}));
}

TEST(Limits, CountImagesApart) {
  const auto outcome = [](const std::string &data) {
    TestRun run;
    run.Feed(CM_FRAME_GUEST_RESULT, 0, R"([{"type":"image","mimeType":"image/png","data":")" + data + "\"}]");
    return run.Outcome();
  };
  EXPECT_TRUE(Holds(outcome(std::string(400, 'A')), {R"("success":true)"}));
  EXPECT_TRUE(Holds(outcome(std::string(401, 'A')), {"The images", "maxImageBytes"}));
  EXPECT_TRUE(Holds(outcome(std::string(300, ' ')), {"The result has"}));
}

TEST(Limits, CountWaitingArgumentsAsMemory) {
  TestRun run;
  const std::string arguments = '"' + std::string(400000, 'x') + '"';
  for (int call = 0; call < 5; call++) run.Reply(run.Call("echo", arguments));
  EXPECT_EQ(run.Outcome(), "");
  for (int call = 0; call < 3; call++) run.Call("write", arguments);
  EXPECT_TRUE(Holds(run.Outcome(), {"MemoryLimitError", "1 MB", "unfinished tool calls"}));
}

TEST(Limits, EndARunWhosePatternGaveNoVerdict) {
  TestRun run;
  run.Call("slug", R"("a")");
  EXPECT_TRUE(Holds(run.Outcome(), {"LimitError", "pattern", "slug"}));
  EXPECT_EQ(run.Started(), Ids{});
}

TEST(Deadline, FiresAtTheTimeoutLessWhatWasSpent) {
  TestRun run(With([](auto &s) { s.spent_us = 100000; }));
  EXPECT_EQ(run.Ids(CM_NOTICE_TICK), Ids{200});
  run.Feed(CM_FRAME_GUEST_LOG, 0, "kept");
  run.Pass(199);
  EXPECT_EQ(run.Outcome(), "");
  run.Pass(1);
  EXPECT_TRUE(Holds(run.Outcome(), {"TimeoutError", "timed out after 300ms", R"("logs":["kept"])"}));
}

TEST(Deadline, BeatsALateResultEvenUnchecked) {
  TestRun run;
  run.now_ns += 300 * kMs;
  run.Feed(CM_FRAME_GUEST_RESULT, 0, "1");
  EXPECT_TRUE(Holds(run.Outcome(), {"TimeoutError"}));
}

TEST(Deadline, SparesAResultThatTheHostOnlyReadLate) {
  TestRun run;
  run.now_ns += 900 * kMs;
  run.Feed(CM_FRAME_GATE_RESULT, 299, "1");
  EXPECT_TRUE(Holds(run.Outcome(), {R"("success":true)"}));
}

TEST(Deadline, LetsAProgramFinishWhoseTimerWasHeldUpButStartsNoTool) {
  for (const bool calls : {false, true}) {
    TestRun run;
    run.Feed(CM_FRAME_GUEST_TIMERS, 0, "50,");
    run.Idle();
    run.Pass(900);
    ASSERT_TRUE(run.NextReply());
    if (calls) run.Call("pay");
    run.Feed(CM_FRAME_GUEST_RESULT, 0, "1");
    EXPECT_TRUE(Holds(run.Outcome(), {calls ? "TimeoutError" : R"("success":true)"}));
    EXPECT_TRUE(run.Started().empty());
  }
}

TEST(Deadline, StandsStillOnlyWhileNothingButPeopleIsAwaited) {
  TestRun run;
  run.starts_at_once = false;
  run.Do(cm_run_wait, run.Call("pay"), CM_WAIT_PERSON);
  run.Start(run.Call("echo"));
  run.Pass(100);
  run.Reply(2);
  while (run.NextReply()) continue;
  run.Pass(9000);
  run.Do(cm_run_wait, 1, CM_WAIT_NONE);
  run.Pass(199);
  EXPECT_EQ(run.Outcome(), "");
  run.Pass(1);
  EXPECT_TRUE(Holds(run.Outcome(), {"TimeoutError", "calls of pay"}));
}

TEST(Deadline, LetsNoToolStartOnceItHasPassed) {
  TestRun run;
  run.starts_at_once = false;
  run.Call("pay");
  run.now_ns += 300 * kMs;
  run.Start(1);
  EXPECT_EQ(run.Started(), Ids{});
  EXPECT_TRUE(Holds(run.Outcome(), {"TimeoutError", R"("skipped","count":1}],"logs")"}));
}

TEST(Deadline, DoesNotCountTheTimeForWhichADueTimerWasHeldUp) {
  TestRun run;
  run.Feed(CM_FRAME_GUEST_TIMERS, 0, "100,");
  run.Idle();
  run.Pass(5000);
  run.Pass(199);
  EXPECT_EQ(run.Outcome(), "");
  run.Pass(1);
  EXPECT_TRUE(Holds(run.Outcome(), {"TimeoutError"}));
}

TEST(Deadline, GivesWritesUnderWayATenthMore) {
  for (const bool replies : {true, false}) {
    TestRun run(With([](auto &s) { s.features |= CM_HAS_LEDGER; }));
    run.Call("pay");
    run.Pass(300);
    run.Pass(29);
    EXPECT_EQ(run.Outcome(), "");
    replies ? run.Reply(1) : run.Pass(1);
    EXPECT_TRUE(
        Holds(run.Outcome(), {"TimeoutError", replies ? R"("state":"done")" : R"("state":"unknown")"}));
  }
}

TEST(CpuBudget, EndsTheRunWhateverTheClockSays) {
  TestRun run(With([](auto &s) { s.cpu_time_ms = 1000; }));
  EXPECT_EQ(run.CheckCpu(400), run.now_ns + 600 * kMs);
  EXPECT_EQ(run.CheckCpu(1000), CM_NEVER);
  EXPECT_TRUE(Holds(run.Outcome(), {"TimeoutError", "cpuTimeMs"}));
}

TEST(Deadline, Saturates) {
  TestRun run(With([](auto &s) { s.timeout_ms = s.cpu_time_ms = UINT64_MAX; }));
  EXPECT_EQ(run.CheckCpu(0), CM_NEVER - 1);
  run.Pass(uint64_t{1} << 40);
  EXPECT_EQ(run.Outcome(), "");
}

TEST(Timers, OfOneTurnCountFromItsEndAndFireInOrder) {
  TestRun run;
  run.Feed(CM_FRAME_GUEST_TIMERS, 0, "20,10,");
  run.Pass(50);
  run.Feed(CM_FRAME_GUEST_TIMERS, 0, "10,5,");
  run.Idle();
  run.Pass(4);
  EXPECT_FALSE(run.NextReply());
  run.Pass(16);
  Ids fired;
  while (const auto event = run.NextReply()) fired.push_back(event->id);
  EXPECT_EQ(fired, (Ids{4, 2, 3, 1}));
}

TEST(Writes, AreListedInTheOrderInWhichTheyStartedWithTheirState) {
  TestRun run;
  run.starts_at_once = false;
  for (const char *n : {"1", "2", "3", "4", "5"}) run.Call("pay", n);
  run.Call("echo");
  for (const uint32_t id : {6, 4, 3, 2, 1}) run.Start(id);
  run.Reply(1, "true");
  run.Reject(2, R"({"name":"E","message":"no"})");
  run.Reject(3, R"({"name":"E","message":"lost"})", CM_EFFECT_UNKNOWN);
  run.Stop();
  EXPECT_TRUE(Holds(run.Outcome(),
                    {R"("writes":[{"tool":"pay","args":4,"state":"unknown"},)"
                     R"({"tool":"pay","args":3,"state":"unknown","error":{"name":"E","message":"lost"}},)"
                     R"({"tool":"pay","args":2,"state":"failed","error":{"name":"E","message":"no"}},)"
                     R"({"tool":"pay","args":1,"state":"done","result":true}])"}));
}

TEST(Logs, EndWithOneMarkerAndTheRunGoesOn) {
  TestRun run(With([](auto &s) { s.max_log_lines = 3; }));
  for (const char *line : {"a\n\"", "", "c", "d", "e"}) run.Feed(CM_FRAME_GUEST_LOG, 0, line);
  EXPECT_EQ(cm_gate_text_cap(run.gate(), CM_FRAME_GUEST_LOG), 0U);
  run.Feed(CM_FRAME_GUEST_RESULT);
  EXPECT_EQ(run.Outcome(), R"({"success":true,"logs":["a\n\"","","[code mode logs truncated]"]})");
}

TEST(Logs, KeepWholeCharactersFromTheStartOfAHugeEntry) {
  TestRun run(With([](auto &s) { s.max_log_bytes = 31; }));
  run.Feed(CM_FRAME_GUEST_LOG, 0, "éééééééééééééééééééé");
  run.Feed(CM_FRAME_GUEST_RESULT);
  EXPECT_TRUE(Holds(run.Outcome(), {R"(["éé","[code mode logs truncated]"])"}));
}

TEST(Outcome, WarnsOnceOfEachThingAndOfSilence) {
  TestRun run;
  for (const char *warning : {"a", "b", "a", "b"}) run.Feed(CM_FRAME_GUEST_WARN, 0, warning);
  run.Feed(CM_FRAME_GUEST_RESULT);
  EXPECT_TRUE(Holds(run.Outcome(), {R"("warnings":["a","b","The program returned nothing)"}));
}

TEST(Outcome, IsBoundedAndSuggestsATool) {
  TestRun run(With([](auto &s) { s.features = 0; }));
  for (int name = 0; name < 500; name++) {
    run.Call("x" + std::to_string(name) + std::string(500, 'y'));
    run.Feed(CM_FRAME_GUEST_WARN, 0, std::to_string(name) + std::string(5000, 'w'));
    run.NextReply();
  }
  run.Feed(CM_FRAME_GUEST_ERROR, 0,
           R"({"line":3,"wanted":"functions.ecoh","message":")" + std::string(100000, 'm') + "\"}");
  EXPECT_TRUE(Holds(run.Outcome(), {R"(Did you mean external_echo?","line":3})"}));
  EXPECT_LT(run.Outcome().size(), 30000U);
}

TEST(Outcome, ShowsTheLineThatAnErrorNames) {
  TestRun run;
  run.Feed(CM_FRAME_GUEST_ERROR, 0, R"({"message":"m","line":2,"column":10})");
  EXPECT_TRUE(Holds(run.Outcome(), {R"j("column":10,"snippet":"second(null.x)"})j"}));
}

TEST(Outcome, IsTheFirstOneOnly) {
  TestRun run;
  run.Stop(CM_STOP_ABORT, "enough");
  run.Feed(CM_FRAME_GUEST_RESULT, 0, "1");
  EXPECT_EQ(run.Ids(CM_NOTICE_ENDED).size(), 1U);
  EXPECT_TRUE(Holds(run.Outcome(), {"AbortError", "enough"}));
}

TEST(Protocol, BreachesEndTheRun) {
  const std::vector<Sent> breaches{
      {CM_FRAME_GUEST_CALL, 2, 0, "external_echo\n{}"},
      {CM_FRAME_GUEST_IDLE, 2, 0, ""},
      {CM_FRAME_GUEST_TIMERS, 0, 0, "soon,"},
      {CM_FRAME_GATE_CALL, 1, 99, "{}"},
      {CM_FRAME_GATE_CALL, 1, CM_RAW, "{}"},
      {CM_FRAME_GATE_REFUSAL, 1, 0, "{}"},
      {CM_FRAME_GUEST_CALL, 1, 0, "external_echo"},
      {CM_FRAME_GUEST_CALL, 1, 0, "external_echo\n{\"a\":1,\"a\":2}"},
      {CM_FRAME_GUEST_CALL, 1, 99, "external_echo\n{}"},
      {CM_FRAME_GUEST_RESULT, 0, 0, "1,\"success\":2"},
      {CM_FRAME_GUEST_ERROR, 0, 0, "{"},
      {CM_FRAME_STOP, 0, 999, ""},
      {999, 0, 0, ""},
  };
  for (const Sent &frame : breaches) {
    TestRun run;
    run.Feed(frame.type, frame.id, frame.text, frame.detail);
    EXPECT_TRUE(Holds(run.Outcome(), {"EngineError"})) << frame.type << " " << frame.text;
    EXPECT_EQ(run.Started(), Ids{});
  }
}

TEST(Protocol, RefusesAStepThatNoCallMayTake) {
  TestRun absent;
  absent.Start(1);
  TestRun unstarted;
  unstarted.starts_at_once = false;
  unstarted.Reply(unstarted.Call("echo"));
  TestRun answered;
  answered.Reply(answered.Call("echo"));
  answered.Reply(1);
  for (const TestRun *run : {&absent, &unstarted, &answered})
    EXPECT_TRUE(Holds(run->Outcome(), {"protocol"}));
}

}  // namespace
}  // namespace cm_test
