#include "spool/backup_mark.h"

#include "base/clock.h"
#include "base/file.h"
#include "spool/numbers.h"

#include <errno.h>
#include <inttypes.h>

#define LABEL "unseen-backup 1 "

enum { MOST_OCTETS = 100 };

static struct path mark_path(const char *spool_path)
{
    return path_make("%s/" BACKUP_MARK, spool_path);
}

bool backup_mark_write(const char *spool_path, struct error *error)
{
    struct path path = mark_path(spool_path);
    char *text = mem_printf(LABEL "%" PRId64 "\n", clock_now());
    bool marked = file_create(path.text, span_of(text), error) || errno == EEXIST;
    free(text);
    return marked;
}

void backup_mark_apply(struct spool *spool)
{
    struct path path = mark_path(spool->folder.path);
    struct buf contents = {0};
    struct error error;
    enum file_status status = file_read(path.text, MOST_OCTETS, &contents, &error);
    struct span text = span_trim(buf_span(&contents));
    uint64_t made;
    /* Without its time, the backup is taken to be as old as can be. */
    if (!span_eat(&text, LABEL) || !span_to_number(text, INT64_MAX, &made))
        made = 0;
    spool->is_restored = status == FILE_READ || status == FILE_TOO_LARGE;
    if (spool->is_restored)
        numbers_skip_ahead(spool, clock_now() - (int64_t)made);
    else if (status == FILE_FAILED)
        spool->error = error;
    buf_free(&contents);
}

void backup_mark_remove(struct spool *spool)
{
    struct path path = mark_path(spool->folder.path);
    file_remove(path.text, &spool->error);
}
