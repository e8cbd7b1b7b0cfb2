// The ledger's rules: what is the same, what each state leads to, and what a stop says.
#include "ledger_support.h"

namespace cm_test {
namespace {

constexpr auto kRun = CM_LEDGER_RUN, kSkip = CM_LEDGER_SKIP, kThrow = CM_LEDGER_THROW, kStop = CM_LEDGER_STOP;
const std::string kOne = Json("{'order':1,'cents':100}"), kTwo = Json("{'order':2,'cents':100}");
const char kUuids[] = "crypto.randomUUID()";

// The message, as far as the JSON that holds it only escapes quotes.
std::string Message(const Recorded &made) {
  std::string text = made.reply;
  for (size_t at = 0; (at = text.find("\\\"", at)) != std::string::npos;) text.replace(at, 2, "'");
  return text;
}
#define EXPECT_SAYS(made, part) EXPECT_NE(Message(made).find(part), std::string::npos) << (made).reply

TEST(Ledger, FollowsItsTable) {
  const struct {
    cm_write_state state;
    cm_ledger_action retried, not_retried;
    bool keeps_call_id;
  } rows[] = {{CM_WRITE_DONE, kSkip, kStop, true},
              {CM_WRITE_UNKNOWN, kThrow, kStop, true},
              {CM_WRITE_FAILED, kRun, kRun, true},
              {CM_WRITE_REFUSED, kRun, kRun, false},
              {CM_WRITE_UNDONE, kRun, kRun, false}};
  for (const auto &row : rows) {
    SCOPED_TRACE(row.state);
    LedgerRun first("a");
    first.Make({"pay", kOne, row.state});
    const Recorded again = LedgerRun("b").Retrying(first).Make({"pay", Json("{'cents':100.0,'order':1}")});
    EXPECT_EQ(again.action, row.retried);
    EXPECT_EQ(again.call_id, row.keeps_call_id ? "a:1" : "b:1");
    EXPECT_EQ(LedgerRun("b").After(first, false).Judge("pay", kOne), row.not_retried);
    EXPECT_EQ(LedgerRun("b").After(first, false).Judge("pay", kTwo), kRun);
  }
}

TEST(Ledger, SkipsWithTheRecordedReplyAndTime) {
  LedgerRun first("a");
  first.Make({"pay", kOne, CM_WRITE_DONE, "[7]"});
  const Recorded again = LedgerRun("b", "", kNoon + kHour).Retrying(first).Make({"pay", kOne});
  EXPECT_EQ(again.reply, "[7]");
  EXPECT_EQ(again.at_ms, kNoon);
}

TEST(Ledger, CountsEqualWrites) {
  LedgerRun first("a"), second("b");
  for (const char *reply : {"1", "2"}) EXPECT_EQ(first.Make({"roll", "", CM_WRITE_DONE, reply}).action, kRun);
  second.Retrying(first);
  EXPECT_EQ(second.Make({"roll", ""}).reply, "1");
  EXPECT_EQ(second.Make({"roll", ""}).reply, "2");
  EXPECT_EQ(second.Judge("roll", ""), kRun);
}

TEST(Ledger, PrefersTheTryThatSucceeded) {
  LedgerRun first("a");
  first.Make({"pay", kOne, CM_WRITE_FAILED});
  first.Make({"pay", kOne});
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("pay", kOne), kSkip);
}

TEST(Ledger, KnowsAWriteThatARetryMadeGoodInEitherOrder) {
  LedgerRun first("a"), second("b", "", kNoon + kMinute);
  first.Make({"pay", kOne, CM_WRITE_FAILED});
  second.Retrying(first).Make({"pay", kOne});
  EXPECT_EQ(LedgerRun("c").Retrying(first).Retrying(second).Judge("pay", kOne), kSkip);
  EXPECT_EQ(LedgerRun("c").Retrying(second).Retrying(first).Judge("pay", kOne), kSkip);
}

TEST(Ledger, RepeatsAnIdempotentUnknownWriteOnlyWhileItsKeyLasts) {
  LedgerRun first("a", kUuids);
  const auto pay = [](int key) {
    return Write{.tool = "pay",
                 .arguments = Json("{'key':'" + Uuid(key) + "'}"),
                 .state = CM_WRITE_UNKNOWN,
                 .is_idempotent = true};
  };
  first.Make(pay(1));
  const Recorded again = LedgerRun("b", kUuids, kNoon + 22 * kHour).Retrying(first).Make(pay(2));
  EXPECT_EQ(again.action, kRun);
  EXPECT_EQ(again.call_id, "a:1");
  EXPECT_EQ(again.arguments, pay(1).arguments);
  EXPECT_EQ(again.at_ms, kNoon);
  EXPECT_EQ(LedgerRun("b", kUuids, kNoon + 23 * kHour).Retrying(first).Make(pay(2)).action, kThrow);
}

TEST(Ledger, TakesAToolsIdentityOverItsArguments) {
  const auto mail = [](const char *body, const char *identity) {
    return Write{.tool = "mail",
                 .arguments = Json(std::string("{'to':'a','body':'") + body + "'}"),
                 .identity = identity};
  };
  LedgerRun first("a");
  first.Make(mail("hi", "welcome"));
  EXPECT_EQ(LedgerRun("b").Retrying(first).Make(mail("hello", "welcome")).action, kSkip);
  EXPECT_EQ(LedgerRun("b").Retrying(first).Make(mail("hello", "receipt")).action, kRun);
}

TEST(Ledger, ThrowsTheErrorOfAReplyThatWasLost) {
  LedgerRun first("a");
  first.Make({"pay", kOne, CM_WRITE_DONE, "{}"});
  first.record[0].reply_is_error = true;
  const Recorded again = LedgerRun("b").Retrying(first).Make({"pay", kOne});
  EXPECT_EQ(again.action, kThrow);
  EXPECT_EQ(again.state, CM_WRITE_DONE);
}

TEST(Ledger, DoubtsEveryWriteOfAToolWhoseRecordIsCut) {
  LedgerRun first("a");
  first.Make({"pay", kOne});
  first.record[0].is_cut = true;
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("pay", kTwo), kStop);
}

