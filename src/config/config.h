/* The settings of unseen.conf(5), and the state folder. */
#ifndef UNSEEN_CONFIG_CONFIG_H
#define UNSEEN_CONFIG_CONFIG_H

#include "base/log.h"
#include "crypto/key.h"
#include "nntp/address.h"

#define CONFIG_DEFAULT_GROUPS "*,!ripe@*,!state@*,!inbox@*,!profile@*,!avatar@*,!names@*,!site@*"

#define CONFIG_DEFAULT_NODE_LIST_GROUP "unseenet.nodes@ph5fc5hop5232qsz"
#define CONFIG_DEFAULT_ROOT_LIST_GROUP "unseenet.hierarchies@ph5fc5hop5232qsz"
#define CONFIG_DEFAULT_NAMES_GROUP "unseenet.names@ph5fc5hop5232qsz"

#define CONFIG_TLS_FOLDER "tls" /* in the state folder */

enum { CONFIG_UNRIPE = -1 }; /* min_ripe = - */

/* The user's posts go to the peer with the greatest value. */
enum config_push { CONFIG_PUSH_NO = -1, CONFIG_PUSH_UNSET, CONFIG_PUSH_POST, CONFIG_PUSH_STREAM };

/* A peer, with what it inherits from [leaf] filled in.  Its strings belong to the config. */
struct config_peer {
    const char *name;
    struct address address;
    bool has_key;
    struct key key;
    const char *groups;
    struct route route;
    enum config_push push;
    bool listed; /* from a node list, so a stranger: it is never shown our node key */
};

/* Wildmats are in lower case and have no spaces.  Paths are ready to open.  What is not set and
 * has no default is NULL. */
/* Two sets of warnings (article/warning.h).  A warning that is in neither covers the text. */
struct config_warnings {
    unsigned shown, hidden;
};

struct config {
    const char *path; /* the file that was read or, if there is none, the one to write */
    bool has_file;
    const char *state_dir; /* which need not exist */

    const char *groups;
    const char *keep;
    const char *files;
    uint64_t file_budget, stranger_file_budget; /* octets */
    int retention_days;
    int min_pow;
    int min_ripe;
    const char *old_groups;
    struct route route;    /* proxy, ca_file and timeout */
    const char *bootstrap; /* a URL; NULL for the built-in list */
    const char *node_list_group;
    const char *root_list_group;
    const char *names_group;
    const char *certified_name; /* which of the user's is sent, "no", or NULL for any */
    const char *archive;
    const char *on_news;
    const char *name;
    const char *passphrase_file;
    const char *passphrase_command;
    const char *reader_password_file;
    const char *readers;      /* accounts, with spaces between them */
    const char *readers_path; /* the file in which that setting counts */
    const char *tls_certificate, *tls_key;
    bool sets_tls_files;        /* else both are those of "tls new" */
    const char *reader_address; /* address */
    bool dotted_names;          /* group_names = dotted */
    bool sets_group_names;      /* else spool/name_form.h decides */
    bool markdown_source;       /* markdown = source */
    struct config_warnings warnings;

    struct config_peer *peers;
    size_t peer_count;

    char **strings;
    size_t string_count;
};

/* The defaults, with no file and no state folder.  Release with config_free. */
void config_init(struct config *config);
void config_free(struct config *config);

/* Reads the file at path, or if that is NULL the first that exists in the usual places.  Warnings
 * go to log.  Fails with EX_CONFIG, naming the file and line. */
bool config_load(struct config *config, const char *path, const struct log *log,
                 struct error *error);

/* The same for the contents of the file at config->path. */
bool config_parse(struct config *config, struct span text, const struct log *log,
                  struct error *error);

/* Sets config->path as config_load would, without reading the file. */
bool config_locate(struct config *config, const char *path, struct error *error);

/* Sets the state folder to path, or if that is NULL to the usual place.  Refuses one that belongs
 * to another user. */
bool config_locate_state(struct config *config, const char *path, const char *program,
                         struct error *error);

/* Makes the state folder if it is missing.  Call it before writing there. */
bool config_make_state_dir(const struct config *config, struct error *error);

/* Fails with EX_CONFIG, saying what to run, if no certificate is set and none has been made. */
MUST_CHECK bool config_require_certificate(const struct config *config, struct error *error);

/* These three carry out the command line, and fail with EX_USAGE. */

/* Replaces the peers with one, which is named by its address.  key may be NULL. */
bool config_use_peer(struct config *config, const char *address, const char *key,
                     struct error *error);

/* Replaces what the leaf and every peer ask for. */
bool config_use_groups(struct config *config, const char *wildmat, const struct log *log,
                       struct error *error);

/* Keeps only the peers with these names, or all if count is 0. */
bool config_select_peers(struct config *config, char *const *names, size_t count,
                         struct error *error);

/* The peer of that name, in any letter case, or NULL. */
const struct config_peer *config_find_peer(const struct config *config, struct span name);

/* Takes over an allocated string, to be freed with the config, and returns it. */
const char *config_own(struct config *config, char *string);

#endif
