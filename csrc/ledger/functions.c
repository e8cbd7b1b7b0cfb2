#include "functions.h"

#include "base/ascii.h"

/* Bounds the time that a huge source takes. */
#define MAX_ASSIGNMENTS 1024

cm_named_tool cm_tool_named(const cm_functions *functions, cm_text name) {
  if (!cm_source_starts_with(name, CM_FUNCTION_PREFIX)) return (cm_named_tool){cm_text_of(""), false};
  return functions->toolbox.find(functions->toolbox.context, name);
}

/* Takes type parameters, or the `<…>` of a type, off the front of `code`. */
static void drop_angled(cm_text *code) {
  for (size_t depth = cm_source_take_sign(code, "<"); depth > 0 && code->length > 0;) {
    depth = depth + (code->data[0] == '<') - (code->data[0] == '>');
    *code = cm_source_from(*code, 1);
  }
}

static void drop_return_type(cm_text *code) {
  if (!cm_source_take_sign(code, ":")) return;
  while (code->length > 0 && !cm_is_one_of(code->data[0], "{=;\n")) {
    *code = cm_source_from(*code, 1);
    drop_angled(code);
  }
}

cm_helper cm_helper_read(cm_text code) {
  cm_helper helper = {.name = cm_text_of(""), .parameters = cm_text_of(""), .body = cm_text_of("")};
  code = cm_text_prefix(code, CM_MAX_HELPER_BYTES);
  (void)cm_source_take_sign(&code, "async");
  (void)cm_source_take_sign(&code, "function");
  drop_angled(&code);
  if (cm_source_take_sign(&code, "(")) {
    helper.parameters = cm_source_take_part(&code, "");
  } else {
    code = cm_text_trim(code);
    helper.parameters = cm_source_name_at(code, 0);
    code = cm_source_from(code, helper.parameters.length);
  }
  drop_return_type(&code);
  if (cm_source_take_sign(&code, "=>") || cm_source_starts_with(cm_text_trim(code), "{"))
    helper.body = cm_source_take_body(&code);
  return helper;
}

static void count_mentions(cm_functions *functions, cm_text source) {
  for (cm_text name; functions->helper_count > 0 && (name = cm_source_take_name(&source)).length > 0;) {
    const cm_helper *helper = cm_helper_named(functions, name);
    if (helper != NULL) functions->helpers[helper - functions->helpers].mentions++;
  }
}

void cm_functions_find_helpers(cm_functions *functions, cm_text source) {
  cm_text rest = source;
  size_t assignments = 0;
  functions->helper_count = 0;
  for (cm_text name, last = {"", 0}; (name = cm_source_take_name(&rest)).length > 0; last = name) {
    if (!cm_source_is(last, "function") && !cm_source_take_assignment(&rest)) continue;
    if (functions->helper_count == CM_MAX_HELPERS || ++assignments > MAX_ASSIGNMENTS) break;
    cm_helper helper = cm_helper_read(rest);
    helper.name = name;
    const bool is_object = cm_source_starts_with(cm_text_trim(rest), "{");
    if (helper.body.length > 0 && !is_object) functions->helpers[functions->helper_count++] = helper;
  }
  count_mentions(functions, source);
  for (int depth = 0; depth < CM_MAX_HELPER_DEPTH; depth++) {
    for (cm_helper *helper = functions->helpers; helper < functions->helpers + functions->helper_count;
         helper++)
      helper->writes = helper->writes || cm_code_writes(functions, helper->body);
  }
}

const cm_helper *cm_helper_named(const cm_functions *functions, cm_text name) {
  for (size_t at = 0; at < functions->helper_count; at++) {
    if (cm_text_equal(functions->helpers[at].name, name)) return &functions->helpers[at];
  }
  return NULL;
}

const cm_helper *cm_helper_around(const cm_functions *functions, cm_text code) {
  for (size_t at = functions->helper_count; at-- > 0;) {
    const cm_text body = functions->helpers[at].body;
    if (code.data >= body.data && code.data < body.data + body.length) return &functions->helpers[at];
  }
  return NULL;
}

cm_text cm_helper_take_parameter(cm_helper *helper) {
  return cm_source_name_at(cm_text_trim(cm_source_take_part(&helper->parameters, ",")), 0);
}

bool cm_helper_has_parameter(const cm_helper *helper, cm_text name) {
  for (cm_helper rest = *helper; rest.parameters.length > 0;) {
    if (cm_text_equal(cm_helper_take_parameter(&rest), name)) return true;
  }
  return false;
}

bool cm_code_writes(const cm_functions *functions, cm_text code) {
  for (cm_text name; (name = cm_source_take_name(&code)).length > 0;) {
    const cm_helper *helper = cm_helper_named(functions, name);
    if (helper != NULL ? helper->writes : cm_tool_named(functions, name).writes) return true;
  }
  return false;
}
