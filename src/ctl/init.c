#include "ctl/ctl.h"

#include "base/commands.h"
#include "base/file.h"

#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define READERS_EXAMPLE ";readers = ada\n"

static const char sample[] =
    "; Settings of the Unseenet leaf; see unseen.conf(5).  It works as it stands.\n"
    "; To change a setting, remove the \";\" before it.\n"
    "\n"
    "[leaf]\n"
    "; What to ask for, over whole Group IDs (name@fingerprint).  Peers see it, so\n"
    "; keep it broad.  Repeat the line to add patterns.\n"
    ";groups = " CONFIG_DEFAULT_GROUPS "\n"
    "\n"
    "; What to store of that, such as: dk.*, comp.lang.c@*.  It is not sent to peers.\n"
    ";keep = *\n"
    ";retention_days = 90\n"
    "\n"
    "; The most that fetched files take on disk.\n"
    ";file_budget = 1G\n"
    "; And the most that the files of strangers' letters take.\n"
    ";stranger_file_budget = 128M\n"
    "\n"
    "; The least postage, and ripeness of an author's key (0 to 4, or - for none).\n"
    ";min_pow = 18\n"
    ";min_ripe = 0\n"
    "\n"
    "; Tor, and the seconds allowed for connecting, each reply line and each article.\n"
    ";proxy = socks5h://127.0.0.1:9050\n"
    ";timeout = 120\n"
    "\n"
    "; With no peer below: builtin or the URL of a first node list, and the channel\n"
    "; whose signed lists then take over.\n"
    ";bootstrap = builtin\n"
    ";node_list_group = " CONFIG_DEFAULT_NODE_LIST_GROUP "\n"
    "\n"
    "; The channel whose list says who governs each hierarchy of group names.\n"
    ";root_list_group = " CONFIG_DEFAULT_ROOT_LIST_GROUP "\n"
    "\n"
    "; Posts with a content warning: show, cover or hide; or by word, as in gore:hide.\n"
    ";warnings = cover\n"
    "\n"
    "; The registrar whose certified names are shown.\n"
    ";names_group = " CONFIG_DEFAULT_NAMES_GROUP "\n"
    "\n"
    "; The rest are examples and have no defaults.\n"
    "\n"
    "; The groups whose attached files a pull fetches.\n"
    ";files = rec.photo.*\n"
    "\n"
    "; Groups from before key ripening, to be taken all the same.\n"
    ";old_groups = dk.gammel@*\n"
    "\n"
    "; For posting: the name shown, and a file or a command for your key's passphrase.\n"
    ";name = Ada\n"
    ";certified_name = no\n"
    ";passphrase_file = ~/.config/unseen/passphrase\n"
    ";passphrase_command = pass show unseen\n"
    "\n"
    "; Groups that never expire.\n"
    ";archive = dk.opskrifter@*\n"
    "\n"
    "; A command to run after a pull that stored something.  It is given the JSON summary.\n"
    ";on_news = notify-send 'News on Unseenet'\n"
    "\n"
    "; A password that every newsreader must give.\n"
    ";reader_password_file = ~/.config/unseen/reader-password\n"
    "\n"
    "; For unseen-serve --tls: a certificate from elsewhere, in place of the leaf's own.\n"
    ";tls_certificate = ~/.config/unseen/fullchain.pem\n"
    ";tls_key = ~/.config/unseen/privkey.pem\n"
    "\n"
    "; Accounts on this machine, beside the leaf's own, that may read and post as "
    "you.\n" READERS_EXAMPLE "\n"
    "; Newsreaders see groups as name.fingerprint; \"at\" gives name@fingerprint.\n"
    ";group_names = dotted\n"
    "\n"
    "; \"source\" serves Markdown as it was written.\n"
    ";markdown = text\n"
    "\n"
    "; The address that your newsreader posts with, so that it will cancel your\n"
    "; posts.  It never leaves this machine.\n"
    ";address = bo@example.org\n"
    "\n"
    "; Certificates to trust for tls: peers, in place of the system's.\n"
    ";ca_file = ~/.config/unseen/ca.pem\n"
    "\n"
    "; Peers of your own choice take the place of the node list.  Each needs an\n"
    "; address, and may have its own groups, proxy and ca_file.\n"
    ";[peer node3]\n"
    ";address = onion:ics4bgvbghmag7aw7qp6ap44zjh5tyn2d5ilfo7p7cb4ov6ap5hus4ad.onion\n"
    ";key = ed25519:ppdz4ubrcxwklyysv2x6qrmp5rbyahfbmpty6oqu7zkehswxwrya\n"
    ";push = yes\n";

static const char next_steps[] =
    "Next:\n"
    "  1. Start Tor:    sudo systemctl start tor\n"
    "  2. Fetch news:   unseen-pull\n"
    "  3. Serve it:     unseen-serve --listen 127.0.0.1:1119\n"
    "     and point your newsreader at that port.\n"
    "  4. To post, set name in that file, then: unseen-ctl key new && unseen-ctl ripen\n"
    "\"unseen-ctl status\" says how it is going, and unseen(7) how to pull every hour.";

static const char next_steps_for_system[] =
    "Next:\n"
    "  1. Start the services: sudo systemctl enable --now unseen-pull.timer unseen-serve.socket\n"
    "  2. Point your newsreader at 127.0.0.1, port 1119.\n"
    "  3. To post, set name in that file, put a passphrase in " SYSCONFDIR "/unseen.passphrase\n"
    "     for root alone to read, and then:\n"
    "     unseen-admin key new && sudo systemctl enable --now unseen-ripen.service\n"
    "\"unseen-admin status\" says how it is going, and unseen(7) is the guide.";

/* The system's leaf has an account of its own, so whoever sets it up must be let in by name. */
static char *sample_for_caller(void)
{
    const char *caller = getenv("SUDO_USER"), *example = strstr(sample, READERS_EXAMPLE);
    if (!commands_are_for_system() || !caller || !getpwnam(caller))
        return mem_printf("%s", sample);
    return mem_printf("%.*sreaders = %s\n%s", (int)(example - sample), sample, caller,
                      example + strlen(READERS_EXAMPLE));
}

static bool write_sample(const char *path, struct error *error)
{
    const char *slash = strrchr(path, '/');
    char *folder = slash && slash > path ? span_dup(span_make(path, (size_t)(slash - path))) : NULL;
    char *text = sample_for_caller();
    bool written =
        (!folder || file_make_folder(folder, error)) && file_create(path, span_of(text), error);
    free(text);
    free(folder);
    /* Root writes the system's file, and the user of the services reads it. */
    if (written && span_starts(span_of(path), SYSCONFDIR "/") && chmod(path, 0644) != 0)
        return error_system(error, EX_IOERR, "cannot let others read %s", path);
    return written;
}

static bool init(struct invocation *run, struct error *error)
{
    const char *path = run->config.path;
    if (!run->config.has_file && !write_sample(path, error))
        return false;
    if (run->log.level >= LOG_LEVEL_NOTICE)
        printf(run->config.has_file ? "There is already %s; it is left as it is.\n\n%s\n"
                                    : "Wrote %s; it works as it stands.\n\n%s\n",
               path, commands_are_for_system() ? next_steps_for_system : next_steps);
    return true;
}

const struct program ctl_init = {
    CTL_PROGRAM, "init",
    .summary = "Writes a commented configuration, unless there is one, and says what to do next.",
    .skips_config = true, .run = init};
