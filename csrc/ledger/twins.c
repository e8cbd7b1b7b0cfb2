#include "twins.h"

#include <cJSON.h>
#include <string.h>

#include "base/ascii.h"
#include "base/hash.h"
#include "ties.h"

/* Of a run's replies. This bounds the time that they take. */
#define MAX_READ_BYTES ((size_t)4 << 20)
#define MAX_DEPTH 64
#define MAX_NAMES_OF_OBJECT 32
#define MAX_MEMBERS_OF_VALUE 8

enum { SHELF_REPLY = 1, SHELF_MEMBER, SHELF_VALUE };

/* What all members of one name have in common. */
typedef struct member {
  cm_role role;
  bool is_known;
  cm_id_name id;
} member;

/* A value that an object of a reply holds. */
typedef struct name {
  uint64_t value;
  uint64_t look; /* equal for the ids of one series */
  const member *member;
  const struct name *beside;    /* the object's next, in a ring */
  const struct name *elsewhere; /* the same value, in another member */
} name;

static const member *member_of(cm_twins *twins, cm_text key) {
  member *found =
      cm_table_ensure(&twins->table, cm_hash_pair(SHELF_MEMBER, cm_hash_text(key)), sizeof *found);
  if (found != NULL && !found->is_known)
    *found = (member){cm_role_of_name(key, CM_ROLE_OTHER), true, cm_read_id_name(key)};
  return found;
}

static const name *find(const cm_twins *twins, uint64_t value) {
  return cm_table_get(&twins->table, cm_hash_pair(SHELF_VALUE, value));
}

static bool is_in_member(const name *held, const member *wanted) {
  while (held != NULL && held->member != wanted) held = held->elsewhere;
  return held != NULL;
}

static void file(cm_twins *twins, name *held) {
  const name *first = find(twins, held->value);
  size_t count = 0;
  for (const name *each = first; each != NULL; each = each->elsewhere) count++;
  if (count == MAX_MEMBERS_OF_VALUE || is_in_member(first, held->member)) return;
  held->elsewhere = first;
  cm_table_put(&twins->table, cm_hash_pair(SHELF_VALUE, held->value), held);
}

/* Its form, and a prefix such as `ord_`. */
static uint64_t look_of(const cm_field *field) {
  const char *text = cJSON_IsString(field->leaf) ? field->leaf->valuestring : "";
  size_t letters = 0;
  while (cm_is_letter(text[letters])) letters++;
  const bool has_prefix = field->form == CM_FORM_OTHER && (text[letters] == '_' || text[letters] == '-');
  return cm_hash_pair(field->form, has_prefix ? cm_hash_folded((cm_text){text, letters}) : 0);
}

static void note_object(cm_twins *twins, const cm_finder *finder, const cm_json *object) {
  name found[MAX_NAMES_OF_OBJECT];
  size_t count = 0;
  for (const cm_json *leaf = object->child; leaf != NULL && count < MAX_NAMES_OF_OBJECT; leaf = leaf->next) {
    if (!cJSON_IsString(leaf) && !cJSON_IsNumber(leaf)) continue;
    const member *holder = member_of(twins, cm_text_of(leaf->string));
    cm_field field;
    if (holder != NULL && holder->role >= CM_ROLE_OTHER &&
        cm_field_of_leaf(finder, leaf, holder->role, &field) && cm_field_is_name(&field))
      found[count++] = (name){.value = field.value, .look = look_of(&field), .member = holder};
  }
  name *kept = count > 0 ? cm_pool_take(twins->table.pool, count, sizeof *kept) : NULL;
  for (size_t at = 0; kept != NULL && at < count; at++) {
    kept[at] = found[at];
    kept[at].beside = &kept[(at + 1) % count];
    file(twins, &kept[at]);
  }
}

/* The parser has bounded the depth. NOLINTNEXTLINE(misc-no-recursion) */
static void note_value(cm_twins *twins, const cm_finder *finder, const cm_json *value) {
  if (cJSON_IsObject(value)) note_object(twins, finder, value);
  for (const cm_json *child = value->child; child != NULL; child = child->next)
    note_value(twins, finder, child);
}

