/* What each setting of the configuration file means. */
#include "config/config.h"

#include "article/group_id.h"
#include "article/warning.h"
#include "base/limits.h"
#include "base/text.h"
#include "config/ini.h"
#include "config/value.h"

#include <stddef.h>
#include <string.h>

enum section { LEAF, PEER };
enum form {
    PATTERNS,
    NUMBER,
    SIZE,
    RIPENESS,
    PROXY,
    ADDRESS,
    KEY,
    PUSH,
    BOOTSTRAP,
    GROUP,
    EITHER,
    MAILBOX,
    ACCOUNTS,
    WARNINGS,
    TEXT,
    PATH
};

#define IN_LEAF(field) .section = LEAF, .offset = offsetof(struct config, field)
#define IN_PEER(field) .section = PEER, .offset = offsetof(struct config_peer, field)

static const struct setting {
    const char *name;
    size_t offset;
    enum form form;
    enum section section;
    int min, max;
    const char *no, *yes; /* the two words of an EITHER */
} settings[] = {
    {"groups", .form = PATTERNS, IN_LEAF(groups)},
    {"keep", .form = PATTERNS, IN_LEAF(keep)},
    {"archive", .form = PATTERNS, IN_LEAF(archive)},
    {"files", .form = PATTERNS, IN_LEAF(files)},
    {"file_budget", .form = SIZE, IN_LEAF(file_budget)},
    {"stranger_file_budget", .form = SIZE, IN_LEAF(stranger_file_budget)},
    {"retention_days", .form = NUMBER, IN_LEAF(retention_days), .min = 1, .max = 36500},
    {"min_pow", .form = NUMBER, IN_LEAF(min_pow), .max = 64},
    {"min_ripe", .form = RIPENESS, IN_LEAF(min_ripe), .max = 4},
    {"old_groups", .form = PATTERNS, IN_LEAF(old_groups)},
    {"proxy", .form = PROXY, IN_LEAF(route.proxy)},
    {"ca_file", .form = PATH, IN_LEAF(route.ca_file)},
    {"timeout", .form = NUMBER, IN_LEAF(route.timeout), .min = 1, .max = 86400},
    {"bootstrap", .form = BOOTSTRAP, IN_LEAF(bootstrap)},
    {"node_list_group", .form = GROUP, IN_LEAF(node_list_group)},
    {"root_list_group", .form = GROUP, IN_LEAF(root_list_group)},
    {"warnings", .form = WARNINGS, IN_LEAF(warnings)},
    {"names_group", .form = GROUP, IN_LEAF(names_group)},
    {"name", .form = TEXT, IN_LEAF(name)},
    {"certified_name", .form = TEXT, IN_LEAF(certified_name)},
    {"passphrase_file", .form = PATH, IN_LEAF(passphrase_file)},
    {"on_news", .form = TEXT, IN_LEAF(on_news)},
    {"passphrase_command", .form = TEXT, IN_LEAF(passphrase_command)},
    {"reader_password_file", .form = PATH, IN_LEAF(reader_password_file)},
    {"readers", .form = ACCOUNTS, IN_LEAF(readers)},
    {"tls_certificate", .form = PATH, IN_LEAF(tls_certificate)},
    {"tls_key", .form = PATH, IN_LEAF(tls_key)},
    {"group_names", .form = EITHER, IN_LEAF(dotted_names), .no = "at", .yes = "dotted"},
    {"markdown", .form = EITHER, IN_LEAF(markdown_source), .no = "text", .yes = "source"},
    {"address", .form = MAILBOX, IN_LEAF(reader_address)},
    {"address", .form = ADDRESS, IN_PEER(address)},
    {"key", .form = KEY, IN_PEER(key)},
    {"groups", .form = PATTERNS, IN_PEER(groups)},
    {"proxy", .form = PROXY, IN_PEER(route.proxy)},
    {"ca_file", .form = PATH, IN_PEER(route.ca_file)},
    {"push", .form = PUSH, IN_PEER(push)},
};

