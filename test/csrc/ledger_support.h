// Runs of one conversation as the ledger sees them, with a record that is kept as the core keeps it.
#ifndef CM_TEST_LEDGER_SUPPORT_H
#define CM_TEST_LEDGER_SUPPORT_H

#include <vector>

#include "any_toolbox.h"
#include "support.h"

namespace cm_test {

// 2030-01-01T12:00:00Z
constexpr uint64_t kNoon = 1893499200000;
constexpr uint64_t kMinute = 60000;
constexpr uint64_t kHour = 60 * kMinute;

struct Write {
  std::string tool;
  std::string arguments;
  cm_write_state state = CM_WRITE_DONE;
  std::string reply;
  std::string identity;
  bool is_idempotent = false;
  bool stays_under_way = false;
};

// A write with its verdict.
struct Recorded : Write {
  cm_ledger_action action = CM_LEDGER_STOP;
  std::string run_id, call_id, generated;
  uint64_t at_ms = 0, end_ns = 0;
  bool is_repeat = false, is_cut = false, reply_is_error = false;

  cm_write View(bool is_retried) const {
    return {.run_id = Text(run_id),
            .call_id = Text(call_id),
            .tool = Text(tool),
            .arguments = Text(arguments),
            .identity = Text(identity),
            .generated = Text(generated),
            .reply = Text(reply),
            .at_ms = at_ms,
            .end_ns = end_ns,
            .state = state,
            .is_idempotent = is_idempotent,
            .is_retried = is_retried,
            .was_skipped = action != CM_LEDGER_RUN,
            .reply_is_error = reply_is_error,
            .is_cut = is_cut};
  }
};

class LedgerRun {
 public:
  explicit LedgerRun(std::string id, std::string_view source = "", uint64_t now_ms = kNoon,
                     const cm_allocator *allocator = &cm_system_allocator)
      : now_ms(now_ms),
        id_(std::move(id)),
        ledger_(cm_ledger_new(allocator, Text(id_), now_ms, {find_any_tool, nullptr})) {
    if (ledger_ != nullptr) cm_ledger_note_source(ledger_, Text(source));
  }
  LedgerRun(const LedgerRun &) = delete;
  LedgerRun &operator=(const LedgerRun &) = delete;
  ~LedgerRun() { cm_ledger_free(ledger_); }

  cm_ledger *get() { return ledger_; }

  LedgerRun &After(const LedgerRun &earlier, bool is_retried) {
    for (const Recorded &each : earlier.record) {
      const cm_write write = each.View(is_retried);
      cm_ledger_add_earlier(ledger_, &write);
    }
    return *this;
  }
  LedgerRun &Retrying(const LedgerRun &earlier) { return After(earlier, true); }
  LedgerRun &Permit(cm_permit permit, std::string_view name) {
    cm_ledger_permit(ledger_, permit, Text(name));
    return *this;
  }

  // Out of memory, it gives a stop without a reply.
  Recorded Make(const Write &write) {
    Recorded made{write};
    made.run_id = id_;
    made.call_id = id_ + ":" + std::to_string(++calls_);
    made.at_ms = now_ms;
    made.reply.clear();
    cm_write proposed = made.View(false);
    cm_ledger_verdict verdict;
    if (cm_ledger_judge(ledger_, &proposed, &verdict) != CM_OK) return made;
    const bool runs = verdict.action == CM_LEDGER_RUN;
    made.action = verdict.action;
    made.call_id = String(verdict.call_id);
    made.arguments = String(verdict.arguments);
    made.generated = String(verdict.generated);
    made.at_ms = verdict.at_ms;
    made.is_repeat = verdict.is_repeat;
    made.reply = runs ? write.reply : String(verdict.reply);
    made.state = runs ? write.state : verdict.state;
    if (made.action == CM_LEDGER_STOP) return made;
    record.push_back(made);
    if (runs) cm_ledger_note_start(ledger_, Text(made.call_id));
    if (!write.stays_under_way) Finish(made);
    return made;
  }
  cm_ledger_action Judge(const std::string &tool, const std::string &arguments) {
    return Make({tool, arguments}).action;
  }

  void Finish(const Recorded &made) {
    if (made.action == CM_LEDGER_RUN)
      cm_ledger_settle(ledger_, Text(made.call_id), made.state, Text(made.reply));
    cm_ledger_note_reply(ledger_, Text(made.reply));
  }

  void Replay(const LedgerRun &paused) {
    for (const Recorded &each : paused.record) {
      const cm_write write = each.View(false);
      cm_ledger_restore(ledger_, &write, each.action);
      Finish(each);
    }
    record = paused.record;
    calls_ = paused.calls_;
  }

  std::string Translate(const std::string &json) {
    Buffer out;
    return cm_ledger_translate(ledger_, Text(json), out.get()) ? out.str() : json;
  }

  uint64_t now_ms;
  std::vector<Recorded> record;

 private:
  std::string id_;
  cm_ledger *ledger_;
  size_t calls_ = 0;
};

// JSON with single quotes, which read better in C++.
inline std::string Json(std::string text) {
  for (char &each : text) each = each == '\'' ? '"' : each;
  return text;
}

inline std::string Uuid(uint64_t number) {
  char text[37];
  const uint64_t bits = (number + 1) * 0x9E3779B97F4A7C15U;
  snprintf(text, sizeof text, "%08x-1a2b-4c3d-8e4f-a%011llx", static_cast<unsigned>(bits >> 32),
           static_cast<unsigned long long>(number));
  return text;
}

}  // namespace cm_test

#endif
