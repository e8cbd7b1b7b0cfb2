// A random program is taken through pauses, bugs, shutdowns, lost engines and dead hosts until it succeeds.
// What each write sends depends on all that the program has seen, so any slip in a replay shows as a
// departure. A retry sees other things, and knows its writes by their step, which is the tools' identity.
#include <map>
#include <random>
#include <set>

#include "run_support.h"

namespace cm_test {
namespace {

constexpr std::string_view kBank = R"([
  {"id": "look", "name": "external_look"},
  {"id": "pay", "name": "external_pay", "write": true, "hasIdentity": true},
  {"id": "put", "name": "external_put", "write": true, "idempotent": true, "hasIdentity": true},
  {"id": "ask", "name": "external_ask", "write": true, "hasIdentity": true}])";

// The first four are the tools' indexes.
enum Kind : uint32_t { kLook, kPay, kPut, kAsk, kSleep, kKindCount };
const char *const kNames[] = {"look", "pay", "put", "ask"};

// Step `n` is followed by step `n + threads`.
struct Program {
  size_t threads;
  std::vector<Kind> steps;
};

class Guest {
 public:
  Guest(const Program &program, TestRun &run) : program_(program), run_(run) {
    for (size_t step = 0; step < program.threads; step++) Begin(step);
    if (!timers_.empty()) run_.Idle();
  }

  void TakeTurn() {
    const auto event = run_.NextReply();
    if (!event) return;
    const size_t step = (event->type == CM_FRAME_EVENT_TIMER ? timers_ : calls_).at(event->id - 1);
    See(std::to_string(step) + (program_.steps[step] == kLook ? event->text : ""));
    const size_t timer_count = timers_.size();
    Begin(step + program_.threads);
    if (timers_.size() > timer_count) run_.Idle();
    if (++finished_ == program_.steps.size()) run_.Feed(CM_FRAME_GUEST_RESULT, 0, "1");
  }

 private:
  void See(const std::string &what) {
    seen_ = std::hash<std::string>()(std::to_string(seen_) + what) % 1000000;
  }

  void Begin(size_t step) {
    if (step >= program_.steps.size()) return;
    const Kind kind = program_.steps[step];
    if (kind == kSleep) {
      timers_.push_back(step);
      run_.Feed(CM_FRAME_GUEST_TIMERS, 0, std::to_string(step % 3) + ",");
      return;
    }
    See(run_.Chance());
    calls_.push_back(step);
    run_.Call(kNames[kind],
              "[" + std::to_string(step) + "," + std::to_string(kind == kLook ? 0 : seen_) + "]");
  }

  const Program &program_;
  TestRun &run_;
  std::vector<size_t> calls_;
  std::vector<size_t> timers_;
  size_t finished_ = 0;
  size_t seen_ = 0;
};

enum class Status { kAbsent, kOpen, kFailed, kSucceeded };

// What outlasts a host.
struct World {
  explicit World(uint32_t seed) : random(seed) {}
  size_t Below(size_t bound) { return random() % bound; }

  std::mt19937 random;
  Program program;
  std::string journal;
  Status status = Status::kAbsent;
  uint32_t attempts = 0;
  std::string run_id;
  std::vector<uint32_t> pending;        // the calls of the last pause
  std::map<size_t, std::string> shown;  // by step, the arguments of the last pause
  std::map<size_t, std::string> made;   // by step, the callId of a write that took effect
  size_t reads = 0;
  bool has_stopped = false;
};

class Host {
 public:
  // Without `is_troubled`, nothing goes wrong.
  Host(World &world, const cm_allocator *allocator, bool is_troubled)
      : world_(world),
        is_troubled_(is_troubled),
        history_(ChooseHistory()),
        run_id_(history_ && history_->sequel != CM_SEQUEL_RETRY ? world.run_id
                                                                : "run" + std::to_string(world.attempts)),
        run_(Settings(), allocator, kBank, history_, run_id_) {
    run_.starts_at_once = false;
    run_.now_ns += world.Below(1000) * kMs;
  }

  // Gives the outcome, which is empty if the host has died.
  std::string Play() {
    if (!run_.opened()) return "";
    guest_.emplace(world_.program, run_);
    for (int step = 0; run_.Outcome().empty(); step++) {
      if (step == 20000) ADD_FAILURE() << "the run waits for ever\n" << world_.journal;
      if (step == 20000 || (is_troubled_ && !MakeTrouble())) return Die();
      if (std::exchange(needs_engine_, false) && !ChangeEngine()) return Die();
      Step();
    }
    Close();
    return run_.Outcome();
  }

 private:
  struct Call {
    std::string id;
    Kind kind;
    std::string arguments;
    size_t step() const { return std::stoul(arguments.substr(1)); }
  };

