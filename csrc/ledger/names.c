#include "names.h"

#include <string.h>

#include "base/ascii.h"
#include "base/hash.h"

#define MAX_WORD_BYTES 20
#define MAX_WORDS 8
/* With the space before it. */
#define STEM_BYTES 4

/* Each word stands between spaces, in the singular. */
static const char *const WORDS_OF_ROLE[] = {
    [CM_ROLE_NOISE] =
        " attempt retry retrie try trie nonce idempotency dedupe dedup trace correlation timestamp ",
    [CM_ROLE_QUANTITY] =
        " amount cent price total sum qty quantity count fee cost balance value rate percent point credit"
        " delta limit size weight score duration ms second minute hour euro eur usd dollar tax discount"
        " unit index ",
    [CM_ROLE_PROSE] =
        " note memo body text subject message msg description reason comment content summary html"
        " detail caption ",
    [CM_ROLE_CATEGORY] =
        " currency status state type kind method mode category priority level template locale language lang"
        " format tag label channel batch project repo repository owner org organization workspace team tenant"
        " from source sender region warehouse folder bucket table queue campaign period provider carrier"
        " version run plan role action ",
    [CM_ROLE_OTHER] = "",
    [CM_ROLE_PARTY] =
        " to recipient payee customer client user account email phone address vendor supplier employee member"
        " contact person assignee destination iban card bcc sku product name who ",
    [CM_ROLE_ITEM] =
        " order invoice ticket issue item payment payout refund charge transaction txn transfer bill"
        " booking reservation shipment task job record row document doc file path claim expense case ",
};
/* They say that the word before them is identified. */
static const char ID_WORDS[] = " id uuid key number no num ref reference code ";
static const char STATE_WORDS[] =
    " status state stage phase type kind event action label tag level template ";
static const char FAILURE_WORDS[] = " fail failed failure error errored dead dlq ";
static const char CREATING_WORDS[] = " create add insert import ";
static const char TUPLE_WORDS[] = " param parameter arg argument argv binding command cmd ";
static const char BULK_WORDS[] = " bulk batch many multi multiple all ";
static const char NUMBERING_WORDS[] =
    " order ord invoice inv ticket issue item booking shipment task job case id ";
static const char CLOSING_WORDS[] =
    " submit commit publish finalize finalise flush checkout deploy release push merge apply seal ";
static const char REPORTING_WORDS[] =
    " log notify alert flag mark report record audit comment note ticket escalate track status failure failed"
    " error email mail sms slack message save ";
static const char BOOKKEEPING_FIRST_WORDS[] =
    " update set add append put insert upsert patch write increment enqueue requeue queue tag move assign "
    "schedule page hold pause suspend ";
static const char BOOKKEEPING_LAST_WORDS[] = " incident task case issue review queue letter ";
static const char SETTING_WORDS[] =
    " set update patch put change edit modify mark assign move transition toggle write upsert ";
static const char TURNING_WORDS[] =
    " mark approve reject accept decline confirm verify activate deactivate enable disable suspend resume "
    "pause"
    " publish unpublish archive close reopen resolve complete promote demote reset ";
static const char TELLING_FIRST_WORDS[] = " send post tell emit inform ";
static const char REQUEST_WORDS[] = " request http fetch api rest curl post put ";
static const char SERVING_FIRST_WORDS[] =
    " ship dispatch deliver fulfil fulfill pack print export sync invoice receipt reconcile validate ";
static const char HARMLESS_FIRST_WORDS[] = " upsert ensure ";
static const char HARMLESS_LAST_WORDS[] = " log heartbeat ping login metric progress status ";
static const char PAYING_WORDS[] = " pay payment payout charge debit transfer money ";
static const char SENDING_WORDS[] = " notify alert email mail sms slack message text push ";
static const char *const DOING_WORDS[CM_DEED_ANY + 1] = {
    [CM_DEED_NONE] = "",
    [CM_DEED_THING] =
        (" create add insert open place make schedule assign enable activate provision register subscribe"
         " grant invite attach link enroll upload install publish share "),
    [CM_DEED_HOLD] = " reserve hold lock allocate acquire claim book block freeze ",
    [CM_DEED_MONEY] = " pay charge capture debit withdraw bill authorize authorise ",
    [CM_DEED_ANY] = "",
};
/* So is a word that does, with `un` or `de` before it. */
static const char *const UNDOING_WORDS[CM_DEED_ANY + 1] = {
    [CM_DEED_NONE] = "",
    [CM_DEED_THING] = " delete remove cancel destroy drop discard revoke void disable detach ",
    [CM_DEED_HOLD] = " release free restock ",
    [CM_DEED_MONEY] = " refund reverse credit deposit ",
    [CM_DEED_ANY] = " rollback revert undo abort compensate ",
};
/* Either side undoes the other. */
static const char *const OPPOSED_WORDS[][2] = {
    {" set update ", " reset unset clear restore "},
    {" open start resume ", " close stop pause terminate "},
    {" add increment increase raise put return restore ",
     " deduct subtract decrement decrease reduce lower take consume "},
};

