/* Holds what the program does with values against the values that the replies had. */
#include <cJSON.h>

#include "declared.h"
#include "findings.h"
#include "schema/quote.h"
#include "spelling.h"

#define MAX_LISTED_VALUES 20

/* One use, with what the data had at its place. */
typedef struct usage {
  cm_checks *checks;
  const cm_json *fact;
  cm_survey survey;
  cm_observed *observed;
  const cm_sample *samples[CM_MAX_SAMPLES];
  size_t sample_count;
  bool has_all_samples;
} usage;

static bool is(const cm_json *fact, const char *key, const char *word) {
  return cm_text_equal(cm_fact_text(cm_json_member(fact, key)), cm_text_of(word));
}

static void take_samples(void *context, cm_shape *place) {
  usage *use = context;
  use->has_all_samples &= !place->lacks_samples;
  for (const cm_sample *sample = place->samples; sample != NULL; sample = sample->next) {
    if (use->sample_count == CM_MAX_SAMPLES) {
      use->has_all_samples = false;
      return;
    }
    use->samples[use->sample_count++] = sample;
  }
}

/* The one type of the values, as a group of CM_IS_ bits, or 0. */
static uint32_t sole_type(uint32_t values) {
  static const uint32_t TYPES[] = {CM_IS_STRING, CM_IS_NUMBER, CM_IS_BOOLEAN, CM_IS_OBJECT, CM_IS_ARRAY};
  values &= ~(uint32_t)(CM_IS_MISSING | CM_IS_NULL);
  for (size_t index = 0; index < sizeof TYPES / sizeof *TYPES; index++) {
    if (values != 0 && (values & ~TYPES[index]) == 0) return TYPES[index];
  }
  return 0;
}

static const char *name_of_type(uint32_t type) {
  return type == CM_IS_STRING    ? "a string"
         : type == CM_IS_NUMBER  ? "a number"
         : type == CM_IS_BOOLEAN ? "a boolean"
         : type == CM_IS_OBJECT  ? "an object"
                                 : "an array";
}

/* 0 for null and the empty string, with which a program asks whether there is a value. */
static uint32_t type_of_literal(cm_text json) {
  if (json.length == 0 || json.data[0] == 'n') return 0;
  if (json.data[0] == '"') return json.length > 2 ? CM_IS_STRING : 0;
  return json.data[0] == 't' || json.data[0] == 'f' ? CM_IS_BOOLEAN : CM_IS_NUMBER;
}

static bool is_number_text(const cm_survey *survey) {
  return sole_type(survey->values) == CM_IS_STRING && survey->traits == CM_TEXT_NUMBER;
}

static void add_place(cm_buffer *warning, const cm_json *path, const cm_observed *observed) {
  const cm_text key = cm_last_key(path);
  cm_buffer_add_string(warning, key.length > 0 ? "`" : "the data");
  cm_buffer_add(warning, key);
  cm_buffer_add_string(warning, key.length > 0 ? "` from " : " from ");
  cm_buffer_add(warning, observed->name);
}

/* Adds "Line 3 compares `status` from external_orders", unless that place has had its warning. */
static bool open_warning(cm_buffer *warning, const usage *use, const char *verb) {
  const cm_json *path = cm_json_member(use->fact, "path");
  if (!cm_is_new_finding(use->checks, use->observed, cm_last_key(path))) return false;
  cm_add_line(warning, use->fact);
  cm_buffer_add_string(warning, verb);
  add_place(warning, path, use->observed);
  return true;
}

static bool warn(cm_buffer *warning, const usage *use, const char *verb, const char *rest) {
  if (!open_warning(warning, use, verb)) return false;
  cm_buffer_add_string(warning, rest);
  return true;
}

/* The sample as the comparison gets it. `out` has room for CM_MAX_SAMPLE_BYTES. */
static cm_text as_compared(const usage *use, cm_text json, char *out) {
  if (cm_json_member(use->fact, "casing") == NULL) return json;
  const bool lowers = is(use->fact, "casing", "lower");
  const bool raises = is(use->fact, "casing", "upper");
  size_t start = 1;
  size_t end = json.length - 1;
  while (start < end && json.data[start] == ' ') start++;
  while (start < end && json.data[end - 1] == ' ') end--;
  size_t length = 0;
  out[length++] = '"';
  for (size_t at = start; at < end; at++) {
    const char byte = json.data[at];
    out[length++] = (char)(lowers && byte >= 'A' && byte <= 'Z'   ? byte + ('a' - 'A')
                           : raises && byte >= 'a' && byte <= 'z' ? byte - ('a' - 'A')
                                                                  : byte);
  }
  out[length++] = '"';
  return (cm_text){out, length};
}

