#include "saved_values.h"

#include "ending.h"
#include "json/json_slice.h"

/* The arguments are a list, or on a foreign transport its first item, which may be `{key}`. */
static cm_text key_of(const cm_call *call) {
  cm_text first = cm_owned_text(call->arguments);
  cm_text list = first;
  cm_text name;
  if (list.length > 0 && list.data[0] == '[') cm_json_take_item(&list, &name, &first);
  return first.length > 0 && first.data[0] == '{' ? cm_json_slice(first, "key") : first;
}

static bool is_call_of(const cm_call *call, const char *builtin) {
  return cm_text_equal(call->tool_id, cm_text_of(builtin));
}

bool cm_saved_values_see(cm_run *run, const cm_call *call) {
  cm_judging *judging = &run->judging;
  const cm_tool *tool = cm_run_tool(run, call);
  if (tool == NULL || !tool->builtin) return false;
  judging->has_listed_values |= is_call_of(call, "listValues");
  const bool saves = is_call_of(call, "saveValue");
  if (!saves && !is_call_of(call, "loadValue")) return false;
  const cm_text key = key_of(call);
  for (uint32_t at = 0; at < judging->value_count; at++) {
    if (cm_text_equal(cm_owned_text(judging->values[at].key), key))
      return saves && judging->values[at].was_found;
  }
  cm_saved_value value = {.was_found = !saves || judging->has_listed_values};
  cm_saved_value *values = cm_grow(run->allocator, judging->values, judging->value_count,
                                   &judging->value_capacity, sizeof *values);
  if (values != NULL) judging->values = values;
  if (values != NULL && cm_own(run->allocator, key, &value.key)) {
    values[judging->value_count++] = value;
  } else {
    cm_end_out_of_memory(run);
  }
  return saves && value.was_found;
}

void cm_saved_values_clear(cm_run *run) {
  cm_judging *judging = &run->judging;
  while (judging->value_count > 0) cm_disown(run->allocator, &judging->values[--judging->value_count].key);
  cm_release(run->allocator, judging->values);
}
