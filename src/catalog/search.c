#include "catalog/search.h"

#include "base/fold.h"
#include "base/pack.h"
#include "base/parallel.h"
#include "base/text.h"
#include "catalog/inquiry.h"
#include "nntp/wildmat.h"
#include "private/mailbox.h"
#include "render/layout.h"

#include <pthread.h>

/* A worker takes this many sequence numbers at a time. */
enum { STRETCH = 4096 };

/* Of a hit's subject, so that all hits fit in memory. */
enum { SUBJECT_CHARACTERS = 200 };

/* Each session has a cache of its own, and more workers would only wait for the disk. */
enum { MOST_WORKERS = 8 };

struct search_find {
    int64_t date;
    uint64_t sequence;
    const struct buf *records;
    size_t offset; /* in those */
};

struct search_work {
    const struct search_query *query;
    struct buf words;                     /* folded, each with a NUL after it */
    struct buf records[MOST_WORKERS + 1]; /* each worker's hits, and the mail's */

    pthread_mutex_t lock; /* for the rest */
    uint64_t taken;       /* the sequence numbers up to this are some worker's */
    bool over;
    struct error error;
    struct search_find *found;
    size_t count;
};

struct search_worker {
    struct search_work *search;
    struct buf *records;
    struct catalog catalog; /* its own, since a catalog serves one thread */
    struct renderer renderer;
    struct buf folded;
    uint64_t at, end; /* it has yet to read the sequence numbers above at, up to end */
};

/* From is the quoted name and the address. */
static struct span name_of(const struct rendering *rendering)
{
    struct span rest = span_skip(buf_span(&rendering->fields[FIELD_FROM]), 1), name = {0};
    span_next_field(&rest, '"', &name);
    return name;
}

static void add_searchable(struct buf *folded, struct span text)
{
    while (text.len)
        fold_add_loosely(folded, layout_take_unbroken(&text));
    buf_add_char(folded, '\n');
}

static bool has_all_words(struct search_worker *worker, const struct view *view)
{
    const struct rendering *rendering = &worker->renderer.rendering;
    const struct article *article = &view->held.article;
    struct buf *folded = &worker->folded;
    buf_truncate(folded, 0);
    add_searchable(folded, name_of(rendering));
    add_searchable(folded, buf_span(&rendering->fields[FIELD_SUBJECT]));
    add_searchable(folded, buf_span(&rendering->fields[FIELD_KEYWORDS]));
    add_searchable(folded, buf_span(&rendering->body));
    /* The source has words of its own, such as the names of emoji. */
    if (overview_is_markdown(article_header(article, "Content-Type")) &&
        !span_has(article->body, '\0'))
        add_searchable(folded, article->body);
    const struct buf *words = &worker->search->words;
    for (const char *word = buf_text(words); word < buf_text(words) + words->len;
         word += strlen(word) + 1)
        if (!strstr(buf_text(folded), word))
            return false;
    return true;
}

static void add_hit(struct search_worker *worker, const struct view *view, uint64_t sequence)
{
    const struct rendering *rendering = &worker->renderer.rendering;
    struct search_work *search = worker->search;
    struct search_find found = {view->row.date, sequence, worker->records, worker->records->len};
    buf_add(worker->records, msgid_span(&view->row.id));
    pack_text(worker->records, span_of(view->newsgroup));
    pack_text(worker->records,
              span_of(view->held.article.author_key.data ? view->author.text : "-"));
    pack_text(worker->records, name_of(rendering));
    pack_text(worker->records,
              text_head(buf_span(&rendering->fields[FIELD_SUBJECT]), SUBJECT_CHARACTERS));
    pthread_mutex_lock(&search->lock);
    search->found = mem_grow(search->found, search->count, sizeof found);
    search->found[search->count++] = found;
    pthread_mutex_unlock(&search->lock);
}

static void consider(struct search_worker *worker, struct view *view, uint64_t sequence)
{
    const struct search_query *query = worker->search->query;
    bool has_words = worker->search->words.len > 0;
    /* A group's description is found by its words, but is nobody's post. */
    if (view->row.date < query->since || (view->row.kind == KIND_MANIFEST && !has_words) ||
        (query->author && strcmp(query->author, view->author.text) != 0) ||
        (query->wildmat.len && !wildmat_match(query->wildmat, span_of(view->newsgroup))))
        return;
    render_view(&worker->renderer, view, has_words);
    if (!has_words || has_all_words(worker, view))
        add_hit(worker, view, sequence);
}

