// Which writes may be the same business as an earlier one, and which are the remaining items of a batch.
#include "ledger_support.h"

namespace cm_test {
namespace {

struct Case {
  std::vector<const char *> earlier;
  const char *write;
};

void Expect(cm_ledger_action action, const std::vector<Case> &cases) {
  for (const Case &each : cases) {
    LedgerRun first("a");
    for (const char *arguments : each.earlier) first.Make({"act", Json(arguments)});
    // Its values are literals of the program.
    EXPECT_EQ(LedgerRun("b", each.write).Retrying(first).Judge("act", Json(each.write)), action)
        << each.earlier[0] << " then " << each.write;
  }
}

TEST(Alike, StopsAMendOfADoneWrite) {
  Expect(
      CM_LEDGER_STOP,
      {
          {{"{'to':'a','body':'hi'}", "{'to':'b','body':'hi'}"}, "{'to':'a','body':'hi','subject':'Hi'}"},
          {{"{'to':'a','body':'hi'}"}, "{'to':'a','body':'Good day'}"},
          {{"{'to':'a','cents':100}", "{'to':'b','cents':100}"}, "{'to':'b','cents':10000}"},
          {{"{'to':'a','cents':1}", "{'to':'a','cents':2}", "{'to':'b','cents':1}"},
           "{'to':'a','cents':200}"},
          {{"{'to':'Ann@x.io '}", "{'to':'bob@x.io'}"}, "{'to':'ann@x.io'}"},
          {{"{'id':7}", "{'id':8}"}, "{'id':'7'}"},
          {{"{'id':7}", "{'id':8}"}, "{'id':'ORD-7'}"},
          {{"{'to':'a'}", "{'to':'b'}"}, "{'mail':{'recipient':'b'}}"},
          {{"{'to':'u1'}", "{'to':'u2'}"}, "{'to':'ann@x.io'}"},
          {{"{'order':1,'to':'a'}", "{'order':2,'to':'b'}"}, "{'order':1,'to':'c'}"},
          {{"{'id':1,'to':'a','cents':1}", "{'id':2,'to':'b','cents':2}", "{'id':3,'to':'c','cents':3}",
            "{'id':4,'to':'d','cents':4}", "{'id':5,'to':'e','cents':5}", "{'id':6,'to':'f','cents':6}"},
           "{'id':9,'to':'a','cents':1}"},
          {{"{'foo':'x','bar':1}", "{'foo':'y','bar':2}"}, "{'foo':'x','bar':3}"},
          {{"{'wem':'Ann Lee','betrag':1}", "{'wem':'Bo Ray','betrag':2}"}, "{'wem':'Ann Lee','betrag':100}"},
          {{"{'to':'ann@x.io'}", "{'to':'bo@x.io'}"}, "{'to':'Ann van der Lee <ann@x.io>'}"},
          {{"{'to':'+1 (555) 010-0100'}"}, "{'to':'15550100100'}"},
          {{"{'order':7}"}, "{'order':'#7'}"},
          {{"{'start':'2026-03-01T09:00'}", "{'start':'2026-03-02T09:00'}"},
           "{'start':'2026-03-01T09:00:00.000Z'}"},
          {{"{'url':'/orders/1/pay'}", "{'url':'/orders/2/pay'}"}, "{'url':'/orders/1/pay?notify=1'}"},
          {{R"({'data':'{\'id\':1}'})", R"({'data':'{\'id\':2}'})"}, R"({'data':'{\'v\':2,\'id\':1}'})"},
          {{"{'ids':[1,2,3]}"}, "{'ids':[3,4]}"},
          {{"{'rows':[{'to':'a'},{'to':'b'}]}"}, "{'rows':[{'to':'b'},{'to':'a'}]}"},
          {{"{'cents':100}"}, "{'cents':120}"},
          {{"{}"}, "{'force':true}"},
          {{"{'pupil':1,'course':1,'zone':'x'}", "{'pupil':1,'course':2,'zone':'x'}",
            "{'pupil':2,'course':1,'zone':'x'}", "{'pupil':2,'course':2,'zone':'x'}"},
           "{'pupil':2,'course':1,'zone':'y'}"},
          {{"{'text':'Paid 5 invoices'}"}, "{'text':'Paid 10 invoices'}"},
          {{"{'text':'Order 5 shipped'}", "{'text':'Order 6 shipped'}"}, "{'text':'We have sent no. 6'}"},
          {{"{'text':'Order 5: 19.989 due'}", "{'text':'Order 6: 7.001 due'}"},
           "{'text':'Order 5: 19.99 due'}"},
          {{"{'text':'It is packed'}", "{'text':'It is sent'}"}, "{'text':'Your parcel waits'}"},
          {{"{'title':'Fix login bug'}", "{'title':'Add dark mode'}"}, "{'title':'[web] Add dark mode'}"},
      });
}

TEST(Alike, LetsTheRemainingItemsRun) {
  Expect(
      CM_LEDGER_RUN,
      {
          {{"{'to':'a','cents':100,'currency':'EUR'}"}, "{'to':'b','cents':100,'currency':'EUR'}"},
          {{"{'to':'a','cents':100}", "{'to':'b','cents':250}"}, "{'to':'c','cents':100}"},
          {{"{'to':'a','from':'main','batchId':'x'}"}, "{'to':'b','from':'main','batchId':'x'}"},
          {{"{'order':1,'customer':'a','cents':5}", "{'order':2,'customer':'b','cents':5}"},
           "{'order':3,'customer':'a','cents':5}"},
          {{"{'orderId':1,'items':[{'sku':'A'}]}", "{'orderId':2,'items':[{'sku':'B'}]}"},
           "{'orderId':3,'items':[{'sku':'A'}]}"},
          {{"{'id':1,'customer':{'id':5}}", "{'id':2,'customer':{'id':6}}"}, "{'id':5,'customer':{'id':6}}"},
          {{"{'to':'a','body':'hi'}", "{'to':'b','body':'hi'}"}, "{'to':'c','body':'Hello','subject':'Hi'}"},
          {{"{'name':'Ann Lee'}", "{'name':'Bo Ray'}"}, "{'name':'Cy Lee'}"},
          {{"{'pupil':1,'course':1}", "{'pupil':1,'course':2}", "{'pupil':2,'course':1}"},
           "{'pupil':2,'course':2}"},
          {{"{'channel':'a','text':'We are live'}", "{'channel':'b','text':'We are live'}"},
           "{'channel':'c','text':'We are live'}"},
          {{"{'ids':[1,2]}", "{'ids':[3,4]}"}, "{'ids':[5]}"},
          {{"{'wem':'Ann Lee','nr':1}", "{'wem':'Bo Ray','nr':2}"}, "{'wem':'Cy Lee','nr':3}"},
          {{"{'to':'Shop <ann@x.io>'}"}, "{'to':'Shop <bo@x.io>'}"},
          {{"{'to':'+1 555 010 0100'}"}, "{'to':'+1 555 010 0101'}"},
          {{"{'url':'/pay?id=1&v=2'}", "{'url':'/pay?id=2&v=2'}"}, "{'url':'/pay?id=3&v=2'}"},
          {{R"({'data':'{\'id\':1}'})", R"({'data':'{\'id\':2}'})"}, R"({'data':'{\'id\':3}'})"},
          {{"{'data':'{a'}", "{'data':'{b'}"}, "{'data':'{c'}"},
          {{"{'n':0}"}, "{'n':1}"},
          {{"{'to':'a','body':'About order 1'}"}, "{'to':'a','body':'About order 6'}"},
          {{"{'remind':'order-1'}"}, "{'chase':'order-0'}"},
          {{"1", "2"}, "3"},
          {{"{'text':'Order 5 has 2 items'}", "{'text':'Order 6 has 2 items'}"},
           "{'text':'Order 7 has 2 items'}"},
          {{"{'text':'Order 5 shipped'}", "{'text':'Order 6 shipped'}"}, "{'text':'We have sent no. 7'}"},
          {{"{'title':'Fix login bug'}", "{'title':'Add dark mode'}"}, "{'title':'Fix the search index'}"},
      });
}

TEST(Alike, StopsAValueThatIsMadeFromWhatAnEarlierWriteLeft) {
  const struct {
    std::vector<const char *> earlier;
    const char *read, *write;
    cm_ledger_action action;
  } cases[] = {
      {{"{'to':110}", "{'to':120}"}, "120", "{'to':130}", CM_LEDGER_STOP},
      {{"{'before':1}"}, "5", "{'before':5}", CM_LEDGER_STOP},
      {{"{'doc':'v1+a'}", "{'doc':'v1+a+a'}"}, "'v1+a+a'", "{'doc':'v1+a+a+a'}", CM_LEDGER_STOP},
      {{"{'id':11,'to':'a'}", "{'id':12,'to':'b'}"}, "[11,12]", "{'id':13,'to':'a'}", CM_LEDGER_STOP},
      {{"{'id':11,'to':'a'}", "{'id':12,'to':'b'}"}, "[11,12]", "{'id':13,'to':'c'}", CM_LEDGER_RUN},
      {{"{'to':110}", "{'to':120}"}, "[110,120]", "{'to':130}", CM_LEDGER_RUN},
      {{"{'to':110}", "{'to':120}"}, "[120,130]", "{'to':130}", CM_LEDGER_RUN}};
  for (const auto &each : cases) {
    LedgerRun first("a"), second("b");
    for (const char *arguments : each.earlier) first.Make({"act", Json(arguments)});
    cm_ledger_note_reply(second.Retrying(first).get(), Text(each.read));
    EXPECT_EQ(second.Judge("act", Json(each.write)), each.action) << each.read << " then " << each.write;
  }
}

TEST(Alike, AWriteThatThisRunHasMatchedGuardsNoOther) {
  LedgerRun first("a"), second("b");
  first.Make({"pay", Json("{'to':'a','cents':1}")});
  second.Retrying(first).Make({"pay", Json("{'to':'a','cents':1}")});
  EXPECT_EQ(second.Judge("pay", Json("{'to':'a','cents':2}")), CM_LEDGER_RUN);
}

TEST(Alike, AConstantNameTellsTwoJobsApart) {
  LedgerRun first("a");
  for (const std::string step : {"left", "right"})
    first.Make({"pay", Json("{'job':'ten','step':'" + step + "'}")});
  for (const bool is_concurrent : {false, true}) {
    LedgerRun second("b");
    for (const Recorded &each : first.record) {
      cm_write write = each.View(false);
      write.is_concurrent = is_concurrent;
      cm_ledger_add_earlier(second.get(), &write);
    }
    EXPECT_EQ(second.Judge("pay", Json("{'job':'six','step':'left'}")),
              is_concurrent ? CM_LEDGER_RUN : CM_LEDGER_STOP);
    EXPECT_EQ(second.Judge("pay", Json("{'job':'ten','step':'right','cents':1}")), CM_LEDGER_STOP);
  }
}

TEST(Alike, AFailedWriteMayBeMended) {
  LedgerRun first("a");
  first.Make({"pay", Json("{'to':'a','cents':1}")});
  first.Make({"pay", Json("{'to':'a','cents':2}"), CM_WRITE_FAILED});
  first.Make({"pay", Json("{'to':'b','cents':1.5}"), CM_WRITE_REFUSED});
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("pay", Json("{'to':'b','cents':2}")), CM_LEDGER_RUN);
  EXPECT_EQ(LedgerRun("b").Retrying(first).Judge("pay", Json("{'to':'a','cents':2}")), CM_LEDGER_RUN);
}

}  // namespace
}  // namespace cm_test
