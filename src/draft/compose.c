#include "draft/compose.h"

#include "article/build.h"
#include "article/emoji.h"
#include "article/marks.h"
#include "base/text.h"
#include "catalog/group_name.h"
#include "draft/guarding.h"
#include "draft/keywords.h"
#include "draft/kinds.h"
#include "draft/redirect.h"
#include "draft/targets.h"
#include "draft/vet.h"
#include "guard/attribution.h"
#include "guard/contact_names.h"
#include "guard/undo.h"
#include "private/mailbox.h"
#include "render/access.h"
#include "render/header.h"
#include "render/hiding.h"
#include "render/shortcodes.h"
#include "spool/lineage.h"

#include <ctype.h>

#define TYPE_PLAIN "text/plain; charset=utf-8"
#define TYPE_MARKDOWN "text/markdown; charset=utf-8; variant=unseenet"

enum { MAX_REFERENCES = 64 };

void compose_add_ids(struct msgid_list *ids, struct span header)
{
    static const char domain[] = "@unseenet";
    enum { LOCAL_PART = MSGID_LENGTH - sizeof domain - 1 };
    for (size_t at = LOCAL_PART; at < header.len; at++) {
        if (!span_starts(span_skip(header, at), domain))
            continue;
        struct msgid id;
        char *text = mem_printf("<%.*s%s>", LOCAL_PART, header.data + at - LOCAL_PART, domain);
        if (msgid_parse(span_of(text), &id))
            msgid_list_add(ids, id);
        free(text);
    }
}

bool compose_load_named(struct composition *c, struct span header, const char *action,
                        struct error *error)
{
    struct msgid_list ids = {0};
    compose_add_ids(&ids, header);
    bool held = ids.count && targets_load(c->viewer, c->spool, c->group,
                                          span_of(msgid_format(&ids.items[0]).text), &c->related);
    free(ids.items);
    return held || error_set(error, EX_DATAERR, "the post to %s is not held in %s", action,
                             c->group->id.text);
}

static void add_if_any(struct composition *c, const char *name, struct span value)
{
    if (value.len)
        build_add_header(&c->draft, name, value);
}

void compose_add_head(struct composition *c, struct span subject, bool markdown,
                      struct span message_kind)
{
    build_add_header(&c->draft, "Subject", text_trim(subject));
    add_if_any(c, "References", buf_span(&c->references));
    build_add_header(&c->draft, "Content-Type", span_of(markdown ? TYPE_MARKDOWN : TYPE_PLAIN));
    build_add_header(&c->draft, "Message-Kind", message_kind);
}

bool compose_add_text(struct composition *c, struct error *error)
{
    struct buf tags = {0}, languages = {0};
    keywords_to_tags(&tags, buf_span(&c->post->keywords));
    keywords_to_languages(&languages, buf_span(&c->post->language));
    add_if_any(c, "Tags", buf_span(&tags));
    add_if_any(c, "Content-Language", buf_span(&languages));
    buf_free(&tags);
    buf_free(&languages);
    buf_add_text(&c->draft, "\r\n");
    for (struct span rest = buf_span(&c->post->text), line; span_next_line(&rest, &line);) {
        buf_add(&c->draft, line);
        buf_add_text(&c->draft, "\r\n");
    }
    return text_trim(buf_span(&c->post->text)).len || c->has_files ||
           error_set(error, EX_DATAERR, "it has no text after the empty line");
}

void compose_set_references(struct composition *c, const struct msgid_list *ids)
{
    for (size_t i = 0; i < ids->count; i++)
        if (i == 0 || ids->count - i < MAX_REFERENCES)
            buf_printf(&c->references, "%s%s", i ? " " : "", msgid_format(&ids->items[i]).text);
}

/* Readers shorten References, and a person gives only the parent, so the stored parent decides. */
static bool find_thread(struct composition *c, struct error *error)
{
    struct msgid_list ids = {0};
    compose_add_ids(&ids, buf_span(&c->post->references));
    if (!ids.count)
        return !c->post->references.len ||
               error_set(error, EX_DATAERR,
                         "its References and In-Reply-To name no Unseenet article");
    if (targets_load(c->viewer, c->spool, c->group,
                     span_of(msgid_format(&ids.items[ids.count - 1]).text), &c->related)) {
        free(ids.items);
        ids = (struct msgid_list){0};
        compose_add_ids(&ids, c->related.held.article.references);
        msgid_list_add(&ids, c->related.held.entry.id);
    }
    compose_set_references(c, &ids);
    free(ids.items);
    return true;
}

