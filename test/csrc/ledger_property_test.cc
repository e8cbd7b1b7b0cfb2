// Seeded batches that fail and are retried, judged by what was really done; and every allocation failing.
#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <random>

#include "ledger_support.h"

namespace cm_test {
namespace {

const char kSource[] = "crypto.randomUUID(); Date.now(); Promise.race([])";

// Pays each order of a batch, in which amounts and recipients recur.
class Batch {
 public:
  explicit Batch(unsigned seed) : random_(seed), orders_(2 + Below(12)), style_(Below(8)) {
    std::iota(orders_.begin(), orders_.end(), 1);
    for (const size_t order : orders_)
      fields_[order] =
          ",'to':'p" + std::to_string(Below(3)) + "','cents':" + std::to_string(100 * (1 + Below(2)));
  }

  size_t Below(size_t bound) { return random_() % bound; }

  // Returns false when it was stopped. A program may be replayed between any two writes.
  bool Run(bool may_fail, bool is_reworded, bool skips_alike) {
    const std::string id = "r" + std::to_string(runs_.size());
    const uint64_t started_ms = now_ms_ += kMinute;
    std::string listed;
    for (const size_t order : orders_) listed += std::to_string(order) + ',';
    const auto open = [&] {
      auto run = std::make_unique<LedgerRun>(id, kSource, started_ms);
      for (const auto &earlier : runs_) run->Retrying(*earlier);
      cm_ledger_note_reply(run->get(), Text(listed));
      if (skips_alike) run->Permit(CM_PERMIT_SKIP, "pay");
      return run;
    };
    auto run = open();
    if (Below(2) != 0) std::shuffle(orders_.begin(), orders_.end(), random_);
    const bool only_remaining = Below(3) == 0;
    const std::string batch = Uuid(ids_++);
    bool is_stopped = false;
    for (const size_t order : orders_) {
      if (only_remaining && paid[order] > 0) continue;
      if (Below(8) == 0) {
        auto resumed = open();
        resumed->Replay(*run);
        run = std::move(resumed);
      }
      run->now_ms = now_ms_ += Below(3);
      const bool fails = may_fail && Below(4) == 0;
      const Recorded made =
          run->Make({"pay", Arguments(order, batch, is_reworded), fails ? CM_WRITE_FAILED : CM_WRITE_DONE});
      paid[order] += made.action == CM_LEDGER_RUN && !fails;
      story += id + ' ' + made.arguments + (fails ? " fails, " : ", ") + std::to_string(made.action) +
               made.reply + '\n';
      is_stopped = made.action == CM_LEDGER_STOP;
      if (is_stopped || (may_fail && Below(6) == 0)) break;
    }
    runs_.push_back(std::move(run));
    return !is_stopped;
  }

  bool IsPaidOnce() {
    return std::all_of(orders_.begin(), orders_.end(), [&](size_t order) { return paid[order] == 1; });
  }

  std::map<size_t, int> paid;
  std::string story;

 private:
  std::string Arguments(size_t order, const std::string &batch, bool is_reworded) {
    std::string text = "{'order':" + std::to_string(order) + fields_[order];
    if (style_ & 1) text += ",'key':'" + Uuid(ids_++) + "'";
    if (style_ & 2) text += ",'at':" + std::to_string(now_ms_);
    if (style_ & 4) text += ",'batch':'" + batch + "'";
    return Json(text + (is_reworded ? ",'note':'Thank you'}" : "}"));
  }