typedef struct words {
  char of[MAX_WORDS][MAX_WORD_BYTES + 3];
  size_t count;
} words;

/* Splits `camelCase` and `snake_case`. Of a longer name it keeps the first words and the last. */
static words split(cm_text name) {
  words result = {.count = 0};
  for (size_t at = 0; at < name.length;) {
    if (!cm_is_letter(name.data[at])) {
      at++;
      continue;
    }
    char *word = result.of[result.count < MAX_WORDS ? result.count++ : MAX_WORDS - 1];
    size_t length = 0;
    word[length++] = ' ';
    for (bool was_lower = false; at < name.length && cm_is_letter(name.data[at]); at++) {
      const char lower = cm_to_lower(name.data[at]);
      if (was_lower && lower != name.data[at]) break;
      was_lower = lower == name.data[at];
      if (length <= MAX_WORD_BYTES) word[length++] = lower;
    }
    memcpy(word + length, " ", 2);
  }
  return result;
}

static bool is_among(const char *word, const char *list) {
  if (strstr(list, word) != NULL) return true;
  const size_t length = strlen(word);
  if (length < 5 || word[length - 2] != 's') return false;
  char singular[MAX_WORD_BYTES + 3];
  memcpy(singular, word, length - 2);
  memcpy(singular + length - 2, " ", 2);
  return strstr(list, singular) != NULL;
}

static cm_role role_of_word(const char *word) {
  for (cm_role role = CM_ROLE_NOISE; role <= CM_ROLE_ITEM; role++) {
    if (is_among(word, WORDS_OF_ROLE[role])) return role;
  }
  return CM_ROLE_OTHER;
}

cm_role cm_role_of_name(cm_text name, cm_role parent) {
  const words all = split(name);
  if (all.count == 0) return CM_ROLE_OTHER;
  const char *last = all.of[all.count - 1];
  if (!is_among(last, ID_WORDS)) return role_of_word(last);
  if (all.count == 1) {
    if (parent == CM_ROLE_CATEGORY || parent == CM_ROLE_PARTY) return parent;
    return is_among(last, " id ") ? CM_ROLE_ITEM : CM_ROLE_OTHER;
  }
  const cm_role role = role_of_word(all.of[all.count - 2]);
  if (role == CM_ROLE_PROSE || role == CM_ROLE_QUANTITY) return CM_ROLE_ITEM; /* `messageId`, `creditId` */
  return role == CM_ROLE_OTHER ? CM_ROLE_PARTY : role;
}

static bool ends_among(cm_text name, const char *list) {
  const words all = split(name);
  return all.count > 0 && is_among(all.of[all.count - 1], list);
}

cm_id_name cm_read_id_name(cm_text name) {
  const words all = split(name);
  cm_id_name id = {0};
  if (all.count == 0 || !is_among(all.of[all.count - 1], ID_WORDS)) return id;
  id.kind = cm_hash_text(cm_text_of(all.of[all.count - 1]));
  for (size_t at = 0; at + 1 < all.count; at++)
    id.subject = cm_hash_pair(id.subject, cm_hash_text(cm_text_of(all.of[at])));
  return id;
}

bool cm_name_is_of_state(cm_text name) { return ends_among(name, STATE_WORDS); }

bool cm_name_is_of_tuple(cm_text name) { return ends_among(name, TUPLE_WORDS); }

bool cm_text_tells_of_failure(cm_text text) {
  const words all = split(text);
  bool tells = false;
  for (size_t at = 0; at < all.count; at++) tells |= is_among(all.of[at], FAILURE_WORDS);
  return tells;
}

bool cm_word_numbers_items(cm_text word) {
  const words all = split(word);
  return all.count == 1 && strstr(NUMBERING_WORDS, all.of[0]) != NULL;
}

static cm_deed deed_of(const char *word, const char *const lists[]) {
  for (cm_deed deed = CM_DEED_THING; deed <= CM_DEED_ANY; deed++) {
    if (is_among(word, lists[deed])) return deed;
  }
  return CM_DEED_NONE;
}

static cm_deed deed_undone_by(const char *word) {
  const bool is_negated = strncmp(word, " un", 3) == 0 || strncmp(word, " de", 3) == 0;
  char rest[MAX_WORD_BYTES + 3] = " ";
  if (is_negated) memcpy(rest + 1, word + 3, strlen(word + 3));
  const cm_deed negated = is_negated ? deed_of(rest, DOING_WORDS) : CM_DEED_NONE;
  return negated != CM_DEED_NONE ? negated : deed_of(word, UNDOING_WORDS);
}

/* The same for `pay` and `payment`, or `reserve` and `reservation`. */
static uint64_t stem_of(const char *word) {
  return cm_hash_text(cm_text_prefix(cm_text_of(word), STEM_BYTES));
}

