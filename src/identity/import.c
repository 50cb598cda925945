#include "identity/import.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "crypto/vault.h"

#include <sodium.h>
#include <string.h>
#include <unistd.h>

/* Others' JSON may hold NULs and integers of any size beside what we want. */
enum { LENIENT_JSON = JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL };

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool read_input(const char *path, struct buf *contents, struct error *error)
{
    enum file_status status =
        strcmp(path, "-") == 0
            ? file_read_fd(STDIN_FILENO, name_of(path), LIMIT_KEY_FILE_OCTETS, contents, error)
            : file_read(path, LIMIT_KEY_FILE_OCTETS, contents, error);
    if (status != FILE_READ)
        error->status = EX_DATAERR;
    return status == FILE_READ;
}

static bool as_text(struct span *contents, struct error *error)
{
    span_eat(contents, "\uFEFF");
    return (text_is_utf8(*contents) && !span_has(*contents, '\0')) ||
           error_set(error, EX_DATAERR, "it is not UTF-8 text");
}

/* White space may stand anywhere, since hex dumps are grouped and wrapped. */
static bool read_seed(struct span text, struct key_pair *pair, struct error *error)
{
    struct buf digits = {0};
    uint8_t seed[KEY_SEED_SIZE];
    for (struct span word; text_next_word(&text, &word);)
        buf_add(&digits, word);
    bool read = encoding_from_hex(buf_span(&digits), seed, sizeof seed);
    if (read)
        key_pair_from_seed(pair, seed);
    sodium_memzero(seed, sizeof seed);
    vault_wipe(&digits);
    return read ||
           error_set(error, EX_DATAERR,
                     "it is neither a seed of 64 hex digits nor the official client's vault");
}

static bool open_vault(struct span vault, struct passphrase_source source, struct buf *secret,
                       struct error *error)
{
    struct passphrase passphrase = {0};
    struct error asking;
    bool unattended = passphrase_is_unattended(source);
    bool opened = unattended && passphrase_get(&passphrase, source, false, error) &&
                  vault_open(vault, passphrase_span(&passphrase), secret, error);
    if (!opened && (!unattended || error->status == EX_NOPERM)) {
        if (passphrase_ask(&passphrase, "Passphrase of the vault: ", unattended ? &asking : error))
            opened = vault_open(vault, passphrase_span(&passphrase), secret, error);
    }
    passphrase_wipe(&passphrase);
    return opened;
}

static const json_t *choose_identity(const json_t *data, const char *name, struct error *error)
{
    json_t *identities = json_object_get(data, "identities");
    if (!name)
        name = json_string_value(json_object_get(data, "default_identity"));
    if (!name && json_object_size(identities) == 1)
        name = json_object_iter_key(json_object_iter(identities));
    const json_t *chosen = name ? json_object_get(identities, name) : NULL;
    if (chosen)
        return chosen;
    struct buf names = {0};
    for (void *at = json_object_iter(identities); at; at = json_object_iter_next(identities, at))
        buf_printf(&names, "%s%s", names.len ? ", " : "", json_object_iter_key(at));
    error_set(error, EX_DATAERR, "%s%s",
              names.len ? "choose one of its identities with --identity: " : "it holds no identity",
              buf_text(&names));
    buf_free(&names);
    return NULL;
}

static bool read_vault(struct span vault, const struct import_request *request,
                       struct key_pair *pair, struct chain *chain, struct error *error)
{
    struct buf secret = {0};
    if (!open_vault(vault, request->source, &secret, error))
        return false;
    json_t *data = json_loadb(buf_text(&secret), secret.len, LENIENT_JSON, NULL);
    vault_wipe(&secret);
    if (!data)
        return error_set(error, EX_DATAERR, "the vault does not hold JSON");
    const json_t *identity = choose_identity(data, request->name, error);
    bool read = identity && read_seed(span_of(json_string_value(json_object_get(identity, "seed"))),
                                      pair, error);
    if (read) {
        const json_t *chains = json_object_get(data, "ripening");
        const json_t *own = json_object_get(chains, key_format(&pair->public).text);
        chain_from_segments(json_object_get(own, "segments"), chain);
    }
    json_decref(data);
    return read;
}

bool import_key(const struct import_request *request, struct key_pair *pair, struct chain *chain,
                struct error *error)
{
    struct buf file = {0};
    chain->count = 0;
    bool read = read_input(request->path, &file, error);
    struct span contents = buf_span(&file);
    if (read && !(vault_recognise(contents)
                      ? read_vault(contents, request, pair, chain, error)
                      : as_text(&contents, error) && read_seed(contents, pair, error)))
        read = error_wrap(error, "cannot import %s", name_of(request->path));
    vault_wipe(&file);
    return read;
}

static bool parse_chain(struct span text, struct chain *chain, struct error *error)
{
    json_error_t fault;
    json_t *object = json_loadb(text.data, text.len, LENIENT_JSON, &fault);
    if (!object)
        return error_set(error, EX_DATAERR, "it is not JSON (line %d)", fault.line);
    bool parsed = chain_from_json(json_object_get(object, "ripening"), chain);
    json_decref(object);
    return parsed || error_set(error, EX_DATAERR, "it has no well-formed \"ripening\" member");
}

bool import_chain(const char *path, struct chain *chain, struct error *error)
{
    struct buf file = {0};
    bool read = read_input(path, &file, error);
    struct span contents = buf_span(&file);
    if (read && !(as_text(&contents, error) && parse_chain(contents, chain, error)))
        read = error_wrap(error, "cannot adopt %s", name_of(path));
    buf_free(&file);
    return read;
}
