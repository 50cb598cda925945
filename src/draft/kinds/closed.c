/* Anything that is posted to a closed group.  It is composed as in public, and encrypted only when
 * it is pushed, under the newest epoch: a member may have been removed since it was written. */
#include "draft/kinds.h"

#include "article/build.h"
#include "base/clock.h"
#include "draft/managing.h"
#include "draft/padding.h"
#include "draft/sealing.h"
#include "draft/vet.h"
#include "private/closed.h"
#include "private/opening.h"
#include "render/access.h"

#include <inttypes.h>

static bool claims(struct composition *c)
{
    return c->viewer->has_private && c->manifest && c->manifest->type == GROUP_CLOSED;
}

static bool compose(struct composition *c, struct error *error)
{
    if (!sealing_check_allowed(c, error) || !compose_keep_private(c, error))
        return false;
    const struct decoded *post = c->post;
    if (!c->viewer->reading_key && (post->references.len || post->supersedes.len))
        return error_set(error, EX_DATAERR,
                         "the post that it answers cannot be opened without the "
                         "passphrase");
    return compose_plain(c, error);
}

static void update(struct spool *spool, const struct key *author, struct buf *text)
{
    const struct draft_kind *plain = kinds_of_text(buf_span(text));
    if (plain && plain->update)
        plain->update(spool, author, text);
}

struct twin_search {
    const struct composition *c;
    struct group *group;
    const struct article *draft;
    bool found;
};

static bool look_for_twin(void *context, const struct overview *row)
{
    struct twin_search *search = context;
    const struct composition *c = search->c;
    if (key_equal(&row->author, c->author)) {
        struct view view;
        search->found = view_of_row(&view, c->viewer, c->spool, search->group, row) &&
                        view_load(&view) && sealing_is_twin(&view.held.article, search->draft);
        view_release(&view);
    }
    return !search->found && row->arrived > clock_now() - HOUR;
}

/* Nodes cannot see what kind it is, so the rules' preview cannot either. */
static bool check(struct composition *c, struct error *error)
{
    struct article draft = article_ours(buf_span(&c->draft));
    if (draft.control.len)
        return vet_draft(c, error);
    struct group *group = groups_find(c->spool, draft.group);
    const struct manifest *manifest = groups_manifest(c->spool, group);
    if (!manifest || !closed_is_member_by_now(c->spool, group, c->author))
        return error_set(error, EX_DATAERR, "you are not a member of that closed group");
    if (access_status(c->spool, group, c->author, clock_now()) != 'y')
        return error_set(error, EX_DATAERR, "the group has expired, or you are banned from it");
    if (draft.kind != KIND_REACTION &&
        !(draft.kind == KIND_CHAT ? manifest->takes_chat : manifest->takes_posts))
        return error_set(error, EX_DATAERR, "the group takes no %s",
                         draft.kind == KIND_CHAT ? "chat lines" : "posts");
    if (draft.kind != KIND_REACTION && draft.supersedes.len && c->related.loaded &&
        !key_equal(&c->related.held.entry.author, c->author))
        return error_set(error, EX_DATAERR, "only its author may edit a post");
    struct twin_search search = {c, group, &draft, false};
    overview_walk_back(c->spool, group, group->high, look_for_twin, &search);
    if (search.found)
        return error_set(error, EX_DATAERR, "you have just posted the very same");
    return sealing_check_size(c, error) && vet_fees(manifest, c->level, error);
}

/* What encrypting a post needs to know of its group, and of the version that it replaces. */
struct surroundings {
    bool user_owns, has_keys;
    struct epoch_keys keys;  /* of the newest epoch */
    json_t *attachments;     /* the manifest's field, or NULL */
    struct buf comment_days; /* nodes enforce it, so it stands outside the encrypted text */
};

