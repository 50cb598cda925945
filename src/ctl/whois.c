#include "ctl/ctl.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"
#include "ctl/output.h"
#include "ctl/reading.h"
#include "ctl/whois_public.h"
#include "people/names.h"
#include "private/opening.h"
#include "private/profiles.h"
#include "render/access.h"
#include "render/view.h"

#include <stdio.h>

enum { CLAIMED_NAMES = 8, SESSION_TICKS = 200 };

/* What is known is gathered as JSON, and the screen is made from that. */
struct dossier {
    const struct invocation *run;
    const char *avatar_path;
    bool fetches;
    struct viewer viewer;
    struct who who;
    json_t *object;
    struct buf picture; /* the avatar */

    /* From the overviews */
    struct group_id group; /* the last that has been counted */
    json_t *claimed;
    json_int_t posts;
    int64_t last_post;
};

static bool lists_text(const json_t *array, const json_t *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), text))
            return true;
    return false;
}

static bool count_post(void *context, const struct overview *row)
{
    struct dossier *dossier = context;
    struct who *who = &dossier->who;
    if (who->has_key ? !key_equal(&who->key, &row->author)
                     : strcmp(key_fingerprint(&row->author).text, who->fingerprint.text) != 0)
        return true;
    *who = (struct who){who->fingerprint, true, row->author};
    if (row->kind == KIND_MANIFEST)
        return true;
    dossier->posts++;
    dossier->last_post = row->date > dossier->last_post ? row->date : dossier->last_post;
    json_t *name = json_clean_string(output_label(row->from));
    if (row->from.len && json_array_size(dossier->claimed) < CLAIMED_NAMES &&
        !lists_text(dossier->claimed, name))
        json_array_append(dossier->claimed, name);
    json_decref(name);
    return true;
}

static bool count_posts(struct dossier *dossier, struct error *error)
{
    for (const struct group *group = NULL;;) {
        struct spool *spool = spool_open_to_read(dossier->run->config.state_dir, error);
        if (!spool)
            return false;
        int64_t deadline = clock_ticks() + SESSION_TICKS;
        while ((group = access_next(spool, dossier->group.text)) && clock_ticks() < deadline) {
            overview_walk(spool, group, 0, count_post, dossier);
            dossier->group = group->id;
        }
        bool more = group != NULL;
        if (!spool_close(spool, error))
            return false;
        if (!more)
            return true;
    }
}

static json_t *certified_names(const struct dossier *dossier, struct spool *spool)
{
    struct names names = {spool, dossier->run->config.names_group, clock_now()};
    struct certificate *held = mem_alloc(NAMES_PER_KEY, sizeof *held);
    size_t count = names_of(&names, &dossier->who.fingerprint, held, NAMES_PER_KEY);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        struct buf name = {0};
        certificate_add_name(&name, &held[i]);
        json_array_append_new(list, json_pack("{ss ss ss}", "name", buf_text(&name), "kind",
                                              certificate_kind_name(held[i].kind), "expires",
                                              clock_format_iso(held[i].expires).text));
        buf_free(&name);
    }
    free(held);
    return list;
}

static const struct manifest *own_manifest(const struct dossier *dossier, struct spool *spool,
                                           const char *name)
{
    if (!dossier->who.has_key)
        return NULL;
    struct group_id id = group_id_make(name, &dossier->who.key);
    return groups_manifest(spool, groups_find(spool, span_of(id.text)));
}

static void describe(struct dossier *dossier, struct spool *spool)
{
    const struct who *who = &dossier->who;
    const struct choices *choices = &dossier->viewer.choices;
    const struct manifest *ripe = own_manifest(dossier, spool, "ripe");
    int level = ripe && ripe->chain ? chain_level(chain_iterations(ripe->chain)) : CHAIN_UNRIPE;
    struct key_text key = key_format(&who->key);
    struct clock_text last_post = clock_format_iso(dossier->last_post);
    dossier->object = mem_checked(json_pack(
        "{ss ss? sb ss? so sO so sI ss? sb}", "fingerprint", who->fingerprint.text, "key",
        who->has_key ? key.text : NULL, "you",
        who->has_key && dossier->viewer.has_user && key_equal(&who->key, &dossier->viewer.user),
        "contact", choices_get(choices, CHOICE_CONTACTS, who->fingerprint.text), "names",
        certified_names(dossier, spool), "claimed_names", dossier->claimed, "level",
        level == CHAIN_UNRIPE ? json_null() : json_integer(level), "posts", dossier->posts,
        "last_post", dossier->posts ? last_post.text : NULL, "ignored",
        choices_get(choices, CHOICE_IGNORED_KEYS, who->fingerprint.text) != NULL));
    whois_public_describe(dossier->object, &dossier->picture, spool, choices, &who->fingerprint);
}

/* The key is unlocked only if there may be one, and only if that takes no question. */
static bool add_private_profiles(struct dossier *dossier, struct error *error)
{
    const struct config *config = &dossier->run->config;
    const struct fingerprint *author = &dossier->who.fingerprint;
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    bool may_have = spool && profiles_may_have(spool, author);
    if (!spool || !spool_close(spool, error))
        return false;
    struct error cause;
    struct reading_key *key = may_have ? opening_unlock(config, false, &cause) : NULL;
    if (may_have && !key)
        log_notice(&dossier->run->log, "private profiles are left out: %s", cause.text);
    spool = key ? spool_open_to_read(config->state_dir, error) : NULL;
    json_object_set_new(dossier->object, "private_profiles",
                        spool ? profiles_load(spool, key, author) : json_object());
    bool done = !key || (spool && spool_close(spool, error));
    reading_key_free(key);
    return done;
}