static bool supply_subject(struct composition *c, struct error *error)
{
    struct span parent = c->related.held.article.subject;
    if (parent.len) {
        span_eat(&parent, "Re: ");
        buf_printf(&c->post->subject, "Re: %.*s", SPAN_ARG(parent));
    }
    return parent.len || c->related.held.raw.len || !c->manifest->takes_posts ||
           span_is(c->manifest->view, "chat") ||
           error_set(error, EX_DATAERR,
                     "it has no Subject; for a chat line, write Subject: [chat]");
}

void compose_remark(struct composition *c, const char *remark)
{
    buf_printf(&c->remarks, "; %s", remark);
}

bool compose_has_own_subject(const struct composition *c)
{
    struct span subject = buf_span(&c->post->subject);
    if (!c->references.len)
        return subject.len > 0;
    return subject.len && !undo_after_mark(subject, MARK_CHAT).data &&
           !span_is_nocase(span_head(subject, 3), "Re:");
}

struct span compose_own_emoji(const struct composition *c, const char *prefix)
{
    struct span text = text_trim(buf_span(&c->own_text)), none = {0};
    if (!c->related.held.raw.len || !article_kind_is_text(c->related.held.article.kind) ||
        !span_eat(&text, prefix))
        return none;
    if (text.len && emoji_is_one(text))
        return text;
    const char *emoji = shortcodes_take(&text);
    return emoji && !text.len ? span_of(emoji) : none;
}

void compose_read_quotation(struct composition *c, const struct held *parent)
{
    struct fingerprint author = key_fingerprint(&parent->entry.author);
    struct buf name = {0};
    struct quoted quoted = {0};
    if (parent->raw.len) {
        header_add_name(&name, parent->article.from, &author);
        quoted = (struct quoted){buf_span(&name), span_of(author.text), parent->entry.date,
                                 parent->article.body};
    }
    bool had_address = guarding_hide_address(c, parent, &c->post->subject);
    if (guarding_hide_address(c, parent, &c->post->text) || had_address)
        compose_remark(c, "your mail address in it is replaced");
    bool guessed = contact_names_hide(&c->post->subject, &c->viewer->choices, &quoted);
    if (contact_names_hide(&c->post->text, &c->viewer->choices, &quoted) || guessed)
        compose_remark(c, "your name for its author is replaced by their own");
    if (attribution_hide_time(&c->post->text, &quoted))
        compose_remark(c, "a local time is cut from it, since it tells your time zone");
    attribution_add_own_text(&c->own_text, buf_span(&c->post->text), &quoted);
    buf_free(&name);
}

static void undo_parents_warnings(struct composition *c)
{
    if (c->related.loaded)
        undo_warnings(&c->post->subject, hiding_covers(&c->related, NULL, NULL),
                      c->related.held.article.subject);
}

/* What the kinds of a new post or a follow-up need before they can match it. */
static bool place_in_thread(struct composition *c, struct error *error)
{
    if (!find_thread(c, error))
        return false;
    undo_parents_warnings(c);
    compose_read_quotation(c, &c->related.held);
    return c->post->subject.data || supply_subject(c, error);
}

static void tidy_text(struct decoded *post)
{
    if (post->references.len || post->supersedes.len)
        undo_footers(&post->text);
    while (span_ends(buf_span(&post->text), "\n\n"))
        buf_truncate(&post->text, post->text.len - 1);
}

bool compose_message(struct composition *c, struct error *error)
{
    struct buf *subject = &c->post->subject;
    tidy_text(c->post);
    undo_parents_warnings(c);
    compose_read_quotation(c, &c->related.held);
    if (!subject->data && c->related.loaded && !supply_subject(c, error))
        return false;
    /* A chat line loses its quotations, so it takes the mark to make one. */
    if (undo_after_mark(buf_span(subject), MARK_CHAT).data)
        return composer_chat.compose(c, error);
    buf_add_text(subject, "");
    return composer_post.compose(c, error);
}

static bool is_private_elsewhere(const struct composition *c, const struct msgid *id)
{
    struct mail mail;
    struct entry entry;
    if (mail_find(c->spool, id, &mail))
        return true;
    if (articles_find(c->spool, id, &entry))
        return entry.kind == KIND_ENCRYPTED && entry.group != c->group->index;
    return mailbox_was_submitted(c->spool, id);
}

