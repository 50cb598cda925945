#include "draft/addressing.h"

#include "article/build.h"
#include "article/marks.h"
#include "base/commands.h"
#include "base/limits.h"
#include "catalog/who.h"
#include "draft/hostname.h"
#include "draft/sealing.h"
#include "private/mailbox.h"

#include <stdio.h>

/* The fingerprint of "inbox@FINGERPRINT" or of its dotted form; else absent. */
static struct span inbox_named(const struct composition *c)
{
    struct span name = span_of(c->name);
    bool is_inbox = span_eat(&name, "inbox@") ||
                    (!c->group && span_eat(&name, "inbox.") && name.len == FINGERPRINT_LENGTH);
    return is_inbox ? name : span_make(NULL, 0);
}

static const struct manifest *held_manifest(const struct composition *c, struct span id)
{
    return groups_manifest(c->spool, groups_find(c->spool, id));
}

/* Whether the post is to a held inbox that is no person's, such as a team's "contact@". */
static bool names_other_inbox(const struct composition *c)
{
    const struct manifest *manifest = held_manifest(c, span_of(c->name));
    return manifest && manifest->type == GROUP_INBOX && !inbox_named(c).data;
}

/* As a recipient, it stands for the sender and the recipients of the message that is answered. */
#define EVERYBODY "*"

/* "sonia@lorensen" may be a certified name that lacks its "@", and is then not the contact Sonia.
 */
static bool is_certified(const struct composition *c, struct span typed)
{
    struct who who;
    struct error unknown;
    char *name = mem_printf("@%.*s", SPAN_ARG(typed));
    bool found =
        who_resolve_in(c->spool, c->config, c->viewer->reading_key, span_of(name), &who, &unknown);
    free(name);
    return found;
}

static bool find_person(const struct composition *c, struct span typed, struct who *who,
                        struct error *error)
{
    struct span fingerprint = typed, bare = hostname_strip(typed);
    if (span_eat(&fingerprint, "inbox@") && fingerprint.len == FINGERPRINT_LENGTH)
        typed = bare = fingerprint;
    return who_resolve_in(c->spool, c->config, c->viewer->reading_key, typed, who, error) ||
           (error->status == EX_DATAERR && bare.len < typed.len && !is_certified(c, typed) &&
            who_resolve_in(c->spool, c->config, c->viewer->reading_key, bare, who, error));
}

/* git and other programs add a copy for the writer, under the writer's ordinary address. */
static bool is_own_address(const struct composition *c, struct span entry)
{
    for (size_t i = 0; i < ALIASES_KEPT; i++)
        if (span_is_nocase(entry, c->aliases->addresses[i]))
            return true;
    return false;
}

/* An ordinary mail address is for the newsreader to deliver to.  Any other entry is a WHO. */
static bool copies_a_person(const struct composition *c)
{
    struct who who;
    struct error unknown;
    size_t tried = 0;
    for (struct span rest = buf_span(&c->post->copies), entry; span_next_line(&rest, &entry);)
        if (!span_has(span_skip(entry, 1), '@') || group_id_valid(entry) ||
            (tried++ < LIMIT_RECIPIENTS && !is_own_address(c, entry) &&
             find_person(c, entry, &who, &unknown)))
            return true;
    return strcasestr(buf_text(&c->post->copies), "@" MARK_DOMAIN) != NULL;
}

/* Until private mail is on, To means nothing here, as in the first release. */
bool addressing_is_private(struct composition *c)
{
    const struct decoded *post = c->post;
    if (span_is(span_of(c->name), MAILBOX_GROUP) || post->has_x_to)
        return true;
    return c->viewer->has_private && (post->to.len || post->unclear_to.len || inbox_named(c).data ||
                                      names_other_inbox(c) || copies_a_person(c));
}

