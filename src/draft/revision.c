#include "draft/revision.h"

#include "article/attachment.h"
#include "article/build.h"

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