/* What the file has said so far in one section. */
struct section_notes {
    int heading; /* its line */
    int lines[COUNT_OF(settings)];
    struct buf patterns[COUNT_OF(settings)];
};

struct parser {
    struct config *config;
    const struct log *log;
    struct error *error;
    struct ini ini;
    struct buf where;
    struct section_notes notes[1 + LIMIT_PEERS]; /* [leaf], then each peer */
    size_t current;
};

static const char *where(struct parser *parser, int line)
{
    buf_truncate(&parser->where, 0);
    buf_printf(&parser->where, "%s:%d", parser->config->path, line);
    return buf_text(&parser->where);
}

static void *field_of(struct parser *parser, size_t section, const struct setting *setting)
{
    char *base = section ? (char *)&parser->config->peers[section - 1] : (char *)parser->config;
    return base + setting->offset;
}

static const struct setting *find_setting(enum section section, struct span name)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].section == section && span_is_nocase(name, settings[i].name))
            return &settings[i];
    return NULL;
}

static bool refuse_setting(enum section section, struct span name, struct error *error)
{
    name = text_head(name, 60);
    const struct setting *nearest = settings;
    size_t best = SIZE_MAX;
    for (const struct setting *known = settings; known < settings + COUNT_OF(settings); known++) {
        /* A name that was cut short or run on, such as "retention", is nearly right. */
        size_t shared = name.len < strlen(known->name) ? name.len : strlen(known->name);
        size_t distance = value_distance(name, known->name);
        if (distance > 2 && shared > 2 && strncasecmp(name.data, known->name, shared) == 0)
            distance = 2;
        size_t score = 2 * distance + (known->section != section);
        if (score < best) {
            best = score;
            nearest = known;
        }
    }
    const char *home = nearest->section == LEAF ? "[leaf]" : "[peer NAME]";
    if (span_is_nocase(name, nearest->name))
        return error_set(error, EX_CONFIG, "\"%s\" belongs under %s", nearest->name, home);
    bool elsewhere = nearest->section != section;
    return error_set(error, EX_CONFIG, "unknown setting \"%.*s\"; did you mean \"%s\"%s%s?",
                     SPAN_ARG(name), nearest->name, elsewhere ? " under " : "",
                     elsewhere ? home : "");
}

static bool read_number(const struct setting *setting, struct span value, int *field,
                        struct error *error)
{
    uint64_t number;
    if (setting->form == RIPENESS && span_is(value, "-"))
        *field = CONFIG_UNRIPE;
    else if (span_to_number(value, (uint64_t)setting->max, &number) && (int)number >= setting->min)
        *field = (int)number;
    else
        return error_set(error, EX_CONFIG, "\"%.*s\" is not a whole number from %d to %d%s",
                         SPAN_ARG(value), setting->min, setting->max,
                         setting->form == RIPENESS ? ", or -" : "");
    return true;
}

/* "500M", "1.5 GB" or "2GiB", all in powers of 1024; or a number of octets. */
static bool read_size(struct span value, uint64_t *field, struct error *error)
{
    static const char *const endings[] = {"", "B", "iB"};
    const uint64_t most = UINT64_C(1) << 50;
    size_t len = 0;
    while (len < value.len && span_has(SPAN("0123456789."), value.data[len]))
        len++;
    struct span fraction = span_head(value, len), unit = span_trim(span_skip(value, len)), whole;
    span_next_field(&fraction, '.', &whole);
    uint64_t scale = 1, number, part = 0;
    for (size_t i = 0; i < 4; i++)
        if (span_compare_nocase(span_head(unit, 1), span_make(&"KMGT"[i], 1)) == 0)
            scale <<= 10 * (i + 1);
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        known = known || span_is_nocase(span_skip(unit, scale > 1), endings[i]);
    /* Three decimals are refused, since "1.000" may mean a thousand. */
    if (!known || !span_to_number(whole, most / scale, &number) ||
        (fraction.data && (fraction.len > 2 || !span_to_number(fraction, 99, &part))))
        return error_set(error, EX_CONFIG, "\"%.*s\" is not a size such as 500M or 1.5G",
                         SPAN_ARG(value));
    *field = number * scale + part * scale / (fraction.len == 2 ? 100 : 10);
    return true;
}

