/* The ledger's reading of a program's text, on any bytes. */
#include "ledger/habits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cm_habits habits = {0};
  cm_habits_learn(&habits, (cm_text){(const char *)data, size});
  return 0;
}
