#include "alike.h"

#include "base/hash.h"
#include "prose.h"

/* A value that more writes hold tells none apart. */
#define MAX_HOLDERS 32
#define MAX_HOLDERS_OF_WIDE_WRITE 2
#define MAX_NEXT_IN_ORDER 4
#define WIDE_WRITE_FIELDS 64
#define MIN_GROWING_TEXT_BYTES 4
/* Fewer may all differ by chance, although amounts recur. */
#define MIN_TELLING_AMOUNTS 6

typedef struct path_facts {
  uint32_t holders;
  uint32_t values;
  unsigned forms;
} path_facts;

static const path_facts *facts_of(const cm_book *book, const cm_tool_facts *tool, const cm_field *field) {
  return cm_table_get(book, cm_place(CM_SHELF_PATH, tool->hash, field->path));
}

static bool varies(const path_facts *path, const cm_tool_facts *tool) {
  return path->values > 1 && path->holders < (uint64_t)path->values * tool->distinct;
}

/* A mended write leaves a value twice, so nearly all is enough. */
static bool tells_apart(const path_facts *path) {
  return (uint64_t)path->values * 4 >= (uint64_t)path->holders * 3;
}

void cm_alike_learn(cm_book *book, const cm_entry *entry) {
  cm_tool_facts *tool = entry->tool;
  if (cm_book_raise(book, cm_place(CM_SHELF_DISTINCT, tool->hash, entry->fields.hash)) != 1) return;
  if (++tool->distinct <= 2) tool->identifying_role = tool->distinct == 1 ? CM_ROLE_OTHER : CM_ROLE_CATEGORY;
  for (size_t at = 0; at < entry->fields.count; at++) {
    const cm_field *field = &entry->fields.of[at];
    path_facts *path = cm_table_ensure(book, cm_place(CM_SHELF_PATH, tool->hash, field->path), sizeof *path);
    if (path == NULL) return;
    path->holders++;
    path->values += cm_book_raise(book, cm_place_of_field(tool, field)) == 1;
    path->forms |= field->form;
  }
  for (size_t at = 0; at < entry->fields.count; at++) {
    const cm_field *field = &entry->fields.of[at];
    if (cm_field_is_name(field) && varies(facts_of(book, tool, field), tool))
      tool->identifying_role = CM_ROLE_OTHER;
  }
}

bool cm_field_identifies(const cm_book *book, const cm_tool_facts *tool, const cm_field *field) {
  if (field->role < tool->identifying_role) return false;
  const path_facts *path = facts_of(book, tool, field);
  return path != NULL && (tool->distinct == 1 || varies(path, tool));
}

bool cm_field_tells_apart(const cm_book *book, const cm_tool_facts *tool, const cm_field *field) {
  const path_facts *path = facts_of(book, tool, field);
  return path == NULL || tells_apart(path);
}

/* Equal for writes of a tool in which no identifying argument differs. */
static uint64_t business_of(const cm_book *book, const cm_entry *entry) {
  uint64_t sum = entry->tool->hash;
  for (size_t at = 0; at < entry->fields.count; at++) {
    const cm_field *field = &entry->fields.of[at];
    if (cm_field_identifies(book, entry->tool, field)) sum += cm_hash_pair(field->path, field->value);
  }
  return sum;
}

void cm_alike_file(cm_book *book, const cm_finder *finder, cm_entry *entry) {
  const uint64_t tool = entry->tool->hash;
  entry->business = business_of(book, entry);
  if (entry->tool->first_standing == NULL) entry->tool->first_standing = entry;
  entry->tool->last_standing = entry;
  cm_book_file(book, cm_place(CM_SHELF_TOOL, tool, 0), entry);
  cm_book_file(book, cm_place(CM_SHELF_BUSINESS, entry->business, 0), entry);
  for (size_t at = 0; at < entry->fields.count; at++) {
    const cm_field *field = &entry->fields.of[at];
    if (field->is_title || cm_field_identifies(book, entry->tool, field))
      cm_book_file(book, cm_place(CM_SHELF_VALUE_OF_TOOL, tool, field->value), entry);
  }
  if (entry->write.is_cut) cm_book_file(book, cm_place(CM_SHELF_CUT, tool, 0), entry);
  cm_prose_file(book, finder, entry);
}

static cm_role higher(cm_role a, cm_role b) { return a > b ? a : b; }

