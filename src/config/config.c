#include "config/config.h"

#include "base/commands.h"
#include "base/file.h"
#include "base/limits.h"
#include "config/value.h"

#include <errno.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_FILE SYSCONFDIR "/unseen.conf"

void config_init(struct config *config)
{
    *config = (struct config){
        .groups = CONFIG_DEFAULT_GROUPS,
        .keep = "*",
        .file_budget = UINT64_C(1) << 30,
        .stranger_file_budget = UINT64_C(128) << 20,
        .node_list_group = CONFIG_DEFAULT_NODE_LIST_GROUP,
        .root_list_group = CONFIG_DEFAULT_ROOT_LIST_GROUP,
        .names_group = CONFIG_DEFAULT_NAMES_GROUP,
        .retention_days = 90,
        .min_pow = 18,
        .route = {.proxy = {"127.0.0.1", 9050}, .timeout = 120},
    };
}

void config_free(struct config *config)
{
    for (size_t i = 0; i < config->string_count; i++)
        free(config->strings[i]);
    free(config->strings);
    free(config->peers);
    *config = (struct config){0};
}

const char *config_own(struct config *config, char *string)
{
    config->strings = mem_grow(config->strings, config->string_count, sizeof *config->strings);
    return config->strings[config->string_count++] = string;
}

/* Our place under one of the XDG base folders, or NULL if the user has no home. */
static const char *user_place(struct config *config, const char *variable, const char *in_home,
                              const char *name)
{
    const char *base = getenv(variable);
    if (base && base[0] == '/')
        return config_own(config, mem_printf("%s/%s", base, name));
    const char *home = value_home();
    return home ? config_own(config, mem_printf("%s/%s/%s", home, in_home, name)) : NULL;
}

static const char *user_file(struct config *config)
{
    return user_place(config, "XDG_CONFIG_HOME", ".config", "unseen/unseen.conf");
}

bool config_locate(struct config *config, const char *path, struct error *error)
{
    if (path && !*path)
        return error_set(error, EX_USAGE, "--config needs the name of a file");
    struct stat status;
    if (!path) {
        path = user_file(config);
        if (!path || (lstat(path, &status) != 0 && lstat(SYSTEM_FILE, &status) == 0))
            path = SYSTEM_FILE;
    }
    config->path = path;
    config->has_file = lstat(path, &status) == 0;
    return true;
}

bool config_load(struct config *config, const char *path, const struct log *log,
                 struct error *error)
{
    if (!config_locate(config, path, error))
        return false;
    if (!path && !config->has_file)
        return true;
    struct buf text = {0};
    bool loaded = file_read(config->path, LIMIT_CONFIG_OCTETS, &text, error) == FILE_READ &&
                  config_parse(config, buf_span(&text), log, error);
    buf_free(&text);
    if (!loaded)
        error->status = EX_CONFIG;
    return loaded;
}

/* Files made there by another user, root above all, would lock the owner out. */
static bool check_owner(const char *path, const char *program, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || error_system(error, EX_IOERR, "cannot use state folder %s", path);
    if (!S_ISDIR(status.st_mode))
        return error_set(error, EX_IOERR, "cannot use state folder %s: it is not a folder", path);
    if (status.st_uid == geteuid())
        return true;
    const struct passwd *owner = getpwuid(status.st_uid);
    char *user = owner ? mem_printf("%s", owner->pw_name)
                       : mem_printf("'#%lu'", (unsigned long)status.st_uid);
    error_set(error, EX_IOERR,
              "cannot use state folder %s: it belongs to user %s; run this as that user: "
              "sudo -u %s %s -d %s",
              path, user, user, program, path);
    free(user);
    return false;
}

/* A user's own leaf reads the system's configuration for want of another, but the secrets and the
 * readers that it names are those of the system's leaf. */
static void drop_systems_own(struct config *config)
{
    if (strcmp(config->path, SYSTEM_FILE) != 0)
        return;
    const char **files[] = {&config->reader_password_file, &config->passphrase_file,
                            &config->tls_key};
    bool had_key = config->tls_key;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (*files[i] && access(*files[i], R_OK) != 0 && errno == EACCES)
            *files[i] = NULL;
    if (had_key && !config->tls_key)
        config->tls_certificate = NULL;
    config->readers = NULL;
    config->readers_path = user_file(config);
}

