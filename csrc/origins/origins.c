#include "origins.h"

#include <string.h>

#include "checks/spelling.h"
#include "json/json_strings.h"
#include "pieces.h"

#define FIRST_SLOTS 1024
/* A set of sources has a bit for each. Those past the first 61 share one of the last two. */
#define LITERAL 1U
#define FIRST_SHARED_BIT 62
/* So many neighbouring pairs of words are a copied phrase, even if each word is known from elsewhere. */
#define PHRASE_PAIRS 3
#define MAX_SHOWN_POINTER_BYTES 200
#define MAX_LISTED_BYTES ((size_t)64 << 20)

/* JavaScript writes these without being told. */
static const char OWN_WORDS[] =
    "true false null January February March April June July August September October November December "
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";

typedef struct slot {
  uint64_t hash; /* 0 for an empty one */
  uint64_t sources;
} slot;

typedef struct source {
  cm_text tool;
  bool is_untrusted;
  uint64_t bit;
} source;

struct cm_origins {
  const cm_allocator *allocator;
  size_t max_slots;
  uint64_t seed;
  slot *slots;
  size_t slot_count; /* a power of two */
  size_t used;
  source *sources;
  uint32_t source_count;
  uint32_t source_capacity;
  uint64_t untrusted;
  uint64_t cut_short; /* the untrusted sources that had pieces for which there was no room */
};

static slot *find(const cm_origins *origins, uint64_t hash) {
  const size_t last = origins->slot_count - 1;
  size_t at = (size_t)(hash >> 32) & last;
  while (origins->slots[at].hash != 0 && origins->slots[at].hash != hash) at = (at + 1) & last;
  return &origins->slots[at];
}

static bool resize(cm_origins *origins, size_t count) {
  slot *slots = cm_allocate(origins->allocator, count * sizeof *slots);
  if (slots == NULL) return false;
  slot *old = origins->slots;
  const size_t old_count = origins->slot_count;
  origins->slots = memset(slots, 0, count * sizeof *slots);
  origins->slot_count = count;
  for (size_t at = 0; at < old_count; at++) {
    if (old[at].hash != 0) *find(origins, old[at].hash) = old[at];
  }
  cm_release(origins->allocator, old);
  return true;
}

static bool has_room(cm_origins *origins) {
  if (origins->used < origins->slot_count / 4 * 3) return true;
  if (2 * origins->slot_count > origins->max_slots || !resize(origins, 2 * origins->slot_count))
    origins->max_slots = origins->slot_count;
  return origins->used < origins->slot_count / 4 * 3;
}

typedef struct addition {
  cm_origins *origins;
  uint64_t bit;
  cm_trust trust;
} addition;

static void add_piece(void *context, const cm_piece *piece) {
  const addition *adding = context;
  cm_origins *origins = adding->origins;
  const bool is_roomy = has_room(origins);
  slot *place = find(origins, piece->hash);
  if (adding->trust == CM_ECHO && ((place->sources & origins->untrusted) | origins->cut_short) != 0) return;
  if (place->hash == 0 && !is_roomy) {
    origins->cut_short |= adding->bit & origins->untrusted;
    return;
  }
  origins->used += place->hash == 0;
  *place = (slot){piece->hash, place->sources | adding->bit};
}

static void add_text(cm_origins *origins, uint64_t bit, cm_trust trust, cm_text text) {
  addition adding = {origins, bit, trust};
  cm_cut_into_pieces(text, origins->seed, add_piece, &adding);
}

cm_origins *cm_origins_new(const cm_allocator *allocator, size_t max_bytes, uint64_t seed, cm_text program) {
  cm_origins *origins = cm_allocate(allocator, sizeof *origins);
  if (origins == NULL) return NULL;
  *origins = (cm_origins){.allocator = allocator, .max_slots = max_bytes / sizeof(slot), .seed = seed};
  if (!resize(origins, FIRST_SLOTS)) {
    cm_origins_free(origins);
    return NULL;
  }
  add_text(origins, LITERAL, CM_TRUSTED, cm_text_of(OWN_WORDS));
  add_text(origins, LITERAL, CM_TRUSTED, program);
  return origins;
}

void cm_origins_free(cm_origins *origins) {
  if (origins == NULL) return;
  cm_release(origins->allocator, origins->slots);
  cm_release(origins->allocator, origins->sources);
  cm_release(origins->allocator, origins);
}

/* 0 when out of memory. */
static uint64_t bit_of(cm_origins *origins, cm_text tool, bool is_untrusted) {
  const uint32_t count = origins->source_count;
  for (uint32_t at = 0; at < count; at++) {
    const source *known = &origins->sources[at];
    if (known->is_untrusted == is_untrusted && cm_text_equal(known->tool, tool)) return known->bit;
  }
  source *sources =
      cm_grow(origins->allocator, origins->sources, count, &origins->source_capacity, sizeof *sources);
  if (sources == NULL) return 0;
  const uint64_t bit =
      (uint64_t)1 << (count + 1 < FIRST_SHARED_BIT ? count + 1 : FIRST_SHARED_BIT + (unsigned)is_untrusted);
  origins->sources = sources;
  sources[origins->source_count++] = (source){tool, is_untrusted, bit};
  if (is_untrusted) origins->untrusted |= bit;
  return bit;
}

bool cm_origins_add(cm_origins *origins, cm_text tool, cm_trust trust, cm_text json) {
  const uint64_t bit = bit_of(origins, tool, trust == CM_UNTRUSTED);
  if (bit != 0) add_text(origins, bit, trust, json);
  return bit != 0;
}

