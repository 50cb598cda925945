#include "identity/import.h"

#include "base/caller.h"
#include "base/encoding.h"
#include "base/limits.h"
#include "base/text.h"
#include "crypto/vault.h"
#include "identity/words.h"

#include <sodium.h>
#include <string.h>
#include <unistd.h>

/* Others' JSON may hold NULs and integers of any size beside what we want. */
enum { LENIENT_JSON = JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL };

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool read_input(const char *path, struct secret *contents, struct error *error)
{
    bool piped = strcmp(path, "-") == 0;
    int fd = piped ? STDIN_FILENO : caller_open(path);
    bool read = (fd >= 0 && secret_read_all(contents, fd, LIMIT_KEY_FILE_OCTETS + 1)) ||
                error_system(error, EX_DATAERR, "cannot read %s", name_of(path));
    if (fd >= 0 && !piped)
        close(fd);
    if (read && contents->len > LIMIT_KEY_FILE_OCTETS)
        return error_set(error, EX_DATAERR, "cannot read %s: it is larger than %d octets",
                         name_of(path), LIMIT_KEY_FILE_OCTETS);
    return read;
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
    struct secret digits = {0};
    uint8_t seed[KEY_SEED_SIZE];
    span_eat(&text, "\uFEFF");
    for (struct span rest = text, word; text_next_word(&rest, &word);)
        secret_add(&digits, word);
    if (!digits.len)
        return error_set(error, EX_DATAERR, "it is empty");
    bool read =
        encoding_from_hex(secret_span(&digits), seed, sizeof seed) ||
        (words_recognise(text)
             ? words_to_seed(text, seed, error)
             : as_text(&text, error) &&
                   error_set(error, EX_DATAERR,
                             "it is neither a seed of 64 hex digits, 24 recovery words nor the "
                             "official client's vault"));
    if (read)
        key_pair_from_seed(pair, seed);
    sodium_memzero(seed, sizeof seed);
    secret_free(&digits);
    return read;
}

static bool open_vault(struct span vault, struct passphrase_source source, struct secret *secret,
                       struct error *error)
{
    struct secret passphrase = {0};
    struct error asking;
    bool unattended = passphrase_is_unattended(source);
    bool opened = unattended && passphrase_get(&passphrase, source, false, error) &&
                  vault_open(vault, secret_span(&passphrase), secret, error);
    if (!opened && (!unattended || error->status == EX_NOPERM)) {
        if (passphrase_ask(&passphrase, "Passphrase of the vault: ", unattended ? &asking : error))
            opened = vault_open(vault, secret_span(&passphrase), secret, error);
    }
    secret_free(&passphrase);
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

/* Jansson's copies of the seeds are wiped by the allocator that every program gives it. */
static bool read_vault(struct span vault, const struct import_request *request,
                       struct imported *imported, struct error *error)
{
    struct secret text = {0};
    if (!open_vault(vault, request->source, &text, error))
        return false;
    imported->vault = json_loadb(text.data, text.len, LENIENT_JSON, NULL);
    secret_free(&text);
    if (!imported->vault)
        return error_set(error, EX_DATAERR, "the vault does not hold JSON");
    imported->identity = choose_identity(imported->vault, request->name, error);
    const char *seed = json_string_value(json_object_get(imported->identity, "seed"));
    if (!imported->identity || !read_seed(span_of(seed), &imported->pair, error))
        return false;
    const json_t *chains = json_object_get(imported->vault, "ripening");
    const json_t *own = json_object_get(chains, key_format(&imported->pair.public).text);
    if (!chain_from_segments(json_object_get(own, "segments"), &imported->chain))
        imported->chain.count = 0; /* the client has not ripened this key */
    return true;
}

bool import_key(const struct import_request *request, struct imported *imported,
                struct error *error)
{
    struct secret file = {0};
    *imported = (struct imported){0};
    secret_forbid_core_dumps();
    bool read = read_input(request->path, &file, error);
    struct span contents = secret_span(&file);
    if (read && !(vault_recognise(contents) ? read_vault(contents, request, imported, error)
                                            : read_seed(contents, &imported->pair, error)))
        read = error_wrap(error, "cannot import %s", name_of(request->path));
    secret_free(&file);
    return read;
}

void import_free(struct imported *imported)
{
    json_decref(imported->vault);
    sodium_memzero(imported, sizeof *imported);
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
    struct secret file = {0};
    bool read = read_input(path, &file, error);
    struct span contents = secret_span(&file);
    if (read && !(as_text(&contents, error) && parse_chain(contents, chain, error)))
        read = error_wrap(error, "cannot adopt %s", name_of(path));
    secret_free(&file);
    return read;
}
