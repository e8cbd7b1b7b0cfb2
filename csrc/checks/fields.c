/* Holds the fields that the program reads against those that the replies had. */
#include <cJSON.h>
#include <string.h>

#include "catalog/nearest.h"
#include "declared.h"
#include "findings.h"
#include "keys.h"
#include "spelling.h"

#define MAX_LISTED_FIELDS 20

/* A read of a field that no data had. */
typedef struct guess {
  cm_checks *checks;
  cm_text name;
  cm_text needs;
  bool is_probed;
  bool is_in_list; /* so it is a field of the items, and not of a page */
  cm_observed *observed;
  const cm_shape *place; /* where the field is lacking: objects, if there are any */
} guess;

typedef struct lookup {
  cm_text name;
  bool may_have_field;
  const cm_shape *place;
} lookup;

static bool is(cm_text text, const char *word) { return cm_text_equal(text, cm_text_of(word)); }

static void look_up(void *context, cm_shape *place) {
  lookup *found = context;
  if ((place->values & ~(uint32_t)(CM_IS_NULL | CM_IS_MISSING)) == 0) return;
  found->may_have_field |= place->folds_all_keys || cm_shape_field(place, found->name) != NULL ||
                           (place->folds_data_keys && cm_key_kind_of(found->name) == CM_KEY_DATA) ||
                           (is(found->name, "length") && (place->values & (CM_IS_ARRAY | CM_IS_STRING)));
  if (found->place == NULL || found->place->fields == NULL) found->place = place;
}

/* A file's columns have any titles, such as "Amount (USD)". In a reply such a key is data. */
static bool names_field(const cm_observed *observed, cm_text key) {
  if (observed->tool != CM_NO_TOOL) return cm_key_kind_of(key) != CM_KEY_DATA;
  return memchr(key.data, '"', key.length) == NULL && memchr(key.data, '\\', key.length) == NULL;
}

static bool has_index(const cm_json *path) {
  for (const cm_json *step = path->child; step != NULL; step = step->next) {
    if (!cJSON_IsString(step) && !cm_is_parse_step(step)) return true;
  }
  return false;
}

/* A tool without replies was not called. A parser may have been, on a line that the engine gave otherwise. */
static bool is_from_parser(const cm_checks *checks, const cm_json *source) {
  return cm_catalog_find(checks->catalog, cm_fact_text(cm_first_in(source, "path"))) == CM_NO_TOOL;
}

/* Whether the program got to the read, and none of the data that it may be from had the field. */
static bool find_lack(guess *g, const cm_json *read) {
  size_t steps = 0;
  for (const cm_json *source = cm_first_in(read, "from"); source != NULL; source = source->next) {
    lookup found = {.name = g->name};
    cm_survey survey = {.steps = &steps, .visit = look_up, .context = &found};
    cm_observed *observed = cm_survey_path(g->checks, cm_json_member(source, "path"), &survey);
    if (observed == NULL && is_from_parser(g->checks, source)) return false;
    if (observed == NULL) continue;
    if (found.may_have_field || survey.is_unsure || !names_field(observed, g->name)) return false;
    if (found.place == NULL) continue;
    /* A declared field that the data happens to lack is no mistake. */
    if (cm_may_be_declared(g->checks, observed, cm_json_member(source, "path"), g->name.data)) return false;
    if ((g->place == NULL || g->place->fields == NULL) && cm_is_reachable(g->checks, source, &steps)) {
      g->observed = observed;
      g->place = found.place;
      g->is_in_list = has_index(cm_json_member(source, "path"));
    }
  }
  for (const cm_json *path = cm_first_in(read, "alternatives"); path != NULL; path = path->next) {
    cm_survey survey = {.steps = &steps};
    cm_survey_path(g->checks, path, &survey);
    if (survey.values != CM_IS_MISSING || survey.is_unsure) return false;
  }
  return g->place != NULL;
}

typedef struct name_search {
  const guess *guess;
  cm_nearest nearest;
} name_search;

static bool is_nearer(void *context, const cm_shape *field) {
  name_search *search = context;
  return names_field(search->guess->observed, field->key) &&
         cm_nearest_consider(&search->nearest, field->key);
}

/* Such a field is no amount, and is not what a guess at a part of its name was after. */
static bool is_identifier(cm_text key) {
  static const char *const WORDS[] = {"id", "ids", "code", "number", "phone", "mobile", "zip", "year", NULL};
  return cm_key_has_any(key, WORDS);
}

static bool has_like_name(void *context, const cm_shape *field) {
  name_search *search = context;
  const guess *g = search->guess;
  if (search->nearest.name.data != NULL || !names_field(g->observed, field->key)) return false;
  cm_nearest own = cm_nearest_to(g->name);
  cm_nearest_consider(&own, field->key);
  const bool is_slip = cm_nearest_is_slip(&own);
  const bool is_part =
      cm_key_has_words(field->key, g->name) && is_identifier(field->key) == is_identifier(g->name);
  if (!is_slip && !is_part) return false;
  /* A probe beside a read of the real field allows for two spellings. */
  if ((g->is_probed || !is_slip) && !cm_is_unread(g->checks, field)) return false;
  search->nearest.name = field->key;
  return true;
}