TEST(Ledger, GuessesWhatARecordWithoutMarksGenerated) {
  LedgerRun first("a");
  first.Make({"post", Json("{'id':'" + Uuid(1) + "'}")});
  first.record[0].at_ms = 0;
  EXPECT_EQ(LedgerRun("b", kUuids).Retrying(first).Judge("post", Json("{'id':'" + Uuid(2) + "'}")), kSkip);
}

TEST(Ledger, ListsWhatARetryLeftUnmatched) {
  LedgerRun first("a"), second("b");
  first.Make({"pay", kOne});
  first.Make({"pay", kTwo});
  second.Retrying(first).Make({"pay", kOne});
  uint32_t cursor = 0;
  EXPECT_EQ(String(cm_ledger_next_unmatched(second.get(), &cursor)->arguments), kTwo);
  EXPECT_EQ(cm_ledger_next_unmatched(second.get(), &cursor), nullptr);
}

TEST(OwnWrites, ARetryLoopCannotRepeatAnUnknownOne) {
  LedgerRun run("a", kUuids);
  const auto pay = [](int attempt) {
    return Json("{'order':1,'attempt':" + std::to_string(attempt) + ",'key':'" + Uuid(attempt) + "'}");
  };
  run.Make({"pay", pay(0), CM_WRITE_UNKNOWN});
  for (int attempt = 1; attempt < 3; attempt++) EXPECT_EQ(run.Judge("pay", pay(attempt)), kThrow);
  EXPECT_EQ(run.Judge("pay", kTwo), kRun);
}

TEST(OwnWrites, AnUnknownOneStaysSoWhenItsRepeatFails) {
  LedgerRun run("a");
  run.Make({.tool = "pay", .arguments = kOne, .state = CM_WRITE_UNKNOWN, .is_idempotent = true});
  for (int attempt = 0; attempt < 2; attempt++)
    EXPECT_EQ(run.Make({.tool = "pay", .arguments = kOne, .state = CM_WRITE_REFUSED, .is_idempotent = true})
                  .call_id,
              "a:1");
}

