/* Spam reports (UN-RFC 0045) and labels (UN-RFC 0053).  Both are JSON posts by an issuer, in its
 * own channel reports@ or labels@. */
#ifndef UNSEEN_ARTICLE_REPORT_H
#define UNSEEN_ARTICLE_REPORT_H

#include "article/article.h"

#define REPORT_CHANNEL "reports"
#define REPORT_LABEL_CHANNEL "labels"

enum { REPORT_MAX_ENTRIES = 1000, REPORT_MAX_KEY_DAYS = 365 };

/* Reasons are numbered from 0 to REPORT_REASON_COUNT - 1. */
enum { REPORT_REASON_COUNT = 7 };

/* The reason's word, or "other" for a number that has none. */
const char *report_reason_word(unsigned reason);
bool report_parse_reason(struct span word, unsigned *reason);

struct report_entry {
    struct msgid target; /* a post, or what report_target_of gives for a key */
    bool is_key;
    uint8_t says; /* a report's reason, or a label's set of warnings (article/warning.h) */
    int64_t time; /* for a key, when the report ends; for a post, the date of the report */
};

struct report_entries {
    struct report_entry *items;
    size_t count;
};

/* Whether the Group ID is that of one of the two channels. */
bool report_is_channel(struct span group);

struct msgid report_target_of(const struct key *key);

/* The valid entries of a report or of a post of labels.  There are none if the article is neither,
 * is malformed as a whole, or has too many.  Free the items. */
struct report_entries report_parse(const struct article *article);

#endif
