/* The words of which fields are commonly named. It has no names of people, places or companies. */
#include <string.h>

#include "base/ascii.h"
#include "keys.h"

#define MAX_WORD_BYTES 16

/* By first letter, with a space on both sides of each. */
static const char *const WORDS[] = {
    " abstract accept access account acknowledged action active activity actor actual add additional "
    "address address1 address2 adjustment admin after age agent aggregate alert alias all allow allowed "
    "alt amount annotation answer api app application applied approval approved approver archive archived "
    "area arg argument arrival article artifact asset assigned assignee association at attachment attempt "
    "attendee attribute audience auth author authorization auto availability available avatar average avg ",
    " back background badge balance bank barcode base base64 batch before begin billing bin bio birth "
    "birthday blob block blocked board body bold book booking bool boolean bot bottom bounce box branch "
    "brand browser bucket budget build bundle business buyer by byte ",
    " cache calendar call callback campaign can canceled cancellation cancelled capacity caption capture "
    "card carrier cart case catalog category cc cell cent center change changed channel chapter charge "
    "chat check checkbox checked checkout checksum child children choice city claim class click client "
    "clone close closed cluster code collection color column command comment commit committer company "
    "complete completed completion component conclusion condition confidence config configuration "
    "confirmed connection contact container content context contract contributor conversation conversion "
    "coordinate copy cost count counter country coupon course cover cpu create created creation creator "
    "credit currency current cursor custom customer cycle ",
    " daily dashboard data database dataset date datetime day deadline deal debit default definition delay "
    "delayed delete deleted deletion delivered delivery delta department departure dependency deployment "
    "deposit depth desc description destination detail device diff digest dimension direction directory "
    "disabled discount discussion display distance doc document domain done download draft driver due "
    "duration ",
    " edge edit edited editor effective element email embedding emoji employee empty enabled encoding end "
    "ended endpoint engine entity entry env environment error estimate estimated eta etag event exception "
    "exchange exist exit expected expense expiration expire expired expiry export expression extension "
    "external extra ",
    " failed failure family favorite feature fee feed feedback field file filename filter final finished "
    "first firstname flag flight folder follower following font footer for forecast fork form format "
    "formatted found fraction free frequency from fulfilled fulfillment full function ",
    " gateway genre geo gift gist git global goal grade graph gross group guest guid ",
    " hand handle has hash head header heading headline height hidden high history hit home homepage host "
    "hostname hour href html http humidity ",
    " icon id identifier image import in inbox included incomplete index industry info initial input "
    "insert instance integer integration intent internal interval inventory invoice ip is isbn iso issue "
    "issued item iteration ",
    " job joined json ",
    " key keyword kind kg km ",
    " label lang language last lastname lat latency latest latitude layer layout lead left legal length "
    "level library license lifetime like limit line line1 line2 link list listing live lng load local "
    "locale location lock locked log login logo lon long longitude low loyalty ",
    " mail main manager margin markdown market match max maximum md5 mean measure media median meeting "
    "member membership memo memory mention menu merchant merge mergeable merged message meta metadata "
    "method metric middle milestone mime min minimum minute mobile mode model modified module money month "
    "monthly more mount ms ",
    " name namespace nested net network new next nickname no node note notification num number ",
    " object observation of offer office offset ok old on online open opened operation operator option "
    "optional order org organization organizer origin original other out outcome output overdue owner ",
    " package page pagination paid paragraph param parameter parent part partial participant partner "
    "passed patch path pattern payer payload payment payout pending people per percent percentage period "
    "permalink permission person phase phone photo picture pinned pipeline placed plain plan platform "
    "player point policy port position post postal postcode posted precision preference prefix prev "
    "preview previous price pricing primary priority private process processed product profile profit "
    "progress project prompt property protected protocol provider public published publisher pull "
    "purchase purchased push pushed ",
    " qty quantity quarter query question queue quota quote ",
    " range rank rate rating ratio raw reaction read ready reason receipt received recent recipient record "
    "recurring redirect ref reference refund refunded region registered related relation relationship "
    "release remaining remote removed renewal reorder reply repo report reporter repository request "
    "requested requester required reservation reserved reset resolution resolved resource response result "
    "retry return revenue review reviewer revision rich right risk role room root route row rule run "
    "running runtime ",
    " salary sale sample saved schedule scheduled schema scope score screen search season seat second "
    "secondary section security segment select selected self seller send sender sent sequence serial "
    "series server service session setting settled severity sha sha1 sha256 share shared ship shipment "
    "shipped shipping shop short sign signature signup since site size skill skipped sku slot slug "
    "snapshot snippet sort source space span spec speed spend spent sprint src stage star stargazer start "
    "started stat state statement statistic status step stock stop storage store story stream street "
    "string student style sub subject submitted subscriber subscription subtotal subtype succeeded "
    "success suffix suggestion sum summary supplier support surname symbol sync system ",
    " tab table tag target task tax team temp temperature template tenant term test text theme thread "
    "threshold thumbnail ticket tier time timeline timeout timestamp timezone title to today todo token "
    "tool top topic total trace track tracking transaction transfer tree trend trial trigger trip "
    "truncated ts ttl type tz ",
    " uid unique unit unread until update updated upload uri url usage used user username utc utf8 uuid ",
    " valid validation value variable variant vat vehicle vendor venue verification verified version video "
    "view visibility visible visit volume vote ",
    " wallet warehouse warning watcher weather web webhook website week weekly weight width wind window "
    "with word work worker workflow workspace write ",
    " x ",
    " y year ",
    " z zip zone "};

static bool is_separator(char byte) { return cm_is_one_of(byte, "_-$@ "); }

static bool is_listed(cm_text stem, const char *ending) {
  char word[MAX_WORD_BYTES + 4] = " ";
  for (size_t at = 0; at < stem.length; at++) word[at + 1] = cm_to_lower(stem.data[at]);
  memcpy(word + stem.length + 1, ending, strlen(ending) + 1);
  return cm_is_lower(word[1]) && strstr(WORDS[word[1] - 'a'], word) != NULL;
}

static bool is_listed_without(cm_text word, const char *plural, const char *ending) {
  const size_t cut = strlen(plural);
  return word.length > cut && memcmp(word.data + word.length - cut, plural, cut) == 0 &&
         is_listed((cm_text){word.data, word.length - cut}, ending);
}

static bool is_common_word(cm_text word) {
  return word.length <= MAX_WORD_BYTES &&
         (is_listed(word, " ") || is_listed_without(word, "s", " ") || is_listed_without(word, "es", " ") ||
          is_listed_without(word, "ies", "y "));
}

bool cm_key_is_common(cm_text key) {
  size_t words = 0;
  for (size_t at = 0; at < key.length;) {
    const size_t start = at++;
    if (is_separator(key.data[start])) continue;
    while (at < key.length && !is_separator(key.data[at]) &&
           !(cm_is_upper(key.data[at]) && cm_is_lower(key.data[at - 1])))
      at++;
    if (!is_common_word((cm_text){key.data + start, at - start})) return false;
    words++;
  }
  return words > 0;
}
