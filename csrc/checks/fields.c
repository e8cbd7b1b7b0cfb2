/* Holds the fields that the program reads against those that the replies had.
 * lib/realms/prepare/contract.ts describes a read, a source, a path and a test. */
#include <cJSON.h>
#include <string.h>

#include "catalog/nearest.h"
#include "json/json_text.h"
#include "keys.h"
#include "state.h"

#define MAX_LISTED_FIELDS 20
/* How far below the place of a read its field is looked for, as in `tracking.state`. */
#define MAX_DETOUR 2
/* For all the paths of one read. Past it the read is taken to be sound. */
#define MAX_STEPS 20000

/* What is at the end of a path. */
typedef struct survey {
  cm_text name;          /* the field that is read there, if any */
  uint32_t values;       /* CM_IS_ bits */
  bool may_have_field;   /* or too little is known to say */
  const cm_shape *place; /* where the field is lacking: objects, if there are any */
  size_t *steps;
} survey;

static cm_text text_of(const cm_json *string) {
  return cm_text_of(cJSON_IsString(string) ? string->valuestring : "");
}

static bool is_length(cm_text name) { return cm_text_equal(name, cm_text_of("length")); }

static void arrive(survey *found, const cm_shape *shape) {
  found->values |= shape->values;
  if (found->name.length == 0 || (shape->values & ~(uint32_t)(CM_IS_NULL | CM_IS_MISSING)) == 0) return;
  found->may_have_field |= shape->folds_all_keys || cm_shape_field(shape, found->name) != NULL ||
                           (is_length(found->name) && (shape->values & (CM_IS_ARRAY | CM_IS_STRING)));
  if (found->place == NULL || found->place->fields == NULL) found->place = shape;
}

static void follow(survey *found, const cm_shape *shape, const cm_json *step) {
  if (shape == NULL) return;
  if (++*found->steps > MAX_STEPS) {
    found->may_have_field = true;
  } else if (step == NULL) {
    arrive(found, shape);
  } else if (cJSON_IsString(step)) {
    const cm_text key = text_of(step);
    const cm_shape *field = cm_shape_field(shape, key);
    if (step->next == NULL && (field == NULL || field->count < shape->count)) found->values |= CM_IS_MISSING;
    const bool is_folded = shape->folds_all_keys || cm_key_kind_of(key) == CM_KEY_DATA;
    if (field == NULL && shape->folds_all_keys && shape->others == NULL) found->may_have_field = true;
    follow(found, field == NULL && is_folded ? shape->others : field, step->next);
  } else {
    /* An index or a computed key may always miss. */
    if (step->next == NULL) found->values |= CM_IS_MISSING;
    follow(found, shape->element, step->next);
    follow(found, shape->others, step->next);
    for (const cm_shape *field = shape->fields; field != NULL; field = field->next)
      follow(found, field, step->next);
  }
}

/* Returns the replies that the path starts from, or NULL when there are none. */
static cm_observed *follow_path(const cm_checks *checks, const cm_json *path, survey *found) {
  if (!cJSON_IsArray(path) || path->child == NULL) return NULL;
  cm_observed *observed = cm_observed_of(checks, cm_catalog_find(checks->catalog, text_of(path->child)));
  if (observed != NULL) follow(found, &observed->shape, path->child->next);
  return observed;
}

static const cm_json *first_in(const cm_json *list) { return cJSON_IsArray(list) ? list->child : NULL; }

/* Whether the data could have passed one test of each clause, and so have reached the read. */
static bool is_reachable(const cm_checks *checks, const cm_json *clauses, size_t *steps) {
  for (const cm_json *clause = first_in(clauses); clause != NULL; clause = clause->next) {
    bool passes = false;
    for (const cm_json *test = first_in(clause); test != NULL && !passes; test = test->next) {
      const cm_json *values = cm_json_member(test, "values");
      survey found = {.steps = steps};
      follow_path(checks, cm_json_member(test, "path"), &found);
      passes = cJSON_IsNumber(values) && (found.values & (uint32_t)values->valueint) != 0;
    }
    if (!passes) return false;
  }
  return true;
}

/* Anywhere in the schema, since a declared field that the data happens to lack is no mistake. */
static bool declares(const cm_json *schema, const char *name) {
  if (cm_json_member(cm_json_member(schema, "properties"), name) != NULL) return true;
  for (const cm_json *child = schema != NULL ? schema->child : NULL; child != NULL; child = child->next) {
    if (child->child != NULL && declares(child, name)) return true;
  }
  return false;
}

typedef struct route {
  const cm_shape *fields[MAX_DETOUR + 1];
  size_t length;
} route;