  std::mt19937 random_;
  std::vector<size_t> orders_;
  size_t style_;
  std::map<size_t, std::string> fields_;
  std::deque<std::unique_ptr<LedgerRun>> runs_;
  uint64_t now_ms_ = kNoon;
  uint64_t ids_ = 0;
};

unsigned Seeds() { return std::getenv("SEEDS") != nullptr ? std::atoi(std::getenv("SEEDS")) : 200; }

TEST(LedgerProperty, SoundRetriesPayEachOrderOnceAndNeverStop) {
  for (unsigned seed = 0; seed < Seeds(); seed++) {
    Batch batch(seed);
    for (int run = 0; run < 3; run++)
      ASSERT_TRUE(batch.Run(true, false, false)) << "seed " << seed << '\n' << batch.story;
    ASSERT_TRUE(batch.Run(false, false, false)) << "seed " << seed << '\n' << batch.story;
    ASSERT_TRUE(batch.IsPaidOnce()) << "seed " << seed << '\n' << batch.story;
  }
}

TEST(LedgerProperty, ARewordedRetryPaysEachOrderOnceAfterOneStopAtMost) {
  for (unsigned seed = 0; seed < Seeds(); seed++) {
    Batch batch(seed);
    batch.Run(true, false, false);
    if (!batch.Run(false, true, false)) {
      ASSERT_TRUE(batch.Run(false, true, true)) << "seed " << seed << '\n' << batch.story;
    }
    ASSERT_TRUE(batch.IsPaidOnce()) << "seed " << seed << '\n' << batch.story;
  }
}

TEST(LedgerProperty, FindsEachOfManyWritesInAnyOrder) {
  constexpr int kCount = 3000;
  LedgerRun first("a", kSource), second("b", kSource);
  const auto create = [](int id, int number) {
    return Json("{'id':'" + Uuid(id) + "','n':" + std::to_string(number) + "}");
  };
  const auto attach = [](int id) {
    return Json("{'file':'" + Uuid(id) + "','key':'" + Uuid(id + 2 * kCount) + "'}");
  };
  for (int at = 0; at < kCount; at++) {
    first.Make({"create", create(at, at)});
    first.Make({"attach", attach(at)});
  }
  second.Retrying(first);
  for (int at = kCount; at-- > 0;) {
    ASSERT_EQ(second.Judge("create", create(kCount + at, at)), CM_LEDGER_SKIP);
    ASSERT_EQ(second.Make({"attach", attach(kCount + at)}).call_id, "a:" + std::to_string(2 * at + 2));
  }
}

TEST(LedgerProperty, TakesDamagedRecords) {
  std::mt19937 random(1);
  LedgerRun first("a", kSource);
  const std::string arguments =
      Json("{'id':'" + Uuid(1) + "','at':[1893499200000,'2030-01-01T12:00:00.000Z \\n']}");
  first.Make({"pay", arguments});
  const Recorded whole = first.record[0];
  for (unsigned seed = 0; seed < 4 * Seeds(); seed++) {
    first.record[0] = whole;
    for (std::string *text : {&first.record[0].arguments, &first.record[0].generated}) {
      (*text)[random() % text->size()] = "|>@=\"\\{9\xFF"[random() % 9];
      if (random() % 2 != 0) text->resize(random() % text->size());
    }
    LedgerRun second("b", kSource);
    second.Retrying(first).Replay(first);
    const Recorded made = second.Make({"pay", arguments});
    ASSERT_TRUE(made.action != CM_LEDGER_STOP || !made.reply.empty());
  }
}

TEST(LedgerAllocation, AFailureNeverChangesAVerdict) {
  const auto post = [](int id, int order) {
    return Json("{'key':'" + Uuid(id) + "','text':'Order " + std::to_string(order) + " sent'}");
  };
  const std::string one = Json("{'order':1,'cents':5}"), two = Json("{'order':2,'cents':5}");
  const std::string seat = Json("{'seat':'4A'}");
  LedgerRun first("a", kSource);
  for (int at = 0; at < 20; at++)
    first.Make({"post", post(at, at), at == 1 ? CM_WRITE_UNKNOWN : CM_WRITE_DONE, "{}"});
  first.Make({"chargeCard", one, CM_WRITE_FAILED, "{}"});
  first.Make({"chargeBank", one});
  first.Make({"reserve", seat, CM_WRITE_DONE, Json("{'id':'res_1'}")});
  first.Make({"cancelReservation", Json("{'id':'res_1'}")});
  first.Make({"submit", "{}"});
  const std::pair<Write, cm_ledger_action> steps[] = {
      {{"post", post(100, 0)}, CM_LEDGER_SKIP}, {{"post", post(101, 1)}, CM_LEDGER_THROW},
      {{"post", post(100, 50)}, CM_LEDGER_RUN}, {{"post", Json("{'text':'Sent: 7'}")}, CM_LEDGER_SKIP},
      {{"chargeCard", one}, CM_LEDGER_STOP},    {{"chargeCard", two, CM_WRITE_UNKNOWN}, CM_LEDGER_RUN},
      {{"chargeCard", two}, CM_LEDGER_THROW},   {{"chargeBank", two}, CM_LEDGER_STOP},
      {{"reserve", seat}, CM_LEDGER_STOP},      {{"submit", "{}"}, CM_LEDGER_STOP}};
  const size_t failures = FailEachAllocation([&](FailingAllocator &allocator) {
    LedgerRun run("b", kSource, kNoon, allocator.get());
    if (run.get() == nullptr) return;
    run.Retrying(first).Permit(CM_PERMIT_SKIP, "a:8");
    for (const auto &[write, action] : steps) {
      const Recorded made = run.Make(write);
      const bool is_out_of_memory = made.action == CM_LEDGER_STOP && made.reply.empty();
      ASSERT_TRUE(is_out_of_memory ? allocator.has_failed() : made.action == action)
          << write.arguments << made.reply;
    }
  });
  EXPECT_GT(failures, 50U);
}

}  // namespace
}  // namespace cm_test