  std::optional<History> ChooseHistory() {
    if (world_.status == Status::kAbsent) return std::nullopt;
    const bool resumes = world_.status == Status::kOpen && world_.Below(4) > 0;
    History history{!resumes              ? CM_SEQUEL_RETRY
                    : world_.Below(4) > 0 ? CM_SEQUEL_RESUME
                                          : CM_SEQUEL_RESTART,
                    world_.attempts, world_.journal};
    if (history.sequel != CM_SEQUEL_RESUME) world_.shown.clear();
    // As a model answers a stop.
    if (world_.has_stopped) history.skipped = {"pay", "put", "ask"};
    for (const uint32_t id : world_.pending) {
      if (resumes && world_.Below(3) > 0) history.approved.push_back(id);
    }
    return history;
  }

  cm_settings Settings() {
    return With([&](auto &s) {
      s.features |= CM_HAS_STORE | CM_HAS_LEDGER | (world_.Below(2) == 0 ? CM_GOES_DORMANT : 0);
      s.timeout_ms = 1000000;
      s.max_concurrent_calls = 1 + world_.Below(4);
    });
  }

  // False when the host is to die.
  bool MakeTrouble() {
    const size_t trouble = world_.Below(300);
    if (trouble == 0) run_.Feed(CM_FRAME_GUEST_ERROR, 0, R"({"message":"planted bug"})");
    if (trouble == 1) run_.Stop();
    if (trouble == 4) run_.Do(cm_run_interrupt, Text("shutdown"));
    if (trouble == 2 && run_.Ids(CM_NOTICE_RELEASE).empty()) needs_engine_ = true;
    return trouble != 3;
  }

  bool ChangeEngine() {
    run_.AttachEngine();
    if (run_.opened()) guest_.emplace(world_.program, run_);
    return run_.opened();
  }

  void Step() {
    Listen();
    const size_t choice = world_.Below(8);
    if (choice < 3) guest_->TakeTurn();
    if (choice == 3 && !handed_.empty()) Perform(TakeOne(handed_));
    if (choice == 4 && !running_.empty()) Settle(TakeOne(running_));
    if (choice == 5 && chunk_) Commit(Status::kOpen);
    if (choice == 6 && !chunk_ && std::exchange(is_unsaved_, false)) chunk_ = Flush();
    if (choice == 7) run_.Pass(1);
    Listen();
  }

  uint32_t TakeOne(std::vector<uint32_t> &ids) {
    const uint32_t id = ids[world_.Below(ids.size())];
    std::erase(ids, id);
    return id;
  }

  void Listen() {
    for (; heard_ < run_.sent.size(); heard_++) {
      const Sent notice = run_.sent[heard_];
      const auto is = [&](cm_notice_kind kind) { return notice.type == TestRun::TypeOf(kind); };
      is_unsaved_ |= is(CM_NOTICE_UNSAVED);
      needs_engine_ |= is(CM_NOTICE_WAKE);
      if (is(CM_NOTICE_IDENTIFY))
        run_.Do(cm_run_identify, notice.id, Text(notice.text.substr(1, notice.text.find(',') - 1)));
      if (!is(CM_NOTICE_CALL)) continue;
      calls_[notice.id] = {run_.Do(cm_run_call_id, notice.id),
                           static_cast<Kind>(notice.detail / CM_MARKS_END), notice.text};
      handed_.push_back(notice.id);
    }
    for (; entered_ < run_.Started().size(); entered_++) Enter(run_.Started()[entered_]);
  }

  void Perform(uint32_t id) {
    const Call &call = calls_.at(id);
    const auto shown = world_.shown.find(call.step());
    EXPECT_TRUE(shown == world_.shown.end() || shown->second == call.arguments)
        << "a resume changed " << call.arguments;
    const cm_clearance clearance =
        run_.Do(cm_run_clear, id, call.kind == kAsk ? CM_NEED_APPROVAL : CM_NEED_NONE, Text(call.arguments));
    if (clearance == CM_CLEARANCE_GO) return run_.Start(id);
    pending_[id] = call;
    if (clearance == CM_CLEARANCE_ASK) run_.Do(cm_run_postpone, id);
  }

  void Enter(uint32_t id) {
    const Call &call = calls_.at(id);
    running_.push_back(id);
    if (call.kind == kLook) return;
    EXPECT_TRUE(Holds(world_.journal, {call.arguments})) << "no intent was stored";
    const std::string &identity = call.id;
    const auto earlier = world_.made.find(call.step());
    if (earlier != world_.made.end()) {
      EXPECT_TRUE(call.kind == kPut && earlier->second == identity)
          << earlier->second << " was made again as " << identity << "\n"
          << world_.journal;
    }
    if (earlier == world_.made.end() && is_troubled_ && world_.Below(8) == 0) {
      failing_.insert(id);
    } else {
      world_.made[call.step()] = identity;
    }
  }

  void Settle(uint32_t id) {
    const bool is_lost = is_troubled_ && calls_.at(id).kind != kLook && world_.Below(10) == 0;
    if (is_lost || failing_.contains(id)) {
      run_.Reject(id, R"({"name":"E","message":"no"})", is_lost ? CM_EFFECT_UNKNOWN : CM_EFFECT_FAILED);
    } else {
      run_.Reply(id, std::to_string(++world_.reads));
    }
  }

