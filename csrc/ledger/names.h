/* What the names of arguments and tools say about them. Nobody annotates tools, so this is the only prior
 * knowledge there is. A name that says nothing leads to the more careful judgement. */
#ifndef CM_LEDGER_NAMES_H
#define CM_LEDGER_NAMES_H

#include "base/base.h"

/* In the order of how well an argument says which business a write is. */
typedef enum cm_role {
  CM_ROLE_NOISE,    /* differs between two tries of one write: `attempt`, `nonce` */
  CM_ROLE_QUANTITY, /* `amount`, a flag */
  CM_ROLE_PROSE,    /* `note`, a sentence */
  CM_ROLE_CATEGORY, /* what a batch has in common: `currency`, `project` */
  CM_ROLE_OTHER,    /* its name says nothing */
  CM_ROLE_PARTY,    /* may take part in many: `to`, `sku` */
  CM_ROLE_ITEM      /* `order`, `id` */
} cm_role;

/* `parent` is the role of the member that holds this one, or CM_ROLE_OTHER. */
cm_role cm_role_of_name(cm_text name, cm_role parent);

/* Of `orderNumber`, the hashes of `number` and of `order`. */
typedef struct cm_id_name {
  uint64_t kind;    /* 0 unless it is the name of an id */
  uint64_t subject; /* 0 for one word */
} cm_id_name;

cm_id_name cm_read_id_name(cm_text name);

/* It says how things stand or what has happened, as `status` and `event` do. */
bool cm_name_is_of_state(cm_text name);
/* A list of this name holds the parts of one thing, as the `params` of a query do. */
bool cm_name_is_of_tuple(cm_text name);

/* Of a value, such as `order.failed`. */
bool cm_text_tells_of_failure(cm_text text);

/* Whether a number that follows `word` in a sentence names an item, as in "order 7". */
bool cm_word_numbers_items(cm_text word);

/* The sort of thing that a tool does, or undoes. */
typedef enum cm_deed {
  CM_DEED_NONE,
  CM_DEED_THING, /* `create`, and `delete` */
  CM_DEED_HOLD,  /* `reserve`, and `release` */
  CM_DEED_MONEY, /* `charge`, and `refund` */
  CM_DEED_ANY    /* `rollback` */
} cm_deed;

typedef struct cm_tool_name {
  uint64_t verb;           /* the hash of its first word */
  bool closes;             /* `submit`, `commit` */
  bool reports;            /* it tells of work and does none: `log`, `notify` */
  bool keeps_books;        /* it may only note how things stand: `updateOrder`, `enqueue` */
  bool sets;               /* `update`, `setStatus` */
  bool turns;              /* it puts a thing in another state: `approve`, `setStatus` */
  bool pays;               /* `charge`, `createPayment` */
  bool sends;              /* its work is a message, which one that reports can take over */
  bool repeats_harmlessly; /* with the same arguments: `upsertUser`, `heartbeat` */
  bool follows_work;       /* it tells of it, notes it or closes it: `log`, `submit` */
  bool serves;             /* it is a step beside a payment: `ship`, `invoice` */
  bool is_request;         /* a URL says what it does: `httpRequest`, `post` */
  cm_deed does;
  cm_deed undoes;
  uint64_t deed; /* the stem of the word that says which */
  uint64_t noun; /* and of the last word after that, or 0 */
} cm_tool_name;

cm_tool_name cm_read_tool_name(cm_text name);

/* All the words of one are in the other, as with `refund` and `refundOrders`. `bulk` and the like do not
 * count. */
bool cm_names_are_variants(cm_text a, cm_text b);
/* The second may do the opposite to the same thing, as with `openTicket` and `closeTicket`, or `markPaid` and
 * `markOpen`. */
bool cm_names_are_opposed(cm_text first, cm_text second);
/* As `cancelBooking` undoes `bookRoom`. */
bool cm_name_undoes(const cm_tool_name *undoing, const cm_tool_name *tool);

#endif
