/* The input is a JSON array: a schema, then values. Every refusal must have a bounded message in UTF-8, and
 * the verdict must not depend on whether problems are being reported. */
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "schema/schema.h"

#define MAX_MESSAGE_BYTES 4096

static void expect(bool condition) {
  if (!condition) abort();
}

/* Stands in for a regex engine: a subject matches if it has the pattern's last byte. */
static cm_match match(void *context, cm_text pattern, cm_text subject) {
  (void)context;
  if (pattern.length == 0) return CM_MATCH_YES;
  const char last = pattern.data[pattern.length - 1];
  if (subject.data == NULL) return last == '(' ? CM_MATCH_BAD_PATTERN : CM_MATCH_YES;
  return memchr(subject.data, last, subject.length) != NULL ? CM_MATCH_YES : CM_MATCH_NO;
}

static const cm_engine engine = {match, NULL, NULL};

static void expect_message(cm_status status, cm_buffer *problem, cm_arena *arena) {
  expect(status == CM_OK || status == CM_INVALID);
  expect((problem->length > 0) == (status == CM_INVALID) && problem->length < MAX_MESSAGE_BYTES);
  cm_buffer quoted;
  cm_buffer_init(&quoted, &cm_system_allocator);
  cm_buffer_add_quoted(&quoted, cm_buffer_text(problem));
  expect(cm_json_check(cm_buffer_text(&quoted), 0, arena, problem) == CM_OK);
  cm_buffer_clear(&quoted);
  cm_buffer_clear(problem);
}

static bool has_verdict(const cm_buffer *problem) {
  static const char lead[] = "cannot be checked";
  return problem->length < sizeof lead || memcmp(problem->data, lead, sizeof lead - 1) != 0;
}

/* Under `not` a schema is checked quietly. NULL unless it has an `$id`, which keeps its references the same.
 */
static const cm_schema *compile_negation(const cm_json *document, cJSON wrapper[2], cm_arena *arena,
                                         cm_buffer *problem) {
  const char *id = cJSON_GetStringValue(cm_json_member(document, "$id"));
  if (id == NULL || strcmp(id, "urn:root") != 0 || cm_json_member(document, "$schema") != NULL) return NULL;
  wrapper[0] = (cJSON){.type = cJSON_Object, .child = &wrapper[1]};
  wrapper[1] = (cJSON){.type = cJSON_Object, .child = document->child, .string = "not"};
  const cm_schema *negation = NULL;
  expect_message(cm_schema_compile(wrapper, &engine, arena, &negation, problem), problem, arena);
  return negation;
}

static void validate_each(const cm_json *document, cm_arena *arena, cm_buffer *problem) {
  const cm_schema *schema = NULL;
  expect_message(cm_schema_compile(document, &engine, arena, &schema, problem), problem, arena);
  if (schema == NULL) return;
  cJSON wrapper[2];
  const cm_schema *negation = compile_negation(document, wrapper, arena, problem);

  for (const cm_json *value = document; value != NULL; value = value->next) {
    const cm_status status = cm_schema_validate(schema, value, &engine, arena, problem);
    const bool decided = has_verdict(problem);
    expect_message(status, problem, arena);
    if (negation == NULL || !decided) continue;
    const cm_status negated = cm_schema_validate(negation, value, &engine, arena, problem);
    expect(negated != status || !has_verdict(problem));
    expect_message(negated, problem, arena);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cm_arena arena;
  cm_buffer problem;
  cm_arena_init(&arena, &cm_system_allocator, SIZE_MAX, NULL, 0);
  cm_buffer_init(&problem, &cm_system_allocator);
  const cm_json *input = NULL;
  const cm_text text = {(const char *)data, size};
  if (cm_json_parse(text, CM_JSON_MAX_DEPTH, &arena, &input, &problem) == CM_OK && cJSON_IsArray(input) &&
      input->child != NULL) {
    validate_each(input->child, &arena, &problem);
  }
  cm_buffer_clear(&problem);
  cm_arena_clear(&arena);
  return 0;
}