/* As when a mend makes `pay-7-v2` of `pay-7`. */
static bool is_respelt(const cm_field *now, const cm_field *before) {
  return cm_field_is_name(before) && before->number != 0 && now->number != 0 &&
         (cm_text_extends(now->text, before->text) || cm_text_extends(before->text, now->text));
}

static bool is_alike(const cm_alike_search *search, const cm_entry *earlier) {
  const cm_fields *fields = &search->write->fields;
  const cm_tool_facts *tool = earlier->tool;
  if (search->may_be_respelt &&
      (cm_fields_embed_name(fields, &earlier->fields) || cm_fields_embed_name(&earlier->fields, fields)))
    return true;
  cm_role differing = CM_ROLE_NOISE, shared = CM_ROLE_NOISE;
  bool has_identifying = false, shares_identifying = false, shares_quantity = false, differs_in_data = false;
  bool shares_title = false;
  for (size_t at = 0; at < earlier->fields.count; at++) {
    const cm_field *field = &earlier->fields.of[at];
    const path_facts *path = facts_of(search->book, tool, field);
    const cm_field *now = cm_fields_at(fields, field->path);
    const bool has_path = now != NULL;
    /* A mend may have moved the value. */
    const bool is_shared =
        has_path ? cm_fields_have(fields, field) || (search->may_be_respelt && is_respelt(now, field))
                 : cm_fields_find_value(fields, field->value) != NULL;
    const bool is_telling = is_shared && path != NULL && tells_apart(path);
    shares_quantity |= is_telling && field->role == CM_ROLE_QUANTITY && path->values == path->holders &&
                       path->values >= MIN_TELLING_AMOUNTS;
    shares_title |= is_telling && field->is_title && path->values > 1;
    if (!cm_field_identifies(search->book, tool, field)) continue;
    has_identifying = true;
    shares_identifying |= is_shared;
    if (is_telling) shared = higher(shared, field->role);
    if (!has_path || is_shared || field->is_per_try) continue;
    differing = higher(differing, field->role);
    differs_in_data |= !cm_have_same_digits(now->text, field->text) &&
                       cm_finder_origin_of(search->finder, now->number) != CM_CALCULATED;
  }
  /* Under names that say nothing, "Ann Lee" may be the payee, and the number that differs the amount. */
  if (shares_title && differing == CM_ROLE_OTHER) return true;
  if (differing != CM_ROLE_NOISE)
    return shared >= differing || (shared != CM_ROLE_NOISE && (shares_quantity || !differs_in_data));
  if (has_identifying && !shares_identifying) return false;
  return !cm_prose_tells_apart(search->book, search->finder, search->write, earlier);
}

/* A mend may change a name that was constant. Between two jobs, that name is what tells them apart. */
static bool is_of_other_job(const cm_entry *write, const cm_entry *earlier) {
  for (size_t at = 0; at < earlier->fields.count && earlier->write.is_concurrent; at++) {
    const cm_field *field = &earlier->fields.of[at];
    if (cm_field_is_name(field) && cm_fields_at(&write->fields, field->path) != NULL &&
        !cm_fields_have(&write->fields, field))
      return true;
  }
  return false;
}

static bool is_candidate(const cm_alike_search *search, const cm_entry *earlier) {
  if (is_of_other_job(search->write, earlier)) return false;
  return !cm_identities_differ(search->write, earlier) &&
         search->filter.counts(search->filter.context, earlier);
}

static cm_entry *search_list(const cm_alike_search *search, uint64_t place, uint32_t budget) {
  cm_walk walk = cm_book_walk(search->book, place, budget);
  walk.skips_accounted = true;
  cm_entry *earlier = NULL;
  while ((earlier = cm_walk_next(&walk)) != NULL) {
    if (earlier->visit == search->visit) continue;
    earlier->visit = search->visit;
    if (is_candidate(search, earlier) && is_alike(search, earlier)) break;
  }
  return earlier;
}

/* The earlier writes went by number, say, and this one goes by address or by nothing that they had. Then
 * nothing shows which it is. */
static bool is_named_another_way(const cm_book *book, const cm_entry *write) {
  const cm_tool_facts *tool = write->tool;
  bool is_named = false, is_same_sort = false;
  for (size_t at = 0; at < write->key.blank_count; at++)
    is_same_sort |= facts_of(book, tool, &(cm_field){.path = write->key.blanks[at].path}) != NULL;
  for (size_t at = 0; at < write->fields.count; at++) {
    const cm_field *field = &write->fields.of[at];
    if (field->is_in_prose) return false;
    is_same_sort |= facts_of(book, tool, field) != NULL;
    if (!cm_field_identifies(book, tool, field)) continue;
    if ((facts_of(book, tool, field)->forms & field->form) != 0) return false;
    is_named = true;
  }
  return is_named || (is_same_sort && cm_table_get(book, cm_place(CM_SHELF_BUSINESS, tool->hash, 0)) == NULL);
}

