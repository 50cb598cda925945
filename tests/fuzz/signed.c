/* A script of articles (script.h), signed and stamped, so that mutations get past the signature.
 * An empty leaf judges them, serves them, expires them and serves what is left. */
#include "fuzz.h"

#include "base/clock.h"
#include "base/file.h"
#include "ingest/commit.h"
#include "ingest/expiry.h"
#include "rules/manifests.h"
#include "rules/pins.h"
#include "script.h"
#include "serve/dispatch.h"
#include "spool/audit.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define STATE_DIR "signed-state"

/* These take the place of libc's.  Waiting for the disk would be most of each run. */
int fsync(int fd)
{
    (void)fd;
    return 0;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void make_empty_leaf(struct config *config)
{
    struct error error;
    config_init(config);
    config->state_dir = STATE_DIR;
    config->min_pow = 0;
    config->min_ripe = CONFIG_UNRIPE;
    FUZZ_REQUIRE(nftw(STATE_DIR, remove_entry, 4, FTW_DEPTH) == 0 || errno == ENOENT);
    FUZZ_REQUIRE(config_make_state_dir(config, &error));
}

/* In two batches, so that some of what is deferred has to outlast a session. */
static struct tally take_in(const struct config *config, const struct script *script)
{
    struct ingest ingest;
    struct batch batch = {0};
    struct error error;
    ingest_init(&ingest, config);
    struct source *source = ingest_add_source(&ingest, "script", "script", "*");
    for (size_t arrival = 0; arrival < SCRIPT_LETTERS; arrival++) {
        for (size_t i = 0; i < script->count; i++)
            if (script->entries[i].arrival == arrival && script->entries[i].raw.len)
                batch_add(&batch, candidate_new(NULL, buf_span(&script->entries[i].raw)));
        if ((arrival + 1) % (SCRIPT_LETTERS / 2) == 0)
            FUZZ_REQUIRE(ingest_examine(source, &batch, false, &error) &&
                         commit_batch(source, &batch, (struct commit_mode){0}, &error));
    }
    struct tally tally = source->tally;
    ingest_free(&ingest);
    FUZZ_REQUIRE(!tally.refused[REASON_SIGNATURE]);
    return tally;
}

/* What was decided one marker at a time is what all the markers together decide. */
static void require_settled_pins(struct spool *spool, struct group *group)
{
    struct msgid_list before = {0}, after = {0};
    pins_add_kept(spool, group, &before);
    manifests_decide_anew(spool, group);
    pins_add_kept(spool, group, &after);
    FUZZ_REQUIRE(span_equal(span_make(before.items, before.count * sizeof *before.items),
                            span_make(after.items, after.count * sizeof *after.items)));
    free(before.items);
    free(after.items);
}

static void require_sound_spool(void)
{
    struct error error;
    struct spool *spool = spool_open_to_read(STATE_DIR, &error);
    FUZZ_REQUIRE(spool);
    audit_spool(spool);
    FUZZ_REQUIRE(spool_close(spool, &error));
}

static void require_settled_groups(void)
{
    struct error error;
    struct spool *spool = spool_open_to_write(STATE_DIR, 0, &error);
    FUZZ_REQUIRE(spool);
    for (struct group *group = groups_next(spool, ""); group;
         group = groups_next(spool, group->id.text))
        require_settled_pins(spool, group);
    FUZZ_REQUIRE(spool_close(spool, &error));
}

/* Returns the reply's code, and puts the lines of its block, if it has one, in *block. */
static int ask(struct client *client, const char *command, struct span argument, struct buf *block)
{
    struct buf request = {0}, sent = {0};
    struct error error;
    buf_printf(&request, "%s %.*s", command, SPAN_ARG(argument));
    dispatch_line(client, buf_span(&request));
    FUZZ_REQUIRE(client_flush(client) && lseek(client->out_fd, 0, SEEK_SET) == 0);
    FUZZ_REQUIRE(file_read_fd(client->out_fd, "replies", INT32_MAX, &sent, &error) == FILE_READ);
    FUZZ_REQUIRE(ftruncate(client->out_fd, 0) == 0 && lseek(client->out_fd, 0, SEEK_SET) == 0);

    struct span rest = buf_span(&sent), line, field;
    struct reply reply;
    FUZZ_REQUIRE(span_next_line(&rest, &line) && wire_parse_reply(line, &reply));
    buf_truncate(block, 0);
    while (span_next_line(&rest, &line) && wire_unstuff(&line)) {
        FUZZ_REQUIRE(rest.len && line.data[line.len] == '\r');
        buf_add(block, span_make(line.data, line.len + 2));
        while (span_next_field(&line, '\t', &field))
            FUZZ_REQUIRE(fuzz_is_clean_line(field));
    }
    FUZZ_REQUIRE(!rest.len);
    buf_free(&request);
    buf_free(&sent);
    return reply.code;
}

static void require_article_of_row(struct client *client, struct span row)
{
    enum { NUMBER, MESSAGE_ID = 4, OCTETS = 6, FIELDS = 8 };
    struct span fields[FIELDS];
    struct buf article = {0};
    uint64_t octets;
    for (size_t i = 0; i < FIELDS; i++)
        FUZZ_REQUIRE(span_next_field(&row, '\t', &fields[i]));
    FUZZ_REQUIRE(ask(client, "ARTICLE", fields[NUMBER], &article) == 220);
    FUZZ_REQUIRE(span_to_number(fields[OCTETS], INT32_MAX, &octets) && octets == article.len);
    FUZZ_REQUIRE(ask(client, "STAT", fields[MESSAGE_ID], &article) == 223);
    buf_free(&article);
}

/* Every listed group opens, and every overview row has an article of that size. */
static size_t read_everything(const struct config *config, bool utf8_headers)
{
    struct service service = {.config = config,
                              .log = &fuzz_log,
                              .style.utf8_headers = utf8_headers,
                              .idle_seconds = 3600};
    struct client client = {.service = &service, .in_fd = -1, .out_fd = memfd_create("replies", 0)};
    struct buf groups = {0}, rows = {0};
    size_t count = 0;
    FUZZ_REQUIRE(ask(&client, "LIST", SPAN("NEWSGROUPS"), &groups) == 215);
    FUZZ_REQUIRE(ask(&client, "LIST", SPAN("ACTIVE"), &groups) == 215);
    for (struct span list = buf_span(&groups), line, name; span_next_line(&list, &line);) {
        FUZZ_REQUIRE(span_next_word(&line, &name) && ask(&client, "GROUP", name, &rows) == 211);
        int code = ask(&client, "OVER", SPAN("1-"), &rows);
        FUZZ_REQUIRE(code == 224 || code == 423);
        for (struct span rest = buf_span(&rows), row; span_next_line(&rest, &row); count++)
            require_article_of_row(&client, row);
    }
    buf_free(&groups);
    buf_free(&rows);
    close(client.out_fd);
    client_free(&client);
    return count;
}

/* Says whether every entry was stored, and a reader was shown something. */
static bool run_script(struct span input)
{
    struct config config;
    struct script script;
    struct error error;
    make_empty_leaf(&config);
    script_sign(&script, input);
    struct tally tally = take_in(&config, &script);
    size_t shown = read_everything(&config, input.len % 2);
    require_settled_groups();

    config.retention_days = 2;
    struct policy policy = policy_of(&config);
    FUZZ_REQUIRE(expiry_run(&(struct expiry){STATE_DIR, &policy, .clock_trusted = true}, &error));
    read_everything(&config, input.len % 2);
    require_sound_spool();
    script_free(&script);
    config_free(&config);
    return tally.stored == script.count && shown;
}

void fuzz_signed(struct span input)
{
    run_script(input);
}

void fuzz_signed_seed(struct span input)
{
    FUZZ_REQUIRE(run_script(input));
}