static void locate_tls_files(struct config *config)
{
    config->sets_tls_files = config->tls_certificate || config->tls_key;
    if (!config->tls_certificate)
        config->tls_certificate = config_own(
            config, mem_printf("%s/" CONFIG_TLS_FOLDER "/certificate.pem", config->state_dir));
    if (!config->tls_key)
        config->tls_key =
            config_own(config, mem_printf("%s/" CONFIG_TLS_FOLDER "/key.pem", config->state_dir));
}

bool config_locate_state(struct config *config, const char *path, const char *program,
                         struct error *error)
{
    if (path && !*path)
        return error_set(error, EX_USAGE, "--state-dir needs the name of a folder");
    /* systemd gives a list. */
    struct span from_unit = span_of(getenv("STATE_DIRECTORY")), first;
    if (!path && span_next_field(&from_unit, ':', &first) && first.len)
        path = config_own(config, span_dup(first));
    if (!path) {
        path = user_place(config, "XDG_STATE_HOME", ".local/state", "unseen");
        drop_systems_own(config);
    }
    if (!path)
        return error_set(error, EX_CONFIG,
                         "cannot find a state folder: this user has no home; give --state-dir");
    config->state_dir = path;
    if (!config->readers_path)
        config->readers_path = config->path;
    locate_tls_files(config);
    return check_owner(path, program, error);
}

bool config_make_state_dir(const struct config *config, struct error *error)
{
    return file_make_folder(config->state_dir, error);
}

bool config_require_certificate(const struct config *config, struct error *error)
{
    return config->sets_tls_files || access(config->tls_certificate, F_OK) == 0 ||
           error_set(error, EX_CONFIG, "there is no certificate; run: %s tls new HOST...",
                     commands_ctl());
}

static bool misused(struct error *error, const char *option)
{
    error->status = EX_USAGE;
    return error_wrap(error, "%s", option);
}

bool config_use_peer(struct config *config, const char *address, const char *key,
                     struct error *error)
{
    struct config_peer peer = {
        .name = address, .has_key = key, .groups = config->groups, .route = config->route};
    if (!address_parse(span_of(address), &peer.address, error) || !value_check_route(&peer, error))
        return misused(error, "--peer");
    if (key && !value_key(span_of(key), &peer.key, error))
        return misused(error, "--key");
    config->peers = mem_resize(config->peers, 1, sizeof peer);
    config->peers[0] = peer;
    config->peer_count = 1;
    return true;
}

bool config_use_groups(struct config *config, const char *wildmat, const struct log *log,
                       struct error *error)
{
    struct buf groups = {0};
    if (!value_add_patterns(&groups, span_of(wildmat), "--groups", log, error)) {
        buf_free(&groups);
        return misused(error, "--groups");
    }
    config->groups = config_own(config, groups.data);
    value_check_wildmat(config->groups, "--groups", log);
    for (size_t i = 0; i < config->peer_count; i++)
        config->peers[i].groups = config->groups;
    return true;
}

const struct config_peer *config_find_peer(const struct config *config, struct span name)
{
    for (size_t i = 0; i < config->peer_count; i++)
        if (span_is_nocase(name, config->peers[i].name))
            return &config->peers[i];
    return NULL;
}

static bool no_such_peer(const struct config *config, const char *name, struct error *error)
{
    struct buf known = {0};
    for (size_t i = 0; i < config->peer_count; i++)
        buf_printf(&known, "%s%s", i ? ", " : "the peers are ", config->peers[i].name);
    error_set(error, EX_USAGE, "no peer is named \"%s\": %s%s", name,
              known.len ? buf_text(&known) : "none is configured",
              strpbrk(name, ":.") ? "; an address goes after --peer" : "");
    buf_free(&known);
    return false;
}

bool config_select_peers(struct config *config, char *const *names, size_t count,
                         struct error *error)
{
    bool named[LIMIT_PEERS] = {false};
    for (size_t i = 0; i < count; i++) {
        const struct config_peer *peer = config_find_peer(config, span_of(names[i]));
        if (!peer)
            return no_such_peer(config, names[i], error);
        named[peer - config->peers] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < config->peer_count; i++)
        if (named[i] || !count)
            config->peers[kept++] = config->peers[i];
    config->peer_count = kept;
    return true;
}
