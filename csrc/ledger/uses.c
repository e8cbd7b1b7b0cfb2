#include "uses.h"

static const char *const MEMBERS_OF_SUCCESS[] = {"status", "statusCode", "id", NULL};
/* A sound program tests for these, although most replies lack them. */
static const char *const OCCASIONAL_MEMBERS[] = {
    "error", "errors", "err",     "failed", "failure",    "done",   "finished", "ready",     "result",
    "empty", "more",   "hasMore", "next",   "nextCursor", "cursor", "skipped",  "duplicate", NULL};
static const char *const WORDS_OF_SUCCESS[] = {"ok",         "OK",       "success",   "SUCCESS", "succeeded",
                                               "successful", "complete", "completed", "done",    "paid",
                                               "sent",       "approved", "confirmed", NULL};
/* A program that polls gets replies without these first. */
static const char *const WORDS_OF_PROGRESS[] = {"done", "complete", "completed", NULL};

/* How much hangs on a value. */
typedef enum weight {
  UNTESTED,
  TESTED,
  STEERS_LOOP,
  NEEDED /* without it the program throws, or calls again */
} weight;

typedef struct test {
  weight weight;
  uint32_t word;
  bool means_success; /* as far as the value that it is compared with shows */
} test;

bool cm_is_flag_of_success(cm_text member) {
  return cm_source_is_any(member, WORDS_OF_SUCCESS) && !cm_source_is_any(member, WORDS_OF_PROGRESS);
}

/* The first word of the branch. Empty unless `lead` opens the test of an `if`, which `use` goes on with. */
static cm_text branch_after(cm_text lead, cm_text use) {
  if (!cm_source_drop_sign(&lead, "(") || !cm_source_is(cm_source_last_name(lead), "if"))
    return cm_text_of("");
  (void)cm_source_take_part(&use, "");
  return cm_source_name_at(cm_text_trim(cm_source_take_body(&use)), 0);
}

/* Of the value between `lead` and `use`. */
static test read_test(cm_text lead, cm_text use) {
  const bool is_negated = cm_source_drop_sign(&lead, "!");
  if (cm_source_take_sign(&use, "??") || cm_source_take_sign(&use, "||"))
    return (test){.weight = cm_source_is(cm_source_take_name(&use), "await") ? NEEDED
                            : is_negated                                     ? TESTED
                                                                             : UNTESTED};
  const cm_text branch = branch_after(lead, use);
  const bool is_unequal = cm_source_take_sign(&use, "!=");
  const bool is_compared = is_unequal || cm_source_take_sign(&use, "==") || cm_source_take_sign(&use, ">");
  const cm_text value = is_compared ? cm_source_take_name(&use) : cm_text_of("");
  test found = {.word = cm_source_is_any(value, WORDS_OF_SUCCESS) ? cm_source_hash(value) : 0};
  found.means_success = !is_compared || is_unequal || found.word != 0 || cm_source_is(value, "true");
  if (cm_source_is_empty_value(value)) return found;
  if (is_negated || is_unequal) {
    found.weight = cm_source_is(branch, "throw")      ? NEEDED
                   : cm_source_is(branch, "continue") ? STEERS_LOOP
                                                      : TESTED;
  } else if (is_compared || cm_source_take_sign(&use, ")")) {
    if (cm_source_is(branch, "break")) found.weight = STEERS_LOOP;
    if (cm_source_is(branch, "return") && found.means_success) found.weight = TESTED;
  }
  return found;
}

/* Moves `lead` and `use` around the first mention of `variable` in `use`. */
static bool find_use(cm_text variable, cm_text *lead, cm_text *use) {
  const char *start = use->data;
  for (cm_text name; (name = cm_source_take_name(use)).length > 0;) {
    if (!cm_text_equal(name, variable)) continue;
    *lead = cm_text_trim((cm_text){start, (size_t)(name.data - start)});
    return true;
  }
  return false;
}

/* As read_test, but the value may first be put into a variable, as in `id = reply.job?.id; if (id) break`. */
static test follow_test(cm_text lead, cm_text use) {
  const test direct = read_test(lead, use);
  if (direct.weight != UNTESTED || !cm_source_drop_sign(&lead, "=")) return direct;
  const cm_text variable = cm_source_drop_name(&lead);
  const bool is_whole = cm_text_trim(cm_source_take_part(&use, ";\n")).length == 0;
  return is_whole && variable.length > 0 && find_use(variable, &lead, &use) ? read_test(lead, use) : direct;
}

/* The reply's `member` stands between `lead` and `use`. `least` is what hangs on it in any case. */
static cm_demand read_member(cm_text member, cm_text lead, cm_text use, weight least) {
  cm_demand demand = {.member = cm_source_hash(member), .wants_reply = true};
  if (member.length == 0 || cm_source_is(member, "length")) return (cm_demand){0};
  if (cm_source_starts_with(use, ".") || cm_source_starts_with(use, "[")) return demand;
  cm_text last = member;
  while (cm_source_take_sign(&use, "?.") || cm_source_take_sign(&use, ".")) last = cm_source_take_name(&use);
  const test found = follow_test(lead, use);
  const bool tells_success = cm_source_is_any(last, MEMBERS_OF_SUCCESS) || cm_is_flag_of_success(last);
  const bool is_needed = found.weight >= STEERS_LOOP
                             ? !cm_source_is_any(member, OCCASIONAL_MEMBERS)
                             : (found.weight == TESTED || least == TESTED) && tells_success;
  if (!is_needed) return (cm_demand){0};
  demand.word = found.word;
  demand.is_doubtful = found.weight == STEERS_LOOP && !(tells_success && found.means_success);
  return demand;
}

