#include "settings.h"

#include <string.h>

static uint64_t read_setting(double value) {
  if (!(value > 0)) return 0;
  if (value > CM_MAX_EXACT_INTEGER) value = CM_MAX_EXACT_INTEGER;
  const uint64_t whole = (uint64_t)value;
  return (double)whole < value ? whole + 1 : whole;
}

cm_settings cm_settings_read(const double *values) {
  cm_settings settings;
#define READ(name) settings.name = read_setting(*values++);
  CM_SETTINGS(READ)
#undef READ
  return settings;
}

bool cm_start_read(cm_text text, cm_settings *settings, cm_text *program) {
  double values[CM_SETTING_COUNT];
  if (text.length < sizeof values || text.length % 2 != 0) return false;
  memcpy(values, text.data, sizeof values);
  *settings = cm_settings_read(values);
  *program = (cm_text){text.data + sizeof values, text.length - sizeof values};
  return true;
}

size_t cm_limit_size(uint64_t bytes) { return bytes > UINT32_MAX / 2 ? UINT32_MAX / 2 : (size_t)bytes; }