TEST(OwnWrites, EqualOnesMayBeUnderWayTogether) {
  LedgerRun run("a", "Promise.race([])");
  for (int count = 0; count < 2; count++)
    EXPECT_EQ(run.Make({.tool = "roll", .stays_under_way = true}).action, kRun);
}

TEST(OwnWrites, OneThatTheProgramGaveUpOnIsNotMadeAgain) {
  for (const cm_write_state state : {CM_WRITE_DONE, CM_WRITE_FAILED}) {
    LedgerRun run("a", "Promise.race([])");
    const Recorded slow =
        run.Make({.tool = "pay", .arguments = kOne, .state = state, .stays_under_way = true});
    cm_ledger_note_timer(run.get());
    EXPECT_EQ(run.Judge("pay", kOne), kThrow);
    run.Finish(slow);
    EXPECT_EQ(run.Judge("pay", kOne), state == CM_WRITE_DONE ? kStop : kRun);
  }
}

TEST(OwnWrites, NoFallbackTakesThePlaceOfAnUnknownOne) {
  const auto after_unknown = [](const char *tool, const std::string &arguments) {
    LedgerRun run("a");
    run.Make({"chargeCard", Json("{'order':1,'cents':100,'method':'visa'}"), CM_WRITE_UNKNOWN});
    return run.Judge(tool, Json(arguments));
  };
  EXPECT_EQ(after_unknown("chargeBank", kOne), kStop);
  EXPECT_EQ(after_unknown("debit", kOne), kStop);
  EXPECT_EQ(after_unknown("chargeCard", "{'order':1,'cents':100,'method':'amex'}"), kStop);
  EXPECT_EQ(after_unknown("chargeBank", kTwo), kRun);
  EXPECT_EQ(after_unknown("logFailure", kOne), kRun);
}

TEST(Fallbacks, AFailedWriteIsNotMadeOnceAnotherTookItsPlace) {
  LedgerRun first("a");
  first.Make({"chargeCard", kOne, CM_WRITE_FAILED, "{\"name\":\"Error\"}"});
  first.Make({"chargeBank", kOne});
  const Recorded stop = LedgerRun("b").Retrying(first).Make({"chargeCard", kOne});
  EXPECT_SAYS(stop, "In its place: chargeBank");
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("chargeCard", Json("{'order':1,'cents':101}")), kStop);

  LedgerRun second("b", "external_chargeBank");
  second.Retrying(first).Permit(CM_PERMIT_SKIP, "chargeCard");
  EXPECT_EQ(second.Make({"chargeCard", kOne}).reply, "{\"name\":\"Error\"}");
  EXPECT_EQ(second.Judge("chargeBank", kOne), kSkip);
  EXPECT_EQ(LedgerRun("b").Retrying(first).Permit(CM_PERMIT_REPEAT, "chargeCard").Judge("chargeCard", kOne),
            kRun);
}

TEST(Fallbacks, AReportOrTheNextStepIsNone) {
  LedgerRun first("a");
  first.Make({"pay", kTwo});
  first.Make({"ship", kTwo});
  first.Make({"pay", kOne, CM_WRITE_FAILED});
  first.Make({"logFailure", kOne});
  first.Make({"ship", kOne});
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("pay", kOne), kRun);
}

TEST(Fallbacks, AMendCannotPayAnotherWay) {
  LedgerRun first("a");
  first.Make({"chargeCard", kOne});
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("chargeBank", kOne), kStop);
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("ship", kOne), kRun);
}

TEST(ClosingWrites, StopOnlyAfterNewWrites) {
  for (const char *closer : {"submit", "wrapUp"}) {
    LedgerRun first("a"), second("b"), third("c");
    first.Make({"stage", kOne});
    first.Make({closer, Json("{'batch':'payroll'}")});
    second.Retrying(first).Make({"stage", kOne});
    EXPECT_EQ(second.Judge(closer, Json("{'batch':'payroll'}")), kSkip);
    third.Retrying(first).Make({"stage", kTwo});
    EXPECT_SAYS(third.Make({closer, Json("{'batch':'payroll'}")}),
                std::string("{'retryOf':'c','repeat':['") + closer + "']}");
  }
}