static bool has_needed_type(void *context, const cm_shape *field) {
  const guess *g = context;
  const bool is_number = (field->values & CM_IS_NUMBER) || field->traits == CM_TEXT_NUMBER;
  const bool is_flag = (field->values & CM_IS_BOOLEAN) ||
                       (field->traits != 0 && (field->traits & ~(unsigned)(CM_TEXT_YES | CM_TEXT_NO)) == 0);
  const bool fits = is(g->needs, "list") ? (field->values & CM_IS_ARRAY) != 0
                    : is(g->needs, "flag")
                        ? is_flag
                        : is(g->needs, "number") && is_number && !is_identifier(field->key);
  return fits && !cm_is_paging_key(field->key) && cm_is_unread(g->checks, field);
}

/* For a read that may be meant to miss: whether the data has what it was probably after. */
static bool has_evidence(guess *g, cm_route *meant) {
  cm_mark_read_fields(g->checks);
  name_search search = {.guess = g};
  const bool is_test = is(g->needs, "name");
  const bool is_paging = cm_is_paging_key(g->name);
  const size_t detour = is_test && g->is_probed && !is_paging ? 0 : CM_MAX_DETOUR;
  cm_route found = cm_find_field(g->place, detour, has_like_name, &search);
  if (found.length > 0) *meant = found;
  if (found.length > 0 || is_test || is(g->needs, "nested")) return found.length > 0;
  return (g->place->values & CM_IS_OBJECT) == 0 || cm_find_field(g->place, 1, has_needed_type, g).length > 0;
}

static void add_contents(cm_buffer *warning, const guess *g) {
  size_t listed = 0;
  for (const cm_shape *field = g->place->fields; field != NULL; field = field->next) {
    if (!names_field(g->observed, field->key)) continue;
    cm_buffer_add_string(warning, listed == 0 ? " The fields there are " : ", ");
    cm_buffer_add(warning, listed == MAX_LISTED_FIELDS ? cm_text_of("…") : field->key);
    if (listed++ == MAX_LISTED_FIELDS) break;
  }
  const uint32_t values = g->place->values;
  cm_buffer_add_string(warning, listed > 0              ? "."
                                : values & CM_IS_OBJECT ? " That object has no named fields."
                                : values & CM_IS_ARRAY  ? " That value is an array."
                                : values & CM_IS_STRING ? " That value is a string."
                                : values & CM_IS_NUMBER ? " That value is a number."
                                                        : " That value is a boolean.");
}

static void add_warning(cm_buffer *warning, const cm_json *read, const guess *g, const cm_route *meant,
                        const cm_route *pages) {
  cm_add_line(warning, read);
  cm_buffer_add_string(warning, "reads `");
  cm_buffer_add(warning, g->name);
  cm_buffer_add_string(warning, "`, which the data from ");
  cm_buffer_add(warning, g->observed->name);
  const bool has_default = g->is_probed && !is(g->needs, "name");
  cm_buffer_add_string(warning,
                       has_default ? " does not have, so it always got the default." : " does not have.");
  if (pages->length > 0) {
    cm_buffer_add_string(warning, " Its ");
    cm_add_route(warning, pages);
    cm_buffer_add_string(warning, " says that there are more pages.");
  } else if (meant->length > 0) {
    cm_buffer_add_string(warning, " Did you mean ");
    cm_add_route(warning, meant);
    cm_buffer_add_string(warning, "?");
  }
  add_contents(warning, g);
}

bool cm_warn_of_read(cm_checks *checks, const cm_json *read, cm_buffer *warning) {
  guess g = {.checks = checks,
             .name = cm_fact_text(cm_json_member(read, "name")),
             .needs = cm_fact_text(cm_json_member(read, "needs")),
             .is_probed = cJSON_IsTrue(cm_json_member(read, "probed"))};
  if (!find_lack(&g, read)) return false;

  name_search search = {&g, cm_nearest_to(g.name)};
  cm_route meant = cm_find_field(g.place, CM_MAX_DETOUR, is_nearer, &search);
  cm_route pages = {.length = 0};
  if (g.needs.length > 0 && !has_evidence(&g, &meant)) {
    if (cm_is_paging_key(g.name) && !g.is_in_list) pages = cm_find_unread_pages(checks, g.observed, true);
    if (pages.length == 0) return false;
  }
  if (!cm_is_new_finding(checks, g.observed, g.name)) return false;
  g.observed->has_paging_warning |= cm_is_paging_key(g.name);
  add_warning(warning, read, &g, &meant, &pages);
  return true;
}
