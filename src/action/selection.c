#include "action/selection.h"

#include "article/link.h"
#include "base/text.h"
#include "catalog/group_name.h"
#include "config/value.h"
#include "render/local.h"

bool selection_find_group(struct spool *spool, struct span typed, struct group_id *id,
                          struct error *error)
{
    return group_name_resolve(spool, typed, GROUPS_OFFERED_FIRST, id, error) == 1;
}

/* A name, perhaps with the start of a fingerprint, and no pattern. */
static bool is_short_form(struct span word)
{
    struct span ending = group_id_fingerprint(word);
    return word.len &&
           span_only(word, "abcdefghijklmnopqrstuvwxyz"
                           "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+_-@") &&
           !span_ends(word, ".") && !local_named(word) &&
           (!span_has(word, '@') || (ending.len && ending.len < FINGERPRINT_LENGTH));
}

static bool add_name(struct spool *spool, const struct log *log, struct span name, bool take_all,
                     struct buf *patterns, struct error *error)
{
    struct group_id id;
    size_t count =
        group_name_resolve(spool, name, take_all ? GROUPS_KNOWN : GROUPS_OFFERED_FIRST, &id, error);
    if (count == 1) {
        buf_add_text(patterns, id.text);
        return true;
    }
    if (!count && spool_ok(spool))
        log_notice(log, "%s", error->text);
    buf_printf(patterns, span_has(name, '@') ? "%.*s*" : "%.*s@*", SPAN_ARG(name));
    return !count || take_all;
}

static bool expand_names(struct spool *spool, const struct log *log, struct span typed,
                         enum selection_shared_name shared, struct buf *patterns,
                         struct error *error)
{
    for (struct span field, word; span_next_field(&typed, ',', &field); buf_add_char(patterns, ','))
        for (; text_next_word(&field, &word); buf_add_char(patterns, ' ')) {
            bool excludes = span_eat(&word, "!");
            buf_add_text(patterns, excludes ? "!" : "");
            struct link link;
            if (link_parse(word, &link) && *link.group.text)
                buf_add_text(patterns, link.group.text);
            else if (!is_short_form(word))
                buf_add(patterns, word);
            else if (!add_name(spool, log, word, excludes || shared == SELECTION_TAKE_ALL, patterns,
                               error))
                return false;
        }
    return true;
}

/* The names of local groups are no Group IDs, which is no cause for a warning here. */
static bool add_patterns(struct buf *wildmat, struct span patterns, const struct log *log,
                         struct error *error)
{
    static const struct log silent = {.level = LOG_LEVEL_ERROR};
    for (struct span rest = patterns, field, word; span_next_field(&rest, ',', &field);)
        while (text_next_word(&field, &word))
            if (local_named(span_skip(word, span_starts(word, "!"))))
                log = &silent;
    return value_add_patterns(wildmat, patterns, "WILDMAT", log, error);
}

bool selection_read_wildmat(const struct invocation *run, const char *typed,
                            enum selection_shared_name shared, struct buf *wildmat,
                            struct error *error)
{
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    if (!spool)
        return false;
    struct buf patterns = {0};
    bool read = expand_names(spool, &run->log, span_of(typed), shared, &patterns, error);
    read = spool_close(spool, error) && read;
    if (read && !add_patterns(wildmat, buf_span(&patterns), &run->log, error)) {
        error->status = EX_DATAERR;
        read = false;
    }
    if (read)
        value_check_wildmat(buf_text(wildmat), "WILDMAT", &run->log);
    buf_free(&patterns);
    return read;
}