/* The reply stands between `lead` and `use`. */
static cm_demand read_reply(cm_text lead, cm_text use, weight least) {
  const bool is_optional = cm_source_take_sign(&use, "?.");
  if (!is_optional && !cm_source_take_sign(&use, "."))
    return (cm_demand){.wants_reply = read_test(lead, use).weight != UNTESTED};
  const cm_text member = cm_source_name_at(use, 0);
  cm_demand demand = read_member(member, lead, cm_source_from(use, member.length), least);
  demand.wants_reply |= !is_optional;
  demand.takes_null = is_optional;
  return demand;
}

/* The same, but it may be given to a helper that judges it, as in `if (isOk(reply))`. */
static cm_demand read_use(const cm_functions *functions, cm_text lead, cm_text use) {
  cm_text before = lead, rest = use;
  const bool is_argument = cm_source_drop_sign(&before, "(") && cm_source_take_sign(&rest, ")");
  const cm_helper *called = is_argument ? cm_helper_named(functions, cm_source_last_name(before)) : NULL;
  if (called == NULL) return read_reply(lead, use, UNTESTED);
  cm_helper judge = *called;
  (void)cm_source_drop_name(&before);
  const weight least = read_test(before, rest).weight != UNTESTED ? TESTED : UNTESTED;
  return find_use(cm_helper_take_parameter(&judge), &lead, &judge.body) ? read_reply(lead, judge.body, least)
                                                                        : (cm_demand){0};
}

/* `lead` ends with `{ a, b: c }`. */
static cm_demand read_pattern(cm_text lead, cm_text after) {
  size_t start = lead.length;
  while (start > 0 && lead.data[start - 1] != '{') start--;
  for (cm_text pattern = cm_source_from(lead, start); pattern.length > 0;) {
    cm_text binding = cm_source_take_part(&pattern, ",");
    const cm_text member = cm_source_take_name(&binding);
    const cm_text variable = cm_source_take_sign(&binding, ":") ? cm_source_take_name(&binding) : member;
    cm_text use = after;
    if (cm_source_take_assignment(&binding) || !find_use(variable, &lead, &use)) continue;
    const cm_demand demand = read_member(member, lead, use, UNTESTED);
    if (demand.member != 0) return demand;
  }
  return (cm_demand){.wants_reply = true};
}

cm_demand cm_demand_between(const cm_functions *functions, cm_text lead, cm_text after) {
  if (cm_source_drop_sign(&lead, "=")) {
    if (cm_source_ends_with(lead, "}")) return read_pattern(lead, after);
    cm_text variable = cm_source_drop_name(&lead);
    if (cm_source_drop_sign(&lead, ":")) variable = cm_source_last_name(lead);
    return find_use(variable, &lead, &after) ? read_use(functions, lead, after) : (cm_demand){0};
  }
  cm_text before = lead, use = after;
  /* Brackets of its own, and not those of a call or an `if`. */
  const bool is_bracketed =
      cm_source_drop_sign(&before, "(") && cm_source_take_sign(&use, ")") &&
      (cm_source_last_name(before).length == 0 || cm_source_ends_with(before, "return"));
  return is_bracketed ? read_use(functions, before, use) : read_use(functions, lead, after);
}

cm_demand cm_demand_of_filter(cm_text after) {
  /* Then the flag is the program's own. */
  if (cm_text_contains(after, cm_text_of(": false"))) return (cm_demand){0};
  for (cm_text name; (name = cm_source_take_name(&after)).length > 0;) {
    if (!cm_source_is(name, "filter") || !cm_source_take_sign(&after, "(")) continue;
    cm_text rest = after, callback = cm_source_take_part(&rest, "");
    (void)cm_source_take_part(&callback, "!");
    const cm_text member = cm_source_last_name(cm_text_trim(cm_source_take_part(&callback, "&|;")));
    if (cm_is_flag_of_success(member))
      return (cm_demand){.member = cm_source_hash(member), .wants_reply = true, .is_doubtful = true};
  }
  return (cm_demand){0};
}

bool cm_demand_is_met(cm_demand demand, cm_text reply) {
  if (demand.member == 0) return !demand.wants_reply || reply.length > 0;
  if (demand.takes_null && cm_source_is(reply, "null")) return true;
  bool is_met = false;
  for (cm_text name; !is_met && (name = cm_source_take_name(&reply)).length > 0;) {
    /* The JSON may be inside a string. */
    const bool is_key = cm_source_starts_with(reply, "\":") || cm_source_starts_with(reply, "\\\":");
    if (!is_key || cm_source_hash(name) != demand.member) continue;
    cm_text rest = reply;
    const cm_text value = cm_source_take_name(&rest);
    /* A program that polls gets no word for success until it gets its own. */
    is_met = demand.word == 0 || cm_source_hash(value) == demand.word ||
             !cm_source_is_any(value, WORDS_OF_SUCCESS);
  }
  return is_met;
}
