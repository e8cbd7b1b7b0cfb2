/* Which branch of a union did the caller mean? Those of the wrong type go first, then those that a
 * discriminating property rules out. Of the rest, the one that fits the value best is reported. */
#include <string.h>

#include "validation.h"

/* Nested unions are opened up, to this many branches beyond the union's own. */
#define MAX_NESTED_BRANCHES 128
/* A discriminator is looked for among this many members of the value. */
#define MAX_TAG_MEMBERS 64

/* In order of weight; more is better. */
enum { MATCHING_TAGS, KNOWN_NAMES, FEW_MISFITS, PASSING_CHILDREN, REACH, MEASURE_COUNT };

typedef struct union_branch {
  cm_parts parts;          /* the first is the branch */
  const cm_schema *origin; /* the union's own branch that leads to it */
  ptrdiff_t fit[MEASURE_COUNT];
  bool dropped;
} union_branch;

typedef struct choice {
  cm_validation *v;
  const cm_schema *node;
  const cm_json *value;
  unsigned frames;
  union_branch *candidates;
  size_t count;
  size_t nested_room;
  unsigned types; /* that the union takes with any value */
} choice;

static void add_candidate(choice *c, const cm_schema *branch, const cm_schema *origin) {
  if (branch->only_union && cm_branches_of(branch)->count <= c->nested_room) {
    const cm_schema_list *nested = cm_branches_of(branch);
    if (branch->nullable) c->types |= CM_TYPE_NULL;
    c->nested_room -= nested->count;
    for (size_t at = 0; at < nested->count; at++) add_candidate(c, nested->at[at], origin);
    return;
  }
  union_branch *added = &c->candidates[c->count++];
  added->origin = origin;
  cm_add_parts(&added->parts, branch);
}

/* Moves the dropped candidates past the count, unless that is all of them. */
static bool narrow(choice *c) {
  size_t kept = 0;
  for (size_t at = 0; at < c->count; at++) {
    if (c->candidates[at].dropped) continue;
    const union_branch survivor = c->candidates[at];
    c->candidates[at] = c->candidates[kept];
    c->candidates[kept++] = survivor;
  }
  if (kept > 0) c->count = kept;
  return kept > 0;
}

/* The schema that limits the candidate to listed values: for the property `name`, or its own for NULL. */
static const cm_schema *find_listing(const union_branch *candidate, const char *name) {
  for (size_t at = 0; at < candidate->parts.count; at++) {
    const cm_schema *schema = candidate->parts.at[at];
    if (name != NULL) {
      const cm_property *property = schema->object != NULL ? cm_find_property(schema->object, name) : NULL;
      schema = property != NULL ? property->schema : NULL;
    }
    if (schema != NULL && schema->values != NULL) return schema;
  }
  return NULL;
}

/* Gives the problem the values that the candidates list, for the property `name` or for themselves. */
static void offer_values(const choice *c, cm_problem *problem, const char *name) {
  const cm_value_set **sets = (const cm_value_set **)cm_keep(c->v, c->count, sizeof(cm_value_set *));
  if (problem == NULL || sets == NULL) return;
  problem->choices = sets;
  problem->choice_count = 0;
  if (name == NULL) problem->types = c->types;
  for (size_t at = 0; at < c->count; at++) {
    const cm_schema *listing = find_listing(&c->candidates[at], name);
    if (listing != NULL) {
      sets[problem->choice_count++] = listing->values;
      if (listing->nullable) problem->types |= CM_TYPE_NULL;
    } else if (name == NULL) {
      problem->types |= c->candidates[at].parts.at[0]->admits;
    }
  }
}

/* False, having reported what the union takes, when no branch is a candidate for a value like this. */
static bool narrow_by_type(choice *c) {
  for (size_t at = 0; at < c->count; at++) {
    union_branch *candidate = &c->candidates[at];
    const cm_schema *listing = find_listing(candidate, NULL);
    candidate->dropped = (candidate->parts.at[0]->admits & cm_type_of(c->value)) == 0 ||
                         (listing != NULL && !cm_is_listed(c->v, listing->values, c->value));
  }
  if (narrow(c)) return true;
  offer_values(c, cm_report(c->v, CM_FAULT_CHOICE, c->node, c->value, NULL), NULL);
  return false;
}

/* Narrows by each member whose value some candidates list and others refuse. Returns a member that several
 * refuse and none lists, if any. With `constants_only`, a member counts only if a candidate gives it one
 * value. */