static cm_text json_of(const cm_json *literal) { return cm_fact_text(cm_json_member(literal, "json")); }

static bool is_compared_with(const usage *use, cm_text json) {
  for (const cm_json *literal = cm_first_in(use->fact, "literals"); literal != NULL;
       literal = literal->next) {
    if (cm_text_equal(json_of(literal), json)) return true;
  }
  return false;
}

static bool mean_the_same(cm_text literal, cm_text value) {
  const unsigned trait = cm_trait_of(literal);
  return cm_are_word_forms(literal, value) ||
         ((trait & (CM_TEXT_YES | CM_TEXT_NO)) && trait == cm_trait_of(value));
}

static bool warn_of_spelling(const usage *use, cm_text literal, cm_buffer *warning) {
  const uint64_t spelling = cm_spelling_of(literal);
  if (spelling == 0) return false;
  /* Among many values, or beside the literal itself, a like word is just another value. */
  bool tries_like_words = use->has_all_samples;
  for (size_t at = 0; at < use->sample_count; at++)
    tries_like_words &= use->samples[at]->spelling != spelling;
  for (size_t at = 0; at < use->sample_count; at++) {
    char room[CM_MAX_SAMPLE_BYTES];
    const cm_text value = as_compared(use, use->samples[at]->json, room);
    const bool is_alike =
        use->samples[at]->spelling == spelling || (tries_like_words && mean_the_same(literal, value));
    if (!is_alike || is_compared_with(use, value)) continue;
    if (!warn(warning, use, "compares ", " with ")) return false;
    cm_buffer_add(warning, literal);
    cm_buffer_add_string(warning, ", which does not match the data's ");
    cm_buffer_add(warning, value);
    cm_buffer_add_string(warning, ".");
    return true;
  }
  return false;
}

/* A literal of a type that the data never has. NULL if the program allows for the data's type too. */
static const cm_json *find_mistyped(const usage *use, uint32_t type) {
  const cm_json *mistyped = NULL;
  for (const cm_json *literal = cm_first_in(use->fact, "literals"); literal != NULL;
       literal = literal->next) {
    const uint32_t own = type_of_literal(json_of(literal));
    if (own == 0 || own == type) return NULL;
    if (cm_json_member(literal, "loose") == NULL) mistyped = literal;
  }
  return mistyped;
}

static bool is_json_of(cm_text json, const cm_json *value) {
  return cJSON_IsString(value) && json.length >= 2 &&
         cm_text_equal((cm_text){json.data + 1, json.length - 2}, cm_text_of(value->valuestring));
}

/* Only a schema can tell a word that the data never has, such as "closed", from one that it happens to lack.
 * One case too many does no harm, so no literal may fit. */
static bool warn_of_undeclared(const usage *use, cm_buffer *warning) {
  const cm_json *values = cm_declared_values(use->checks, use->observed, cm_json_member(use->fact, "path"));
  const cm_json *first = cm_first_in(use->fact, "literals");
  if (values == NULL || first == NULL || cm_json_member(use->fact, "casing") != NULL) return false;
  for (const cm_json *literal = first; literal != NULL; literal = literal->next) {
    if (type_of_literal(json_of(literal)) != CM_IS_STRING) return false;
    for (const cm_json *value = values->child; value != NULL; value = value->next) {
      if (is_json_of(json_of(literal), value)) return false;
    }
  }
  for (size_t at = 0; at < use->sample_count; at++) {
    if (is_compared_with(use, use->samples[at]->json)) return false; /* The schema is out of date. */
  }
  if (use->sample_count == 0 || !warn(warning, use, "compares ", " with ")) return false;
  cm_buffer_add(warning, json_of(first));
  cm_buffer_add_string(warning, ", which is none of its declared values");
  size_t listed = 0;
  for (const cm_json *value = values->child; value != NULL && listed < MAX_LISTED_VALUES;
       value = value->next) {
    if (!cJSON_IsString(value)) continue;
    cm_buffer_add_string(warning, listed++ == 0 ? ", such as " : ", ");
    cm_add_quoted(warning, value->valuestring, CM_BRIEF_BYTES);
  }
  cm_buffer_add_string(warning, ".");
  return true;
}

