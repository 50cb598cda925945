#include "catalog/sparing.h"

#include "spool/mail.h"
#include "spool/relations.h"

enum { FILES_PER_SESSION = 4096 };

/* Whether a held post is not shown only because its manifest or its key is missing. */
static bool is_out_of_reach(struct spool *spool, const struct msgid *id)
{
    struct held held;
    const struct group *group =
        articles_load(spool, id, &held) ? groups_find(spool, held.article.group) : NULL;
    articles_release(&held);
    return group && held.entry.kind != KIND_MANIFEST &&
           (!group->has_manifest ||
            (held.entry.kind == KIND_ENCRYPTED && !relations_count(spool, RELATION_OPENED, id, 1)));
}

static bool stays(struct spool *spool, const struct msgid *id, bool flagged)
{
    struct mail mail;
    struct entry entry;
    if (mail_find(spool, id, &mail))
        return mail.state != MAIL_DELETED;
    /* The spool has lost it, has been replaced, or has forgotten why it went. */
    if (!articles_find(spool, id, &entry))
        return true;
    if (entry.fate == FATE_CANCELLED || entry.fate == FATE_REPLACED)
        return false;
    return flagged || (entry.fate == FATE_HELD && is_out_of_reach(spool, id));
}

bool sparing_keep_files(struct maildir *maildir, bool is_incomplete, const char *state_dir,
                        struct error *error)
{
    struct spool *spool = NULL;
    for (size_t i = 0, asked = 0; i < maildir->count; i++) {
        struct maildir_item *item = maildir->items[i];
        if (!item->recorded || item->wanted)
            continue;
        if (!spool && !(spool = spool_open_to_read(state_dir, error)))
            return false;
        struct span flags = span_of(maildir_flags(item));
        item->wanted = (is_incomplete && !span_only(flags, "S")) ||
                       stays(spool, &item->id, span_has(flags, 'F'));
        if (++asked % FILES_PER_SESSION)
            continue;
        if (!spool_close(spool, error))
            return false;
        spool = NULL;
    }
    return !spool || spool_close(spool, error);
}