void cm_twins_note_reply(cm_twins *twins, const cm_finder *finder, cm_text reply) {
  if (reply.length == 0 || reply.length > MAX_READ_BYTES - twins->read_bytes) return;
  const uint64_t place = cm_hash_pair(SHELF_REPLY, cm_hash_text(reply));
  if (cm_table_get(&twins->table, place) != NULL) return;
  cm_table_put(&twins->table, place, twins);
  twins->read_bytes += reply.length;
  cm_pool *pool = twins->table.pool;
  cm_pool scratch;
  cm_pool_init(&scratch, pool->arena.allocator);
  cm_buffer problem = {.allocator = pool->arena.allocator};
  const cm_json *parsed = NULL;
  const cm_status status = cm_json_parse(reply, MAX_DEPTH, &scratch.arena, &parsed, &problem);
  pool->failed |= status == CM_NOMEM;
  if (status == CM_OK) note_value(twins, finder, parsed);
  cm_buffer_clear(&problem);
  cm_arena_clear(&scratch.arena);
}

/* Where the tool's earlier writes have this argument, only a value that they have there counts. */
static bool is_written(const cm_book *book, const cm_tool_facts *tool, const cm_field *field) {
  if (cm_table_get(book, cm_place(CM_SHELF_PATH, tool->hash, field->path)) != NULL)
    return cm_book_count(book, cm_place_of_field(tool, field)) > 0;
  cm_walk walk = cm_ties_walk(book, field, 1);
  return cm_walk_next(&walk) != NULL;
}

/* Then they may be two things of one sort. */
static bool share_a_member(const name *one, const name *other) {
  while (one != NULL && !is_in_member(other, one->member)) one = one->elsewhere;
  return one != NULL;
}

/* As `id` and `orderNumber` are, but not `id` and `orderId`, of which one refers to another thing. */
static bool are_own_ids(const member *one, const member *other) {
  if (one->id.kind == 0 || other->id.kind == 0 || one->id.kind == other->id.kind) return false;
  if (one->id.subject == other->id.subject) return true;
  return (one->id.subject == 0 && other->role == CM_ROLE_ITEM) ||
         (other->id.subject == 0 && one->role == CM_ROLE_ITEM);
}

static bool has_look_alike(const name *held) {
  const name *other = held->beside;
  while (other->look != held->look) other = other->beside;
  return other != held;
}

/* Small numbers meet by chance, and an object also holds the ids of other things. A wrong twin would stop the
 * next item of a batch. */
static bool may_be_twin(const name *held, const name *twin) {
  const cm_id_name *id = &twin->member->id;
  if (held->look == twin->look) return are_own_ids(held->member, twin->member);
  /* Without an id, the object may be a table of several things. */
  if (id->kind == 0 && held->member->id.kind == 0) return false;
  return (id->kind != 0 && id->subject == 0) || !has_look_alike(twin);
}

static const name *find_twin(const cm_twins *twins, const cm_book *book, const cm_entry *write,
                             cm_field field) {
  const name *first = cm_field_is_name(&field) ? find(twins, field.value) : NULL;
  if (first == NULL || is_written(book, write->tool, &field)) return NULL;
  for (const name *held = first; held != NULL; held = held->elsewhere) {
    for (const name *twin = held->beside; twin != held; twin = twin->beside) {
      field.value = twin->value;
      if (is_written(book, write->tool, &field) && may_be_twin(held, twin) &&
          cm_fields_find_value(&write->fields, twin->value) == NULL &&
          !share_a_member(first, find(twins, twin->value)))
        return twin;
    }
  }
  return NULL;
}

bool cm_twins_swap(const cm_twins *twins, const cm_book *book, cm_entry *write, cm_pool *pool) {
  const cm_fields fields = write->fields;
  cm_field *swapped = NULL;
  for (size_t at = 0; at < fields.count; at++) {
    const name *twin = find_twin(twins, book, write, fields.of[at]);
    if (twin == NULL) continue;
    if (swapped == NULL) {
      swapped = cm_pool_take(pool, fields.count, sizeof *swapped);
      if (swapped == NULL) return false;
      memcpy(swapped, fields.of, fields.count * sizeof *swapped);
    }
    swapped[at].value = twin->value;
  }
  if (swapped == NULL) return false;
  write->fields = cm_fields_sort(swapped, fields.count);
  write->items = cm_fields_items(&write->fields);
  return true;
}