static bool read_push(struct span value, enum config_push *push, struct error *error)
{
    if (span_is_nocase(value, "yes") || span_is_nocase(value, "true"))
        *push = CONFIG_PUSH_POST;
    else if (span_is_nocase(value, "stream"))
        *push = CONFIG_PUSH_STREAM;
    else if (span_is_nocase(value, "no") || span_is_nocase(value, "false"))
        *push = CONFIG_PUSH_NO;
    else
        return error_set(error, EX_CONFIG, "\"%.*s\" is not yes, stream or no", SPAN_ARG(value));
    return true;
}

static bool read_either(const struct setting *setting, struct span value, bool *field,
                        struct error *error)
{
    *field = span_is_nocase(value, setting->yes);
    return *field || span_is_nocase(value, setting->no) ||
           error_set(error, EX_CONFIG, "\"%.*s\" is not %s or %s", SPAN_ARG(value), setting->no,
                     setting->yes);
}

/* Cuts "Bo <bo@example.org>" down to the address. */
static bool read_mailbox(struct span *value, struct error *error)
{
    struct span address = *value;
    const char *open = memrchr(value->data, '<', value->len);
    if (open && span_ends(*value, ">"))
        address = span_make(open + 1, value->len - (size_t)(open - value->data) - 2);
    if (!address_is_mailbox(address))
        return error_set(error, EX_CONFIG,
                         "\"%.*s\" is not a mail address such as bo@example.org; a node's address "
                         "belongs under [peer NAME]",
                         SPAN_ARG(*value));
    *value = address;
    return true;
}

static bool refuse_warning(struct span word, struct error *error)
{
    struct buf known = {0};
    warning_add_words(&known, WARNING_ALL);
    error_set(error, EX_CONFIG, "\"%.*s\" is not one of the warnings: %s", SPAN_ARG(word),
              buf_text(&known));
    buf_free(&known);
    return false;
}

/* "cover, spoiler:show, gore:hide".  A choice without a word is for the words that have none. */
static bool read_warnings(struct span value, struct config_warnings *field, struct error *error)
{
    unsigned named = 0;
    *field = (struct config_warnings){0};
    for (struct span item; span_next_field(&value, ',', &item);) {
        unsigned set = WARNING_ALL & ~named;
        struct span word;
        if (span_has(item, ':') && span_next_field(&item, ':', &word)) {
            set = warning_of(span_trim(word));
            if (!set)
                return refuse_warning(span_trim(word), error);
            named |= set;
        } else if (!span_trim(item).len) {
            continue;
        }
        item = span_trim(item);
        bool shown = span_is_nocase(item, "show"), hidden = span_is_nocase(item, "hide");
        if (!shown && !hidden && !span_is_nocase(item, "cover"))
            return error_set(error, EX_CONFIG,
                             "\"%.*s\" is not show, cover or hide; write as in \"cover, "
                             "spoiler:show, gore:hide\"",
                             SPAN_ARG(item));
        field->shown = shown ? field->shown | set : field->shown & ~set;
        field->hidden = hidden ? field->hidden | set : field->hidden & ~set;
    }
    return true;
}

static bool read_bootstrap(struct config *config, struct span value, struct error *error)
{
    if (span_is_nocase(value, "builtin"))
        return true;
    if (!span_is_nocase(span_head(value, 7), "http://") &&
        !span_is_nocase(span_head(value, 8), "https://"))
        return error_set(error, EX_CONFIG, "\"%.*s\" is not builtin or an http:// or https:// URL",
                         SPAN_ARG(value));
    config->bootstrap = config_own(config, span_dup(value));
    return true;
}

static bool read_group(struct config *config, struct span value, const char **field,
                       struct error *error)
{
    char *id = span_dup(value);
    group_id_undot(id);
    *field = config_own(config, id);
    return group_id_valid(span_of(id)) ||
           error_set(error, EX_CONFIG, "\"%.*s\" is not a Group ID (name@fingerprint)",
                     SPAN_ARG(value));
}