static bool is_known_as_public(const struct composition *c, const struct msgid *id)
{
    struct entry entry;
    return (articles_find(c->spool, id, &entry) ||
            lineage_resolve(c->spool, 0, id, &entry) == STANDING_HELD) &&
           entry.kind != KIND_ENCRYPTED;
}

static bool check_parents(const struct composition *c, const struct msgid_list *named,
                          struct error *error)
{
    /* Else the answer would tell a stranger which private messages are the user's. */
    if (c->from_reader && !c->viewer->reading_key &&
        !is_known_as_public(c, &named->items[named->count - 1]))
        return error_set(
            error, EX_NOPERM,
            "log in with AUTHINFO to answer an article that is not known to be public");
    /* What a held article refers to is public already. */
    bool leaks = false, held = false;
    for (size_t i = named->count; i-- && !leaks && !held;) {
        struct entry entry;
        leaks = is_private_elsewhere(c, &named->items[i]);
        held = is_known_as_public(c, &named->items[i]) ||
               articles_find(c->spool, &named->items[i], &entry);
    }
    return !leaks || error_set(error, EX_DATAERR,
                               "it answers a private article, and so cannot be posted to %s",
                               c->group->id.text);
}

bool compose_keep_private(const struct composition *c, struct error *error)
{
    /* An edit or a cancel does not send the References that it comes with. */
    if (!c->viewer->has_private || c->post->supersedes.len || c->post->control.len)
        return true;
    struct msgid_list named = {0};
    compose_add_ids(&named, buf_span(&c->post->references));
    bool allowed = !named.count || check_parents(c, &named, error);
    free(named.items);
    return allowed;
}

/* The last kind matches every post. */
static const struct draft_kind *matching_kind(struct composition *c)
{
    for (size_t row = 0;; row++) {
        const struct composer *composer = kinds_composer(kinds_at(row));
        if (composer->matches && composer->matches(c))
            return kinds_at(row);
    }
}

bool compose_plain(struct composition *c, struct error *error)
{
    struct decoded *post = c->post;
    build_add_header(&c->draft, "Newsgroups", span_of(c->group->id.text));
    tidy_text(post);
    if (!post->control.len && !post->supersedes.len && !place_in_thread(c, error))
        return false;
    const struct draft_kind *kind = matching_kind(c);
    if (!c->kind)
        c->kind = kind;
    c->label = kind->label;
    return kinds_composer(kind)->compose(c, error);
}

/* Finds the group.  A post that names none may still be claimed, as mail is. */
static bool find_group(struct composition *c, struct error *error)
{
    struct span name = SPAN("");
    for (struct span rest = buf_span(&c->post->newsgroups), field, word;
         span_next_field(&rest, ',', &field);)
        while (span_next_word(&field, &word)) {
            if (name.len && !span_equal(name, word))
                return error_set(error, EX_DATAERR, "cross-posts are not possible; name one group");
            name = word;
        }
    for (size_t i = 0; i < name.len && i < sizeof c->name - 1; i++)
        c->name[i] = (char)tolower((unsigned char)name.data[i]);
    c->group = group_name_find(c->spool, name);
    c->manifest = groups_manifest(c->spool, c->group);
    return true;
}

bool compose_draft(struct composition *c, struct error *error)
{
    c->has_files = c->post->file_count > 0;
    if (!find_group(c, error) || !redirect_post(c, error))
        return false;
    const struct draft_kind *kind;
    for (size_t row = 0; (kind = kinds_at(row)); row++) {
        const struct composer *composer = kinds_composer(kind);
        if (composer->claims && composer->claims(c)) {
            c->kind = kind;
            c->label = kind->label;
            return composer->compose(c, error);
        }
    }
    return vet_public_group(c, error) && c->group && compose_keep_private(c, error) &&
           compose_plain(c, error);
}

bool compose_check(struct composition *c, struct error *error)
{
    if (c->kind->update)
        c->kind->update(c->spool, c->author, &c->draft);
    const struct composer *composer = kinds_composer(c->kind);
    return (composer->check ? composer->check : vet_draft)(c, error);
}

void compose_free(struct composition *c)
{
    view_release(&c->related);
    buf_free(&c->references);
    buf_free(&c->own_text);
    buf_free(&c->remarks);
    buf_free(&c->draft);
    buf_free(&c->portals);
    free(c->inboxes);
}
