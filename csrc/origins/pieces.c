#include "pieces.h"

#include "json/json_text.h"

/* The least of each that is telling. */
#define TELLING_LETTERS 4
#define TELLING_DIGITS 5
#define TELLING_NAME_CHARACTERS 6
#define TELLING_GLUED_CHARACTERS 6
#define TELLING_NUMBER_GROUPS 3
#define YEAR_DIGITS 4

typedef enum kind { GAP, JOINER, LETTER, DIGIT, SYMBOL } kind;

typedef struct character {
  kind kind;
  uint32_t code;
} character;

typedef struct cutter {
  const char *at;
  const char *end;
  uint64_t seed;
  void (*visit)(void *context, const cm_piece *piece);
  void *context;
  uint64_t last_word; /* 0 before the first */
  struct name {
    uint64_t hash;
    size_t words;
    size_t characters;
    bool has_letter;
    bool is_date; /* it starts with a year */
  } name;
} cutter;

static uint32_t take_escape(cutter *c) {
  while (c->at < c->end && *c->at == '\\') c->at++;
  if (c->at == c->end) return '\\';
  if (*c->at == 'n' || *c->at == 'r' || *c->at == 't') return (uint32_t)(c->at++, ' ');
  uint32_t code = '\\';
  const size_t length = *c->at == 'u' ? cm_json_read_escape(c->at - 1, c->end, &code) : 0;
  if (length == 0) return '\\';
  c->at += length - 1;
  return code;
}

static uint32_t take_code(cutter *c) {
  const unsigned char lead = (unsigned char)*c->at++;
  if (lead == '\\') return take_escape(c);
  /* An ASCII character as a URL has it. */
  if (lead == '%' && c->end - c->at >= 2 && c->at[0] >= '0' && c->at[0] <= '7' &&
      cm_hex_digit(c->at[1]) >= 0) {
    c->at += 2;
    return (uint32_t)(cm_hex_digit(c->at[-2]) * 16 + cm_hex_digit(c->at[-1]));
  }
  if (lead < 0xc0) return lead;
  size_t more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
  uint32_t code = lead & (0x3fU >> more);
  for (; more > 0 && c->at < c->end; more--) code = code << 6 | ((unsigned char)*c->at++ & 0x3fU);
  return code;
}

static bool is_in(uint32_t code, uint32_t first, uint32_t last) { return code >= first && code <= last; }

static character take_character(cutter *c) {
  if (c->at == c->end) return (character){GAP, 0};
  const uint32_t code = take_code(c);
  if (is_in(code | ' ', 'a', 'z')) return (character){LETTER, code | ' '};
  if (is_in(code, '0', '9')) return (character){DIGIT, code};
  /* A step up in a path changes its meaning as a word would. */
  if (code == '.' && c->end - c->at >= 2 && c->at[0] == '.' && (c->at[1] == '/' || c->at[1] == '\\'))
    return (character){SYMBOL, (uint32_t)*c->at++};
  if (code == '.' || code == '@' || code == '-' || code == '_' || code == '+' || code == '%')
    return (character){JOINER, code};
  /* Unicode's blocks of punctuation: general, Chinese and Japanese, and full-width. */
  if (code < 0xc0 || is_in(code, 0x2000, 0x206f) || is_in(code, 0x3000, 0x303f) ||
      is_in(code, 0xff00, 0xff0f) || is_in(code, 0xff1a, 0xff20))
    return (character){GAP, code};
  if (code >= 0x2070 || is_in(code, 0xe00, 0xeff)) return (character){SYMBOL, code};
  /* The capitals of Latin-1, Greek and Cyrillic. */
  const bool is_capital = is_in(code, 0xc0, 0xde) || is_in(code, 0x391, 0x3a9) || is_in(code, 0x410, 0x42f);
  return (character){LETTER, is_capital ? code + ' ' : code};
}

static uint64_t with(uint64_t hash, uint64_t more) {
  hash = (hash ^ more) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

static void give(const cutter *c, cm_piece_kind kind_of_piece, uint64_t hash, bool is_telling) {
  const cm_piece piece = {kind_of_piece, with(hash, c->seed + kind_of_piece) | 1, is_telling};
  c->visit(c->context, &piece);
}

static void end_name(cutter *c) {
  const struct name name = c->name;
  c->name = (struct name){.hash = c->seed};
  if (name.words < 2) return;
  give(c, CM_PIECE_NAME, name.hash,
       !name.is_date && name.characters >= TELLING_NAME_CHARACTERS &&
           (name.has_letter || name.words >= TELLING_NUMBER_GROUPS));
}

/* `is_glued`: it follows another word with nothing between. Returns the character after it. */
static character take_word(cutter *c, character first, bool is_glued) {
  uint64_t hash = with(c->seed, first.code);
  size_t length = 1;
  character next = take_character(c);
  for (; next.kind == first.kind && first.kind != SYMBOL; next = take_character(c), length++)
    hash = with(hash, next.code);
  /* Ids and encoded data are full of short runs that are words by chance. */
  is_glued |= next.kind == LETTER || next.kind == DIGIT;
  const size_t least = is_glued              ? TELLING_GLUED_CHARACTERS
                       : first.kind == DIGIT ? TELLING_DIGITS
                                             : TELLING_LETTERS;
  give(c, CM_PIECE_WORD, hash, length >= least);
  if (c->last_word != 0) give(c, CM_PIECE_PAIR, with(with(c->seed, c->last_word), hash), first.kind != DIGIT);
  c->last_word = hash | 1;
  if (first.kind == SYMBOL) {
    end_name(c);
    return next;
  }
  if (c->name.words++ == 0)
    c->name.is_date = first.kind == DIGIT && length == YEAR_DIGITS && next.code == '-' && first.code <= '2';
  c->name.hash = with(c->name.hash, hash);
  c->name.characters += length;
  c->name.has_letter |= first.kind == LETTER;
  return next;
}

void cm_cut_into_pieces(cm_text text, uint64_t seed, void (*visit)(void *context, const cm_piece *piece),
                        void *context) {
  if (text.length == 0) return;
  cutter c = {text.data, text.data + text.length, seed, visit, context, 0, {.hash = seed}};
  uint64_t joiners = 0; /* since the last word. They count only once another follows */
  character next = take_character(&c);
  while (next.kind != GAP || c.at < c.end) {
    if (next.kind == GAP || next.kind == JOINER) {
      joiners = with(joiners, next.code);
      if (next.kind == GAP) end_name(&c);
      next = take_character(&c);
      continue;
    }
    const bool continues_name = c.name.words > 0 && next.kind != SYMBOL;
    if (continues_name) c.name.hash = with(c.name.hash, joiners);
    next = take_word(&c, next, continues_name && joiners == 0);
    joiners = 0;
  }
  end_name(&c);
}