/* The first word that says so decides, but what `createRefund` creates says more than that it does. */
static void read_deed(const words *all, cm_tool_name *name) {
  for (size_t at = 0; at < all->count; at++) {
    const cm_deed does = deed_of(all->of[at], DOING_WORDS), undoes = deed_undone_by(all->of[at]);
    const bool is_first = name->deed == 0 && (does != CM_DEED_NONE || undoes != CM_DEED_NONE);
    if (is_first || (name->does == CM_DEED_THING && (does > CM_DEED_THING || undoes == CM_DEED_MONEY))) {
      name->does = does;
      name->undoes = undoes;
      name->deed = stem_of(all->of[at]);
    } else if (name->deed != 0) {
      name->noun = stem_of(all->of[at]);
    }
  }
}

static words split_without_bulk(cm_text name) {
  const words all = split(name);
  words kept = {.count = 0};
  for (size_t at = 0; at < all.count; at++) {
    if (!is_among(all.of[at], BULK_WORDS)) memcpy(kept.of[kept.count++], all.of[at], sizeof all.of[at]);
  }
  return kept;
}

static bool mean_the_same(const char *a, const char *b) {
  return is_among(a, b) || is_among(b, a) || (is_among(a, CREATING_WORDS) && is_among(b, CREATING_WORDS));
}

bool cm_names_are_variants(cm_text a, cm_text b) {
  const words first = split_without_bulk(a), second = split_without_bulk(b);
  size_t common = 0;
  for (size_t at = 0; at < first.count; at++) {
    bool is_held = false;
    for (size_t other = 0; other < second.count; other++)
      is_held |= mean_the_same(first.of[at], second.of[other]);
    common += is_held;
  }
  return common > 0 && (common == first.count || common == second.count);
}

bool cm_names_are_opposed(cm_text first, cm_text second) {
  const words a = split(first), b = split(second);
  if (a.count < 2 || b.count < 2) return false;
  if (strcmp(a.of[0], " mark ") == 0 && strcmp(b.of[0], " mark ") == 0) return true;
  if (strcmp(a.of[a.count - 1], b.of[b.count - 1]) != 0) return false;
  const char *verb = a.of[a.count - 2], *other = b.of[b.count - 2];
  bool is_opposed = deed_undone_by(other) != CM_DEED_NONE;
  for (size_t at = 0; at < 2 * (sizeof OPPOSED_WORDS / sizeof *OPPOSED_WORDS); at++)
    is_opposed |=
        is_among(verb, OPPOSED_WORDS[at / 2][at % 2]) && is_among(other, OPPOSED_WORDS[at / 2][1 - at % 2]);
  return is_opposed;
}

bool cm_name_undoes(const cm_tool_name *undoing, const cm_tool_name *tool) {
  const bool is_same_thing =
      undoing->noun != 0 && (undoing->noun == tool->noun || undoing->noun == tool->deed);
  if (undoing->undoes == CM_DEED_ANY) return !tool->reports;
  if (undoing->undoes == CM_DEED_NONE || tool->does == CM_DEED_NONE) return false;
  if (undoing->undoes != CM_DEED_THING) return undoing->undoes == tool->does || is_same_thing;
  return is_same_thing || (!tool->reports && (undoing->noun == 0 || tool->noun == 0));
}

cm_tool_name cm_read_tool_name(cm_text name) {
  const words all = split(name);
  cm_tool_name result = {.verb = cm_hash_folded(all.count > 0 ? cm_text_of(all.of[0]) : name)};
  for (size_t at = 0; at < all.count; at++) {
    result.closes |= is_among(all.of[at], CLOSING_WORDS);
    result.reports |= is_among(all.of[at], REPORTING_WORDS);
    result.sets |= is_among(all.of[at], SETTING_WORDS);
    result.turns |= is_among(all.of[at], TURNING_WORDS);
    result.pays |= is_among(all.of[at], PAYING_WORDS);
    result.sends |= is_among(all.of[at], SENDING_WORDS);
  }
  result.turns |= result.sets && cm_name_is_of_state(name);
  result.keeps_books = all.count > 0 && !ends_among(name, " back ") &&
                       (is_among(all.of[0], BOOKKEEPING_FIRST_WORDS) ||
                        is_among(all.of[all.count - 1], BOOKKEEPING_LAST_WORDS));
  result.repeats_harmlessly =
      all.count > 0 && (is_among(all.of[0], HARMLESS_FIRST_WORDS) ||
                        (is_among(all.of[all.count - 1], HARMLESS_LAST_WORDS) && !result.sends));
  result.serves = all.count > 0 && is_among(all.of[0], SERVING_FIRST_WORDS);
  result.is_request = ends_among(name, REQUEST_WORDS);
  read_deed(&all, &result);
  result.follows_work = result.reports || result.keeps_books || result.closes ||
                        (all.count > 0 && is_among(all.of[0], TELLING_FIRST_WORDS));
  return result;
}
