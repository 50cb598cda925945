/* The addresses that people pass around (UN-RFC 0031): "unseenet:FINGERPRINT" for a person,
 * "unseenet:GROUP" for a group, and "unseenet:GROUP?m=ID" for a post.  "web+unseenet:" and
 * "https://HOST/a/" mean the same as "unseenet:", and no host that an address names is contacted.
 */
#ifndef UNSEEN_ARTICLE_LINK_H
#define UNSEEN_ARTICLE_LINK_H

#include "article/group_id.h"
#include "article/msgid.h"

struct link {
    struct fingerprint person; /* "" if it names a group */
    struct group_id group;     /* "" if it names a person */
    bool has_post;
    struct msgid post;
};

/* False if text is no such address. */
MUST_CHECK bool link_parse(struct span text, struct link *link);

/* ID as users type it: a Message-ID, perhaps without the angle brackets that shells take for their
 * own, or the address of a post. */
MUST_CHECK bool link_read_id(struct span typed, struct msgid *id);

/* A whole Group ID as users type it: in any letter case, perhaps with "." for "@", or as an
 * address. catalog/group_name.h takes the short forms too. */
MUST_CHECK bool link_read_group(struct span typed, struct group_id *id);

/* In lower case, and without the "!" by which posts refer to groups.  "" if it is too long to be a
 * Group ID, or holds a NUL. */
struct group_id link_fold_group(struct span typed);

#endif
