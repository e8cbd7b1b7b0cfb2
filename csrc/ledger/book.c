#include "book.h"

#include "base/hash.h"

/* Of writes that differ only in what was generated, those further on than this are not found. They are then
 * alike. */
#define MAX_CANDIDATES 64

typedef struct cm_link {
  cm_entry *entry;
  struct cm_link *next;
} cm_link;

uint64_t cm_place(cm_shelf shelf, uint64_t first, uint64_t second) {
  return cm_hash_pair(cm_hash_pair(shelf, first), second);
}

uint64_t cm_place_of_field(const cm_tool_facts *tool, const cm_field *field) {
  return cm_place(CM_SHELF_VALUE_AT_PATH, cm_hash_pair(tool->hash, field->path), field->value);
}

void cm_book_file(cm_book *book, uint64_t place, cm_entry *entry) {
  cm_entry_list *list = cm_table_ensure(book, place, sizeof *list);
  cm_link *link = cm_pool_take(book->pool, 1, sizeof *link);
  if (list == NULL || link == NULL) return;
  link->entry = entry;
  *(list->end != NULL ? list->end : &list->first) = link;
  list->end = &link->next;
  list->count++;
}

uint32_t cm_book_raise(cm_book *book, uint64_t place) {
  uint32_t *count = cm_table_ensure(book, place, sizeof *count);
  return count != NULL ? ++*count : 0;
}

void cm_book_raise_to(cm_book *book, uint64_t place, uint32_t least) {
  uint32_t *count = cm_table_ensure(book, place, sizeof *count);
  if (count != NULL && *count < least) *count = least;
}

uint32_t cm_book_count(const cm_book *book, uint64_t place) {
  const uint32_t *count = cm_table_get(book, place);
  return count != NULL ? *count : 0;
}

cm_walk cm_book_walk(const cm_book *book, uint64_t place, uint32_t budget) {
  cm_entry_list *list = cm_table_get(book, place);
  return (cm_walk){list, list != NULL ? &list->first : NULL, list != NULL ? budget : 0, false};
}

cm_entry *cm_walk_next(cm_walk *walk) {
  while (walk->budget > 0 && *walk->at != NULL) {
    cm_link *link = *walk->at;
    if (!link->entry->is_matched && !(walk->skips_accounted && link->entry->is_accounted_for)) {
      walk->at = &link->next;
      walk->budget--;
      return link->entry;
    }
    *walk->at = link->next;
    if (link->next == NULL) walk->list->end = walk->at;
  }
  return NULL;
}

bool cm_entry_may_stand(const cm_entry *entry) {
  return entry->write.state == CM_WRITE_DONE || entry->write.state == CM_WRITE_UNKNOWN;
}

bool cm_entries_share_run(const cm_entry *one, const cm_entry *other) {
  return cm_text_equal(one->write.run_id, other->write.run_id);
}

bool cm_entry_is_taken_back(const cm_entry *entry) {
  return entry->write.state == CM_WRITE_DONE && entry->taken_back_by != NULL;
}

static uint64_t place_of_blank(const cm_key *key, size_t at, uint64_t rank) {
  return cm_place(CM_SHELF_BLANK, cm_hash_pair(key->outline_hash + at, key->blanks[at].value), rank);
}

static uint64_t place_of_identity(const cm_entry *entry, uint64_t rank) {
  return cm_place(CM_SHELF_IDENTITY, cm_hash_pair(entry->key.tool, cm_hash_text(entry->write.identity)),
                  rank);
}

void cm_book_file_same(cm_book *book, uint64_t rank, cm_entry *entry) {
  const cm_key *key = &entry->key;
  cm_book_file(book, cm_place(CM_SHELF_EXACT, key->exact_hash, rank), entry);
  if (entry->write.identity.length > 0) cm_book_file(book, place_of_identity(entry, rank), entry);
  bool has_generated = false;
  for (size_t at = 0; at < key->blank_count; at++) has_generated |= key->blanks[at].generated != NULL;
  if (!has_generated) return;
  cm_book_file(book, cm_place(CM_SHELF_OUTLINE, key->outline_hash, rank), entry);
  for (size_t at = 0; at < key->blank_count; at++) cm_book_file(book, place_of_blank(key, at, rank), entry);
}

/* The shortest list that holds all which can be the same. */
static cm_walk walk_candidates(const cm_book *book, const cm_key *key, uint64_t rank) {
  cm_walk shortest = cm_book_walk(book, cm_place(CM_SHELF_OUTLINE, key->outline_hash, rank), MAX_CANDIDATES);
  for (size_t at = 0; at < key->blank_count && shortest.list != NULL; at++) {
    if (cm_blank_is_free(&key->blanks[at], key->tool)) continue;
    const cm_walk walk = cm_book_walk(book, place_of_blank(key, at, rank), MAX_CANDIDATES);
    if (walk.list == NULL || walk.list->count < shortest.list->count) shortest = walk;
  }
  return shortest;
}

cm_entry *cm_book_find_same(const cm_book *book, uint64_t first_rank, uint64_t last_rank,
                            const cm_entry *write) {
  const cm_key *key = &write->key;
  cm_entry *entry = NULL;
  for (uint64_t rank = first_rank; rank <= last_rank; rank++) {
    cm_walk walk = cm_book_walk(book, cm_place(CM_SHELF_EXACT, key->exact_hash, rank), MAX_CANDIDATES);
    while ((entry = cm_walk_next(&walk)) != NULL) {
      if (cm_key_is_exactly(key, &entry->key)) return entry;
    }
  }
  for (uint64_t rank = first_rank; rank <= last_rank; rank++) {
    cm_walk walk = cm_book_walk(book, place_of_identity(write, rank), MAX_CANDIDATES);
    while ((entry = cm_walk_next(&walk)) != NULL) {
      if (entry->tool == write->tool && cm_text_equal(entry->write.identity, write->write.identity))
        return entry;
    }
    walk = walk_candidates(book, key, rank);
    while ((entry = cm_walk_next(&walk)) != NULL) {
      if (cm_key_is_same(key, &entry->key) && !cm_identities_differ(write, entry)) return entry;
    }
  }
  return NULL;
}

/* An identity that is made from a generated id differs in every run, and so says nothing. */
bool cm_identities_differ(const cm_entry *write, const cm_entry *other) {
  if (write->write.identity.length == 0 || other->write.identity.length == 0) return false;
  for (size_t at = 0; at < write->key.blank_count; at++) {
    const cm_blank *blank = &write->key.blanks[at];
    if (blank->generated != NULL && cm_text_contains(write->write.identity, blank->token.text)) return false;
  }
  return !cm_text_equal(write->write.identity, other->write.identity);
}
