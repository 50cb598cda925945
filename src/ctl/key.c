#include "ctl/ctl.h"

#include "action/ripeness.h"
#include "article/json.h"
#include "base/commands.h"
#include "base/plural.h"
#include "base/text.h"
#include "ctl/output.h"
#include "identity/identity.h"
#include "identity/import.h"
#include "identity/name.h"
#include "identity/rekey.h"
#include "identity/ripening.h"
#include "identity/words.h"
#include "people/key_groups.h"
#include "people/vault_choices.h"
#include "private/from_vault.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

struct key_request {
    const struct invocation *run;
    struct identity identity;
    enum identity_role role;
    bool node, words;
    const char *vault_identity, *vault_passphrase_file, *new_passphrase_file;
    struct key_pair pair; /* wiped at the end */
};

static void print_json(const struct key *key, const struct chain *chain)
{
    json_t *object = mem_checked(json_pack("{ss ss}", "key", key_format(key).text, "fingerprint",
                                           key_fingerprint(key).text));
    if (chain) {
        uint64_t iterations = chain_iterations(chain);
        int level = chain_level(iterations);
        json_object_set_new(object, "level",
                            level == CHAIN_UNRIPE ? json_null() : json_integer(level));
        json_object_set_new(object, "iterations", json_integer((json_int_t)iterations));
    }
    output_json(object);
}

static bool show(struct key_request *request, struct error *error)
{
    struct key key;
    struct chain chain;
    bool author = request->role == IDENTITY_AUTHOR;
    if (identity_public(request->identity.state_dir, request->role, &key, error) !=
            IDENTITY_FOUND ||
        (author && !ripeness_load(request->run, &key, &chain, error)))
        return false;
    if (request->run->json) {
        print_json(&key, author ? &chain : NULL);
        return true;
    }
    puts(key_format(&key).text);
    if (author) {
        printf("fingerprint %s\n", key_fingerprint(&key).text);
        ripeness_print(request->run, &key, &chain);
    }
    return true;
}

static bool make(struct key_request *request, struct error *error)
{
    key_pair_generate(&request->pair);
    return identity_create(&request->identity, request->role, &request->pair, error) &&
           (request->role != IDENTITY_AUTHOR ||
            key_groups_start(request->identity.state_dir, &request->pair.public, false, error)) &&
           show(request, error);
}

static bool store_choices(const struct invocation *run, const json_t *vault, struct error *error)
{
    struct vault_choices taken;
    if (!vault_choices_store(&run->config, vault, &taken, error))
        return error_wrap(error, "the key is imported, but not its subscriptions and contacts");
    vault_choices_tell(&run->log, &taken);
    return true;
}

static bool store(struct key_request *request, struct imported *imported, struct error *error)
{
    if (!identity_create(&request->identity, request->role, &imported->pair, error))
        return false;
    if (request->role != IDENTITY_AUTHOR)
        return true;
    if (!key_groups_start(request->identity.state_dir, &imported->pair.public, true, error))
        return error_wrap(error, "the key is imported, but nothing else");
    if (!name_store(request->identity.state_dir, &imported->pair.public,
                    json_member_span(imported->identity, "display"), error))
        return error_wrap(error, "the key is imported, but not its name");
    if (imported->chain.count &&
        !ripening_offer(request->identity.state_dir, &imported->pair.public, &imported->chain,
                        RIPENING_PRIVATE, error))
        return error_wrap(error, "the key is imported, but not its chain");
    if (!store_choices(request->run, imported->vault, error))
        return false;
    struct from_vault taken;
    if (!from_vault_store(request->identity.state_dir, imported, &taken, error))
        return error_wrap(error, "the key is imported, but not its sent mail and group secrets");
    if (taken.groups || taken.messages)
        log_notice(&request->run->log,
                   "brought %s and the secrets of %s; read them after: %s private on",
                   plural(taken.messages, "sent message").text,
                   plural(taken.groups, "closed group").text, commands_ctl());
    return true;
}

/* A leaf has one key, and the others' inboxes and names would lapse unnoticed. */
static void tell_of_others(const struct log *log, const struct imported *imported)
{
    enum { NAME_CHARACTERS = 64 };
    json_t *all = json_object_get(imported->vault, "identities");
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        if (json_object_iter_value(at) == imported->identity)
            continue;
        struct buf name = {0};
        text_add_line(&name, text_head(span_of(json_object_iter_key(at)), NAME_CHARACTERS));
        log_notice(log,
                   "the vault also holds the identity %s, whose mail this leaf will not fetch; "
                   "import it into a second leaf, with --state-dir and --identity",
                   buf_text(&name));
        buf_free(&name);
    }
}

