/* The ledger's judgement, on any arguments. Each line is a write: its first byte says of which tool, whether
 * an earlier run made it, and what became of it. After a `=` it is a reply. */
#include <stdio.h>

#include "../any_toolbox.h"

#define STARTED_MS 1893456000000
#define MAX_WRITES 24

static const char *const TOOLS[] = {"pay", "payMany", "updateOrder", "execute"};
static const char SOURCE[] =
    "try { await external_updateOrder({ id, status: 'paid' }); await external_pay({ id }) }"
    " catch { await external_updateOrder({ id, status: 'open' }) }";

static void add_write(cm_ledger *ledger, cm_text line, uint32_t count, bool *has_judged) {
  const unsigned sort = (unsigned char)line.data[0];
  char call_id[16];
  (void)snprintf(call_id, sizeof call_id, "call-%u", count);
  const cm_write write = {.run_id = cm_text_of("earlier"),
                          .call_id = cm_text_of(call_id),
                          .tool = cm_text_of(TOOLS[sort % 4]),
                          .arguments = {line.data + 1, line.length - 1},
                          .identity = cm_text_of(""),
                          .generated = cm_text_of(""),
                          .reply = cm_text_of("1"),
                          .at_ms = STARTED_MS,
                          .turn = count,
                          .state = (cm_write_state)(sort / 4 % 4),
                          .is_retried = true};
  *has_judged |= sort / 16 % 2 == 1;
  cm_ledger_verdict verdict;
  if (!*has_judged) {
    cm_ledger_add_earlier(ledger, &write);
  } else if (cm_ledger_judge(ledger, &write, &verdict) == CM_OK && verdict.action == CM_LEDGER_RUN) {
    cm_ledger_settle(ledger, verdict.call_id, write.state, write.reply);
    if (write.state != CM_WRITE_DONE) cm_ledger_note_failure(ledger, write.tool, write.arguments, count + 1);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cm_ledger *ledger =
      cm_ledger_new(&cm_system_allocator, cm_text_of("run"), STARTED_MS, (cm_toolbox){.find = find_any_tool});
  cm_ledger_note_source(ledger, cm_text_of(SOURCE));
  if (size % 2 == 1) cm_ledger_permit(ledger, CM_PERMIT_SKIP, cm_text_of(TOOLS[size / 2 % 4]));
  bool has_judged = false;
  uint32_t count = 0;
  for (size_t start = 0, at = 0; at < size && count < MAX_WRITES; at++) {
    if (data[at] != '\n') continue;
    if (data[start] == '=')
      cm_ledger_note_reply(ledger, (cm_text){(const char *)data + start + 1, at - start - 1});
    else if (at > start)
      add_write(ledger, (cm_text){(const char *)data + start, at - start}, ++count, &has_judged);
    start = at + 1;
  }
  cm_ledger_free(ledger);
  return 0;
}
