#include "draft/revision.h"

#include "article/attachment.h"
#include "article/build.h"
#include "render/marks.h"

/* A subject that looks like an encoded word must be encoded, or it would be decoded. */
static void add_subject(struct buf *out, const struct article *draft)
{
    buf_add_text(out, "Subject: ");
    if (draft->kind == KIND_CHAT) {
        buf_add(out, span_trim(SPAN(MARK_CHAT)));
    } else if (draft->subject.len && memmem(draft->subject.data, draft->subject.len, "=?", 2)) {
        buf_add_text(out, "=?utf-8?Q?");
        for (const char *at = draft->subject.data; at < draft->subject.data + draft->subject.len;
             at++)
            buf_printf(out, span_has(SPAN("=?_"), *at) ? "=%02X" : "%c", *at);
        buf_add_text(out, "?=");
    } else {
        buf_add(out, draft->subject);
    }
    buf_add_char(out, '\n');
}

void revision_add_source(struct buf *out, struct span text)
{
    static const char *const names[] = {"References", "Supersedes", "Tags", "Content-Language"};
    struct article draft = article_ours(text);
    buf_printf(out, "Newsgroups: %.*s\n", SPAN_ARG(draft.group));
    add_subject(out, &draft);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct span value = article_header(&draft, names[i]);
        if (value.len)
            buf_printf(out, "%s: %.*s\n", names[i], SPAN_ARG(value));
    }
    if (span_starts(article_header(&draft, "Content-Type"), "text/markdown"))
        buf_add_text(out, "Content-Type: text/markdown\n");
    buf_add_char(out, '\n');
    for (struct span rest = draft.body, line; span_next_line(&rest, &line);)
        buf_printf(out, "%.*s\n", SPAN_ARG(line));
}

static bool is_about_files(struct span name)
{
    return span_is_nocase(name, "Blobs") || attachment_is_header(name);
}

/* Sets in c->draft the headers about files that from has, or removes them. */
static void set_files(struct composition *c, struct span from, bool remove)
{
    for (struct span head = article_ours(from).head, name, value;
         article_next_header(&head, &name, &value);) {
        char *text = span_dup(name);
        if (is_about_files(name))
            build_set_header(&c->draft, text, remove ? span_make(NULL, 0) : value);
        free(text);
    }
}

bool revision_apply(const struct revision *revision, struct composition *c, struct error *error)
{
    struct article old = article_ours(revision->draft);
    if (!kinds_composer(c->kind)->is_editable)
        return error_set(error, EX_DATAERR, "it would become a %s; post that anew", c->label);
    if (revision->is_private && !c->kind->seal)
        return error_set(error, EX_DATAERR, "it is private, and %s is not", c->name);
    /* The user edits one recipient's copy, which goes on naming the others. */
    if (c->inbox_count == 1 && span_is(old.group, c->inboxes->text))
        build_set_header(&c->draft, "To", article_header(&old, "To"));
    if (!old.blobs.len)
        return true;
    if (!span_equal(old.group, article_ours(buf_span(&c->draft)).group) || c->post->file_count)
        return error_set(error, EX_DATAERR,
                         "it has files, so neither they nor its Newsgroups can change");
    /* An edit has been given the files of the post that it replaces. */
    char *composed = span_dup(buf_span(&c->draft));
    set_files(c, span_of(composed), true);
    set_files(c, revision->draft, false);
    free(composed);
    return true;
}
