#include "ctl/ctl.h"

#include "action/selection.h"
#include "article/json.h"
#include "base/clock.h"
#include "ctl/output.h"
#include "nntp/wildmat.h"
#include "spool/articles.h"

/* Output may block, so the spool is left after this many. */
enum { ARTICLES_PER_SESSION = 2000 };

static void add_article(struct output_list *list, const struct article *article)
{
    struct span about = article->kind == KIND_CONTROL    ? article->control
                        : article->kind == KIND_REACTION ? article->reaction
                                                         : article->subject;
    struct msgid_text id = msgid_format(&article->id);
    struct fingerprint author = key_fingerprint(&article->author);
    const char *kind = article_kind_name(article->kind);
    json_t *object = !list->json
                         ? NULL
                         : json_pack("{ss so ss ss ss so}", "id", id.text, "group",
                                     json_clean_string(article->group), "date",
                                     clock_format_iso(article->date).text, "kind", kind, "author",
                                     author.text, "subject", json_clean_string(about));
    output_add(list, object, "%s %.*s %s %s %s %.*s", id.text, SPAN_ARG(article->group),
               clock_format_iso(article->date).text, kind, author.text, SPAN_ARG(about));
}

static bool list_articles(const char *state_dir, struct span wildmat, struct output_list *list,
                          struct error *error)
{
    uint64_t sequence = 0;
    for (bool more = true; more && output_flush(list);) {
        struct spool *spool = spool_open_to_read(state_dir, error);
        if (!spool)
            return false;
        for (int i = 0; more && i < ARTICLES_PER_SESSION; i++) {
            struct held held;
            more = articles_load_next(spool, &sequence, &held);
            if (more && (!wildmat.len || wildmat_match(wildmat, held.article.group)))
                add_article(list, &held.article);
            articles_release(&held);
        }
        if (!spool_close(spool, error))
            return false;
    }
    return true;
}

static bool list(struct invocation *run, struct error *error)
{
    struct output_list output = {.json = run->json};
    struct buf wildmat = {0};
    bool done = (!run->arg_count ||
                 selection_read_wildmat(run, run->args[0], SELECTION_REFUSE, &wildmat, error)) &&
                list_articles(run->config.state_dir, buf_span(&wildmat), &output, error);
    output_finish(&output, done);
    buf_free(&wildmat);
    return done;
}

const struct program ctl_list = {
    CTL_PROGRAM,
    "list",
    "[WILDMAT]",
    "Lists the articles held, as they arrived: Message-ID, group, date, kind, author, subject.",
    .max_args = 1,
    .has_json = true,
    .run = list};