static bool look_around(const struct sending *sending, struct surroundings *found,
                        struct error *error)
{
    /* An import may have brought a key update that no pull has searched yet. */
    struct opening opening;
    if (!opening_run(sending->config->state_dir, NULL, &opening, error))
        return false;
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return false;
    struct article draft = article_ours(buf_span(&sending->text));
    struct group *group = groups_find(spool, draft.group);
    const struct manifest *manifest = groups_manifest(spool, group);
    if (manifest) {
        found->user_owns = key_equal(&manifest->owner, &sending->author->public);
        found->attachments = json_deep_copy(json_object_get(manifest->json, "attachments"));
    }
    found->has_keys = group && closed_current_keys(spool, group, sending->author, &found->keys);
    struct held old = {0};
    struct span newest;
    struct msgid id;
    if (span_next_word(&draft.supersedes, &newest) && msgid_parse(newest, &id) &&
        articles_load(spool, &id, &old))
        buf_add(&found->comment_days, old.article.comment_days);
    articles_release(&old);
    return spool_close(spool, error);
}

/* For the group's owner, who may have written the post in the belief that a member is gone. */
static enum send_result wait_for_expulsion(const struct sending *sending, struct span group,
                                           struct error *error)
{
    uint32_t number;
    if (!managing_find_refused_expulsion(sending->config->state_dir, group, &number, error))
        return SEND_STOP;
    if (sending->unreadable_draft)
        return SEND_WAITING(error,
                            "draft %" PRIu32 " cannot be read, and may expel a member; restore or "
                            "drop that draft",
                            sending->unreadable_draft);
    return number ? SEND_WAITING(error,
                                 "the member whom draft %" PRIu32
                                 " failed to expel could read it; retry or drop that draft",
                                 number)
                  : SEND_OK;
}

static enum send_result sign_encrypted(const struct sending *sending,
                                       const struct surroundings *found, struct buf *raw,
                                       struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    struct buf encrypted = {0};
    epoch_add_draft(&encrypted, &draft, span_of(sending->name), &found->keys);
    if (found->comment_days.len)
        build_set_header(&encrypted, "Comment-Days", buf_span(&found->comment_days));
    enum send_result result = sending_sign(sending, buf_span(&encrypted), raw, error);
    if (result == SEND_OK)
        epoch_sign(raw, &found->keys);
    buf_free(&encrypted);
    return result;
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct article draft = article_ours(buf_span(&sending->text));
    if (draft.control.len)
        return sending_sign(sending, draft.raw, raw, error);
    struct surroundings found = {0};
    enum send_result result = send_or_stop(look_around(sending, &found, error));
    if (result == SEND_OK && found.user_owns)
        result = wait_for_expulsion(sending, draft.group, error);
    if (result == SEND_OK && !found.has_keys)
        result =
            SEND_REFUSED(error, "you do not have the newest key of %.*s", SPAN_ARG(draft.group));
    if (result == SEND_OK)
        result = padding_fit(sending, found.attachments, error);
    if (result == SEND_OK)
        result = sign_encrypted(sending, &found, raw, error);
    epoch_wipe(&found.keys);
    json_decref(found.attachments);
    buf_free(&found.comment_days);
    return result;
}

/* An article of an epoch that is over can never be taken, so it is safe to make another. */
static enum send_result reconsider(struct sending *sending, struct span answer, struct error *error)
{
    struct article refused = article_ours(buf_span(&sending->queued->article));
    uint64_t used;
    if (!span_starts(answer, "permission"))
        return SEND_REFUSE;
    if (!epoch_of_article(&refused, &used) || !memmem(answer.data, answer.len, "epoch", 5))
        return SEND_REFUSE;
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    if (!spool)
        return SEND_STOP;
    const struct group *group = groups_find(spool, refused.group);
    struct epoch newest;
    bool have_newer = group && closed_newest_epoch(spool, group, &newest) && newest.number > used;
    if (!spool_close(spool, error))
        return SEND_STOP;
    if (have_newer)
        return SEND_REMAKE;
    error_set(error, EX_TEMPFAIL, "the group has a new key; it waits for the next pull");
    return SEND_REMAKE_LATER;
}

/* The user sees the post at once, as in a public group. */
static enum send_result finish(struct sending *sending, struct error *error)
{
    struct opening opening;
    return send_or_stop(opening_run(sending->config->state_dir, sending->author, &opening, error));
}

const struct draft_kind kind_closed = {
    .name = "closed",
    .label = "post",
    .seal = sealing_seal,
    .unseal = sealing_unseal,
    .update = update,
    .make = make,
    .reconsider = reconsider,
    .finish = finish,
};

const struct composer composer_closed = {
    .is_editable = true,
    .claims = claims,
    .compose = compose,
    .check = check,
};
