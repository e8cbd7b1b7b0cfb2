// What holds for any order of events, and when any one allocation fails.
#include <algorithm>
#include <random>
#include <set>

#include "json/json.h"
#include "run_support.h"

namespace cm_test {
namespace {

void ExpectOneAnswerLast(const TestRun &run) {
  ASSERT_EQ(run.Ids(CM_NOTICE_ENDED).size(), 1U);
  EXPECT_EQ(run.sent.back().type, TestRun::TypeOf(CM_NOTICE_ENDED));
  std::vector<Sent> said = run.sent;
  said.push_back({0, 0, 0, run.Outcome()});
  for (const Sent &frame : said) {
    Arena arena;
    Buffer problem;
    if (frame.type == TestRun::TypeOf(CM_NOTICE_LOG) || frame.text.empty()) continue;
    EXPECT_EQ(cm_json_check(Text(frame.text), 100, arena.get(), problem.get()), CM_OK) << frame.text;
  }
}

void PlayEveryPath(TestRun &run, uint32_t last_type, const std::string &last_text) {
  run.Feed(CM_FRAME_GUEST_LOG, 0, "hello");
  run.Feed(CM_FRAME_GUEST_WARN, 0, "careful");
  run.Call("coerce", R"("x")");
  run.Call("list_items", '"' + std::string(9000, 'x') + '"');
  for (int call = 0; call < 9; call++) run.Call("write");
  run.Call("list_items", R"({"limit":500})");
  run.Call("nope");
  run.Call("pay", '"' + std::string(9000, 'x') + '"');
  run.Feed(CM_FRAME_GUEST_TIMERS, 0, "0,1,");
  while (run.NextReply()) continue;
  run.Idle();
  run.Pass(1);
  run.Reject(14, R"({"name":"E","message":"m"})");
  run.Refuse(1, CM_CALL_INVALID, "no");
  run.Reply(2, "{}");
  run.Refuse(3, CM_CALL_DENIED, "no");
  for (uint32_t id = 4; id <= 11; id++) {
    while (run.NextReply()) continue;
    run.Reply(id, "1");
  }
  last_type == CM_FRAME_STOP ? run.Stop(CM_STOP_TIMEOUT) : run.Feed(last_type, 0, last_text);
}

TEST(RunSweep, AFailedAllocationFailsTheRunAndLeaksNothing) {
  const std::vector<std::pair<uint32_t, std::string>> endings{
      {CM_FRAME_GUEST_RESULT, R"({"type":"image","mimeType":"image/png","data":"AAAA"})"},
      {CM_FRAME_GUEST_ERROR, R"({"name":"E","message":"m","wanted":"eco"})"},
      {CM_FRAME_STOP, ""}};
  for (const auto &ending : endings) {
    const size_t failed = FailEachAllocation([&](FailingAllocator &allocator) {
      TestRun run(Defaults(), allocator.get());
      if (!run.opened()) return;
      PlayEveryPath(run, ending.first, ending.second);
      ExpectOneAnswerLast(run);
      const bool blames_memory = Holds(run.Outcome(), {"memory"});
      EXPECT_EQ(blames_memory, allocator.has_failed()) << run.Outcome();
      EXPECT_FALSE(Holds(run.Outcome(), {"protocol"}));
    });
    EXPECT_GT(failed, 20U);
  }
}

class RandomPlay {
 public:
  explicit RandomPlay(uint32_t seed) : random_(seed), cap_(1 + Below(4)), run_(Settings()) {}

  void Play() {
    for (int step = 0; step < 150; step++) Step();
    while (!running_.empty() || answered_.size() < call_count_) {
      const size_t before = answered_.size();
      while (!running_.empty()) Settle();
      Deliver();
      ASSERT_TRUE(answered_.size() > before || !running_.empty()) << "a call waits for ever";
    }
    run_.Feed(CM_FRAME_GUEST_RESULT, 0, "1");
    ExpectOneAnswerLast(run_);
    EXPECT_TRUE(Holds(run_.Outcome(), {R"("success":true)"}));
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }

  cm_settings Settings() const {
    cm_settings settings = Defaults();
    settings.max_concurrent_calls = cap_;
    return settings;
  }

  void Step() {
    const size_t choice = Below(6);
    if (choice < 3) Call();
    if (choice >= 3 && choice < 5 && !running_.empty()) Settle();
    if (choice == 5) Deliver();
  }

  void Call() {
    const size_t kind = Below(6);
    const uint32_t id = run_.Call(kind < 2    ? "echo"
                                  : kind < 4  ? "write"
                                  : kind == 4 ? "list_items"
                                              : "nope",
                                  R"({"limit":500})");
    call_count_++;
    if (kind == 2 || kind == 3) lane_.push_back(id);
    if (kind >= 4) refused_.insert(id);
    NoteStarts();
  }

  void Settle() {
    const auto call = running_.begin() + static_cast<ptrdiff_t>(Below(running_.size()));
    const uint32_t id = *call;
    running_.erase(call);
    std::erase(lane_, id);
    Below(3) == 0 ? run_.Reject(id, "{}") : run_.Reply(id, "{}");
    NoteStarts();
  }

  void Deliver() {
    while (const auto reply = run_.NextReply()) EXPECT_TRUE(answered_.insert(reply->id).second);
    NoteStarts();
  }

  void NoteStarts() {
    for (; seen_ < run_.Started().size(); seen_++) {
      const uint32_t id = run_.Started()[seen_];
      EXPECT_FALSE(refused_.contains(id));
      EXPECT_TRUE(std::count(lane_.begin(), lane_.end(), id) == 0 || lane_.front() == id);
      running_.push_back(id);
      EXPECT_LE(running_.size(), cap_);
    }
  }

  std::mt19937 random_;
  size_t cap_;
  TestRun run_;
  size_t call_count_ = 0;
  size_t seen_ = 0;
  std::vector<uint32_t> running_;
  std::vector<uint32_t> lane_;
  std::set<uint32_t> refused_;
  std::set<uint32_t> answered_;
};

TEST(RunProperties, EveryCallIsAnsweredOnceWithinItsCapAndLane) {
  for (uint32_t seed = 0; seed < 300; seed++) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomPlay(seed).Play();
  }
}

}  // namespace
}  // namespace cm_test
