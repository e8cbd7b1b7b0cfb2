/* The ledger's reading of a program's text, on any bytes. */
#include "../any_toolbox.h"
#include "ledger/habits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cm_habits habits = {.toolbox.find = find_any_tool};
  cm_habits_learn(&habits, (cm_text){(const char *)data, size});
  return 0;
}
