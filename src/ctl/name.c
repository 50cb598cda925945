#include "ctl/ctl.h"

#include "action/name_list.h"
#include "base/clock.h"
#include "base/fold.h"
#include "base/text.h"
#include "ctl/output.h"
#include "draft/claiming.h"
#include "identity/identity.h"
#include "people/own_name.h"
#include "people/registrar.h"

#include <stdio.h>

enum { QUOTED_CHARACTERS = 60 };

struct name_request {
    const struct config *config;
    struct key user;
    bool releases;
    struct buf name;  /* valid, and without a leading "@" */
    const char *said; /* what has been done */
};

static bool read_name(struct buf *name, const char *typed, struct error *error)
{
    struct span bare = text_trim(span_of(typed));
    span_eat(&bare, "@");
    fold_add(name, bare);
    struct span parent = certificate_parent(buf_span(name));
    if (!certificate_name_is_valid(buf_span(name)) || name->len != bare.len)
        return error_set(error, EX_DATAERR,
                         "\"%.*s\" is no name; give a domain, or 3 to 32 of a-z, 0-9 and single "
                         "hyphens, with a letter first",
                         SPAN_ARG(text_head(bare, QUOTED_CHARACTERS)));
    return !parent.len || span_has(parent, '.') ||
           error_set(error, EX_DATAERR, "only the holder of @%.*s gives out the names under it",
                     SPAN_ARG(parent));
}

static bool begin_claim(struct name_request *request, const struct names *names,
                        struct upkeep *upkeep, struct error *error)
{
    const char *name = buf_text(&request->name);
    struct certificate last;
    struct claim claim;
    bool is_held = own_name_find_holder(names, name, &last);
    bool is_known = claims_find(upkeep, span_of(name), &claim);
    if (is_held && !key_equal(&last.holder, &request->user))
        return error_set(error, EX_DATAERR, "%s is taken, by %s", name,
                         key_fingerprint(&last.holder).text);
    if (is_held && is_known && claim.action == CLAIM_RELEASE && claim.sent)
        return error_set(
            error, EX_DATAERR,
            "its release has been sent; claim it again once the registrar has decided");
    if (is_held) {
        if (is_known && claim.action == CLAIM_RELEASE)
            claims_remove(upkeep, name);
        request->said = "That name is yours, and is renewed without your asking.";
        return true;
    }
    if (!is_known || claim.action != CLAIM_NEW ||
        claims_stage(names, &request->user, &claim) > CLAIM_SENT) {
        claim = claims_make(name, CLAIM_NEW, 0);
        claims_store(upkeep, &claim);
    }
    request->said =
        "A claim is public: everyone can see that your key asked for this name, even if it is\n"
        "refused. Pushes will send it. Until they have, releasing the name withdraws the claim.";
    return true;
}

static bool begin_release(struct name_request *request, const struct names *names,
                          struct upkeep *upkeep, struct error *error)
{
    const char *name = buf_text(&request->name);
    struct certificate last;
    struct claim claim;
    bool is_known = claims_find(upkeep, span_of(name), &claim);
    if (own_name_find_holder(names, name, &last) && key_equal(&last.holder, &request->user)) {
        if (!is_known || claim.action != CLAIM_RELEASE) {
            claim = claims_make(name, CLAIM_RELEASE, last.expires);
            claims_store(upkeep, &claim);
        }
        request->said = "Pushes will release that name, and then anybody may claim it.";
        return true;
    }
    if (!is_known)
        return error_set(error, EX_DATAERR, "you neither have %s nor have claimed it", name);
    if (claims_stage(names, &request->user, &claim) == CLAIM_SENT)
        return error_set(error, EX_DATAERR,
                         "the claim has been sent; release the name once you have been given it");
    claims_remove(upkeep, name);
    request->said = "The claim is withdrawn.";
    return true;
}

static bool begin(void *context, struct upkeep *upkeep, struct error *error)
{
    struct name_request *request = context;
    const struct config *config = request->config;
    struct names names = {spool_open_to_read(config->state_dir, error), config->names_group,
                          clock_now()};
    if (!names.spool)
        return false;
    struct registrar registrar = registrar_find(names.spool, config->names_group);
    bool begun =
        registrar_claims_group(&registrar).len
            ? (request->releases ? begin_release : begin_claim)(request, &names, upkeep, error)
            : error_set(error, EX_DATAERR,
                        "it is not known where the registrar takes claims; pull first, "
                        "with \"groups\" covering %s",
                        config->names_group);
    return spool_close(names.spool, error) && begun && claiming_queue_due(config, upkeep, error);
}

static bool change(struct name_request *request, const struct invocation *run, struct error *error)
{
    request->releases = strcmp(run->args[0], "release") == 0;
    if (run->arg_count != 2 || (!request->releases && strcmp(run->args[0], "claim") != 0))
        return error_set(error, EX_USAGE, "\"name\" takes claim NAME, release NAME or nothing");
    return read_name(&request->name, run->args[1], error) &&
           identity_public(run->config.state_dir, IDENTITY_AUTHOR, &request->user, error) ==
               IDENTITY_FOUND &&
           upkeep_change(run->config.state_dir, &request->user, begin, request, error);
}

static bool list(const struct config *config, bool json, struct error *error)
{
    struct name_list names;
    bool loaded = name_list_load(&names, config, error);
    if (loaded && json)
        output_json(name_list_json(&names));
    for (size_t i = 0; loaded && !json && i < names.count; i++) {
        struct buf line = {0};
        name_list_add_line(&line, &names.items[i]);
        puts(buf_text(&line));
        buf_free(&line);
    }
    name_list_free(&names);
    return loaded;
}

static bool change_and_list(struct invocation *run, struct error *error)
{
    struct name_request request = {.config = &run->config};
    bool done = !run->arg_count || change(&request, run, error);
    if (done && request.said)
        fprintf(run->json ? stderr : stdout, "%s\n", request.said);
    buf_free(&request.name);
    return done && list(&run->config, run->json, error);
}

const struct program ctl_name = {
    CTL_PROGRAM,
    "name",
    "[claim NAME | release NAME]",
    "Lists your certified names and how far each claim has come; claims or releases one.",
    "NAME is such as @bodil.  A claim is public, even if it is refused.",
    .max_args = 2,
    .has_json = true,
    .run = change_and_list};