/* Gives the worker its next stretch.  `next` is the first sequence number in use after its last
 * one: expiry leaves long gaps, which no worker need look at. */
static bool take_stretch(struct search_worker *worker, uint64_t next)
{
    struct search_work *search = worker->search;
    pthread_mutex_lock(&search->lock);
    bool more = !search->over;
    worker->at = next > search->taken ? next - 1 : search->taken;
    worker->end = search->taken = worker->at + STRETCH;
    pthread_mutex_unlock(&search->lock);
    return more;
}

static bool read_some(struct inquiry *inquiry, void *context)
{
    struct search_worker *worker = context;
    do {
        struct view view;
        bool shown, found = view_next(&view, &inquiry->viewer, inquiry->spool, &worker->at, &shown);
        if (shown && worker->at <= worker->end)
            consider(worker, &view, worker->at);
        view_release(&view);
        groups_trim(inquiry->spool);
        if (!found || (worker->at > worker->end && !take_stretch(worker, worker->at)))
            return false;
    } while (!inquiry_should_pause(inquiry));
    return true;
}

static struct search_worker worker_new(struct search_work *search, size_t index)
{
    struct search_worker worker = {search, &search->records[index], *search->query->catalog,
                                   .renderer.style = search->query->catalog->style};
    worker.catalog.choices = (struct choices){0};
    worker.catalog.channels = (struct filter_channels){0};
    return worker;
}

static void worker_free(struct search_worker *worker)
{
    catalog_close(&worker->catalog);
    render_free(&worker->renderer);
    buf_free(&worker->folded);
}

static void work(void *context, size_t index)
{
    struct search_work *search = context;
    struct search_worker worker = worker_new(search, index);
    struct error error;
    bool sound =
        !take_stretch(&worker, 0) ||
        inquiry_run(&worker.catalog, (struct inquiry_work){read_some, .context = &worker}, &error);
    pthread_mutex_lock(&search->lock);
    search->over = true;
    if (!sound)
        search->error = error;
    pthread_mutex_unlock(&search->lock);
    worker_free(&worker);
}

/* local.mail also lists posts of closed groups, which the workers have considered already. */
static bool consider_letter(void *worker, const struct item *item)
{
    if (!item->view->group)
        consider(worker, item->view, item->number);
    return false;
}

static bool read_mail(struct search_work *search, struct error *error)
{
    struct search_worker worker = worker_new(search, MOST_WORKERS);
    struct query query = {MAILBOX_GROUP, .range = {0, UINT32_MAX}, .visit = consider_letter,
                          .context = &worker};
    bool sound = catalog_walk(&worker.catalog, &query, error) != CATALOG_FAILED;
    worker_free(&worker);
    return sound;
}

static int newest_first(const void *a, const void *b)
{
    const struct search_find *first = a, *second = b;
    if (first->date != second->date)
        return first->date > second->date ? -1 : 1;
    return (first->sequence < second->sequence) - (first->sequence > second->sequence);
}

static struct search_hit hit_of(const struct search_find *found)
{
    struct span record = span_skip(buf_span(found->records), found->offset);
    struct search_hit hit = {.date = found->date};
    unpack_octets(&record, &hit.id, MSGID_SIZE);
    hit.group = unpack_text(&record);
    hit.author = unpack_text(&record);
    hit.name = unpack_text(&record);
    hit.subject = unpack_text(&record);
    return hit;
}

bool search_run(const struct search_query *query,
                bool (*visit)(void *context, const struct search_hit *hit), void *context,
                struct error *error)
{
    struct search_work search = {.query = query, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (struct span rest = query->words, word; text_next_word(&rest, &word);) {
        fold_add_loosely(&search.words, word);
        buf_add_char(&search.words, '\0');
    }
    parallel_for(parallel_cores() < MOST_WORKERS ? parallel_cores() : MOST_WORKERS, work, &search);
    *error = search.error;
    bool sound =
        error->status == EX_OK && (!query->catalog->reading_key || read_mail(&search, error));
    if (sound && search.count)
        qsort(search.found, search.count, sizeof *search.found, newest_first);
    for (size_t i = 0; sound && i < search.count; i++) {
        struct search_hit hit = hit_of(&search.found[i]);
        if (!visit(context, &hit))
            break;
    }
    for (size_t i = 0; i < COUNT_OF(search.records); i++)
        buf_free(&search.records[i]);
    buf_free(&search.words);
    free(search.found);
    return sound;
}