bool addressing_check(const struct composition *c, struct error *error)
{
    if (*c->name && !span_is(span_of(c->name), MAILBOX_GROUP) && !inbox_named(c).data &&
        !names_other_inbox(c))
        return error_set(error, EX_DATAERR,
                         "it names both a person and the group %s, so nothing is sent; post a "
                         "private message to " MAILBOX_GROUP,
                         c->name);
    if (!sealing_check_allowed(c, error))
        return false;
    if (c->post->control.len || c->post->supersedes.len)
        return error_set(error, EX_DATAERR,
                         "a private message cannot be edited or withdrawn; \"%s private delete\" "
                         "removes your copy",
                         commands_ctl());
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

static bool add_inbox_of(struct composition *c, const struct fingerprint *person,
                         struct error *error)
{
    char *inbox = mem_printf("inbox@%s", person->text);
    bool added = add_inbox(c, span_of(inbox), error);
    free(inbox);
    return added;
}

/* A Group ID goes before a name, since anybody may register one that looks like a fingerprint. */
static bool add_person(struct composition *c, struct span typed, struct error *error)
{
    if (group_id_valid(typed) && !group_id_named(typed, "inbox")) {
        const struct manifest *manifest = held_manifest(c, typed);
        return manifest && manifest->type != GROUP_INBOX
                   ? error_set(error, EX_DATAERR, "%.*s is no inbox", SPAN_ARG(typed))
                   : add_inbox(c, typed, error);
    }
    struct who who;
    return find_person(c, typed, &who, error) && add_inbox_of(c, &who.fingerprint, error);
}

/* cron gives several recipients as one argument.  But a contact's name may have a comma too. */
static bool add_entry(struct composition *c, struct span entry, struct error *error)
{
    if (span_is(entry, EVERYBODY) || is_own_address(c, entry) || add_person(c, entry, error))
        return true;
    if (!span_has(entry, ',') || span_has(entry, '"'))
        return false;
    for (struct span name; span_next_field(&entry, ',', &name);)
        if (span_trim(name).len && !add_person(c, span_trim(name), error))
            return false;
    return true;
}

static bool add_people(struct composition *c, struct span lines, struct error *error)
{
    for (struct span line; span_next_line(&lines, &line);)
        if (!add_entry(c, line, error))
            return false;
    return true;
}

/* Those who have been added so far are no secret from the other recipients. */
static void name_inboxes(struct composition *c)
{
    for (size_t i = 0; i < c->inbox_count; i++)
        if (group_id_named(span_of(c->inboxes[i].text), "inbox"))
            addressees_add(&c->addressees, group_id_fingerprint(span_of(c->inboxes[i].text)));
}

static bool is_user(const struct composition *c, const struct fingerprint *person)
{
    return strcmp(person->text, key_fingerprint(c->author).text) == 0;
}

/* With sendmail's arguments, the headers may name people who are unknown here. */
static void name_people(struct composition *c)
{
    struct who who;
    struct error unknown;
    struct span rest = buf_span(&c->post->named), line;
    for (int i = 0; i < 2 * LIMIT_RECIPIENTS && span_next_line(&rest, &line); i++)
        if (!is_own_address(c, line) && find_person(c, line, &who, &unknown) &&
            !(c->related.is_mail && is_user(c, &who.fingerprint)))
            addressees_add(&c->addressees, span_of(who.fingerprint.text));
}

static bool add_named(struct composition *c, struct error *error)
{
    if (names_other_inbox(c) && !add_inbox(c, span_of(c->name), error))
        return false;
    if (inbox_named(c).data && !add_person(c, inbox_named(c), error))
        return false;
    if (c->post->unclear_to.len)
        return error_set(error, EX_DATAERR, "%s", buf_text(&c->post->unclear_to));
    name_inboxes(c);
    name_people(c);
    return add_people(c, buf_span(&c->post->to), error) &&
           add_people(c, buf_span(&c->post->copies), error);
}

/* A reply to all has the user among its recipients, unless the reader knows the user's address. */
static void leave_out_user(struct composition *c)
{
    struct group_id own = group_id_make("inbox", c->author);
    if (!c->related.is_mail || c->inbox_count < 2)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < c->inbox_count; i++)
        if (strcmp(c->inboxes[i].text, own.text) != 0)
            c->inboxes[kept++] = c->inboxes[i];
    c->inbox_count = kept;
}

/* Puts first the other party of the message that is answered.  False if that is no recipient. */
static bool put_party_first(struct composition *c)
{
    struct group_id back = view_reply_inbox(&c->related);
    for (size_t i = 0; i < c->inbox_count; i++) {
        struct group_id inbox = c->inboxes[i];
        if (strcmp(back.text, inbox.text) == 0 ||
            group_id_belongs_to(span_of(inbox.text), &c->related.held.article.author)) {
            c->inboxes[i] = c->inboxes[0];
            c->inboxes[0] = inbox;
            return true;
        }
    }
    return false;
}

static bool is_mail(struct spool *spool, const struct msgid *id)
{
    struct mail mail;
    return mail_find(spool, id, &mail) && mail.origin != MAIL_NOTICE;
}

/* Nodes see References.  So it names only messages of the same conversation, and never the public
 * post that a reply by mail answers, which would tell who wrote to whom about what.  The
 * other recipients of a reply never had the same messages, and get no References. */
static void set_thread(struct composition *c, const struct msgid_list *named)
{
    struct msgid_list thread = {0};
    if (c->related.loaded) {
        const struct article *parent = &c->related.held.article;
        if (c->related.is_mail && put_party_first(c)) {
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

static bool has_line(const struct buf *lines, const char *wanted)
{
    for (struct span rest = buf_span(lines), line; span_next_line(&rest, &line);)
        if (span_is(line, wanted))
            return true;
    return false;
}

static bool answers_own_message(const struct composition *c)
{
    return c->related.is_mail && key_equal(&c->related.held.article.author, c->author);
}

static bool add_everybody(struct composition *c, bool is_reply, struct error *error)
{
    if (!answers_own_message(c) && !add_reply_inbox(c, is_reply, error))
        return false;
    struct addressees others = addressees_of(&c->related.held.article);
    for (size_t i = 0; i < others.count; i++)
        if (!is_user(c, &others.items[i]) && !add_inbox_of(c, &others.items[i], error))
            return false;
    return true;
}

static bool add_recipients(struct composition *c, bool is_reply, struct error *error)
{
    const struct decoded *post = c->post;
    /* A copy is besides the answer, not instead of it. */
    bool answers = !post->to.len && !inbox_named(c).data && !names_other_inbox(c) &&
                   (is_reply || !post->copies.len);
    bool added = has_line(&post->to, EVERYBODY) || has_line(&post->copies, EVERYBODY)
                     ? add_everybody(c, is_reply, error)
                     : !answers || add_reply_inbox(c, is_reply, error);
    if (!added || !add_named(c, error))
        return false;
    leave_out_user(c);
    if (c->inbox_count)
        return true;
    /* A reader addresses the answer to the user's own message to the user. */
    struct span rest = buf_span(post->to.len ? &post->to : &post->copies), first = {0};
    span_next_line(&rest, &first);
    return answers_own_message(c)
               ? add_reply_inbox(c, true, error)
               : error_set(error, EX_DATAERR, "it is only to %.*s, your own ordinary address",
                           SPAN_ARG(first));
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
    bool resolved = add_recipients(c, named.count > 0, error);
    if (resolved) {
        set_thread(c, &named);
        build_add_header(&c->draft, "Newsgroups", span_of(c->inboxes->text));
        buf_free(&c->post->left_out); /* a message is not expected to keep its envelope */
    }
    free(named.items);
    return resolved;
}
