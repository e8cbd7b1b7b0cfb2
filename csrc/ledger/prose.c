#include "prose.h"

#include "base/ascii.h"
#include "base/hash.h"

#define MAX_HOLDERS_OF_RARE_WORD 2

typedef struct word {
  uint64_t hash;
  bool has_digit;
} word;

typedef struct words {
  word of[CM_MAX_PROSE_WORDS];
  size_t count;
  uint64_t hash;
  bool has_digit;
  bool is_title;
} words;

/* The texts of one business. Most have one, whose words are never counted. */
typedef struct series {
  cm_entry *first;
  uint32_t texts;
} series;

static void add_words(words *all, const cm_finder *finder, cm_text text) {
  for (cm_token token; all->count < CM_MAX_PROSE_WORDS && cm_take_token(&text, false, &token);) {
    const cm_generated *generated = cm_finder_get(finder, token.text);
    if (generated != NULL && generated->certainty >= CM_LIKELY_GENERATED) continue;
    word *each = &all->of[all->count++];
    *each = (word){.hash = cm_hash_folded(token.text)};
    for (size_t at = 0; at < token.text.length; at++) each->has_digit |= cm_is_digit(token.text.data[at]);
    all->has_digit |= each->has_digit;
    all->hash = cm_hash_pair(all->hash, each->hash);
  }
}

static void read_words(words *all, const cm_finder *finder, const cm_entry *entry) {
  all->count = all->hash = 0;
  all->has_digit = all->is_title = false;
  for (size_t at = 0; at < entry->fields.count; at++) {
    const cm_field *field = &entry->fields.of[at];
    if (field->role != CM_ROLE_PROSE) continue;
    all->is_title |= field->is_title;
    add_words(all, finder, field->text);
  }
}

static bool is_among(const words *all, size_t count, uint64_t hash) {
  for (size_t at = 0; at < count; at++) {
    if (all->of[at].hash == hash) return true;
  }
  return false;
}

static uint32_t holders_of(const cm_book *book, uint64_t business, uint64_t hash) {
  return cm_book_count(book, cm_place(CM_SHELF_WORD_COUNT, business, hash));
}

static void file_words(cm_book *book, const cm_finder *finder, series *texts, cm_entry *entry) {
  words all;
  read_words(&all, finder, entry);
  const bool is_new = cm_book_raise(book, cm_place(CM_SHELF_DISTINCT, entry->business + 1, all.hash)) == 1;
  texts->texts += is_new;
  for (size_t at = 0; at < all.count; at++) {
    const uint64_t hash = all.of[at].hash;
    if (is_among(&all, at, hash)) continue;
    if (is_new) cm_book_raise(book, cm_place(CM_SHELF_WORD_COUNT, entry->business, hash));
    if (holders_of(book, entry->business, hash) <= MAX_HOLDERS_OF_RARE_WORD)
      cm_book_file(book, cm_place(CM_SHELF_WORD, entry->business, hash), entry);
  }
}

void cm_prose_file(cm_book *book, const cm_finder *finder, cm_entry *entry) {
  bool has_prose = false;
  for (size_t at = 0; at < entry->fields.count; at++) has_prose |= entry->fields.of[at].role == CM_ROLE_PROSE;
  if (!has_prose || !cm_entry_may_stand(entry)) return;
  series *texts = cm_table_ensure(book, cm_place(CM_SHELF_PROSE, entry->business, 0), sizeof *texts);
  if (texts == NULL) return;
  if (texts->first == NULL) {
    texts->first = entry;
    return;
  }
  if (texts->texts == 0) file_words(book, finder, texts, texts->first);
  file_words(book, finder, texts, entry);
}

static uint32_t texts_of(const cm_book *book, uint64_t business) {
  const series *texts = cm_table_get(book, cm_place(CM_SHELF_PROSE, business, 0));
  return texts != NULL ? texts->texts : 0;
}

size_t cm_prose_places(const cm_book *book, const cm_finder *finder, const cm_entry *write, uint64_t business,
                       uint64_t places[CM_MAX_PROSE_WORDS]) {
  if (texts_of(book, business) < 2) return 0;
  words all;
  read_words(&all, finder, write);
  size_t count = 0;
  for (size_t at = 0; at < all.count; at++) {
    const uint32_t holders = holders_of(book, business, all.of[at].hash);
    if (holders > 0 && holders <= MAX_HOLDERS_OF_RARE_WORD)
      places[count++] = cm_place(CM_SHELF_WORD, business, all.of[at].hash);
  }
  return count;
}

/* How a text stands to an earlier one. The template is the words that all earlier texts have, and a text's
 * filling is the rest. */
typedef struct overlap {
  size_t template_words, template_kept;
  size_t filling_words, filling_kept;
  bool filling_has_digit;
  bool keeps_telling_word;
  bool keeps_unique_word_in_place;
} overlap;

static overlap measure(const cm_book *book, uint64_t business, const words *now, const words *before) {
  const uint32_t texts = texts_of(book, business);
  overlap result = {0};
  for (size_t at = 0; at < before->count; at++) {
    const word *each = &before->of[at];
    const uint32_t holders = holders_of(book, business, each->hash);
    const bool is_kept = is_among(now, now->count, each->hash);
    if (holders == texts) {
      result.template_words++;
      result.template_kept += is_kept;
      continue;
    }
    result.filling_words++;
    result.filling_kept += is_kept;
    result.filling_has_digit |= each->has_digit;
    result.keeps_telling_word |= is_kept && (holders == 1 || each->has_digit);
    result.keeps_unique_word_in_place |= holders == 1 && at < now->count && now->of[at].hash == each->hash;
  }
  return result;
}

bool cm_prose_tells_apart(const cm_book *book, const cm_finder *finder, const cm_entry *write,
                          const cm_entry *earlier) {
  if (texts_of(book, earlier->business) < 2) return false;
  words now, before;
  read_words(&now, finder, write);
  read_words(&before, finder, earlier);
  const overlap found = measure(book, earlier->business, &now, &before);
  const bool keeps_template = found.template_words > 0 && found.template_kept == found.template_words;
  if (now.count == 0 || found.filling_kept == found.filling_words) return false;
  if (keeps_template && now.count == before.count) return !found.keeps_unique_word_in_place;
  if (found.template_words == 0 && before.is_title) return found.filling_kept * 2 <= found.filling_words;
  if (found.keeps_telling_word) return false;
  return keeps_template || (found.filling_has_digit && now.has_digit);
}
