#include "identity/ripening.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/lock.h"
#include "identity/keyfile.h"
#include "ripen/verify.h"

#include <unistd.h>

static bool read_chain(const char *state_dir, const struct key *key, bool verify,
                       struct chain *chain, struct error *error)
{
    struct path path = keyfile_path(state_dir, key_fingerprint(key).text, "chain");
    json_t *object;
    struct key owner;
    enum file_status status = keyfile_read(path.text, &object, &owner, error);
    bool loaded = status == FILE_MISSING;
    chain->count = 0;
    if (status == FILE_READ) {
        loaded = (chain_from_json(json_object_get(object, "ripening"), chain) &&
                  (!verify || verify_chain(key, chain, 0))) ||
                 keyfile_damaged(path.text, error);
        json_decref(object);
    }
    return loaded;
}

bool ripening_load(const char *state_dir, const struct key *key, struct chain *chain,
                   struct error *error)
{
    return read_chain(state_dir, key, true, chain, error);
}

bool ripening_level(const char *state_dir, const struct key *key, int *level, struct error *error)
{
    struct chain chain;
    bool read = read_chain(state_dir, key, false, &chain, error);
    *level = read ? chain_level(chain_iterations(&chain)) : CHAIN_UNRIPE;
    return read;
}

static bool keep_better(const char *state_dir, const struct key *key, struct chain *offered,
                        enum ripening_origin origin, struct error *error)
{
    struct chain held;
    if (!ripening_load(state_dir, key, &held, error))
        return false;
    size_t shared = chain_shared(&held, offered);
    if (!verify_chain(key, offered, shared))
        return error_set(error, EX_DATAERR, "the chain is damaged, or that of another key than %s",
                         key_format(key).text);
    if (origin == RIPENING_PUBLISHED ? shared == offered->count
                                     : chain_iterations(offered) <= chain_iterations(&held)) {
        *offered = held;
        return true;
    }
    struct path path = keyfile_path(state_dir, key_fingerprint(key).text, "chain");
    return keyfile_write(path.text, key, "ripening", chain_to_json(offered), file_replace, error);
}

bool ripening_offer(const char *state_dir, const struct key *key, struct chain *chain,
                    enum ripening_origin origin, struct error *error)
{
    if (!keyfile_make_folder(state_dir, error))
        return false;
    int lock = lock_path(keyfile_path(state_dir, "chain", "lock").text, false, LOCK_EXCLUSIVE,
                         LIMIT_LOCK_SECONDS, error);
    bool done = lock >= 0 && keep_better(state_dir, key, chain, origin, error);
    if (lock >= 0)
        close(lock);
    return done;
}

bool ripening_adopt(const char *state_dir, const struct key *key, struct chain *ours,
                    const struct chain *published, struct error *error)
{
    if (chain_shared(ours, published) == published->count)
        return true;
    struct chain offered = {0};
    chain_copy(&offered, published);
    if (!ripening_offer(state_dir, key, &offered, RIPENING_PUBLISHED, error))
        return false;
    *ours = offered;
    return true;
}

struct path ripening_work_path(const char *state_dir, const struct key *key)
{
    return keyfile_path(state_dir, key_fingerprint(key).text, "work");
}
