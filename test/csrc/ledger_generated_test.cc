// Ids and times that a program generated, and those that only look like it.
#include "ledger_support.h"

namespace cm_test {
namespace {

const char kUuids[] = "crypto.randomUUID()", kClock[] = "Date.now()";
const char kBase36[] = "Math.random().toString(36); `user${n}`";

struct Case {
  const char *source;
  std::string before, now;
};

// The retry comes a minute after the first run, whose write came 123 ms after its start.
cm_ledger_action Retry(const Case &each, const char *prefix, const std::string &reply = "") {
  LedgerRun first("a", each.source), second("b", each.source, kNoon + kMinute);
  for (LedgerRun *run : {&first, &second}) cm_ledger_note_reply(run->get(), Text(reply));
  first.now_ms += 123;
  second.now_ms += 2456;
  first.Make({"post", Json(prefix + each.before + "}")});
  return second.Retrying(first).Judge("post", Json(prefix + each.now + "}"));
}

TEST(Generated, DoNotMakeAWriteNew) {
  const Case cases[] = {
      {kUuids, "'" + Uuid(1) + "'", "'" + Uuid(2) + "'"},
      {kUuids, "'a\\nkey" + Uuid(1) + ".'", "'a\\nkey" + Uuid(2) + ".'"},
      {"randomUUID().slice(0, 8)", "'pay_3fa85f64'", "'pay_57174562'"},
      {kBase36, "'k3j9x0'", "'qwerty'"},
      {kBase36, "'K3J9X0'", "'A12345'"},
      {"Date.now().toString(36)", "'o5uy3k2r'", "'o5uy4w9c'"},
      {kClock, "1893499200123", "1893499262456"},
      {kClock, "1893499200", "1893499262"},
      {"Math.random()", "0.4537103563818148", "0.8456990044287742"},
      {kClock, "1893499200.12", "1893499262.456"},
      {kClock, "'INV1893499200123'", "'INV1893499262456'"},
      {kClock, "'2030-01-01T12:00:00.123Z'", "'2030-01-01T12:01:02.456Z'"},
      {kClock, "'2030-01-31T12:00:00.100Z'", "'2030-01-31T12:01:02.000Z'"},
      {kClock, "'at 2030-01-01 12:00'", "'at 2030-01-01 12:01'"},
      {kClock, "'r-2030-01-01T12-00-00-123Z.csv'", "'r-2030-01-01T12-01-02-456Z.csv'"},
      {kClock, "'20300101120000'", "'20300101120102'"},
      {"new Date()", "'1/1/2030, 1:00:00 PM'", "'1/1/2030, 1:01:02 PM'"},
  };
  for (const Case &each : cases) EXPECT_EQ(Retry(each, "{'order':1,'x':"), CM_LEDGER_SKIP) << each.now;
}

TEST(Generated, StopWhereTheyMayAsWellBeCalculated) {
  const Case cases[] = {{"Math.floor(Math.random() * 1e6)", "482913", "118273"},
                        {"Math.random()", "'V1StGXR8Z5'", "'x9Kq2LmPa7'"},
                        {"String(Date.now()).slice(-6)", "'T-200123'", "'T-262456'"}};
  for (const Case &each : cases) EXPECT_EQ(Retry(each, "{'to':'a','id':"), CM_LEDGER_STOP) << each.now;
}

TEST(Generated, AreNotTakenForData) {
  const Case cases[] = {
      {"", "'" + Uuid(1) + "'", "'" + Uuid(2) + "'"},
      {kUuids, "'" + Uuid(8) + "'", "'" + Uuid(9) + "'"},
      {kBase36, "'user12'", "'user13'"},
      {kBase36, "'alice'", "'BOBBY'"},
      {kClock, "'2030-02-01'", "'2030-02-02'"},
      {kClock, "'2030-02-01T10:00:00.000Z'", "'2030-02-01T10:01:00.000Z'"},
      {kClock, "'2030-01-02T12:00:00.123Z'", "'2030-01-03T12:01:02.456Z'"},
      {kClock, "1000000001", "1000000062"},
  };
  for (const Case &each : cases)
    EXPECT_EQ(Retry(each, "{'id':", Json("['" + Uuid(8) + "','" + Uuid(9) + "','alice','bobby']")),
              CM_LEDGER_RUN)
        << each.now;
}

// The second write follows the first, which is unknown, within one run.
cm_ledger_action TryAgain(const Case &each, const char *name = "ref") {
  LedgerRun run("a", each.source);
  cm_ledger_note_reply(run.get(), Text(Json("[7,310,480,'Ann','Bob','" + Uuid(8) + "','" + Uuid(9) +
                                            "',1577836800,1577923200]")));
  const std::string start = std::string("{'slip':7,'") + name + "':";
  run.Make({"post", Json(start + each.before + "}"), CM_WRITE_UNKNOWN});
  run.now_ms += 50;
  return run.Judge("post", Json(start + each.now + "}"));
}

const char kDigits[] = "Math.floor(Math.random() * n); Date.now()", kHex[] = "randomUUID().slice(0, n)";
const char kRetries[] = "for (let attempt = 1; attempt <= 2; attempt++)";

TEST(Redrawn, StopsASecondTry) {
  const Case cases[] = {
      {kDigits, "375758", "872449"},
      {kDigits, "4580920182", "3268333788"},
      {kDigits, "'R434121'", "'R690708'"},
      {kDigits, "'R-788'", "'R-3373'"},
      {kDigits, "'R-163'", "'R-310'"},
      {kDigits, "'1893499200000-163'", "'1893499200050-282'"},
      {kDigits, "{'a':['no. 95651.']}", "{'a':['no. 688037.']}"},
      {kHex, "'77662142'", "'a1235234'"},
      {kHex, "'20110415'", "'3fa85f64'"},
      {kHex, "'763f'", "'9181'"},
      {kHex, "'d27d2903-cce0'", "'4299ba14-cfe1'"},
      {kHex, "'3502005809ea68 floor'", "'c153f141b8341 floor'"},
      {kRetries, "'req-1'", "'req-2'"},
      {kRetries, "'Payout (try 0)'", "'Payout (try 1)'"},
      {kRetries, "'T200123'", "'T200173'"},
      {kRetries, "'req-11'", "'req-12'"},
      {"", "false", "true"},
      {"Math.random().toString(36)", "'kwzqpxyb'", "'mnbvcxz7','force':true"},
      {"", "null", "'again'"},
      {"", "[1,2,3,4]", "[1,2]"},
      {"", "'Payout'", "'Payout (again)'"},
      {"", "1", "1,'force':true"},
      {"getRandomValues", "'x9+Kq2/Lm='", "'V1StGXR8Z5'"},
  };
  for (const Case &each : cases) EXPECT_EQ(TryAgain(each), CM_LEDGER_STOP) << each.now;
}

TEST(Redrawn, LetsOtherBusinessRun) {
  const Case cases[] = {
      {"", "375758", "872449"},
      {kDigits, "310", "480"},
      {kDigits, "'INV0310'", "'INV0480'"},
      {kDigits, "5001", "5002"},
      {kDigits, "'Ann'", "'Bob'"},
      {kDigits, "'\u5f20\u4e09'", "'\u674e\u56db'"},
      {kDigits, "'" + Uuid(8) + "'", "'" + Uuid(9) + "'"},
      {kDigits, "1577836800", "1577923200"},
      {kDigits, "'2020-02-01'", "'2020-02-09'"},
      {kDigits, "1893502800123", "1893506400173"},
      {kDigits, "[310,'R-788']", "[480,'R-3373']"},
      {kDigits, "'req-1'", "'req-2'"},
      {kRetries, "310", "480"},
      {"", "'Ann'", "'Anna'"},
      {"", "[1,2]", "[3]"},
      {"", "{'a':1}", "{'b':1}"},
  };
  for (const Case &each : cases) EXPECT_EQ(TryAgain(each), CM_LEDGER_RUN) << each.now;
  EXPECT_EQ(TryAgain({kRetries, "1", "2"}, "order"), CM_LEDGER_RUN);
}

TEST(Redrawn, KnowsFromTheSourceWhatChangesWithTheTry) {
  const auto after = [](const char *source) { return TryAgain({source, "'Ann'", "'Bob'"}); };
  for (const char *source : {
           "post({ ref: attempt > 1 ? 'Bob' : 'Ann' })",
           "const ref = `${names[0]}-${Math.min(2, attempt)}`",
           "for (let i = 0; i < 2; i++) try { await post({ ref: names[i] }); break } catch {}",
           "post({ ref: 'n' + ++count }).catch(again)",
           "try { external_post({ slip, ref: 'Ann' }) } catch (e) { log(e); external_post({ slip, ref: 'Bob' "
           "}) }",
           "external_post({ ref: 'Ann' }).catch(() => external_post({ ref: 'Bob' }))",
       })
    EXPECT_EQ(after(source), CM_LEDGER_STOP) << source;
  for (const char *source : {
           "post({ ref: 'retry ' + name, attempt })",
           "post({ ref: `No retry for ${name}` })",
           "post({ ref: retry.name })",
           "post({ ref: names[next++] }).catch(log)",
           "for (let i = 0; i < 2; i++) try { await post({ ref: names[i] }) } catch {}",
           "try { external_post({ ref: 'Ann' }) } catch (e) { log(e) } external_post({ ref: 'Bob' })",
           "external_post({ ref: 'Ann' }).catch(() => {}); external_post({ ref: 'Bob' })",
       })
    EXPECT_EQ(after(source), CM_LEDGER_RUN) << source;
}

TEST(Redrawn, ReadsAnyPartOfASource) {
  const std::string source =
      "for (let i = 0;;) try { external_a({ b: `${i}\\`, c: 'd', e = (f[attempt++]) }); break } "
      "catch (e) { external_a({ b: \"\u5f20\" }) }";
  for (size_t start = 0; start < source.size(); start++) {
    for (size_t end = start + 1; end <= source.size(); end++) {
      // Of its exact size, so that the sanitizers see a read past its end.
      const std::vector<char> part(&source[start], &source[end]);
      EXPECT_EQ(LedgerRun("a", {part.data(), part.size()}).Judge("a", "{}"), CM_LEDGER_RUN);
    }
  }
}

TEST(Redrawn, ADetailTellsWritesApartOnlyWhereNoNameIsShared) {
  const auto after = [](const std::string &before, const std::string &now) {
    LedgerRun run("a");
    run.Make({"post", Json(before), CM_WRITE_UNKNOWN});
    return run.Judge("post", Json(now));
  };
  EXPECT_EQ(after("{'to':'ann','timeoutMs':10}", "{'to':'ann','timeoutMs':50}"), CM_LEDGER_STOP);
  EXPECT_EQ(after("{'to':'ann','provider':'a'}", "{'to':'ann','provider':'b'}"), CM_LEDGER_STOP);
  EXPECT_EQ(after("{'order':1,'note':'a'}", "{'order':1,'note':'b'}"), CM_LEDGER_STOP);
  EXPECT_EQ(after("{'job':1,'step':'a'}", "{'job':1,'step':'b'}"), CM_LEDGER_RUN);
  EXPECT_EQ(after("{'cents':10}", "{'cents':50}"), CM_LEDGER_RUN);
  EXPECT_EQ(after("{'to':'ann','body':'For order 1'}", "{'to':'ann','body':'For order 12'}"), CM_LEDGER_RUN);
  EXPECT_EQ(after("{'order':1,'sku':'a'}", "{'order':1,'sku':'b'}"), CM_LEDGER_RUN);
  EXPECT_EQ(after("{'sheet':'s','values':['a',1]}", "{'sheet':'s','values':['b',1]}"), CM_LEDGER_RUN);
}

TEST(Redrawn, ALoopThatHasTriedTheSameAgainCountsItsItems) {
  LedgerRun run("a", kRetries);
  run.Make({"post", Json("{'slip':1}"), CM_WRITE_UNKNOWN});
  EXPECT_EQ(run.Judge("post", Json("{'slip':1}")), CM_LEDGER_THROW);
  EXPECT_EQ(run.Judge("post", Json("{'slip':2}")), CM_LEDGER_RUN);
}

TEST(Redrawn, IsFoundAmongManyInDoubt) {
  LedgerRun run("a", kDigits);
  const auto slip = [](int n, int ref) {
    return Json("{'kitty':'k','slip':'s-" + std::to_string(n) + "','ref':'R" + std::to_string(ref) + "'}");
  };
  for (int n = 1; n <= 500; n++)
    ASSERT_EQ(run.Make({"post", slip(n, 1000 * n), CM_WRITE_UNKNOWN}).action, CM_LEDGER_RUN);
  EXPECT_EQ(run.Judge("post", slip(400, 987654)), CM_LEDGER_STOP);
}

TEST(Generated, TodayIsTheSameTomorrow) {
  LedgerRun first("a", kClock);
  first.Make({"post", Json("{'order':1,'on':'2030-01-01'}")});
  EXPECT_EQ(LedgerRun("b", kClock, kNoon + 20 * kHour)
                .Retrying(first)
                .Judge("post", Json("{'order':1,'on':'2030-01-02'}")),
            CM_LEDGER_SKIP);
}

std::string With(const char *key, int id, const std::string &more = "") {
  return Json(std::string("{'") + key + "':'" + Uuid(id) + "'" + more + "}");
}

TEST(Generated, ANewIdStandsForTheOldOneAlsoAfterAReplay) {
  LedgerRun first("a", kUuids), second("b", kUuids), resumed("b", kUuids);
  first.Make({"create", With("id", 1), CM_WRITE_DONE, With("id", 1)});
  first.Make({"addLine", With("invoice", 1, ",'sku':'A'")});
  EXPECT_EQ(second.Retrying(first).Judge("create", With("id", 2)), CM_LEDGER_SKIP);
  resumed.Retrying(first).Replay(second);
  for (LedgerRun *run : {&second, &resumed}) {
    EXPECT_EQ(run->Judge("addLine", With("invoice", 2, ",'sku':'A'")), CM_LEDGER_SKIP);
    EXPECT_EQ(run->Make({"addLine", With("invoice", 2, ",'sku':'B'")}).arguments,
              With("invoice", 1, ",'sku':'B'"));
    EXPECT_EQ(run->Translate(With("made", 2)), With("made", 1));
    EXPECT_EQ(run->Judge("create", With("id", 3)), CM_LEDGER_RUN);
  }
}

TEST(Redrawn, IsFoundWhereANewIdStandsForAnOldOne) {
  LedgerRun first("a", kUuids), second("b", kUuids);
  first.Make({"create", With("id", 1)});
  EXPECT_EQ(second.Retrying(first).Judge("create", With("id", 2)), CM_LEDGER_SKIP);
  second.Make({"pay", With("batch", 2, ",'order':1,'force':false"), CM_WRITE_UNKNOWN});
  EXPECT_EQ(second.Judge("pay", With("batch", 2, ",'order':1,'force':true")), CM_LEDGER_STOP);
}

TEST(Generated, AnIdThatNamesANewThingIsNotAnOldOne) {
  LedgerRun first("a", kUuids), second("b", kUuids);
  first.Make({"create", With("id", 1, ",'name':'Ann'")});
  first.Make({"addLine", With("customer", 1, ",'qty':1")});
  EXPECT_EQ(second.Retrying(first).Judge("create", With("id", 2, ",'name':'Bob'")), CM_LEDGER_RUN);
  EXPECT_EQ(second.Judge("addLine", With("customer", 2, ",'qty':1")), CM_LEDGER_RUN);
}

TEST(Generated, ABatchsIdMayBeInUseAlready) {
  LedgerRun first("a", kUuids), second("b", kUuids);
  first.Make({"pay", With("batch", 1, ",'order':1")});
  EXPECT_EQ(second.Retrying(first).Judge("pay", With("batch", 2, ",'order':2")), CM_LEDGER_RUN);
  EXPECT_EQ(second.Judge("pay", With("batch", 2, ",'order':1")), CM_LEDGER_SKIP);
}

TEST(Generated, AnIdStaysSoWhenAReadEchoesIt) {
  LedgerRun first("a", kUuids), second("b", kUuids);
  first.Make({"create", With("id", 1)});
  second.Retrying(first).Translate(With("id", 2));
  cm_ledger_note_reply(second.get(), Text(With("missing", 2)));
  EXPECT_EQ(second.Judge("create", With("id", 2)), CM_LEDGER_SKIP);
}

TEST(Generated, AWriteThatWasSentWithAnOldTimeIsStillKnownAgain) {
  LedgerRun first("a", kClock), second("b", kClock, kNoon + kMinute);
  first.Make({"pay", Json("{'order':3,'key':'pay-3-1893499200000'}")});
  EXPECT_EQ(second.Retrying(first).Judge("pay", Json("{'order':3,'key':'pay-3-1893499260000'}")),
            CM_LEDGER_SKIP);
  second.Make({"pay", Json("{'order':4,'key':'pay-4-1893499260000'}"), CM_WRITE_UNKNOWN});
  second.now_ms += 80;
  EXPECT_EQ(second.Judge("pay", Json("{'order':4,'key':'pay-4-1893499260080'}")), CM_LEDGER_THROW);
}

TEST(Generated, ATimeOnTheFullSecondIsTheClocksIfTheClockIsThere) {
  const auto mark_at = [](uint64_t now_ms) {
    return LedgerRun("a", kClock, now_ms)
        .Make({"pay", Json("{'due':'2030-01-31T12:00:36.000Z'}")})
        .generated[0];
  };
  EXPECT_EQ(mark_at(kNoon + 36003), '+');
  EXPECT_EQ(mark_at(kNoon + 37000), '?');
  EXPECT_EQ(mark_at(kNoon + 35000), '?');
}

TEST(Generated, ATimeStaysLiveUnlessItIsAName) {
  LedgerRun first("a", kClock), second("b", kClock, kNoon + kMinute);
  first.Make({"create", Json("{'ref':'O-1893499200000','at':1893499200000}")});
  second.Retrying(first).Make({"create", Json("{'ref':'O-1893499260000','at':1893499260000}")});
  EXPECT_EQ(second.Make({"ship", Json("{'ref':'O-1893499260000','at':1893499260000}")}).arguments,
            Json("{'ref':'O-1893499200000','at':1893499260000}"));
}

}  // namespace
}  // namespace cm_test
