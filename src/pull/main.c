#include "article/link.h"
#include "base/clock.h"
#include "config/options.h"
#include "pull/watch.h"

#include <sodium.h>

struct choice {
    const char *peer, *key, *groups, *article;
    bool watch;
    int64_t delay;
    struct pull_options options;
};

static bool choose_peers(struct invocation *run, struct choice choice, struct error *error)
{
    if (choice.key && !choice.peer)
        return error_set(error, EX_USAGE, "--key needs --peer");
    if (choice.peer && run->arg_count)
        return error_set(error, EX_USAGE, "give --peer or the names of configured peers, not both");
    return (choice.peer ? config_use_peer(&run->config, choice.peer, choice.key, error)
                        : config_select_peers(&run->config, run->args, run->arg_count, error)) &&
           (!choice.groups || config_use_groups(&run->config, choice.groups, &run->log, error));
}

static bool choose_article(struct choice choice, struct pull_options *options, struct msgid *id,
                           struct error *error)
{
    if (!choice.article)
        return true;
    if (options->dry_run || options->full || choice.groups)
        return error_set(error, EX_USAGE,
                         "--article does not go with --dry-run, --full or --groups");
    options->article = id;
    return link_read_id(span_of(choice.article), id) ||
           error_set(error, EX_USAGE,
                     "--article takes a Message-ID or a link to a post, not \"%s\"",
                     choice.article);
}

static bool choose_halves(struct choice choice, struct pull_options *options, struct error *error)
{
    if (options->wanted || options->sent_to)
        return !(choice.watch || choice.article || choice.groups || options->dry_run ||
                 options->full || options->public_half || options->private_half ||
                 (options->sent_to && (options->wanted || options->json))) ||
               error_set(error, EX_USAGE, "--%s does nothing else; leave out the other option",
                         options->wanted ? "wanted" : "sent");
    if (choice.watch && (options->private_half || options->dry_run || choice.article))
        return error_set(error, EX_USAGE,
                         "--watch does not go with --private, --dry-run or --article");
    if (choice.article && (options->public_half || options->private_half))
        return error_set(error, EX_USAGE, "--article does not go with --public or --private");
    if (options->dry_run && options->private_half)
        return error_set(error, EX_USAGE, "--dry-run counts only the public half");
    if (!options->private_half && !options->public_half) {
        options->public_half = true;
        options->private_half = !choice.watch && !options->dry_run && !choice.article;
    }
    return true;
}

static bool pull(struct invocation *run, struct error *error)
{
    struct choice choice = *(struct choice *)run->context;
    struct pull_options *options = &choice.options;
    struct msgid article;
    if (!choose_peers(run, choice, error) || !choose_article(choice, options, &article, error) ||
        !choose_halves(choice, options, error))
        return false;
    options->groups_given = choice.groups != NULL;
    options->peers_given = choice.peer || run->arg_count;
    mem_share_between_threads();
    if (choice.delay)
        clock_sleep(randombytes_uniform((uint32_t)choice.delay * 1000));
    run->status = (choice.watch ? watch_run : pull_run)(&run->config, &run->log, options);
    return true;
}

int main(int argc, char **argv)
{
    struct choice choice = {.options.max_articles = INT64_MAX};
    const struct option_row options[] = {
        {"public", NULL, "only what is the same for every user",
         .flag = &choice.options.public_half},
        {"private", NULL, "only mail, files and what else you have chosen",
         .flag = &choice.options.private_half},
        {"watch", NULL, "as --public, and again whenever a node has news", .flag = &choice.watch},
        {"peer", "ADDRESS", "pull from this node alone", .text = &choice.peer},
        {"key", "KEY", "the node key that --peer must state", .text = &choice.key},
        {"groups", "WILDMAT", "ask for these groups", .text = &choice.groups},
        {"article", "ID", "fetch only this article, and its files", .text = &choice.article},
        {"wanted", NULL, "fetch only what the command \"fetch\" has noted",
         .flag = &choice.options.wanted},
        {"sent", "WHO", "fetch only what you have sent to WHO from elsewhere",
         .text = &choice.options.sent_to},
        {"max-articles", "N", "fetch at most N from each peer",
         .number = &choice.options.max_articles},
        {"full", NULL, "list the whole retention period again", .flag = &choice.options.full},
        {"retry-refused", NULL, "as --full, and fetch again what was refused",
         .flag = &choice.options.retry_refused},
        {"dry-run", NULL, "only count; change nothing", .flag = &choice.options.dry_run},
        {"json", NULL, "print the summary as JSON", .flag = &choice.options.json},
        {"delay", "SECONDS", "first wait a random time up to this", .number = &choice.delay,
         .max = DAY},
        {0}};
    const struct program program = {"unseen-pull",
                                    .arguments = "[PEER...]",
                                    .summary =
                                        "Catches up from Unseenet nodes, and expires old articles.",
                                    .options = options,
                                    .max_args = SIZE_MAX,
                                    .run = pull};
    return options_run(&program, argc, argv, &choice);
}
