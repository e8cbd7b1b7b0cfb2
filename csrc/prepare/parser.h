/* What the files of this folder share. The parser builds no tree: it notes edits and names as it reads.
 * Declining is sticky and turns every further token invalid, so a rule reads on without checking, and its
 * loops end. */
#ifndef CM_PREPARE_PARSER_H
#define CM_PREPARE_PARSER_H

#include <string.h>

#include "../arena.h"
#include "lexer.h"

typedef struct cm_span {
  uint32_t start;
  uint32_t end;
} cm_span;

/* The span becomes `text`, filled up with spaces. Edits are made in the order of the source. */
typedef struct cm_edit {
  cm_span span;
  const char *text;
} cm_edit;

/* All that going back to an earlier token restores. */
typedef struct cm_place {
  cm_token token;
  uint32_t previous_end;
  uint32_t blanked_up_to;
  size_t edit_count;
  size_t tool_count;
  bool declined;
} cm_place;

/* As much of an expression as the checks need. Parentheses and type assertions leave it as it is. */
typedef enum cm_form {
  CM_FORM_OTHER,
  CM_FORM_NAME,
  CM_FORM_MEMBER,
  CM_FORM_CALL, /* of a name */
  CM_FORM_PROMISE,
  CM_FORM_ASYNC_FUNCTION,
  CM_FORM_COLLECTION,
  CM_FORM_LITERAL /* of an object or an array */
} cm_form;

typedef struct cm_shape {
  cm_form form;
  cm_token word; /* the name, the property or the callee */
  bool assignable;
} cm_shape;

#define CM_ROLE_SLOTS 1024

typedef struct cm_suspicion {
  uint16_t roles[CM_ROLE_SLOTS]; /* by the hash of a name: a collision only makes for more suspicion */
  unsigned readers;              /* calls around here that read the fields of their argument */
  bool stores_async_call;
  bool tests_stored_call;
  bool raised;
} cm_suspicion;

typedef struct cm_parser {
  cm_source source;
  cm_place at;
  cm_arena arena;
  cm_edit *edits;
  size_t edit_capacity;
  cm_span *tools; /* the names that may be tools', each once */
  size_t tool_capacity;
  size_t units_left; /* to be scanned, second readings included */
  unsigned depth;
  bool in_async;
  bool saw_less_than;
  bool binds_main;
  bool returns_main;
  cm_suspicion suspicion;
} cm_parser;

static inline bool cm_is(const cm_token *token, const char *spelling) {
  return token->spelling[0] == spelling[0] && strcmp(token->spelling, spelling) == 0;
}

static inline bool cm_at(const cm_parser *parser, const char *spelling) {
  return cm_is(&parser->at.token, spelling);
}

/* parser.c. `spellings` ends with NULL. */
bool cm_is_among(const cm_token *token, const char *const *spellings);
void cm_decline(cm_parser *parser);
/* Declines so that no second reading is tried. */
void cm_give_up(cm_parser *parser);
/* Puts a token that was scanned in another way in place of the current one. */
void cm_set_token(cm_parser *parser, cm_token token);
void cm_advance(cm_parser *parser);
cm_token cm_peek(cm_parser *parser);
bool cm_accept(cm_parser *parser, const char *spelling);
/* Declines an `async` that ends its line, where it is a name. */
bool cm_accept_async(cm_parser *parser);
void cm_expect(cm_parser *parser, const char *spelling);
/* For a list: takes the comma before any item but the first, and says whether an item follows. Otherwise it
 * takes `closer`. */
bool cm_next_item(cm_parser *parser, const char *closer, size_t index);
/* Whether a statement or member may end here without a semicolon. */
bool cm_at_implied_end(const cm_parser *parser);
/* Around every rule that can come back to itself. After false, do not ascend. */
bool cm_descend(cm_parser *parser);
void cm_ascend(cm_parser *parser);
/* Goes back to `start` if the parser has declined since, and says whether it has not. */
bool cm_keep_or_rewind(cm_parser *parser, const cm_place *start);

/* names.c */
bool cm_is_name(const cm_token *token);
bool cm_may_name_tool(const cm_token *word);
/* These take the current token. */
cm_token cm_take_name(cm_parser *parser);
cm_token cm_take_variable(cm_parser *parser);
cm_token cm_take_binding(cm_parser *parser);

/* edits.c */
void cm_replace(cm_parser *parser, uint32_t start, uint32_t end, const char *text);
/* From `start` to the end of the last token taken. */
void cm_blank_from(cm_parser *parser, uint32_t start);
void cm_write_prepared(const cm_parser *parser, cm_buffer *code, cm_buffer *facts);

/* types.c */
void cm_parse_type(cm_parser *parser);
void cm_parse_return_type(cm_parser *parser);
void cm_parse_type_arguments(cm_parser *parser);
void cm_parse_type_parameters(cm_parser *parser);
void cm_parse_interface(cm_parser *parser);

/* functions.c */
/* A name or a pattern, and its type. The shape says which. */
cm_shape cm_parse_binding(cm_parser *parser);
void cm_parse_property_key(cm_parser *parser);
/* From after the name. */
void cm_parse_function(cm_parser *parser, bool is_async);
/* False, with nothing taken, when no arrow function starts here. */
bool cm_parse_arrow(cm_parser *parser, cm_shape *shape);

/* operators.c */
cm_shape cm_parse_expression(cm_parser *parser);
cm_shape cm_parse_assignment(cm_parser *parser);

/* operands.c */
cm_shape cm_parse_operand(cm_parser *parser);

/* statements.c. Each says whether control never gets past what it has read. */
bool cm_parse_block(cm_parser *parser);
bool cm_parse_program(cm_parser *parser);

/* suspicion.c */
void cm_note_declaration(cm_parser *parser, const cm_token *name, const cm_shape *value);
void cm_note_test(cm_parser *parser, const cm_shape *value);
void cm_note_literal_item(cm_parser *parser, const cm_shape *value);
/* Around the first argument of a call. */
void cm_note_call(cm_parser *parser, const cm_shape *callee);
void cm_note_first_argument(cm_parser *parser, const cm_shape *callee, const cm_shape *argument);
cm_shape cm_shape_of_call(const cm_shape *callee);
bool cm_may_hold_mistake(const cm_parser *parser);

#endif
