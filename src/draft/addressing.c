#include "draft/addressing.h"

#include "article/build.h"
#include "base/limits.h"
#include "draft/sealing.h"
#include "people/who.h"
#include "private/mailbox.h"
#include "render/marks.h"

#include <stdio.h>

/* The fingerprint of "inbox@FINGERPRINT" or of its dotted form; else absent. */
static struct span inbox_named(const struct composition *c)
{
    struct span name = span_of(c->name);
    bool is_inbox = span_eat(&name, "inbox@") ||
                    (!c->group && span_eat(&name, "inbox.") && name.len == FINGERPRINT_LENGTH);
    return is_inbox ? name : span_make(NULL, 0);
}

/* An ordinary mail address is for the newsreader to deliver to.  Any other entry is a WHO. */
static bool copies_a_person(const struct decoded *post)
{
    for (struct span rest = buf_span(&post->copies), entry; span_next_line(&rest, &entry);)
        if (!span_has(span_skip(entry, 1), '@') ||
            (span_eat(&entry, "inbox@") && entry.len == FINGERPRINT_LENGTH))
            return true;
    return strcasestr(buf_text(&post->copies), "@" MARK_DOMAIN) != NULL;
}

/* Until private mail is on, To means nothing here, as in the first release. */
bool addressing_is_private(struct composition *c)
{
    const struct decoded *post = c->post;
    if (span_is(span_of(c->name), MAILBOX_GROUP) || post->has_x_to)
        return true;
    return c->viewer->has_private &&
           (post->to.len || post->unclear_to.len || inbox_named(c).data || copies_a_person(post));
}

bool addressing_check(const struct composition *c, struct error *error)
{
    if (*c->name && !span_is(span_of(c->name), MAILBOX_GROUP) && !inbox_named(c).data)
        return error_set(error, EX_DATAERR,
                         "it names both a person and the group %s, so nothing is sent; post a "
                         "private message to " MAILBOX_GROUP,
                         c->name);
    if (!sealing_check_allowed(c, error))
        return false;
    if (c->post->control.len || c->post->supersedes.len)
        return error_set(error, EX_DATAERR,
                         "a private message cannot be edited or withdrawn; \"unseen-ctl private "
                         "delete\" removes your copy");
    return true;
}

static bool add_inbox(struct composition *c, struct span id, struct error *error)
{
    if (!group_id_valid(id))
        return error_set(error, EX_DATAERR, "%.*s is no inbox", SPAN_ARG(id));
    for (size_t i = 0; i < c->inbox_count; i++)
        if (span_is(id, c->inboxes[i].text))
            return true;
    if (c->inbox_count == LIMIT_RECIPIENTS)
        return error_set(error, EX_DATAERR, "it has more than %d recipients", LIMIT_RECIPIENTS);
    c->inboxes = mem_grow(c->inboxes, c->inbox_count, sizeof *c->inboxes);
    snprintf(c->inboxes[c->inbox_count++].text, sizeof c->inboxes->text, "%.*s", SPAN_ARG(id));
    return true;
}

static bool add_person(struct composition *c, struct span typed, struct error *error)
{
    struct who who;
    struct span fingerprint = typed;
    if (span_eat(&fingerprint, "inbox@") && fingerprint.len == FINGERPRINT_LENGTH)
        typed = fingerprint;
    if (!who_resolve_in(c->spool, c->config, typed, &who, error))
        return false;
    char *inbox = mem_printf("inbox@%s", who.fingerprint.text);
    bool added = add_inbox(c, span_of(inbox), error);
    free(inbox);
    return added;
}

static bool add_people(struct composition *c, struct span lines, struct error *error)
{
    for (struct span line; span_next_line(&lines, &line);)
        if (!add_person(c, line, error))
            return false;
    return true;
}

static bool add_named(struct composition *c, struct error *error)
{
    if (inbox_named(c).data && !add_person(c, inbox_named(c), error))
        return false;
    if (c->post->unclear_to.len)
        return error_set(error, EX_DATAERR, "%s", buf_text(&c->post->unclear_to));
    return add_people(c, buf_span(&c->post->to), error) &&
           add_people(c, buf_span(&c->post->copies), error);
}

static bool is_mail(struct spool *spool, const struct msgid *id)
{
    struct mail mail;
    return mail_find(spool, id, &mail) && mail.origin != MAIL_NOTICE;
}

/* Nodes see References.  So it names only messages of the same conversation, and never the public
 * post that a reply by mail answers, which would tell who wrote to whom about what. */
static void set_thread(struct composition *c, const struct msgid_list *named)
{
    struct msgid_list thread = {0};
    if (c->related.loaded) {
        struct group_id back = view_reply_inbox(&c->related);
        const struct article *parent = &c->related.held.article;
        if (c->related.is_mail && c->inbox_count == 1 &&
            (span_is(span_of(back.text), c->inboxes->text) ||
             group_id_belongs_to(span_of(c->inboxes->text), &parent->author))) {
            compose_add_ids(&thread, parent->references);
            msgid_list_add(&thread, parent->id);
        }
    } else if (c->inbox_count == 1) {
        for (size_t i = 0; i < named->count; i++)
            if (is_mail(c->spool, &named->items[i]))
                msgid_list_add(&thread, named->items[i]);
    }
    compose_set_references(c, &thread);
    free(thread.items);
}

static bool add_reply_inbox(struct composition *c, bool is_reply, struct error *error)
{
    if (!is_reply)
        return error_set(error, EX_DATAERR,
                         "it names no recipient; add a line X-To: with a fingerprint or a name");
    if (!c->related.loaded || !c->related.is_mail)
        return error_set(error, EX_DATAERR,
                         "the private message that it answers is not held, or cannot be opened "
                         "without the passphrase; name the recipient with X-To:");
    struct group_id back = view_reply_inbox(&c->related);
    return *back.text ? add_inbox(c, span_of(back.text), error)
                      : error_set(error, EX_DATAERR,
                                  "the message that it answers has no sender to answer");
}

bool addressing_resolve(struct composition *c, struct error *error)
{
    struct msgid_list named = {0};
    compose_add_ids(&named, buf_span(&c->post->references));
    if (named.count) {
        const struct msgid *parent = &named.items[named.count - 1];
        if (!view_of_mail(&c->related, c->viewer, c->spool, parent, 0) &&
            !view_find(&c->related, c->viewer, c->spool, NULL, parent, VIEW_HELD)) {
            view_release(&c->related);
            c->related = (struct view){0};
        }
    }
    /* A copy is besides the answer, not instead of it. */
    bool answers =
        !c->post->to.len && !inbox_named(c).data && (named.count || !c->post->copies.len);
    bool resolved = (!answers || add_reply_inbox(c, named.count > 0, error)) && add_named(c, error);
    if (resolved) {
        build_add_header(&c->draft, "Newsgroups", span_of(c->inboxes->text));
        set_thread(c, &named);
        buf_free(&c->post->left_out); /* a message is not expected to keep its envelope */
    }
    free(named.items);
    return resolved;
}
