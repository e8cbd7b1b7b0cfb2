#include "demands.h"

/* Before a call, and from there to the first use of its reply. */
#define MAX_LEAD_BYTES 200
#define MAX_USE_BYTES 1000
/* Bounds the time that a huge source takes. */
#define MAX_CALLS 256

/* Other members that a program tests, such as `error` or `hasMore`, may well be absent. */
static const char *const MEMBERS_OF_SUCCESS[] = {"ok",         "success", "succeeded", "status",
                                                 "statusCode", "id",      NULL};
static const char *const VALUES_OF_FAILURE[] = {"false", "null", "undefined", NULL};

/* Empty unless `lead` opens the test of an `if`, which `use` goes on with. */
static cm_text branch_after(cm_text lead, cm_text use) {
  if (!cm_source_drop_sign(&lead, "(") || !cm_source_is(cm_source_last_name(lead), "if"))
    return cm_text_of("");
  (void)cm_source_take_part(&use, "");
  return cm_source_take_body(&use);
}

/* The program goes by whether the value between `lead` and `use` is there. */
static bool is_tested(cm_text lead, cm_text use) {
  if (cm_source_ends_with(lead, "!")) return true;
  if (cm_source_take_sign(&use, "??") || cm_source_take_sign(&use, "||"))
    return cm_source_is(cm_source_take_name(&use), "await");
  cm_text branch = branch_after(lead, use);
  const bool is_unequal = cm_source_take_sign(&use, "!=");
  if (is_unequal || cm_source_take_sign(&use, "==")) {
    if (cm_source_is_any(cm_source_take_name(&use), VALUES_OF_FAILURE)) return false;
    /* A `return` after `status === 'declined'` is no sign of a retry. */
    return is_unequal || cm_source_is(cm_source_take_name(&branch), "break");
  }
  return cm_source_take_sign(&use, ")") && cm_source_leaves(branch);
}

/* The reply stands between `lead` and `use`. */
static cm_demand read_use(cm_text lead, cm_text use) {
  const bool is_optional = cm_source_take_sign(&use, "?.");
  if (!is_optional && !cm_source_take_sign(&use, "."))
    return (cm_demand){.wants_reply = is_tested(lead, use)};
  const cm_text member = cm_source_name_at(use, 0);
  use = cm_source_from(use, member.length);
  const bool is_opened =
      !cm_source_is(member, "length") && (cm_source_starts_with(use, ".") || cm_source_starts_with(use, "["));
  if (is_opened || (cm_source_is_any(member, MEMBERS_OF_SUCCESS) && is_tested(lead, use)))
    return (cm_demand){.member = cm_source_hash(member), .wants_reply = true};
  return (cm_demand){.wants_reply = !is_optional};
}

/* `lead` ends before the `=` that keeps the reply. */
static cm_demand read_assignment(cm_text lead, cm_text after) {
  if (cm_source_ends_with(lead, "}") || cm_source_ends_with(lead, "]"))
    return (cm_demand){.wants_reply = true};
  cm_text variable = cm_source_last_name(lead);
  lead = cm_text_trim(cm_text_prefix(lead, lead.length - variable.length));
  if (cm_source_drop_sign(&lead, ":")) variable = cm_source_last_name(lead);
  const char *start = after.data;
  for (cm_text name; (name = cm_source_take_name(&after)).length > 0;) {
    if (cm_text_equal(name, variable))
      return read_use(cm_text_trim((cm_text){start, (size_t)(name.data - start)}), after);
  }
  return (cm_demand){0};
}

/* Where a function is named. */
typedef struct site {
  cm_text lead; /* up to the name, or to its `await` */
  cm_text arguments;
  cm_text after; /* the call, and any `.catch(…)` */
  bool is_awaited;
} site;

static site read_site(cm_text source, cm_text name) {
  const size_t at = (size_t)(name.data - source.data);
  site found = {.lead = cm_text_trim(cm_source_last_bytes(cm_text_prefix(source, at), MAX_LEAD_BYTES)),
                .arguments = cm_text_of(""),
                .after = cm_text_prefix(cm_source_from(source, at + name.length), MAX_USE_BYTES)};
  if (!cm_source_take_sign(&found.after, "(")) return found;
  found.arguments = cm_source_take_part(&found.after, "");
  if (cm_source_take_sign(&found.after, ".catch(")) (void)cm_source_take_part(&found.after, "");
  found.is_awaited = cm_source_drop_sign(&found.lead, "await");
  return found;
}

