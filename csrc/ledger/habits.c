#include "habits.h"

#include "base/ascii.h"
#include "loops.h"
#include "tokens.h"
#include "tries.h"

#define MAX_BLOCK_BYTES 2000
/* Bounds the time that a huge source takes. */
#define MAX_COUNTED_TOOLS 16

/* `before` and `after` lie around the handler, or around its helper, in which `name` stands. */
static void note_call(cm_habits *habits, const cm_functions *functions, const cm_handler *handler,
                      cm_text name, cm_text before, cm_text after) {
  const cm_named_tool tool = cm_tool_named(functions, name);
  if (tool.id.length == 0) return;
  cm_note_name(&habits->in_handlers, tool.id);
  /* What follows `if (paid) continue` may be the usual way on. */
  if (handler->follows_way_out || !tool.writes) return;
  if (!cm_text_contains(cm_source_last_bytes(before, MAX_BLOCK_BYTES), name))
    cm_note_name(&habits->first_in_handlers, tool.id);
  if (!cm_text_contains(cm_text_prefix(after, MAX_BLOCK_BYTES), name))
    cm_note_name(&habits->last_in_handlers, tool.id);
}

/* A helper that is called nowhere else is a part of its handler. */
static void note_tools_of_helper(cm_habits *habits, const cm_functions *functions, cm_text source,
                                 const cm_handler *handler, const cm_helper *helper) {
  if (helper == NULL || helper->mentions != 2) return;
  const size_t start = (size_t)(helper->body.data - source.data);
  for (cm_text code = helper->body, name; (name = cm_source_take_name(&code)).length > 0;)
    note_call(habits, functions, handler, name, cm_text_prefix(source, start),
              cm_source_from(source, start + helper->body.length));
}

static uint32_t count_mentions(cm_text code, cm_text wanted) {
  uint32_t count = 0;
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) count += cm_text_equal(name, wanted);
  return count;
}

/* `function` is called in a handler. It is a tool, or a helper around one. */
static void note_restorer(cm_habits *habits, const cm_functions *functions, cm_text source,
                          cm_text function) {
  const cm_helper *helper = cm_helper_named(functions, function);
  if (helper != NULL && helper->mentions != 3) return;
  for (cm_text code = helper != NULL ? helper->body : function, name;
       (name = cm_source_take_name(&code)).length > 0;) {
    const cm_named_tool tool = cm_tool_named(functions, name);
    if (!tool.writes || habits->mentions_counted++ >= MAX_COUNTED_TOOLS) continue;
    if (count_mentions(source, name) == (helper != NULL ? 1 : 2)) cm_note_name(&habits->restorers, tool.id);
  }
}

/* `code` follows the name of a function that writes. */
static void note_values(cm_habits *habits, cm_text code) {
  if (!cm_source_take_sign(&code, "(")) return;
  cm_text arguments = cm_source_take_part(&code, "");
  for (cm_text name; (name = cm_source_take_name(&arguments)).length > 0;) {
    if (cm_is_one_of(name.data[-1], "'\"`") || cm_source_is(name, "true") || cm_source_is(name, "false"))
      cm_note_name(&habits->handlers_values, name);
  }
}

/* As in `if (!(await getUser())) await createUser()`, where no write has gone wrong. */
static bool tests_a_read(const cm_functions *functions, const cm_handler *handler) {
  const cm_text test = cm_source_from(handler->before, handler->keyword_at);
  cm_text code = cm_source_last_bytes(handler->before, CM_MAX_RESULT_AGE_BYTES), variable = cm_text_of("");
  bool is_read = false;
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    if (cm_source_take_assignment(&code)) variable = name;
    const bool is_call =
        cm_tool_named(functions, name).id.length > 0 || cm_helper_named(functions, name) != NULL;
    if (is_call && (name.data >= test.data || cm_text_embeds(test, variable)))
      is_read = !cm_code_writes(functions, name);
  }
  return is_read;
}

static void note_tools(cm_habits *habits, const cm_functions *functions, cm_text source,
                       const cm_handler *handler) {
  const cm_text before = cm_source_last_bytes(handler->before, MAX_BLOCK_BYTES);
  if (!handler->is_catch && tests_a_read(functions, handler)) return;
  cm_text code = handler->body;
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    const cm_text tool = cm_tool_named(functions, name).id;
    note_call(habits, functions, handler, name, before, handler->after);
    note_tools_of_helper(habits, functions, source, handler, cm_helper_named(functions, name));
    if (cm_code_writes(functions, name)) {
      note_restorer(habits, functions, source, name);
      note_values(habits, code);
    }
    if (tool.length > 0 && handler->is_catch && cm_text_contains(code, cm_text_of("throw ")) &&
        !cm_text_contains(before, name))
      cm_note_name(&habits->cleaners, tool);
  }
}

void cm_habits_learn(cm_habits *habits, cm_text source) {
  habits->retries |= cm_tries_are_named(source);
  habits->catches |= cm_text_contains(source, cm_text_of("catch"));
  habits->handles_failures |= habits->catches || cm_text_contains(source, cm_text_of("allSettled"));
  cm_functions functions = {.toolbox = habits->toolbox};
  cm_functions_find_helpers(&functions, source);
  cm_timeouts_learn(&habits->timeouts, &functions, source);
  cm_demands_learn(&habits->demands, &functions, source);
  cm_tries tries = {.functions = &functions, .per_try = &habits->per_try, .blocks = &habits->blocks};
  cm_handler_walk walk = cm_handlers_walk(source);
  for (cm_handler handler; cm_handlers_next(&walk, &handler);) {
    habits->retries |= cm_tries_note_handler(&tries, &handler);
    habits->handles_failures = true;
    note_tools(habits, &functions, source, &handler);
  }
  habits->tries_ways |= tries.tries_ways;
  if (habits->retries || habits->catches) cm_tries_note_rest(&tries, source);
}

bool cm_habits_vary_by_try(const cm_habits *habits, cm_text name) {
  return cm_is_noted_name(&habits->per_try, name);
}

bool cm_habits_call_on_failure(const cm_habits *habits, cm_text tool) {
  return habits->tries_ways || cm_is_noted_name(&habits->in_handlers, tool);
}

bool cm_habits_call_only_on_failure(const cm_habits *habits, cm_text tool) {
  return cm_is_noted_name(&habits->first_in_handlers, tool) &&
         cm_is_noted_name(&habits->last_in_handlers, tool);
}

bool cm_habits_clean_up_with(const cm_habits *habits, cm_text tool) {
  return cm_is_noted_name(&habits->cleaners, tool);
}

bool cm_habits_restore_with(const cm_habits *habits, cm_text tool) {
  return cm_is_noted_name(&habits->restorers, tool);
}

bool cm_habits_write_on_failure(const cm_habits *habits, cm_text value) {
  return cm_is_noted_name(&habits->handlers_values, cm_source_name_at(value, 0));
}