/* Adds to the accounts of earlier lines. */
static void read_accounts(struct config *config, struct span value, const char **field)
{
    struct buf all = {0};
    buf_add_text(&all, *field ? *field : "");
    for (struct span item, word; span_next_field(&value, ',', &item);)
        while (text_next_word(&item, &word))
            buf_printf(&all, "%s%.*s", all.len ? " " : "", SPAN_ARG(ini_unquote(word)));
    *field = config_own(config, all.data);
}

static bool read_value(struct parser *parser, const struct setting *setting, struct span value)
{
    struct config *config = parser->config;
    struct error *error = parser->error;
    void *field = field_of(parser, parser->current, setting);
    if (!value.len)
        return error_set(error, EX_CONFIG, "the value is missing; give one, or remove the line");
    if (setting->form != PATH && !text_is_utf8(value))
        return error_set(error, EX_CONFIG, "the value is not UTF-8; save the file as UTF-8");
    switch (setting->form) {
    case PATTERNS:
        return value_add_patterns(&parser->notes[parser->current].patterns[setting - settings],
                                  value, where(parser, parser->ini.number), parser->log, error);
    case NUMBER:
    case RIPENESS:
        return read_number(setting, value, field, error);
    case SIZE:
        return read_size(value, field, error);
    case PROXY:
        return address_parse_proxy(value, field, error);
    case ADDRESS:
        return address_parse(value, field, error);
    case KEY:
        return value_key(value, field, error);
    case PUSH:
        return read_push(value, field, error);
    case BOOTSTRAP:
        return read_bootstrap(config, value, error);
    case GROUP:
        return read_group(config, value, field, error);
    case ACCOUNTS:
        read_accounts(config, value, field);
        return true;
    case EITHER:
        return read_either(setting, value, field, error);
    case WARNINGS:
        return read_warnings(value, field, error);
    case MAILBOX:
        if (!read_mailbox(&value, error))
            return false;
        break;
    case TEXT:
    case PATH:
        break;
    }
    char *text = setting->form == PATH ? value_path(value, config->path) : span_dup(value);
    *(const char **)field = config_own(config, text);
    return true;
}

static bool take_setting(struct parser *parser, struct span name, struct span value)
{
    enum section section = parser->current ? PEER : LEAF;
    const struct setting *setting = find_setting(section, name);
    if (!setting)
        return refuse_setting(section, name, parser->error);
    int *line = &parser->notes[parser->current].lines[setting - settings];
    if (*line && setting->form != PATTERNS && setting->form != ACCOUNTS)
        return error_set(parser->error, EX_CONFIG, "%s is already set on line %d; keep one of them",
                         setting->name, *line);
    *line = parser->ini.number;

    bool free_text = setting->form == TEXT || setting->form == PATH || setting->form == BOOTSTRAP;
    struct span comment = ini_strip(&value, free_text);
    /* "Fan #1" may well be meant whole. */
    if (setting->form == TEXT && text_trim(span_skip(span_head(comment, 2), 1)).len)
        log_notice(parser->log,
                   "%s: %s: the end of the line is taken as a comment; put the value in quotes if "
                   "it belongs to it, or else a space after the %c",
                   where(parser, *line), setting->name, comment.data[0]);
    return read_value(parser, setting, value) || error_wrap(parser->error, "%s", setting->name);
}

static bool start_peer(struct parser *parser, struct span name)
{
    struct config *config = parser->config;
    struct buf clean = {0};
    text_add_line(&clean, name);
    bool printable = name.len && span_equal(name, buf_span(&clean));
    buf_free(&clean);
    if (!printable)
        return error_set(parser->error, EX_CONFIG, "a peer needs a name in UTF-8: [peer NAME]");
    const struct config_peer *twin = config_find_peer(config, name);
    if (twin)
        return error_set(parser->error, EX_CONFIG, "there is already a peer \"%s\" on line %d",
                         twin->name, parser->notes[twin - config->peers + 1].heading);
    if (config->peer_count == LIMIT_PEERS)
        return error_set(parser->error, EX_CONFIG, "there may be %d peers at most", LIMIT_PEERS);
    config->peers = mem_grow(config->peers, config->peer_count, sizeof *config->peers);
    config->peers[config->peer_count++] =
        (struct config_peer){.name = config_own(config, span_dup(name))};
    parser->current = config->peer_count;
    parser->notes[parser->current].heading = parser->ini.number;
    return true;
}

