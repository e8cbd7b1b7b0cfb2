#include "demands.h"

#include "loops.h"

/* Before a call, and from there to the first use of its reply. */
#define MAX_LEAD_BYTES 200
#define MAX_USE_BYTES 1000
/* Bounds the time that a huge source takes. */
#define MAX_CALLS 256

/* Where a function is named. */
typedef struct site {
  cm_text name;
  cm_text lead; /* up to the name, or to its `await` */
  cm_text arguments;
  cm_text after; /* the call, and any `.catch(…)` */
  bool is_awaited;
} site;

/* For the replies of one tool. */
typedef struct search {
  cm_demands *demands;
  const cm_functions *functions;
  cm_text source;
  uint32_t tool;
} search;

static site read_site(cm_text source, cm_text name) {
  const size_t at = (size_t)(name.data - source.data);
  site found = {.name = name,
                .lead = cm_text_trim(cm_source_last_bytes(cm_text_prefix(source, at), MAX_LEAD_BYTES)),
                .arguments = cm_text_of(""),
                .after = cm_text_prefix(cm_source_from(source, at + name.length), MAX_USE_BYTES)};
  if (!cm_source_take_sign(&found.after, "(")) return found;
  found.arguments = cm_source_take_part(&found.after, "");
  if (cm_source_take_sign(&found.after, ".catch(")) (void)cm_source_take_part(&found.after, "");
  found.is_awaited = cm_source_drop_sign(&found.lead, "await");
  return found;
}

static void add(const search *work, cm_demand demand) {
  cm_demands *demands = work->demands;
  for (size_t at = 0; at < demands->count; at++) {
    const cm_demand *known = &demands->of[at];
    if (demands->tools[at] == work->tool && known->member == demand.member && known->word == demand.word &&
        known->wants_reply == demand.wants_reply && known->takes_null == demand.takes_null)
      return;
  }
  demands->are_incomplete |= demands->count == CM_MAX_DEMANDS;
  if (demands->are_incomplete) return;
  demands->tools[demands->count] = work->tool;
  demands->of[demands->count++] = demand;
}

/* The name by which the program gets the reply of `call` elsewhere, within `*scope`, or nothing. */
static cm_text find_alias(const search *work, site call, cm_text *scope) {
  const cm_helper *around = cm_helper_around(work->functions, call.name);
  const bool is_arrow = cm_source_drop_sign(&call.lead, "=>");
  *scope = work->source;
  if (around != NULL && (is_arrow ? call.lead.data + call.lead.length < around->body.data
                                  : cm_source_ends_with(call.lead, "return")))
    return around->name;
  /* As in `withRetry(() => call)`. */
  if (!is_arrow || !cm_source_drop_sign(&call.lead, "()")) return cm_text_of("");
  (void)cm_source_drop_sign(&call.lead, "async");
  const cm_helper *named = cm_source_drop_sign(&call.lead, "(")
                               ? cm_helper_named(work->functions, cm_source_last_name(call.lead))
                               : NULL;
  if (named == NULL) return cm_text_of("");
  cm_helper wrapper = *named;
  *scope = wrapper.body;
  return cm_helper_take_parameter(&wrapper);
}

/* Of the calls of `function` in `code`. NOLINTNEXTLINE(misc-no-recursion) */
static void add_calls(const search *work, cm_text code, cm_text function, int depth) {
  cm_demands *demands = work->demands;
  const cm_helper *helper = cm_helper_named(work->functions, function);
  cm_text first = {NULL, 0};
  for (cm_text name; !demands->are_incomplete && (name = cm_source_take_name(&code)).length > 0;) {
    if (!cm_text_equal(name, function) || (helper != NULL && name.data == helper->name.data)) continue;
    demands->are_incomplete = ++demands->calls_read > MAX_CALLS;
    const site call = read_site(work->source, name);
    /* What counts is how the program judges the first try. */
    if (first.data != NULL && cm_source_repeats_arguments(call.arguments, first)) continue;
    if (first.data == NULL) first = call.arguments;
    const bool is_chained = cm_source_starts_with(cm_text_trim(call.after), ".");
    cm_demand demand = call.is_awaited && !is_chained
                           ? cm_demand_between(work->functions, call.lead, call.after)
                           : (cm_demand){0};
    if (demand.is_doubtful &&
        !cm_loop_counts_tries(cm_text_prefix(work->source, (size_t)(name.data - work->source.data))))
      demand = (cm_demand){.wants_reply = !demand.takes_null};
    cm_text scope;
    const cm_text alias = is_chained || demand.wants_reply || depth == CM_MAX_HELPER_DEPTH
                              ? cm_text_of("")
                              : find_alias(work, call, &scope);
    if (alias.length > 0) {
      add_calls(work, scope, alias, depth + 1);
    } else {
      const cm_demand sifted = cm_demand_of_filter(call.after);
      add(work, demand.member == 0 && sifted.member != 0 ? sifted : demand);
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
    add_calls(&(search){demands, functions, source, cm_source_hash(tool.id)}, source, name, 0);
  }
}

cm_misreading cm_demands_judge(const cm_demands *demands, cm_text tool, cm_text reply) {
  const uint32_t hash = cm_source_hash(tool);
  cm_misreading found = CM_NOT_MISREAD;
  for (size_t at = 0; at < demands->count && !demands->are_incomplete; at++) {
    if (demands->tools[at] != hash) continue;
    /* A second pass mostly asks nothing of the reply. */
    if (!demands->of[at].wants_reply && demands->of[at].member == 0 && found == CM_PERHAPS_MISREAD) continue;
    if (cm_demand_is_met(demands->of[at], reply)) return CM_NOT_MISREAD;
    if (found != CM_MISREAD) found = demands->of[at].is_doubtful ? CM_PERHAPS_MISREAD : CM_MISREAD;
  }
  return found;
}
