#include "config/value.h"

#include "article/group_id.h"
#include "base/text.h"
#include "config/ini.h"
#include "nntp/wildmat.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

const char *value_home(void)
{
    const char *home = getenv("HOME");
    if (home && *home)
        return home;
    const struct passwd *user = getpwuid(geteuid());
    return user && *user->pw_dir ? user->pw_dir : NULL;
}

char *value_path(struct span text, const char *beside)
{
    const char *home = span_starts(text, "~/") ? value_home() : NULL;
    if (home)
        return mem_printf("%s%.*s", home, SPAN_ARG(span_skip(text, 1)));
    const char *slash = strrchr(beside, '/');
    if (span_starts(text, "/") || !slash)
        return span_dup(text);
    return mem_printf("%.*s/%.*s", (int)(slash - beside), beside, SPAN_ARG(text));
}

bool value_key(struct span text, struct key *key, struct error *error)
{
    return key_parse(text, key) ||
           error_set(error, EX_CONFIG,
                     "\"%.*s\" is not a node key: that is ed25519: and 52 characters",
                     SPAN_ARG(text));
}

/* Warns if pattern is useless, and offers the mend where there is a plain one. */
static void check_pattern(struct span typed, const char *where, const struct log *log)
{
    struct span pattern = typed, name;
    const char *sign = span_eat(&pattern, "!") ? "!" : "";
    if (wildmat_pattern_fits_group(pattern))
        return;
    span_next_field(&pattern, '@', &name);
    char *mend = mem_printf("%.*s%s", SPAN_ARG(name), span_ends(name, ".") ? "*" : "@*");
    if (wildmat_pattern_fits_group(span_of(mend)))
        log_notice(log, "%s: \"%.*s\" can match no Group ID (name@fingerprint); write \"%s%s\"",
                   where, SPAN_ARG(typed), sign, mend);
    else
        log_notice(log,
                   "%s: \"%.*s\" can match no Group ID (name@fingerprint); a name has only a-z, "
                   "0-9, dots, +, _ and -",
                   where, SPAN_ARG(typed));
    free(mend);
}

static bool add_pattern(struct buf *wildmat, struct span word, bool excludes, const char *where,
                        const struct log *log, struct error *error)
{
    buf_add_text(wildmat, wildmat->len ? "," : "");
    size_t start = wildmat->len;
    if (excludes)
        buf_add_char(wildmat, '!');
    /* Group IDs have no capitals. */
    for (size_t i = 0; i < word.len; i++) {
        char octet = word.data[i];
        buf_add_char(wildmat, (char)(octet >= 'A' && octet <= 'Z' ? octet - 'A' + 'a' : octet));
    }
    group_id_undot(wildmat->data + start);
    struct span pattern = span_skip(buf_span(wildmat), start);
    if (pattern.len > WILDMAT_NEWNEWS_OCTETS)
        return error_set(error, EX_CONFIG, "a single pattern may have %d characters at most",
                         WILDMAT_NEWNEWS_OCTETS);
    if (!wildmat_is_valid(pattern))
        return error_set(error, EX_CONFIG, "\"%.*s\" is not a pattern", SPAN_ARG(pattern));
    check_pattern(pattern, where, log);
    return true;
}

bool value_add_patterns(struct buf *wildmat, struct span text, const char *where,
                        const struct log *log, struct error *error)
{
    size_t before = wildmat->len;
    for (struct span field, word; span_next_field(&text, ',', &field);) {
        while (text_next_word(&field, &word)) {
            word = ini_unquote(word);
            bool excludes = span_is(word, "!");
            if (excludes && !text_next_word(&field, &word))
                return error_set(error, EX_CONFIG, "\"!\" needs a pattern after it");
            if (!add_pattern(wildmat, word, excludes, where, log, error))
                return false;
        }
    }
    return wildmat->len > before ||
           error_set(error, EX_CONFIG, "a pattern is needed, such as * or dk.*");
}

void value_check_wildmat(const char *wildmat, const char *where, const struct log *log)
{
    for (struct span rest = span_of(wildmat), pattern; span_next_field(&rest, ',', &pattern);)
        if (!span_starts(pattern, "!"))
            return;
    log_notice(log, "%s: \"!\" patterns alone match no group; put \"*,\" before them", where);
}

bool value_check_route(const struct config_peer *peer, struct error *error)
{
    return *peer->route.proxy.host || !address_is_onion(&peer->address.at) ||
           error_set(error, EX_CONFIG,
                     "an onion service can only be reached through Tor, but proxy is none");
}

size_t value_distance(struct span typed, const char *name)
{
    size_t len = strlen(name);
    size_t *row = mem_alloc(len + 1, sizeof *row);
    for (size_t j = 0; j <= len; j++)
        row[j] = j;
    for (size_t i = 0; i < typed.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < len; j++) {
            size_t changed = diagonal + (strncasecmp(typed.data + i, name + j, 1) != 0);
            size_t moved = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = changed < moved ? changed : moved;
        }
    }
    size_t distance = row[len];
    free(row);
    return distance;
}