TEST(ClosingWrites, KnowOfWhatAnEarlierRetryMade) {
  LedgerRun first("a"), second("b"), third("c");
  first.Make({"stage", kOne});
  first.Make({"submit", "{}"});
  second.Retrying(first).Make({"stage", kTwo});
  EXPECT_EQ(LedgerRun("c").Retrying(first).Retrying(second).Judge("submit", "{}"), kStop);
  EXPECT_EQ(third.Retrying(first).Retrying(second).Permit(CM_PERMIT_REPEAT, "submit").Judge("submit", "{}"),
            kRun);
  EXPECT_EQ(LedgerRun("d").Retrying(first).Retrying(second).Retrying(third).Judge("submit", "{}"), kSkip);
}

TEST(Permits, SkippingAnotherRunsToolsOnlyTakesUpItsWork) {
  LedgerRun first("a"), second("b"), third("c");
  first.Make({"pay", kOne, CM_WRITE_UNKNOWN});
  first.Make({"submit", "{}"});
  second.After(first, false).Make({"pay", kTwo});
  EXPECT_SAYS(second.Make({"pay", kOne}), "{'retryOf':'b','skip':['submit','pay']}");
  third.Retrying(second).After(first, false).Permit(CM_PERMIT_SKIP, "pay").Permit(CM_PERMIT_SKIP, "submit");
  EXPECT_EQ(third.Judge("pay", kOne), kThrow);
  EXPECT_SAYS(third.Make({"submit", "{}"}), "'repeat':['a:2']");
}

TEST(ClosingWrites, HaveNotClosedWhatWasStillUnderWay) {
  LedgerRun first("a");
  first.Make({"stage", kOne});
  first.Make({"submit", "{}"});
  first.record[0].end_ns = 1;
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("submit", "{}"), kStop);
}

TEST(ClosingWrites, HaveNotClosedWhatCameAfterThem) {
  const std::string two = Json("{'order':2,'cents':900}");
  LedgerRun first("a");
  first.Make({"stage", kOne});
  first.Make({"submit", "{}"});
  first.Make({"stage", two});
  LedgerRun same_order("b"), other_order("c");
  EXPECT_EQ(same_order.Retrying(first).Judge("stage", kOne), kSkip);
  EXPECT_EQ(same_order.Judge("submit", "{}"), kSkip);
  EXPECT_EQ(other_order.Retrying(first).Judge("stage", two), kSkip);
  EXPECT_EQ(other_order.Judge("submit", "{}"), kStop);
  EXPECT_EQ(LedgerRun("nothing left").Retrying(first).Judge("submit", "{}"), kStop);
}

TEST(ClosingWrites, ASecondOneHasNotClosedWhatWasStillUnderWay) {
  for (const uint64_t end_ns : {0, 1}) {
    LedgerRun first("a"), second("b"), third("c");
    first.Make({"stage", kOne});
    first.Make({"submit", "{}"});
    second.Retrying(first).Permit(CM_PERMIT_REPEAT, "submit").Make({"stage", kTwo});
    ASSERT_EQ(second.Judge("submit", "{}"), kRun);
    second.record[0].end_ns = end_ns;
    EXPECT_EQ(third.Retrying(first).Retrying(second).Judge("submit", "{}"), end_ns > 0 ? kStop : kSkip);
  }
}

TEST(ClosingWrites, HaveNotClosedWhatARetryMadeAfterSkippingThem) {
  const std::string two = Json("{'order':2,'cents':900}");
  LedgerRun first("a"), second("b"), third("c"), fourth("d");
  first.Make({"stage", kOne});
  first.Make({"submit", "{}"});
  EXPECT_EQ(second.Retrying(first).Judge("submit", "{}"), kSkip);
  EXPECT_EQ(second.Judge("stage", two), kRun);
  EXPECT_EQ(third.Retrying(first).Retrying(second).Judge("stage", two), kSkip);
  EXPECT_EQ(third.Judge("submit", "{}"), kStop);
  // What the caller has once waived is not asked again.
  EXPECT_EQ(third.Permit(CM_PERMIT_SKIP, "submit").Judge("submit", "{}"), kSkip);
  EXPECT_EQ(fourth.Retrying(first).Retrying(second).Retrying(third).Judge("stage", two), kSkip);
  EXPECT_EQ(fourth.Judge("submit", "{}"), kSkip);
}