static bool import(struct key_request *request, struct error *error)
{
    struct import_request from = {request->run->args[1], request->vault_identity,
                                  request->identity.source};
    if (request->vault_passphrase_file)
        from.source.file = request->vault_passphrase_file;
    struct imported imported;
    bool stored = import_key(&from, &imported, error) && store(request, &imported, error);
    if (stored)
        tell_of_others(&request->run->log, &imported);
    import_free(&imported);
    return stored && show(request, error);
}

static void print_words(const uint8_t seed[KEY_SEED_SIZE], bool json)
{
    for (size_t i = 0; i < WORDS_COUNT; i++)
        if (json)
            printf("%s\"%s\"%s", i ? ", " : "{\"words\": [", words_at(seed, i),
                   i + 1 < WORDS_COUNT ? "" : "]}\n");
        else
            printf("%zu. %s\n", i + 1, words_at(seed, i));
}

static bool export(struct key_request *request, struct error *error)
{
    if (identity_unlock(&request->identity, request->role, &request->pair, error) != IDENTITY_FOUND)
        return false;
    if (request->words) {
        print_words(request->pair.secret, request->run->json);
        return true;
    }
    struct secret seed = {0};
    const size_t room = 2 * KEY_SEED_SIZE + 1;
    printf(request->run->json ? "{\"seed\": \"%s\"}\n" : "%s\n",
           sodium_bin2hex(secret_extend(&seed, room), room, request->pair.secret, KEY_SEED_SIZE));
    secret_free(&seed);
    return true;
}

static bool change_passphrase(struct key_request *request, struct error *error)
{
    if (!rekey_run(&request->identity, request->new_passphrase_file, error))
        return false;
    const char *origin = passphrase_origin(request->identity.source);
    log_notice(&request->run->log, "the passphrase is changed%s%s",
               origin ? "; pulls and pushes need the new one from " : "", origin ? origin : "");
    return true;
}

static bool dispatch(struct key_request *request, struct error *error)
{
    static const struct {
        const char *name;
        bool (*run)(struct key_request *request, struct error *error);
        size_t arg_count;
    } actions[] = {{"new", make, 1},
                   {"show", show, 1},
                   {"import", import, 2},
                   {"export", export, 1},
                   {"passphrase", change_passphrase, 1}};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(request->run->args[0], actions[i].name) != 0 ||
            request->run->arg_count != actions[i].arg_count)
            continue;
        if (actions[i].run != import && (request->vault_identity || request->vault_passphrase_file))
            return error_set(error, EX_USAGE, "only \"key import\" reads a vault");
        if (actions[i].run != change_passphrase && request->new_passphrase_file)
            return error_set(error, EX_USAGE, "only \"key passphrase\" takes a new passphrase");
        if (actions[i].run != export && request->words)
            return error_set(error, EX_USAGE, "only \"key export\" takes --words");
        return actions[i].run(request, error);
    }
    return error_set(error, EX_USAGE, "\"key\" takes new, show, import FILE, export or passphrase");
}

static bool run_action(struct invocation *run, struct error *error)
{
    struct key_request *request = run->context;
    request->run = run;
    request->role = request->node ? IDENTITY_NODE : IDENTITY_AUTHOR;
    request->identity = identity_of(&run->config);
    bool done = dispatch(request, error);
    identity_forget(&request->identity);
    key_pair_wipe(&request->pair);
    return done;
}

int ctl_key(int argc, char **argv)
{
    struct key_request request = {0};
    const struct option_row options[] = {
        {"node", .flag = &request.node, .help = "the node key, not the author key"},
        {"identity", "NAME", "which identity to import from a vault",
         .text = &request.vault_identity},
        {"vault-passphrase-file", "FILE", "holds the passphrase of that vault",
         .text = &request.vault_passphrase_file},
        {"new-passphrase-file", "FILE", "holds the new passphrase, which is otherwise typed",
         .text = &request.new_passphrase_file},
        {"words", .flag = &request.words, .help = "export the 24 recovery words, not the seed"},
        {0}};
    const struct program program = {
        CTL_PROGRAM,
        "key",
        "new | show | import FILE | export | passphrase",
        "Looks after the key that signs your posts, or the one that names this leaf to peers.",
        "FILE holds a seed in hex or the 24 recovery words, or is the official client's vault;\n"
        "- is standard input.  export prints the secret seed.  passphrase changes that of both "
        "keys.",
        options,
        .min_args = 1,
        .max_args = 2,
        .has_json = true,
        .run = run_action};
    return options_run(&program, argc, argv, &request);
}
