/* The user's certified names and claims, as "name" and "status" show them. */
#ifndef UNSEEN_ACTION_NAME_LIST_H
#define UNSEEN_ACTION_NAME_LIST_H

#include "article/group_id.h"
#include "config/config.h"
#include "people/claims.h"

struct name_row {
    char name[CERTIFICATE_NAME_MAX + 2]; /* as people write it: "@bodil" */
    enum certificate_kind kind;          /* these two are 0 unless the user has had it */
    int64_t expires;
    bool has_lapsed;
    enum claim_action action;
    enum claim_stage stage; /* CLAIM_DONE if no claim is under way */
};

struct name_list {
    struct name_row *items;
    size_t count;
    struct group_id unheld_council; /* the registrar has moved there, and it is not held; or "" */
};

/* Without a key there are none.  Call name_list_free either way. */
MUST_CHECK bool name_list_load(struct name_list *names, const struct config *config,
                               struct error *error);
void name_list_free(struct name_list *names);

json_t *name_list_json(const struct name_list *names);

/* Adds one line, without its ending. */
void name_list_add_line(struct buf *out, const struct name_row *name);

#endif