static bool gather(struct dossier *dossier, struct error *error)
{
    const struct invocation *run = dossier->run;
    if (!viewer_load(&dossier->viewer, &run->config, &run->log, error) ||
        !reading_find_person(run, span_of(run->args[0]), &dossier->who, error) ||
        !count_posts(dossier, error))
        return false;
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    if (spool)
        describe(dossier, spool);
    return spool && spool_close(spool, error) && add_private_profiles(dossier, error);
}

/* Prints the label and a line made of the three parts, unless the middle one is absent. */
static void print_line(const char *label, struct span before, struct span text, struct span after)
{
    if (!text.data)
        return;
    struct buf line = {0};
    buf_printf(&line, "%-12s", label);
    const struct span parts[] = {before, text, after};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buf_add_text(&line, parts[i].len ? " " : "");
        text_add_line(&line, parts[i]);
    }
    puts(buf_text(&line));
    buf_free(&line);
}

static void print_text(const char *label, struct span text)
{
    print_line(label, SPAN(""), text, SPAN(""));
}

static void print_each(const char *label, const json_t *texts)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        print_text(label, json_span(json_array_get(texts, i)));
}

static void print_profile(const json_t *profile)
{
    for (struct span rest = json_member_span(profile, "about"), line; span_next_line(&rest, &line);)
        print_text("About", line);
    const json_t *links = json_object_get(profile, "links");
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        print_line("Link", json_member_span(link, "kind"), json_member_span(link, "value"),
                   json_member_span(link, "label"));
    }
    print_each("Language", json_object_get(profile, "lang"));
    print_each("Feed", json_object_get(profile, "feeds"));
    if (json_is_true(json_object_get(profile, "bot")))
        print_text("Bot", SPAN("yes, by its own word"));
}

static void print_screen(const struct dossier *dossier)
{
    const json_t *object = dossier->object, *names = json_object_get(object, "names");
    const json_t *level = json_object_get(object, "level");
    print_line("Fingerprint", SPAN(""), json_member_span(object, "fingerprint"),
               json_is_true(json_object_get(object, "you")) ? SPAN("(you)") : SPAN(""));
    print_text("Key",
               dossier->who.has_key ? json_member_span(object, "key") : SPAN("not known here"));
    print_text("Contact", json_member_span(object, "contact"));
    for (size_t i = 0; i < json_array_size(names); i++)
        print_line("Certified", json_member_span(json_array_get(names, i), "name"), SPAN("until"),
                   span_head(json_member_span(json_array_get(names, i), "expires"), 10));
    print_each("Calls itself", dossier->claimed);
    if (json_is_integer(level))
        printf("%-12s level %lld\n", "Ripeness", json_integer_value(level));
    else
        print_text("Ripeness", SPAN("no chain is held"));
    printf("%-12s %lld held", "Posts", dossier->posts);
    if (dossier->posts)
        printf(", the last of %s UTC", clock_format_brief(dossier->last_post).text);
    putchar('\n');
    if (json_is_true(json_object_get(object, "ignored")))
        print_text("Ignored", SPAN("yes"));
    if (json_is_true(json_object_get(object, "followed")))
        print_text("Followed", SPAN("yes"));
    print_text("Own feed", json_member_span(object, "feed"));
    print_profile(json_object_get(object, "profile"));
    const json_t *avatar = json_object_get(object, "avatar");
    print_line("Avatar", SPAN(""), json_member_span(avatar, "type"),
               json_member_span(avatar, "alt"));
    json_t *shared = json_object_get(object, "private_profiles");
    for (void *at = json_object_iter(shared); at; at = json_object_iter_next(shared, at)) {
        printf("\nA private profile, shared only in %s:\n", json_object_iter_key(at));
        print_profile(json_object_iter_value(at));
    }
}

static bool tell(struct invocation *run, struct error *error)
{
    struct dossier *dossier = run->context;
    dossier->run = run;
    dossier->claimed = json_array();
    bool done = gather(dossier, error);
    if (done && run->json) {
        /* A profile is a stranger's text, which must not steer a terminal. */
        json_dumpf(dossier->object, stdout, JSON_ENSURE_ASCII);
        putchar('\n');
    } else if (done) {
        print_screen(dossier);
    }
    done = done && whois_public_finish(run, dossier->object, buf_span(&dossier->picture),
                                       dossier->avatar_path, dossier->fetches, error);
    buf_free(&dossier->picture);
    json_decref(dossier->object);
    json_decref(dossier->claimed);
    viewer_free(&dossier->viewer);
    return done;
}

int ctl_whois(int argc, char **argv)
{
    struct dossier dossier = {0};
    const struct option_row options[] = {
        {"avatar", "FILE", "save the key's picture as this new file", .text = &dossier.avatar_path},
        {"fetch", .flag = &dossier.fetches,
         .help = "have the next pull ask for its profile and avatar"},
        {0}};
    const struct program program = {
        CTL_PROGRAM,
        "whois",
        "WHO",
        "Says what this leaf knows of a key: its names, ripeness, posts and profile.",
        CTL_WHO_HELP,
        options,
        .min_args = 1,
        .max_args = 1,
        .has_json = true,
        .run = tell};
    return options_run(&program, argc, argv, &dossier);
}
