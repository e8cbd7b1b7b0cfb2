#include "timeouts.h"

#include "base/ascii.h"

/* Bounds the time that a huge source takes. */
#define MAX_GROUPS 16
#define MAX_DEPTH 64

static const char *const SIGNS_OF_GIVING_UP[] = {".race(", ".any(",         "reject(", "reject)",
                                                 "rej)",   ".then(resolve", "abort",   NULL};
/* With these, a call need not spell its function. */
static const char *const SIGNS_OF_HIDDEN_CALLS[] = {"globalThis", "self[",     "this[",
                                                    "eval(",      "Function(", NULL};
static const char *const SIGNS_OF_GOING_ON[] = {"catch", "finally", ".then(", "allSettled", NULL};
static const char *const DECLARERS[] = {"const", "let", "var", NULL};

typedef struct search {
  const cm_functions *functions;
  cm_text source;
  cm_noted_names loose; /* tools and helpers whose promise the program may hold without waiting for it */
  size_t groups;
} search;

static cm_text text_before(const search *work, cm_text part) {
  return cm_text_trim(cm_text_prefix(work->source, (size_t)(part.data - work->source.data)));
}

/* `code` follows `await`. Where the function begins in `(async …)()` or `Promise.all(items.map(async …))`. */
static const char *find_awaited_function(search *work, cm_text code) {
  if (cm_source_take_sign(&code, "(")) return cm_text_trim(code).data;
  const bool waits_for_all = cm_source_take_sign(&code, "Promise.allSettled(");
  if ((!waits_for_all && !cm_source_take_sign(&code, "Promise.all(")) || work->groups++ >= MAX_GROUPS)
    return NULL;
  cm_text chain = cm_source_take_part(&code, ""), last = chain;
  /* The first failure ends the wait for the others. */
  if (!waits_for_all && (cm_source_holds_any(text_before(work, chain), SIGNS_OF_GOING_ON) ||
                         cm_source_holds_any(code, SIGNS_OF_GOING_ON)))
    return NULL;
  while (chain.length > 0) last = cm_source_take_part(&chain, ".");
  return cm_source_take_sign(&last, "map(") ? cm_text_trim(last).data : NULL;
}

/* Of the function whose `async` stands between `lead` and `code`. Empty unless only its name leads to it. */
static cm_text declared_name(cm_text lead, cm_text code) {
  if (cm_source_drop_sign(&lead, "=")) {
    const cm_text variable = cm_source_drop_name(&lead);
    return cm_source_is_any(cm_source_last_name(lead), DECLARERS) ? variable : cm_text_of("");
  }
  const bool is_value = lead.length > 0 && (cm_is_one_of(lead.data[lead.length - 1], "(,:[>?|&") ||
                                            cm_source_ends_with(lead, "return"));
  return !is_value && cm_source_take_sign(&code, "function") ? cm_source_take_name(&code) : cm_text_of("");
}

static bool is_awaited_helper(const search *work, cm_text name) {
  return cm_helper_named(work->functions, name) != NULL && !cm_is_noted_name(&work->loose, name);
}

/* `code` follows `async`. This may lie past the function's end, but not before it. */
static const char *end_of_function(cm_text code) {
  for (;;) {
    const cm_text line = cm_source_take_part(&code, ";\n");
    const bool is_closed = code.length == 0 || line.data[line.length] != '\n';
    if (is_closed || cm_source_ends_with(cm_text_trim(line), "}")) return code.data;
  }
}

/* As in `await name(`, or a last `return main()`. */
static bool is_awaited_call(cm_text lead, cm_text rest) {
  const cm_text word = cm_source_last_name(lead);
  if (!cm_source_take_sign(&rest, "(")) return false;
  return cm_source_is(word, "await") ||
         (cm_source_is(word, "return") && cm_source_take_sign(&rest, ")") &&
          (cm_text_trim(rest).length == 0 || cm_source_is(cm_text_trim(rest), ";")));
}

static bool is_definition(cm_text lead, cm_text rest) {
  return cm_source_is(cm_source_last_name(lead), "function") || cm_source_take_assignment(&rest);
}

static void note_loose(search *work) {
  const char *loose_end = work->source.data, *awaited_function = NULL;
  work->groups = 0;
  for (cm_text rest = work->source, name; (name = cm_source_take_name(&rest)).length > 0;) {
    const bool is_in_loose = name.data < loose_end;
    if (!is_in_loose && cm_source_is(name, "await")) {
      awaited_function = find_awaited_function(work, rest);
    } else if (!is_in_loose && cm_source_is(name, "async")) {
      if (name.data != awaited_function &&
          !is_awaited_helper(work, declared_name(text_before(work, name), rest)))
        loose_end = end_of_function(rest);
    } else if (cm_helper_named(work->functions, name) != NULL ||
               cm_tool_named(work->functions, name).writes) {
      const cm_text lead = text_before(work, name);
      if (!is_definition(lead, rest) && (is_in_loose || !is_awaited_call(lead, rest)))
        cm_note_name(&work->loose, name);
    }
  }
}

/* A helper that turns out to be loose makes all that it calls so. Returns whether all of them are known. */
static bool find_loose(search *work) {
  for (int depth = 0; depth <= CM_MAX_HELPER_DEPTH; depth++) {
    const size_t count = work->loose.count;
    note_loose(work);
    if (work->loose.count == count) return count < CM_MAX_NOTED_NAMES;
  }
  return false;
}

/* A bracket in a string or a comment would hide where a function ends. */
static bool has_stray_bracket(cm_text source) {
  char closers[MAX_DEPTH];
  size_t depth = 0;
  for (size_t at = 0; at < source.length; at++) {
    const char byte = source.data[at];
    if (cm_is_one_of(byte, ")]}") && (depth == 0 || closers[--depth] != byte)) return true;
    if (!cm_is_one_of(byte, "([{")) continue;
    if (depth == MAX_DEPTH) return true;
    closers[depth++] = (char)(byte == '(' ? ')' : byte == '[' ? ']' : '}');
  }
  return depth > 0;
}

void cm_timeouts_learn(cm_timeouts *timeouts, const cm_functions *functions, cm_text source) {
  /* A later source is a saved program. Either may stop waiting for the other. */
  const bool is_later = timeouts->has_source;
  *timeouts = (cm_timeouts){.exist = timeouts->exist || cm_source_holds_any(source, SIGNS_OF_GIVING_UP),
                            .has_source = true};
  /* Trimmed once, or each mention would walk over the spaces at its ends. */
  search work = {.functions = functions, .source = cm_text_trim(source)};
  if (is_later || !timeouts->exist || cm_source_holds_any(source, SIGNS_OF_HIDDEN_CALLS) ||
      has_stray_bracket(source) || !find_loose(&work))
    return;
  for (cm_text name; (name = cm_source_take_name(&source)).length > 0;) {
    const cm_named_tool tool = cm_tool_named(functions, name);
    if (tool.writes && !cm_is_noted_name(&work.loose, name)) cm_note_name(&timeouts->awaited_tools, tool.id);
  }
}

bool cm_timeouts_may_pass(const cm_timeouts *timeouts, cm_text tool) {
  return timeouts->exist && !cm_is_noted_name(&timeouts->awaited_tools, tool);
}
