#include "provenance.h"

#include "base/hash.h"
#include "base/table.h"
#include "json/json_strings.h"
#include "ledger/tokens.h"

/* A slot has 16 bytes, and a table that has just grown is a quarter full. */
#define BYTES_PER_ENTRY 64

struct cm_provenance {
  const cm_allocator *allocator;
  cm_text program;
  size_t room; /* in entries */
  bool has_lost_stand_in;
  cm_pool pool;
  cm_table real_strings;
  cm_table real_words;
  cm_table stand_in_words;
};

static bool has(const cm_table *table, uint64_t hash) { return cm_table_get(table, hash) != NULL; }

/* False if it does not fit. */
static bool add(cm_provenance *provenance, cm_table *table, uint64_t hash) {
  if (has(table, hash)) return true;
  if (provenance->room == 0) return false;
  provenance->room--;
  return cm_table_put(table, hash, provenance);
}

static bool add_words(cm_provenance *provenance, cm_table *table, cm_text text) {
  for (cm_token token; cm_take_token(&text, true, &token);) {
    if (!add(provenance, table, cm_hash_folded(token.text))) return false;
  }
  return true;
}

cm_provenance *cm_provenance_new(const cm_allocator *allocator, size_t max_bytes, cm_text program) {
  cm_provenance *provenance = cm_allocate(allocator, sizeof *provenance);
  if (provenance == NULL) return NULL;
  const cm_table empty = {.pool = &provenance->pool};
  *provenance = (cm_provenance){.allocator = allocator,
                                .program = program,
                                .room = max_bytes / BYTES_PER_ENTRY,
                                .real_strings = empty,
                                .real_words = empty,
                                .stand_in_words = empty};
  cm_pool_init(&provenance->pool, allocator);
  add_words(provenance, &provenance->real_words, program);
  return provenance;
}

void cm_provenance_free(cm_provenance *provenance) {
  if (provenance == NULL) return;
  cm_table_clear(&provenance->real_strings);
  cm_table_clear(&provenance->real_words);
  cm_table_clear(&provenance->stand_in_words);
  cm_release(provenance->allocator, provenance);
}

static bool add_string(void *context, cm_text pointer, cm_text string, bool is_key) {
  (void)pointer, (void)is_key;
  cm_provenance *provenance = context;
  return add(provenance, &provenance->real_strings, cm_hash_text(string));
}

void cm_provenance_add_real(cm_provenance *provenance, cm_text json) {
  cm_json_visit_strings(json, provenance->allocator, add_string, provenance);
  add_words(provenance, &provenance->real_words, json);
}

void cm_provenance_add_stand_in(cm_provenance *provenance, cm_text text) {
  provenance->has_lost_stand_in |= !add_words(provenance, &provenance->stand_in_words, text);
}

static bool is_literal(cm_text program, cm_text string) {
  for (size_t at = 0; at + string.length + 1 < program.length; at++) {
    const char quote = program.data[at];
    if ((quote == '\'' || quote == '"' || quote == '`') && program.data[at + string.length + 1] == quote &&
        cm_text_equal((cm_text){program.data + at + 1, string.length}, string))
      return true;
  }
  return false;
}

/* A key is written without quotes, so a program's own `id` cannot be told from a stand-in's. */
static bool is_made_of_real_words(const cm_provenance *provenance, cm_text string, bool is_key) {
  bool has_substance = !cm_text_is_ascii(string);
  const bool is_cut_at_brace =
      cm_text_contains(string, cm_text_of("{")) != cm_text_contains(string, cm_text_of("}"));
  if (provenance->has_lost_stand_in || is_cut_at_brace) return false;
  for (cm_token token; cm_take_token(&string, true, &token); has_substance = true) {
    /* No change to a stand-in gives a UUID, a time or its zone. */
    if (token.kind != CM_TOKEN_WORD || cm_text_equal(token.text, cm_text_of("Z"))) continue;
    const uint64_t word = cm_hash_folded(token.text);
    if (!has(&provenance->real_words, word) || (!is_key && has(&provenance->stand_in_words, word)))
      return false;
  }
  return has_substance;
}

static bool is_real(void *context, cm_text pointer, cm_text string, bool is_key) {
  (void)pointer;
  const cm_provenance *provenance = context;
  return string.length == 0 || has(&provenance->real_strings, cm_hash_text(string)) ||
         is_made_of_real_words(provenance, string, is_key) || is_literal(provenance->program, string);
}

bool cm_provenance_is_real(const cm_provenance *provenance, cm_text json) {
  return cm_json_visit_strings(json, provenance->allocator, is_real, (void *)provenance);
}