TEST(Permits, AWriteLikeAnUnknownOneGoesOnWithoutRepeatingThatOne) {
  LedgerRun first("a");
  first.Make({"pay", kOne, CM_WRITE_UNKNOWN});
  const Recorded stop = LedgerRun("b").Retrying(first).Make({"pay", Json("{'order':1,'cents':5}")});
  EXPECT_SAYS(stop, "wanted too: {'retryOf':'a','skip':['a:1'],'repeat':['pay']}");
  EXPECT_SAYS(stop, "did not take effect (both may then be made): {'retryOf':'a','repeat':['a:1']}");
}

TEST(Permits, SkippingAnUnknownWriteDoesNotSkipAnotherThatIsAlike) {
  LedgerRun first("a");
  first.Make({"pay", kOne, CM_WRITE_UNKNOWN});
  const std::string other = Json("{'order':1,'cents':5}");
  const Recorded stop = LedgerRun("b").Retrying(first).Permit(CM_PERMIT_SKIP, "a:1").Make({"pay", other});
  EXPECT_SAYS(stop, "'skip':['a:1','pay']}");
  EXPECT_SAYS(stop, "'skip':['a:1'],'repeat':['pay']}");
  for (const cm_permit permit : {CM_PERMIT_SKIP, CM_PERMIT_REPEAT})
    EXPECT_EQ(LedgerRun("b")
                  .Retrying(first)
                  .Permit(CM_PERMIT_SKIP, "a:1")
                  .Permit(permit, "pay")
                  .Judge("pay", other),
              permit == CM_PERMIT_SKIP ? kSkip : kRun);
}

TEST(ClosingWrites, CloseOnlyTheirOwn) {
  LedgerRun first("a"), second("b");
  for (const std::string invoice : {"7", "8"}) {
    first.Make({"addLine", Json("{'invoice':" + invoice + ",'sku':'A'}")});
    first.Make({"addLine", Json("{'invoice':" + invoice + ",'sku':'B'}")});
    first.Make({"sendInvoice", Json("{'invoice':" + invoice + "}")});
  }
  EXPECT_EQ(second.Retrying(first).Judge("addLine", Json("{'invoice':7,'sku':'C'}")), kRun);
  EXPECT_EQ(second.Judge("sendInvoice", Json("{'invoice':7}")), kStop);
  EXPECT_EQ(second.Judge("sendInvoice", Json("{'invoice':8}")), kSkip);
}

TEST(ClosingWrites, AnItemsNextStepIsNone) {
  LedgerRun first("a"), second("b");
  first.Make({"pay", kOne});
  first.Make({"mail", Json("{'to':'ann'}")});
  second.Retrying(first).Make({"pay", kTwo});
  second.Make({"mail", Json("{'to':'bob'}")});
  second.Make({"pay", Json("{'order':3,'cents':100}")});
  EXPECT_EQ(second.Judge("mail", Json("{'to':'ann'}")), kSkip);
}

TEST(Stops, ShowBothWritesAndTheInputThatGoesOn) {
  LedgerRun first("a");
  first.Make({"pay", kOne});
  const Recorded same = LedgerRun("b").After(first, false).Make({"pay", kOne});
  EXPECT_SAYS(same, "RepeatError");
  EXPECT_SAYS(same, ": {'retryOf':'a'}");
  EXPECT_SAYS(same, ": {'repeat':['pay']}");
  const Recorded alike = LedgerRun("b")
                             .Retrying(first)
                             .Permit(CM_PERMIT_SKIP, "mail")
                             .Make({"pay", Json("{'order':1,'cents':5}")});
  EXPECT_SAYS(alike, "This write: pay({'order':1,'cents':5})");
  EXPECT_SAYS(alike, "Earlier: pay({'order':1,'cents':100}), done, callId a:1");
  EXPECT_SAYS(alike, "{'retryOf':'a','skip':['mail','pay']}");
  EXPECT_SAYS(alike, "{'retryOf':'a','skip':['mail'],'repeat':['pay']}");
}

