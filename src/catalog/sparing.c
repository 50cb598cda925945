#include "catalog/sparing.h"

#include "spool/mail.h"
#include "spool/relations.h"

enum { FILES_PER_SESSION = 4096 };

/* It is not shown for want of something else, and not by anyone's choice. */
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

bool sparing_keep_files(struct maildir *maildir, const char *state_dir, struct error *error)
{
    struct maildir_unwanted file = {0};
    for (bool more = maildir_next_unwanted(maildir, &file); more;) {
        struct spool *spool = spool_open_to_read(state_dir, error);
        if (!spool)
            return false;
        for (size_t i = 0; more && i < FILES_PER_SESSION; i++) {
            if (stays(spool, &file.id, file.flagged))
                maildir_keep(maildir, &file);
            more = maildir_next_unwanted(maildir, &file);
        }
        if (!spool_close(spool, error))
            return false;
    }
    return true;
}