static const cm_json *narrow_by_tags(choice *c, bool constants_only) {
  const cm_json *refused = NULL;
  const cm_json *member = c->value->type == cJSON_Object ? c->value->child : NULL;
  for (size_t seen = 0; member != NULL && seen < MAX_TAG_MEMBERS && c->count > 1;
       seen++, member = member->next) {
    size_t listings = 0;
    size_t refusals = 0;
    bool counts = !constants_only;
    for (size_t at = 0; at < c->count; at++) {
      const cm_schema *listing = find_listing(&c->candidates[at], member->string);
      c->candidates[at].dropped = listing != NULL && !cm_check_quietly(c->v, listing, member, 0, c->frames);
      listings += listing != NULL;
      refusals += c->candidates[at].dropped;
      counts |= listing != NULL && listing->values->count == 1;
    }
    if (counts && refusals < listings) narrow(c);
    if (counts && refusals == listings && refusals > 1 && refused == NULL) refused = member;
  }
  return refused;
}

static void measure_child(const choice *c, ptrdiff_t *fit, const cm_schema *schema, const cm_json *child) {
  if (schema == NULL) return;
  const bool is_tag = child->string != NULL && schema->values != NULL && schema->values->count == 1;
  if (cm_check_quietly(c->v, schema, child, 0, c->frames)) {
    fit[PASSING_CHILDREN]++;
    fit[MATCHING_TAGS] += is_tag;
  } else if (is_tag) {
    fit[KNOWN_NAMES]--; /* a tag with another value is no sign that this branch was meant */
  } else if ((schema->admits & cm_type_of(child)) == 0) {
    fit[FEW_MISFITS]--;
  } else if ((ptrdiff_t)c->v->reach >= fit[REACH]) {
    fit[REACH] = (ptrdiff_t)c->v->reach + 1;
  }
}

static void measure_object(const choice *c, ptrdiff_t *fit, const cm_object_rules *rules) {
  fit[FEW_MISFITS] -= (ptrdiff_t)rules->required_count;
  for (const cm_json *member = c->value->child; member != NULL && cm_spend(c->v, 1); member = member->next) {
    const cm_property *property = cm_find_property(rules, member->string);
    const cm_schema *schema = property != NULL ? property->schema : NULL;
    for (size_t at = 0; schema == NULL && at < rules->pattern_count; at++) {
      if (cm_matches(c->v, &rules->patterns[at].pattern, member->string)) schema = rules->patterns[at].schema;
    }
    fit[KNOWN_NAMES] += property != NULL || schema != NULL;
    fit[FEW_MISFITS] += property != NULL && property->required;
    measure_child(c, fit, schema != NULL ? schema : rules->additional, member);
  }
}

static void measure_array(const choice *c, ptrdiff_t *fit, const cm_array_rules *rules) {
  size_t index = 0;
  for (const cm_json *item = c->value->child; item != NULL && cm_spend(c->v, 1); item = item->next, index++) {
    measure_child(c, fit, index < rules->prefix.count ? rules->prefix.at[index] : rules->rest, item);
  }
  /* A tuple's length says as much about the intent as an object's names do. */
  if (rules->prefix.count > 0 && !cm_in_range(rules->length, index)) fit[KNOWN_NAMES]--;
}

static int compare_fits(const ptrdiff_t *a, const ptrdiff_t *b) {
  for (size_t at = 0; at < MEASURE_COUNT; at++) {
    if (a[at] != b[at]) return a[at] < b[at] ? -1 : 1;
  }
  return 0;
}

static void narrow_by_fit(choice *c) {
  const ptrdiff_t *best = c->candidates[0].fit;
  for (size_t at = 0; at < c->count; at++) {
    union_branch *candidate = &c->candidates[at];
    for (size_t index = 0; index < candidate->parts.count; index++) {
      const cm_schema *part = candidate->parts.at[index];
      if (c->value->type == cJSON_Object && part->object != NULL)
        measure_object(c, candidate->fit, part->object);
      if (c->value->type == cJSON_Array && part->array != NULL) measure_array(c, candidate->fit, part->array);
    }
    if (compare_fits(candidate->fit, best) > 0) best = candidate->fit;
  }
  for (size_t at = 0; at < c->count; at++)
    c->candidates[at].dropped = compare_fits(c->candidates[at].fit, best) < 0;
  narrow(c);
}

