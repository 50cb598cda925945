/* Every bound that we set on input.  unseen-limits(7) repeats them, and a test compares the two.
 * Bounds that the protocol sets stand beside the rules that they belong to. */
#ifndef UNSEEN_BASE_LIMITS_H
#define UNSEEN_BASE_LIMITS_H

enum {
    /* From a peer */
    LIMIT_REPLY_OCTETS = 65536,        /* one line of a reply */
    LIMIT_LISTING_LINES = 2000000,     /* one pull's listing, repeats and junk included */
    LIMIT_PEER_RATE = 1000,            /* octets a second, the least that its answers keep up */
    LIMIT_PEER_HOURS = 6,              /* of fetching from it in one run */
    LIMIT_REDIALS = 100,               /* to it in one run */
    LIMIT_MANIFESTS_ASKED = 65536,     /* of it by Group ID in one run */
    LIMIT_DISCARDED_OCTETS = 16777216, /* of an oversized article, before we hang up */
    LIMIT_DEFERRED_ARTICLES = 50000,   /* whose bodies are kept, over all peers */
    LIMIT_DEFERRED_OCTETS = 134217728, /* the same bodies together */
    LIMIT_FEED_STATE = 10000,          /* manifests and pins fetched for one followed feed */
    LIMIT_DEFERRED_IDS = 100000,       /* from one peer, with their bodies or without */
    LIMIT_REFUSALS = 250000,           /* from one peer, recorded in one retention period */
    LIMIT_INBOX_OCTETS = 268435456,    /* of private messages from it in one run */
    LIMIT_JSON_DEPTH = 1000,           /* nesting in a manifest */
    LIMIT_REPORT_ENTRIES = 524288, /* for posts, and for keys, that count in one issuer's channel */
    LIMIT_NODE_LIST_OCTETS = 1048576, /* a list from the bootstrap URL */
    LIMIT_REDIRECTS = 3,              /* on the way to that list */
    LIMIT_LISTED_NODES = 200,         /* entries read from a node list */
    LIMIT_NODE_ADDRESSES = 8,         /* further addresses read from one entry */
    LIMIT_POSTAGE_BITS = 30,          /* the most that we mint for a node or a group */
    LIMIT_SUBMISSION_INBOXES = 16,    /* moderators who are sent one submission */

    /* From a newsreader */
    LIMIT_COMMAND_OCTETS = 4096,     /* one command line */
    LIMIT_READERS = 64,              /* connections at once */
    LIMIT_BEFORE_LOGIN = 128,        /* further ones, which have yet to log in */
    LIMIT_IDLE_SECONDS = 3600,       /* for a command or a post to come, or a reply to be taken */
    LIMIT_LOGIN_SECONDS = 180,       /* for the password to come */
    LIMIT_LOGIN_TRIES = 3,           /* wrong passwords on one connection */
    LIMIT_POST_OCTETS = 50331648,    /* a post with its files, before decoding */
    LIMIT_DRAFT_OCTETS = 1048576,    /* its text */
    LIMIT_DRAFT_HEAD_OCTETS = 65536, /* its headers */
    LIMIT_RECIPIENTS = 32,           /* of one private message */
    LIMIT_DRAFTS = 10000,            /* in the outbox */

    /* From files */
    LIMIT_CONFIG_OCTETS = 1048576,
    LIMIT_CHOICES_OCTETS = 16777216, /* contacts, subscriptions, and what is ignored or archived */
    LIMIT_PEERS = 32,
    LIMIT_CURSOR_ENTRIES = 256,          /* peers remembered */
    LIMIT_BATCH_ARTICLE_OCTETS = 262144, /* in an rnews batch; a larger one is a fault */
    LIMIT_BATCH_FAULTS = 100,            /* before the rest of a batch is left unread */
    LIMIT_PASSPHRASE_OCTETS = 1024,
    LIMIT_KEY_FILE_OCTETS = 67108864, /* a key, a chain or the official client's vault */
    LIMIT_VAULT_MEBIBYTES = 1024,     /* that a vault may ask Argon2id to fill */
    LIMIT_VAULT_PASSES = 32,          /* over that memory */

    /* Pictures */
    LIMIT_PICTURE_PIXELS = 50000000,    /* in one frame (UN-RFC 0027 section 9.2) */
    LIMIT_PICTURE_FRAMES = 1000,        /* the same */
    LIMIT_ANIMATION_PIXELS = 250000000, /* in all frames together */
    LIMIT_PICTURE_OCTETS = 33554432,    /* of a file to attach, before it is re-encoded */
    LIMIT_REENCODE_MEBIBYTES = 768,     /* of memory to re-encode one */
    LIMIT_REENCODE_SECONDS = 120,       /* for the same */

    LIMIT_LOCK_SECONDS = 120, /* waiting for another process to leave the spool */
};

#endif
