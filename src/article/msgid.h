/* Message-IDs: "<", 160 bits of a hash in base32, "@unseenet>". */
#ifndef UNSEEN_ARTICLE_MSGID_H
#define UNSEEN_ARTICLE_MSGID_H

#include "base/mem.h"
#include "base/span.h"

enum { MSGID_SIZE = 20, MSGID_LENGTH = 43 };

struct msgid {
    uint8_t octets[MSGID_SIZE];
};

struct msgid_text {
    char text[MSGID_LENGTH + 1];
};

/* Only the exact form above. */
bool msgid_parse(struct span text, struct msgid *id);

/* Parses a Message-ID.  Any other text, such as a Group ID or a foreign reference, is hashed to an
 * ID that no article has, so that it can serve as a key too. */
struct msgid msgid_of(struct span text);

struct msgid_text msgid_format(const struct msgid *id);
struct span msgid_span(const struct msgid *id); /* the octets, as a key */
bool msgid_equal(const struct msgid *a, const struct msgid *b);

/* Orders by spelling, which is how the specifications break ties. */
int msgid_compare(const struct msgid *a, const struct msgid *b);

/* A list that grows.  Zeroed, it is empty; free its items. */
struct msgid_list {
    struct msgid *items;
    size_t count;
};

void msgid_list_add(struct msgid_list *list, struct msgid id);
bool msgid_list_has(const struct msgid_list *list, const struct msgid *id);

#endif