static bool warn_of_comparison(const usage *use, cm_buffer *warning) {
  for (const cm_json *literal = cm_first_in(use->fact, "literals"); literal != NULL;
       literal = literal->next) {
    if (warn_of_spelling(use, json_of(literal), warning)) return true;
  }
  if (warn_of_undeclared(use, warning)) return true;
  const uint32_t type = sole_type(use->survey.values);
  /* A whole reply is often compared with what it would be after a failure. */
  const bool is_field = cm_last_key(cm_json_member(use->fact, "path")).length > 0;
  const cm_json *mistyped = type != 0 && is_field ? find_mistyped(use, type) : NULL;
  if (mistyped == NULL || !warn(warning, use, "compares ", " with ")) return false;
  cm_buffer_add(warning, json_of(mistyped));
  cm_buffer_add_string(warning, ", but it is ");
  cm_buffer_add_string(warning, name_of_type(type));
  if (use->sample_count > 0) {
    cm_buffer_add_string(warning, " such as ");
    cm_buffer_add(warning, use->samples[0]->json);
  }
  cm_buffer_add_string(warning, ", so they are never equal.");
  return true;
}

static bool warn_of_join(const usage *use, cm_buffer *warning) {
  const cm_json *path = cm_json_member(use->fact, "other");
  cm_survey other = {.steps = use->survey.steps};
  const cm_observed *observed = cm_survey_path(use->checks, path, &other);
  if (observed == NULL || other.is_unsure) return false;
  const bool is_text = is_number_text(&use->survey) && sole_type(other.values) == CM_IS_NUMBER;
  const bool is_number = is_number_text(&other) && sole_type(use->survey.values) == CM_IS_NUMBER;
  if (!(is_text || is_number) ||
      !warn(warning, use, "matches ", is_text ? ", a string, with " : ", a number, with "))
    return false;
  add_place(warning, path, observed);
  cm_buffer_add_string(warning, is_text ? ", a number." : ", a string.");
  cm_buffer_add_string(warning, " They are never equal: convert one with String() or Number().");
  return true;
}

static bool warn_of_total(const usage *use, cm_buffer *warning) {
  if (use->observed->shape.count != 1 || use->observed->has_paging_warning) return false;
  const cm_route pages = cm_find_unread_pages(use->checks, use->observed, false);
  if (pages.length == 0 || !warn(warning, use, "adds up ", " over its first page only: ")) return false;
  use->observed->has_paging_warning = true;
  cm_add_route(warning, &pages);
  cm_buffer_add_string(warning, " says that there are more.");
  return true;
}

bool cm_warn_of_use(cm_checks *checks, const cm_json *fact, cm_buffer *warning) {
  size_t steps = 0;
  usage use = {.checks = checks, .fact = fact, .has_all_samples = true};
  use.survey = (cm_survey){.steps = &steps, .visit = take_samples, .context = &use};
  use.observed = cm_survey_path(checks, cm_json_member(fact, "path"), &use.survey);
  if (use.observed == NULL || use.survey.is_unsure || (use.survey.values & ~(uint32_t)CM_IS_MISSING) == 0 ||
      !cm_is_reachable(checks, fact, &steps))
    return false;
  const uint32_t type = sole_type(use.survey.values);
  const unsigned traits = use.survey.traits;
  if (is(fact, "kind", "equals")) return warn_of_comparison(&use, warning);
  if (is(fact, "kind", "joins")) return warn_of_join(&use, warning);
  if (is(fact, "kind", "totals")) return warn_of_total(&use, warning);
  if (is(fact, "kind", "adds") && is_number_text(&use.survey))
    return warn(warning, &use, "adds ",
                " to a number, but it is a string, so `+` joins them. Use Number() first.");
  if (is(fact, "kind", "tests") && type == CM_IS_STRING && (traits & ~(unsigned)CM_TEXT_YES) == CM_TEXT_NO)
    return warn(
        warning, &use, "takes ",
        " as a boolean, but it is a string, and \"false\" or \"no\" counts as true. Compare it instead.");
  if (is(fact, "kind", "dates") && type == CM_IS_NUMBER && traits == CM_NUMBER_SECONDS)
    return warn(warning, &use, "makes a Date of ",
                ", which looks like seconds, so the date is in January 1970. Multiply it by 1000.");
  return false;
}