TEST(Stops, NeverOfferToDecideOnAnUnknownWriteUnseen) {
  LedgerRun first("a");
  first.Make({"pay", kOne});
  first.Make({"pay", kTwo, CM_WRITE_UNKNOWN});
  EXPECT_SAYS(LedgerRun("b").Retrying(first).Make({"pay", Json("{'order':1}")}),
              "{'retryOf':'a','skip':['a:1']}");
}

TEST(Permits, DecideOnlyWhatWouldStopOrThrow) {
  LedgerRun first("a"), second("b");
  first.Make({"pay", kOne});
  first.Make({"pay", kTwo, CM_WRITE_UNKNOWN});
  second.Retrying(first).Permit(CM_PERMIT_REPEAT, "pay");
  EXPECT_EQ(second.Judge("pay", kOne), kSkip);
  EXPECT_TRUE(second.Make({"pay", kTwo, CM_WRITE_UNKNOWN}).is_repeat);
  EXPECT_EQ(second.Judge("pay", kTwo), kThrow);
  EXPECT_EQ(LedgerRun("b")
                .Retrying(first)
                .Permit(CM_PERMIT_SKIP, "pay")
                .Judge("pay", Json("{'order':3,'cents':100}")),
            kRun);
  EXPECT_EQ(LedgerRun("b")
                .Retrying(first)
                .Permit(CM_PERMIT_REPEAT, "pay")
                .Permit(CM_PERMIT_SKIP, "a:2")
                .Judge("pay", kTwo),
            kSkip);
  EXPECT_EQ(LedgerRun("b").After(first, false).Permit(CM_PERMIT_REPEAT, "a:1").Make({"pay", kOne}).call_id,
            "b:1");
}

TEST(Stops, OfferAToolsRepeatAgainOnlyIfItsWritesWentWell) {
  for (const cm_write_state state : {CM_WRITE_DONE, CM_WRITE_FAILED, CM_WRITE_UNKNOWN}) {
    LedgerRun first("a"), second("b");
    first.Make({"pay", kOne});
    first.Make({"mail", Json("{'to':'ann','body':'Hi'}")});
    second.Retrying(first)
        .Permit(CM_PERMIT_REPEAT, "pay")
        .Make({"pay", Json("{'order':1,'cents':5}"), state});
    EXPECT_SAYS(second.Make({"mail", Json("{'to':'ann','body':'Hello'}")}),
                state == CM_WRITE_DONE ? "'skip':['mail'],'repeat':['pay']}" : "'skip':['mail']}");
  }
}

TEST(Permits, OfTwoEqualUnknownWritesTheConfirmedOneIsMetFirst) {
  LedgerRun first("a");
  const Write slow{.tool = "pay", .arguments = kOne, .state = CM_WRITE_UNKNOWN, .stays_under_way = true};
  for (int count = 0; count < 2; count++) first.Make(slow);
  LedgerRun second("b");
  second.Retrying(first).Permit(CM_PERMIT_REPEAT, "a:1").Permit(CM_PERMIT_SKIP, "a:2");
  EXPECT_EQ(second.Judge("pay", kOne), kSkip);
  EXPECT_EQ(second.Judge("pay", kOne), kRun);
}

TEST(Permits, AnEarlierWriteCoversOneAlikeWriteAndStillItself) {
  LedgerRun first("a"), second("b");
  first.Make({"pay", kOne});
  second.Retrying(first).Permit(CM_PERMIT_SKIP, "pay");
  EXPECT_EQ(second.Judge("pay", Json("{'order':1,'cents':5}")), kSkip);
  EXPECT_EQ(second.Judge("pay", Json("{'order':1,'cents':6}")), kRun);
  EXPECT_EQ(second.Judge("pay", Json("{'order':1,'cents':100,'note':'x'}")), kSkip);
  EXPECT_EQ(second.Judge("pay", kOne), kSkip);
}

}  // namespace
}  // namespace cm_test