/* The first required property that the value lacks; with `tags_only`, one that has listed values. */
static const char *find_missing(const choice *c, const union_branch *candidate, bool tags_only) {
  for (size_t index = 0; index < candidate->parts.count; index++) {
    const cm_object_rules *rules = candidate->parts.at[index]->object;
    for (size_t at = 0; rules != NULL && at < rules->property_count; at++) {
      const char *name = rules->properties[at].name;
      if (!rules->properties[at].required || (tags_only && find_listing(candidate, name) == NULL)) continue;
      if (cm_look_up(c->v, c->value, name) == NULL) return name;
    }
  }
  return NULL;
}

static bool report_missing_tag(const choice *c) {
  const char *name = find_missing(c, &c->candidates[0], true);
  for (size_t at = 1; name != NULL && at < c->count; at++) {
    if (find_listing(&c->candidates[at], name) == NULL) return false;
  }
  if (name != NULL) offer_values(c, cm_report(c->v, CM_FAULT_MISSING, c->node, c->value, name), name);
  return name != NULL;
}

/* For branches that fit equally well and each lack a property of their own: names them all. */
static bool report_missing_rivals(const choice *c) {
  const char **names = (const char **)cm_keep(c->v, c->count, sizeof(char *));
  for (size_t at = 0; names != NULL && at < c->count; at++) {
    names[at] = find_missing(c, &c->candidates[at], false);
    if (names[at] == NULL || c->candidates[at].fit[FEW_MISFITS] != -1) return false;
    if (at > 0 && strcmp(names[at], names[0]) == 0) return false;
  }
  if (names == NULL) return true;
  cm_problem *problem = cm_report(c->v, CM_FAULT_MISSING, c->node, c->value, names[0]);
  if (problem != NULL) {
    problem->rivals = names + 1;
    problem->rival_count = c->count - 1;
  }
  return true;
}

/* If the best candidate refuses this member too, offers the values of the first `count` candidates. */
static bool report_refused_tag(choice *c, const cm_json *member, size_t count) {
  if (member == NULL || find_listing(&c->candidates[0], member->string) == NULL) return false;
  c->count = count;
  offer_values(c, cm_report(c->v, CM_FAULT_CHOICE, c->node, member, member->string), member->string);
  return true;
}

/* NULL when it has reported a problem of the union as a whole. */
static const union_branch *choose(choice *c) {
  if (!narrow_by_type(c)) return NULL;
  const cm_json *refused = narrow_by_tags(c, true);
  const size_t possible = c->count;
  narrow_by_tags(c, false);
  if (c->count > 1) narrow_by_fit(c);
  if (report_refused_tag(c, refused, possible)) return NULL;
  refused = narrow_by_tags(c, false);
  if (report_refused_tag(c, refused, c->count)) return NULL;
  const bool is_tie = c->count > 1 && c->value->type == cJSON_Object;
  return is_tie && (report_missing_tag(c) || report_missing_rivals(c)) ? NULL : &c->candidates[0];
}

static CM_NOINLINE const cm_schema *find_meant_branch(cm_validation *v, const cm_schema *node,
                                                      const cm_schema_list *branches, const cm_json *value,
                                                      unsigned frames) {
  const cm_arena mark = *v->scratch;
  choice c = {.v = v, .node = node, .value = value, .frames = frames, .nested_room = MAX_NESTED_BRANCHES};
  c.types = node->nullable ? CM_TYPE_NULL : 0;
  c.candidates = cm_borrow(v, branches->count + MAX_NESTED_BRANCHES, sizeof(union_branch));
  if (c.candidates == NULL) return NULL;
  for (size_t at = 0; at < branches->count; at++) add_candidate(&c, branches->at[at], branches->at[at]);

  const union_branch *chosen = choose(&c);
  const cm_schema *meant = chosen != NULL ? chosen->parts.at[0] : NULL;
  /* A nested branch can pass while its union fails, as when `oneOf` matches twice. */
  if (chosen != NULL && meant != chosen->origin && cm_check_quietly(v, meant, value, 0, frames))
    meant = chosen->origin;
  cm_arena_rewind(v->scratch, &mark);
  return meant;
}

bool cm_explain_union(cm_validation *v, const cm_schema *node, const cm_schema_list *branches,
                      const cm_json *value, unsigned frames) {
  const cm_schema *meant = find_meant_branch(v, node, branches, value, frames);
  if (meant != NULL) cm_check(v, meant, value, 0, frames);
  return false;
}
