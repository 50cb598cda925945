#include "catalog/search.h"

#include "base/fold.h"
#include "base/pack.h"
#include "base/parallel.h"
#include "base/text.h"
#include "nntp/wildmat.h"
#include "private/mailbox.h"
#include "render/local.h"
#include "render/render.h"

#include <pthread.h>

/* A worker reads this many sequence numbers in one session. */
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

struct search_finds {
    struct search_find *items;
    size_t count;
};

struct search_work {
    const struct search_query *query;
    struct buf words;                     /* folded, each with a NUL after it */
    struct buf records[MOST_WORKERS + 1]; /* each worker's hits, and the mail's */

    pthread_mutex_t lock; /* for the rest */
    uint64_t taken;       /* the sequence numbers up to this are some worker's */
    bool over;
    struct error error;
    struct search_finds found;
};

struct search_worker {
    struct search_work *search;
    struct buf *records;
    struct renderer renderer;
    struct buf folded;
};

/* From is the quoted name and the address. */
static struct span name_of(const struct rendering *rendering)
{
    struct span rest = span_skip(buf_span(&rendering->fields[FIELD_FROM]), 1), name = {0};
    span_next_field(&rest, '"', &name);
    return name;
}

static bool has_all_words(struct search_worker *worker)
{
    const struct rendering *rendering = &worker->renderer.rendering;
    const struct span parts[] = {name_of(rendering), buf_span(&rendering->fields[FIELD_SUBJECT]),
                                 buf_span(&rendering->fields[FIELD_KEYWORDS]),
                                 buf_span(&rendering->body)};
    struct buf *folded = &worker->folded;
    buf_truncate(folded, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        fold_add(folded, parts[i]);
        buf_add_char(folded, '\n');
    }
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
    search->found.items = mem_grow(search->found.items, search->found.count, sizeof found);
    search->found.items[search->found.count++] = found;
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
    if (!has_words || has_all_words(worker))
        add_hit(worker, view, sequence);
}

/* Reads the articles after `from`, up to `to`.  Returns the sequence number of the next after that,
 * or 0 if there is none. */
static uint64_t read_stretch(struct search_worker *worker, struct spool *spool, uint64_t from,
                             uint64_t to)
{
    for (uint64_t sequence = from;;) {
        struct view view;
        bool shown,
            found = view_next(&view, worker->search->query->viewer, spool, &sequence, &shown);
        if (shown && sequence <= to)
            consider(worker, &view, sequence);
        view_release(&view);
        groups_trim(spool);
        if (!found || sequence > to)
            return found ? sequence : 0;
    }
}

static bool take_stretch(struct search_work *search, uint64_t *from)
{
    pthread_mutex_lock(&search->lock);
    bool more = !search->over;
    *from = search->taken;
    search->taken += STRETCH;
    pthread_mutex_unlock(&search->lock);
    return more;
}

/* Expiry leaves long gaps in the numbers, which no worker need look at. */
static void finish_stretch(struct search_work *search, uint64_t next, const struct error *failure)
{
    pthread_mutex_lock(&search->lock);
    if (failure)
        search->error = *failure;
    if (failure || !next)
        search->over = true;
    else if (next - 1 > search->taken)
        search->taken = next - 1;
    pthread_mutex_unlock(&search->lock);
}

static struct search_worker worker_new(struct search_work *search, size_t index)
{
    static const struct style style = {.utf8_headers = true};
    return (struct search_worker){search, &search->records[index], .renderer.style = &style};
}

static void worker_free(struct search_worker *worker)
{
    render_free(&worker->renderer);
    buf_free(&worker->folded);
}

static void work(void *context, size_t index)
{
    struct search_work *search = context;
    struct search_worker worker = worker_new(search, index);
    for (uint64_t from; take_stretch(search, &from);) {
        struct error error;
        struct spool *spool = spool_open_to_read(search->query->viewer->state_dir, &error);
        uint64_t next = spool ? read_stretch(&worker, spool, from, from + STRETCH) : 0;
        finish_stretch(search, next, spool && spool_close(spool, &error) ? NULL : &error);
    }
    worker_free(&worker);
}

static bool read_mail(struct search_work *search, struct error *error)
{
    const struct local_group *mail = local_named(SPAN(MAILBOX_GROUP));
    struct local_reader reader = {.viewer = search->query->viewer};
    struct search_worker worker = worker_new(search, MOST_WORKERS);
    struct local_ref ref = {0};
    bool sound = true;
    for (bool more = true; sound && more;) {
        reader.spool = spool_open_to_read(reader.viewer->state_dir, error);
        for (int i = 0; reader.spool && i < STRETCH &&
                        (more = mail->seek(&reader, ref.number + 1, false, &ref));
             i++) {
            struct view view = {0};
            if (mail->view(&reader, &ref, &view))
                consider(&worker, &view, ref.number);
            view_release(&view);
        }
        sound = reader.spool && spool_close(reader.spool, error);
    }
    worker_free(&worker);
    return local_end(&reader, error) && sound;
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
        fold_add(&search.words, word);
        buf_add_char(&search.words, '\0');
    }
    parallel_for(parallel_cores() < MOST_WORKERS ? parallel_cores() : MOST_WORKERS, work, &search);
    *error = search.error;
    bool sound =
        error->status == EX_OK && (!query->viewer->reading_key || read_mail(&search, error));
    if (sound && search.found.count)
        qsort(search.found.items, search.found.count, sizeof *search.found.items, newest_first);
    for (size_t i = 0; sound && i < search.found.count; i++) {
        struct search_hit hit = hit_of(&search.found.items[i]);
        if (!visit(context, &hit))
            break;
    }
    for (size_t i = 0; i < COUNT_OF(search.records); i++)
        buf_free(&search.records[i]);
    buf_free(&search.words);
    free(search.found.items);
    return sound;
}
