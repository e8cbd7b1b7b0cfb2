#include "rows.h"

#include "base/ascii.h"
#include "source.h"

static const char *const VERBS[] = {"INSERT", "insert", "UPDATE", "update", "DELETE", "delete", NULL};
static const char *const WORDS_BEFORE_ROWS[] = {"VALUES", "values", "WHERE", "where", NULL};

/* Takes all up to one of `ends` that is outside brackets and strings, and that sign. */
static cm_text take_value(cm_text *rest, const char *ends) {
  size_t at = 0;
  bool is_quoted = false;
  for (size_t depth = 0; at < rest->length; at++) {
    const char byte = rest->data[at];
    is_quoted ^= byte == '\'';
    if (is_quoted) continue;
    if (depth == 0 && (byte == ')' || cm_is_one_of(byte, ends))) break;
    depth = depth + (byte == '(') - (byte == ')');
  }
  const cm_text value = cm_text_trim(cm_text_prefix(*rest, at));
  *rest = cm_source_from(*rest, at + 1);
  return value;
}

cm_rows cm_rows_of(cm_text statement) {
  const cm_rows none = {cm_text_of(""), cm_text_of("")};
  if (!cm_source_is_any(cm_source_name_at(statement, 0), VERBS)) return none;
  cm_text rest = statement, word;
  do {
    word = cm_source_take_name(&rest);
  } while (word.length > 0 && !cm_source_is_any(word, WORDS_BEFORE_ROWS));
  if (word.length == 0) return none;
  const bool has_keys = cm_to_lower(word.data[0]) == 'w';
  if (has_keys) (void)cm_source_take_name(&rest);
  const cm_text deed = cm_text_prefix(statement, statement.length - rest.length);
  if (!has_keys) return (cm_rows){deed, rest};
  const bool is_list = (cm_source_take_sign(&rest, "IN") || cm_source_take_sign(&rest, "in")) &&
                       cm_source_take_sign(&rest, "(");
  if (!is_list && !cm_source_take_sign(&rest, "=")) return none;
  rest = cm_text_trim(rest);
  const cm_text keys = take_value(&rest, is_list ? "" : " ;");
  /* A further condition may be what names the row. */
  const cm_text next = cm_source_take_name(&rest);
  return cm_source_is(next, "AND") || cm_source_is(next, "and") ? none : (cm_rows){deed, keys};
}

cm_text cm_rows_next(cm_rows *rows) {
  const bool is_bracketed = cm_source_take_sign(&rows->rest, "(");
  const cm_text row = take_value(&rows->rest, is_bracketed ? "" : ",");
  if (is_bracketed && !cm_source_take_sign(&rows->rest, ",")) rows->rest = cm_text_of("");
  /* With placeholders, every row is spelt alike. */
  for (cm_text values = row; values.length > 0;) {
    const cm_text value = take_value(&values, ",");
    if (value.length > 0 && cm_is_one_of(value.data[0], "$?:@%")) return cm_text_of("");
  }
  return row;
}
