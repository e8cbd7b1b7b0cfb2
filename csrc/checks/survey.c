#include "survey.h"

#include <cJSON.h>

#include "keys.h"

#define MAX_STEPS 20000

const cm_json *cm_first_in(const cm_json *object, const char *key) {
  const cm_json *list = cm_json_member(object, key);
  return cJSON_IsArray(list) ? list->child : NULL;
}

cm_text cm_fact_text(const cm_json *string) {
  return cm_text_of(cJSON_IsString(string) ? string->valuestring : "");
}

cm_text cm_last_key(const cm_json *path) {
  cm_text key = cm_text_of("");
  const cm_json *source = cJSON_IsArray(path) ? path->child : NULL;
  for (const cm_json *step = source != NULL ? source->next : NULL; step != NULL; step = step->next) {
    if (cJSON_IsString(step)) key = cm_fact_text(step);
  }
  return key;
}

bool cm_is_parse_step(const cm_json *step) { return cJSON_IsNumber(step) && step->valueint == 1; }

void cm_add_line(cm_buffer *out, const cm_json *fact) {
  const cm_json *line = cm_json_member(fact, "line");
  cm_buffer_add_string(out, "Line ");
  cm_buffer_add_integer(out, cJSON_IsNumber(line) && line->valueint > 0 ? (uint64_t)line->valueint : 1);
  cm_buffer_add_string(out, " ");
}

static void follow(cm_survey *survey, cm_shape *shape, const cm_json *step) {
  if (shape == NULL) return;
  if (++*survey->steps > MAX_STEPS) {
    survey->is_unsure = true;
  } else if (step == NULL) {
    survey->values |= shape->values;
    survey->traits |= shape->traits;
    if (survey->visit != NULL) survey->visit(survey->context, shape);
  } else if (cJSON_IsString(step)) {
    const cm_text key = cm_fact_text(step);
    cm_shape *field = cm_shape_field(shape, key);
    if (step->next == NULL && (field == NULL || field->count < shape->count)) survey->values |= CM_IS_MISSING;
    const bool is_folded = shape->folds_all_keys || cm_key_kind_of(key) == CM_KEY_DATA;
    if (field == NULL && shape->folds_all_keys && shape->others == NULL) survey->is_unsure = true;
    follow(survey, field == NULL && is_folded ? shape->others : field, step->next);
  } else if (cm_is_parse_step(step)) {
    /* A reply that is parsed already comes back as it is. What a string holds, nobody has seen. */
    survey->is_unsure |= (shape->values & CM_IS_STRING) != 0;
    if ((shape->values & CM_IS_STRING) == 0) follow(survey, shape, step->next);
  } else {
    /* An index or a computed key may always miss. */
    if (step->next == NULL) survey->values |= CM_IS_MISSING;
    follow(survey, shape->element, step->next);
    follow(survey, shape->others, step->next);
    for (cm_shape *field = shape->fields; field != NULL; field = field->next)
      follow(survey, field, step->next);
  }
}

cm_observed *cm_survey_path(const cm_checks *checks, const cm_json *path, cm_survey *survey) {
  if (!cJSON_IsArray(path) || path->child == NULL) return NULL;
  cm_observed *observed = cm_observed_named(checks, cm_fact_text(path->child));
  if (observed == NULL) return NULL;
  survey->is_unsure |= observed->is_incomplete || (observed->tool == CM_NO_TOOL && checks->has_lost_parsed);
  follow(survey, &observed->shape, path->child->next);
  return observed;
}

bool cm_is_reachable(const cm_checks *checks, const cm_json *source, size_t *steps) {
  for (const cm_json *clause = cm_first_in(source, "when"); clause != NULL; clause = clause->next) {
    bool passes = false;
    for (const cm_json *test = clause->child; test != NULL && !passes; test = test->next) {
      const cm_json *values = cm_json_member(test, "values");
      cm_survey survey = {.steps = steps};
      cm_survey_path(checks, cm_json_member(test, "path"), &survey);
      passes = cJSON_IsNumber(values) && (survey.values & (uint32_t)values->valueint) != 0;
    }
    if (!passes) return false;
  }
  return true;
}

static void mark_field(void *name, cm_shape *place) {
  cm_shape *field = cm_shape_field(place, *(const cm_text *)name);
  if (field != NULL) field->is_read = true;
}

void cm_mark_read_fields(cm_checks *checks) {
  if (checks->has_marked_fields) return;
  checks->has_marked_fields = true;
  for (const cm_json *read = cm_first_in(checks->facts, "reads"); read != NULL; read = read->next) {
    cm_text name = cm_fact_text(cm_json_member(read, "name"));
    size_t steps = 0;
    cm_survey survey = {.steps = &steps, .visit = mark_field, .context = &name};
    for (const cm_json *source = cm_first_in(read, "from"); source != NULL; source = source->next)
      cm_survey_path(checks, cm_json_member(source, "path"), &survey);
  }
}

bool cm_is_unread(const cm_checks *checks, const cm_shape *field) {
  if (field->is_read) return false;
  for (const cm_json *name = cm_first_in(checks->facts, "mentioned"); name != NULL; name = name->next) {
    if (cm_text_equal(cm_fact_text(name), field->key)) return false;
  }
  return true;
}

typedef struct search {
  bool (*picks)(void *context, const cm_shape *field);
  void *context;
  cm_route best;
} search;

static void search_level(search *s, const cm_shape *shape, cm_route way, size_t level) {
  for (const cm_shape *field = shape->fields; field != NULL; field = field->next) {
    cm_route longer = way;
    longer.fields[longer.length++] = field;
    if (way.length < level) {
      search_level(s, field, longer, level);
    } else if (s->picks(s->context, field)) {
      s->best = longer;
    }
  }
}

cm_route cm_find_field(const cm_shape *place, size_t detour,
                       bool (*picks)(void *context, const cm_shape *field), void *context) {
  search s = {.picks = picks, .context = context};
  for (size_t level = 0; level <= detour && level <= CM_MAX_DETOUR; level++)
    search_level(&s, place, (cm_route){.length = 0}, level);
  return s.best;
}

void cm_add_route(cm_buffer *out, const cm_route *route) {
  for (size_t at = 0; at < route->length; at++) {
    cm_buffer_add_string(out, at == 0 ? "`" : ".");
    cm_buffer_add(out, route->fields[at]->key);
  }
  cm_buffer_add_string(out, "`");
}