static cm_demand demand_at(site call) {
  if (!call.is_awaited || cm_source_starts_with(cm_text_trim(call.after), ".")) return (cm_demand){0};
  if (cm_source_drop_sign(&call.lead, "=")) return read_assignment(call.lead, call.after);
  cm_text lead = call.lead, use = call.after;
  /* Brackets of its own, and not those of a call or an `if`. */
  const bool is_bracketed = cm_source_drop_sign(&lead, "(") && cm_source_take_sign(&use, ")") &&
                            (cm_source_last_name(lead).length == 0 || cm_source_ends_with(lead, "return"));
  return is_bracketed ? read_use(lead, use) : read_use(call.lead, call.after);
}

static void add(cm_demands *demands, cm_text tool, cm_demand demand) {
  demand.tool = cm_source_hash(tool);
  for (size_t at = 0; at < demands->count; at++) {
    const cm_demand *known = &demands->of[at];
    if (known->tool == demand.tool && known->member == demand.member &&
        known->wants_reply == demand.wants_reply)
      return;
  }
  demands->are_incomplete |= demands->count == CM_MAX_DEMANDS;
  if (!demands->are_incomplete) demands->of[demands->count++] = demand;
}

/* The helper whose result the reply is, or NULL. */
static const cm_helper *find_passer(const cm_functions *functions, cm_text name, site call) {
  const cm_helper *around = cm_helper_around(functions, name);
  if (around == NULL || cm_source_starts_with(cm_text_trim(call.after), ".")) return NULL;
  const bool is_whole_body =
      call.lead.data + call.lead.length <= around->body.data && cm_source_ends_with(call.lead, "=>");
  return is_whole_body || cm_source_ends_with(call.lead, "return") ? around : NULL;
}

/* Of the calls of `function`, which is `tool` or passes its reply on. NOLINTNEXTLINE(misc-no-recursion) */
static void add_calls(cm_demands *demands, const cm_functions *functions, cm_text source, cm_text function,
                      cm_text tool) {
  cm_text code = source, first = {NULL, 0};
  const cm_helper *helper = cm_helper_named(functions, function);
  for (cm_text name; !demands->are_incomplete && (name = cm_source_take_name(&code)).length > 0;) {
    if (!cm_text_equal(name, function) || (helper != NULL && name.data == helper->name.data)) continue;
    demands->are_incomplete = ++demands->calls_read > MAX_CALLS;
    const site call = read_site(source, name);
    /* What counts is how the program judges the first try. */
    if (first.data != NULL && cm_source_repeats_arguments(call.arguments, first)) continue;
    if (first.data == NULL) first = call.arguments;
    const cm_demand demand = demand_at(call);
    const cm_helper *passer =
        helper == NULL && !demand.wants_reply ? find_passer(functions, name, call) : NULL;
    if (passer != NULL) {
      add_calls(demands, functions, source, passer->name, tool);
    } else {
      add(demands, tool, demand);
    }
  }
}

void cm_demands_learn(cm_demands *demands, const cm_functions *functions, cm_text source) {
  cm_noted_names seen = {0};
  cm_text code = source;
  for (cm_text name; !demands->are_incomplete && (name = cm_source_take_name(&code)).length > 0;) {
    const cm_named_tool tool = cm_tool_named(functions, name);
    if (!tool.writes || cm_is_noted_name(&seen, name)) continue;
    cm_note_name(&seen, name);
    add_calls(demands, functions, source, name, tool.id);
  }
}

static bool is_met(const cm_demand *demand, cm_text reply) {
  if (demand->member == 0) return !demand->wants_reply || reply.length > 0;
  for (cm_text name; (name = cm_source_take_name(&reply)).length > 0;) {
    if (cm_source_hash(name) == demand->member) return true;
  }
  return false;
}

bool cm_demands_are_missed(const cm_demands *demands, cm_text tool, cm_text reply) {
  const uint32_t hash = cm_source_hash(tool);
  bool is_called = false;
  for (size_t at = 0; at < demands->count && !demands->are_incomplete; at++) {
    if (demands->of[at].tool != hash) continue;
    if (is_met(&demands->of[at], reply)) return false;
    is_called = true;
  }
  return is_called;
}