static void search_level(cm_nearest *nearest, const cm_shape *shape, route way, size_t level, route *best) {
  for (const cm_shape *field = shape->fields; field != NULL; field = field->next) {
    route longer = way;
    longer.fields[longer.length++] = field;
    if (way.length < level) {
      search_level(nearest, field, longer, level, best);
    } else if (cm_key_kind_of(field->key) != CM_KEY_DATA && cm_nearest_consider(nearest, field->key)) {
      *best = longer;
    }
  }
}

/* The shallower of two that are as near. Its length is 0 when nothing is near. */
static route nearest_field(const cm_shape *place, cm_text name, cm_nearest *nearest) {
  route best = {.length = 0};
  *nearest = cm_nearest_to(name);
  for (size_t level = 0; level <= MAX_DETOUR; level++)
    search_level(nearest, place, (route){.length = 0}, level, &best);
  return best;
}

static void add_contents(cm_buffer *warning, const cm_shape *place) {
  size_t listed = 0;
  for (const cm_shape *field = place->fields; field != NULL; field = field->next) {
    if (cm_key_kind_of(field->key) == CM_KEY_DATA) continue;
    cm_buffer_add_string(warning, listed == 0 ? " The fields there are " : ", ");
    cm_buffer_add(warning, listed == MAX_LISTED_FIELDS ? cm_text_of("…") : field->key);
    if (listed++ == MAX_LISTED_FIELDS) break;
  }
  const uint32_t values = place->values;
  cm_buffer_add_string(warning, listed > 0              ? "."
                                : values & CM_IS_OBJECT ? " That object has no named fields."
                                : values & CM_IS_ARRAY  ? " That value is an array."
                                : values & CM_IS_STRING ? " That value is a string."
                                : values & CM_IS_NUMBER ? " That value is a number."
                                                        : " That value is a boolean.");
}

static void add_warning(cm_buffer *warning, const cm_json *read, const cm_tool *tool, const cm_shape *place,
                        const route *meant) {
  const cm_json *line = cm_json_member(read, "line");
  cm_buffer_add_string(warning, "Line ");
  cm_buffer_add_integer(warning, cJSON_IsNumber(line) && line->valueint > 0 ? (uint64_t)line->valueint : 1);
  cm_buffer_add_string(warning, " reads `");
  cm_buffer_add(warning, text_of(cm_json_member(read, "name")));
  cm_buffer_add_string(warning, "`, which the data from ");
  cm_buffer_add(warning, tool->name);
  cm_buffer_add_string(warning, " does not have.");
  for (size_t at = 0; at < meant->length; at++) {
    cm_buffer_add_string(warning, at == 0 ? " Did you mean `" : ".");
    cm_buffer_add(warning, meant->fields[at]->key);
  }
  if (meant->length > 0) cm_buffer_add_string(warning, "`?");
  add_contents(warning, place);
}

static bool warn_of_read(cm_checks *checks, const cm_json *read, cm_buffer *warning) {
  const cm_text name = text_of(cm_json_member(read, "name"));
  if (cm_key_kind_of(name) == CM_KEY_DATA) return false;
  size_t steps = 0;
  cm_observed *lacking = NULL;
  const cm_shape *place = NULL;
  for (const cm_json *source = first_in(cm_json_member(read, "from")); source != NULL;
       source = source->next) {
    survey found = {.name = name, .steps = &steps};
    cm_observed *observed = follow_path(checks, cm_json_member(source, "path"), &found);
    if (observed == NULL) continue;
    if (found.may_have_field) return false;
    if (found.place == NULL) continue;
    if (declares(cm_catalog_tool(checks->catalog, observed->tool)->output_document, name.data)) return false;
    if ((place == NULL || place->fields == NULL) &&
        is_reachable(checks, cm_json_member(source, "when"), &steps)) {
      lacking = observed;
      place = found.place;
    }
  }
  if (place == NULL) return false;

  cm_nearest nearest;
  const route meant = nearest_field(place, name, &nearest);
  const bool is_doubtful = cJSON_IsTrue(cm_json_member(read, "doubtful"));
  if (is_doubtful && !cm_nearest_is_slip(&nearest)) return false;
  if (!cm_is_new_warning(checks->warned_fields, &checks->warned_field_count,
                         cm_hash_text(name) + lacking->tool))
    return false;
  lacking->is_warned_of = true;
  checks->has_new_shapes = true;
  add_warning(warning, read, cm_catalog_tool(checks->catalog, lacking->tool), place, &meant);
  return true;
}

bool cm_checks_next_warning(cm_checks *checks, cm_buffer *warning) {
  while (checks->next_read != NULL && !checks->has_lost_reply &&
         checks->warned_field_count < CM_MAX_CHECK_WARNINGS) {
    const cm_json *read = checks->next_read;
    checks->next_read = read->next;
    if (warn_of_read(checks, read, warning)) return true;
  }
  return false;
}