/* What is known of one string. */
typedef struct inquiry {
  const cm_origins *origins;
  bool has_piece;
  uint64_t holders; /* the sources that have all of it */
  bool is_vouched;  /* each piece is in a trusted reply or in the program */
  uint64_t copied;  /* the untrusted sources that alone account for a telling part */
  size_t phrase;    /* how many pairs in a row are from those alone */
} inquiry;

static void weigh_piece(void *context, const cm_piece *piece) {
  inquiry *found = context;
  const cm_origins *origins = found->origins;
  const uint64_t sources = find(origins, piece->hash)->sources | origins->cut_short;
  const bool is_vouched = (sources & ~origins->untrusted) != 0;
  found->has_piece = true;
  /* A part of a name comes from an untrusted reply that has the whole, but a trusted one vouches only for the
   * whole: "berg@shop.example" is not "cy.berg@shop.example". */
  found->holders &= piece->kind == CM_PIECE_NAME ? sources | origins->untrusted : sources;
  found->is_vouched &= is_vouched;
  const bool is_copied = !is_vouched && sources != 0 && piece->is_telling;
  if (piece->kind == CM_PIECE_PAIR) found->phrase = is_copied ? found->phrase + 1 : 0;
  if (is_copied && (piece->kind != CM_PIECE_PAIR || found->phrase >= PHRASE_PAIRS)) found->copied |= sources;
}

static inquiry inquire(const cm_origins *origins, cm_text string) {
  inquiry found = {.origins = origins, .holders = UINT64_MAX, .is_vouched = true};
  cm_cut_into_pieces(string, origins->seed, weigh_piece, &found);
  if (!found.has_piece) found.holders = 0;
  return found;
}

typedef struct search {
  const cm_origins *origins;
  cm_buffer *out;
  size_t start; /* of what is added to `out` */
} search;

/* A builtin such as `loadValue` may be a source twice, trusted and not. */
static bool is_named_before(const cm_origins *origins, uint32_t index, uint64_t holders) {
  for (uint32_t at = 0; at < index; at++) {
    const source *other = &origins->sources[at];
    if ((other->bit & holders) && cm_text_equal(other->tool, origins->sources[index].tool)) return true;
  }
  return false;
}

static bool list_string(void *context, cm_text pointer, cm_text string, bool is_key) {
  const search *s = context;
  if (is_key) return true;
  /* A bit that trusted tools share would credit all of them with what one has said. */
  const uint64_t holders = inquire(s->origins, string).holders & ~((uint64_t)1 << FIRST_SHARED_BIT);
  cm_buffer_add_string(s->out, s->out->length > s->start ? ",\"" : "\"");
  cm_buffer_add(s->out, pointer);
  cm_buffer_add_string(s->out, "\":[");
  const size_t start = s->out->length;
  for (uint32_t at = 0; at < s->origins->source_count; at++) {
    if ((s->origins->sources[at].bit & holders) == 0 || is_named_before(s->origins, at, holders)) continue;
    if (s->out->length > start) cm_buffer_add_string(s->out, ",");
    cm_buffer_add_quoted(s->out, s->origins->sources[at].tool);
  }
  cm_buffer_add_string(s->out, "]");
  /* Long keys above many strings would make the pointers far larger than the arguments. */
  s->out->failed |= s->out->length > MAX_LISTED_BYTES;
  return !s->out->failed;
}

void cm_origins_list(const cm_origins *origins, cm_text arguments, cm_buffer *out) {
  cm_buffer_add_string(out, "{");
  search s = {origins, out, out->length};
  out->failed |= !cm_json_visit_strings(arguments, origins->allocator, list_string, &s);
  cm_buffer_add_string(out, "}");
}

static bool judge_string(void *context, cm_text pointer, cm_text string, bool is_key) {
  const search *s = context;
  const inquiry found = inquire(s->origins, string);
  const uint64_t culprits = found.copied | (found.is_vouched ? 0 : found.holders & s->origins->untrusted);
  const source *culprit = s->origins->sources;
  if (culprits == 0) return true;
  while ((culprit->bit & culprits) == 0) culprit++;
  cm_buffer_add_string(s->out, is_key ? "the key " : pointer.length == 0 ? "its input" : "");
  cm_buffer_add(s->out, cm_text_prefix(pointer, MAX_SHOWN_POINTER_BYTES));
  cm_buffer_add_string(s->out, " has text from ");
  cm_buffer_add(s->out, culprit->tool);
  return false;
}

bool cm_origins_find_untrusted(const cm_origins *origins, cm_text arguments, cm_buffer *out) {
  search s = {origins, out, out->length};
  if (origins->untrusted == 0 || cm_json_visit_strings(arguments, origins->allocator, judge_string, &s))
    return false;
  out->failed |= out->length == s.start;
  return true;
}

static bool note_key(void *context, cm_text pointer, cm_text key, bool is_key) {
  static const char *const IDENTITIES[] = {"id", "uuid", "name", NULL};
  static const char *const QUERIES[] = {"query", "q",       "search", "term", "filter",
                                        "input", "request", "params", "args", NULL};
  (void)pointer;
  bool *has_identity = context;
  if (!is_key) return true;
  *has_identity |= cm_key_has_any(key, IDENTITIES);
  return !cm_key_has_any(key, QUERIES);
}

bool cm_is_found_record(cm_text json, const cm_allocator *allocator) {
  bool has_identity = false;
  return cm_json_visit_strings(json, allocator, note_key, &has_identity) && has_identity;
}