static cm_entry *find_any(const cm_alike_search *search, cm_shelf shelf) {
  cm_walk walk = cm_book_walk(search->book, cm_place(shelf, search->write->tool->hash, 0), MAX_HOLDERS);
  walk.skips_accounted = true;
  cm_entry *earlier = NULL;
  while ((earlier = cm_walk_next(&walk)) != NULL) {
    if (is_candidate(search, earlier)) break;
  }
  return earlier;
}

/* The program has read what the tool's last write left, and no longer what its first did, and has made this
 * value from that. */
static bool builds_on(const cm_finder *finder, const cm_field *now, const cm_entry *last) {
  const cm_field *before = cm_fields_at(&last->fields, now->path);
  if (before == NULL) return false;
  if (now->form != CM_FORM_DIGITS) {
    return before->text.length >= MIN_GROWING_TEXT_BYTES && now->text.length > before->text.length + 1 &&
           cm_text_starts_with(now->text, before->text);
  }
  /* One write shows nothing of what this number is. It may be a reading that has changed since. */
  if (last->tool->distinct == 1 && last->fields.count == 1 && now->role == CM_ROLE_OTHER &&
      cm_finder_origin_of(finder, before->number) == CM_CALCULATED &&
      cm_finder_origin_of(finder, now->number) == CM_FROM_REPLY)
    return true;
  const cm_field *first = cm_fields_at(&last->tool->first_standing->fields, now->path);
  const bool sees_first =
      first != NULL && first != before && cm_finder_origin_of(finder, first->number) == CM_FROM_REPLY;
  return cm_finder_origin_of(finder, now->number) == CM_CALCULATED &&
         cm_finder_origin_of(finder, before->number) == CM_FROM_REPLY && !sees_first;
}

/* As in `set({ to: (await get()) + 10 })`, where a retry's live read has the earlier write in it. */
static cm_entry *find_built_on(const cm_alike_search *search) {
  const cm_entry *write = search->write;
  cm_entry *last = write->tool->last_standing;
  if (last == NULL || last->is_matched || last->is_accounted_for) return NULL;
  bool builds = false;
  for (size_t at = 0; at < write->fields.count; at++) {
    const cm_field *field = &write->fields.of[at];
    if (!cm_field_identifies(search->book, write->tool, field) || cm_fields_have(&last->fields, field))
      continue;
    if (!builds_on(search->finder, field, last)) return NULL;
    builds = true;
  }
  if (!builds) return NULL;
  return is_candidate(search, last) ? last : find_any(search, CM_SHELF_TOOL);
}

cm_entry *cm_alike_find(const cm_alike_search *search) {
  const cm_entry *write = search->write;
  const uint64_t tool = write->tool->hash;
  if (write->tool->distinct == 0) return NULL;
  const uint64_t business = business_of(search->book, write);
  uint64_t places[CM_MAX_PROSE_WORDS];
  const size_t place_count = cm_prose_places(search->book, search->finder, write, business, places);
  cm_entry *found = NULL;
  for (size_t at = 0; at < place_count && found == NULL; at++)
    found = search_list(search, places[at], MAX_HOLDERS_OF_WIDE_WRITE);
  if (found == NULL) found = search_list(search, cm_place(CM_SHELF_BUSINESS, business, 0), MAX_HOLDERS);

  const uint32_t budget = write->fields.count > WIDE_WRITE_FIELDS ? MAX_HOLDERS_OF_WIDE_WRITE : MAX_HOLDERS;
  for (size_t at = 0; at < write->fields.count && found == NULL; at++)
    found = search_list(search, cm_place(CM_SHELF_VALUE_OF_TOOL, tool, write->fields.of[at].value), budget);
  /* No value leads to one that is respelt, but a mend mostly keeps the order. */
  if (found == NULL) found = search_list(search, cm_place(CM_SHELF_TOOL, tool, 0), MAX_NEXT_IN_ORDER);
  if (found == NULL) found = find_built_on(search);
  if (found == NULL) found = find_any(search, CM_SHELF_CUT);
  return found == NULL && is_named_another_way(search->book, write) ? find_any(search, CM_SHELF_TOOL) : found;
}