  std::optional<std::string> Flush() {
    const std::string chunk = run_.Do(cm_run_chunk);
    return chunk.empty() ? std::nullopt : std::optional(chunk);
  }

  void Append(Status status) {
    const bool replays = history_ && history_->sequel == CM_SEQUEL_RESUME;
    if (!std::exchange(has_stored_, true) && !replays) {
      world_.attempts++;
      world_.run_id = run_id_;
      world_.pending.clear();
    }
    world_.journal += *std::exchange(chunk_, std::nullopt);
    world_.status = status;
  }

  void Commit(Status status) {
    Append(status);
    run_.Do(cm_run_committed);
  }

  void Close() {
    if (chunk_) Commit(Status::kOpen);
    world_.has_stopped |= Holds(run_.Outcome(), {"RepeatError"});
    const bool has_paused = Holds(run_.Outcome(), {R"("name":"Paused")"});
    const bool is_open = has_paused || Holds(run_.Outcome(), {"shutdown"});
    chunk_ = Flush();
    const bool is_stored = chunk_.has_value();
    if (is_stored)
      Commit(is_open                                        ? Status::kOpen
             : Holds(run_.Outcome(), {R"("success":true)"}) ? Status::kSucceeded
                                                            : Status::kFailed);
    for (const auto &[id, call] : pending_) {
      if (!has_paused || !is_stored) break;
      world_.shown[call.step()] = call.arguments;
      world_.pending.push_back(id);
    }
    SendLateReplies();
  }

  std::string Die() {
    if (chunk_ && world_.Below(2) == 0) Append(Status::kOpen);
    run_.Do(cm_run_fail, Text(R"({"name":"StoreError"})"));
    if (world_.Below(2) == 0) SendLateReplies();
    return "";
  }

  void SendLateReplies() {
    while (!running_.empty()) Settle(TakeOne(running_));
    if (has_stored_) world_.journal += run_.Do(cm_run_late_chunk);
  }

  World &world_;
  bool is_troubled_;
  std::optional<History> history_;
  std::string run_id_;
  TestRun run_;
  std::optional<Guest> guest_;
  std::map<uint32_t, Call> calls_;
  std::map<uint32_t, Call> pending_;
  std::vector<uint32_t> handed_;
  std::vector<uint32_t> running_;
  std::set<uint32_t> failing_;
  std::optional<std::string> chunk_;
  size_t heard_ = 0;
  size_t entered_ = 0;
  bool is_unsaved_ = false;
  bool has_stored_ = false;
  bool needs_engine_ = false;
};

// Gives the outcomes, one for each host.
std::vector<std::string> PlayToTheEnd(uint32_t seed, size_t most_steps, const cm_allocator *allocator) {
  World world(seed);
  world.program = {1 + world.Below(3), std::vector<Kind>(4 + world.Below(most_steps - 3))};
  for (Kind &kind : world.program.steps) kind = static_cast<Kind>(world.Below(kKindCount));
  std::vector<std::string> outcomes;
  while (world.status != Status::kSucceeded && !testing::Test::HasFailure()) {
    EXPECT_LT(outcomes.size(), 60U) << outcomes.back();
    outcomes.push_back(Host(world, allocator, outcomes.size() < 8).Play());
  }
  return outcomes;
}

TEST(DurableProperties, NoWriteIsMadeTwiceAndNoReplayDeparts) {
  const char *wanted = std::getenv("SEEDS");
  std::string all;
  for (uint32_t seed = 0; seed < (wanted != nullptr ? std::stoul(wanted) : 400) && !HasFailure(); seed++) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    for (const std::string &outcome : PlayToTheEnd(seed, 15, &cm_system_allocator)) {
      // A bug that strikes during a replay is a departure.
      EXPECT_FALSE(Holds(outcome, {"ReplayError"}) && !Holds(outcome, {"planted bug"})) << outcome;
      EXPECT_FALSE(Holds(outcome, {"EngineError"})) << outcome;
      if (seed < 400) all += outcome;
    }
  }
  EXPECT_TRUE(Holds(
      all, {"Paused", "planted bug", "AbortError", R"("replayed":[{)", "may or may not have taken effect"}));
}

TEST(DurableSweep, AFailedAllocationRepeatsNoWriteAndLeaksNothing) {
  std::string all;
  for (const uint32_t seed : {1, 2, 3}) {
    std::vector<std::string> outcomes;
    SCOPED_TRACE("seed " + std::to_string(seed));
    EXPECT_GT(FailEachAllocation(
                  [&](FailingAllocator &allocator) { outcomes = PlayToTheEnd(seed, 6, allocator.get()); }),
              100U);
    for (const std::string &outcome : outcomes) all += outcome;
  }
  EXPECT_TRUE(Holds(all, {"Paused", R"("replayed":[{)"}));
}

}  // namespace
}  // namespace cm_test