static bool take_section(struct parser *parser, struct span kind, struct span name)
{
    if (span_is_nocase(kind, "peer"))
        return start_peer(parser, name);
    parser->current = 0;
    if (span_is_nocase(kind, "leaf") && !name.len)
        return true;
    kind = text_head(kind, 60);
    bool like_leaf = value_distance(kind, "leaf") < value_distance(kind, "peer") + !name.len;
    return error_set(parser->error, EX_CONFIG, "unknown section \"%.*s\"; did you mean %s?",
                     SPAN_ARG(kind), like_leaf ? "[leaf]" : "[peer NAME]");
}

static bool take_lines(struct parser *parser)
{
    for (;;) {
        struct span name, value;
        enum ini_kind kind = ini_next(&parser->ini, &name, &value, parser->error);
        if (kind == INI_END)
            return true;
        if (kind == INI_BAD ||
            !(kind == INI_SECTION ? take_section : take_setting)(parser, name, value))
            return error_wrap(parser->error, "%s", where(parser, parser->ini.number));
    }
}

/* Hands the gathered wildmats to the config. */
static void finish_patterns(struct parser *parser, size_t section, bool warn)
{
    struct section_notes *notes = &parser->notes[section];
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (!notes->patterns[i].data)
            continue;
        const char **field = field_of(parser, section, &settings[i]);
        *field = config_own(parser->config, notes->patterns[i].data);
        if (warn)
            value_check_wildmat(*field, where(parser, notes->lines[i]), parser->log);
    }
}

static int peer_line(const struct section_notes *notes, const char *name)
{
    return notes->lines[find_setting(PEER, span_of(name)) - settings];
}

/* Done last, since [leaf] may come after the peers. */
static bool finish_peer(struct parser *parser, size_t index)
{
    const struct config *config = parser->config;
    const struct section_notes *notes = &parser->notes[index + 1];
    struct config_peer *peer = &config->peers[index];
    int address_line = peer_line(notes, "address");
    if (!address_line)
        return error_set(parser->error, EX_CONFIG, "%s: peer \"%s\" needs a line \"address = ...\"",
                         where(parser, notes->heading), peer->name);
    peer->has_key = peer_line(notes, "key");
    peer->route.timeout = config->route.timeout;
    if (!peer_line(notes, "proxy"))
        peer->route.proxy = config->route.proxy;
    if (!peer->route.ca_file)
        peer->route.ca_file = config->route.ca_file;
    if (!peer->groups)
        peer->groups = config->groups;
    for (size_t i = 0; i < index; i++)
        if (peer->push > CONFIG_PUSH_UNSET && config->peers[i].push > CONFIG_PUSH_UNSET)
            return error_set(parser->error, EX_CONFIG,
                             "%s: posts go to one peer only, and \"%s\" already has push set",
                             where(parser, peer_line(notes, "push")), config->peers[i].name);
    return value_check_route(peer, parser->error) ||
           error_wrap(parser->error, "%s", where(parser, address_line));
}

bool config_parse(struct config *config, struct span text, const struct log *log,
                  struct error *error)
{
    struct parser parser = {.config = config, .log = log, .error = error, .ini = {.rest = text}};
    bool sound = take_lines(&parser);
    for (size_t section = 0; section <= config->peer_count; section++)
        finish_patterns(&parser, section, sound);
    for (size_t i = 0; sound && i < config->peer_count; i++)
        sound = finish_peer(&parser, i);
    config->sets_group_names =
        parser.notes[0].lines[find_setting(LEAF, SPAN("group_names")) - settings];
    buf_free(&parser.where);
    return sound;
}
