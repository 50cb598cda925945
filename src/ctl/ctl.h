/* The subcommands of unseen-ctl.  A new one takes a file, a name here, and a row in main.c. */
#ifndef UNSEEN_CTL_CTL_H
#define UNSEEN_CTL_CTL_H

#include "action/output.h"
#include "config/options.h"

/* For those that local.commands has too. */
struct action;
int ctl_run_action(const struct action *action, int argc, char **argv);

/* Adds the node list's groups to policy->keep, since a pull keeps those whatever "keep" says. */
struct policy;
MUST_CHECK bool ctl_widen_keep(struct config *config, struct policy *policy, struct error *error);

extern const struct program ctl_backup, ctl_check, ctl_deferred, ctl_export, ctl_feed, ctl_group,
    ctl_init, ctl_list, ctl_name, ctl_private, ctl_profile, ctl_queue, ctl_recover, ctl_refused,
    ctl_save, ctl_tls, ctl_why;

/* A command with options of its own needs a place for their values.  So it is a function, which is
 * given the whole command line and returns the status to exit with. */
typedef int ctl_main(int argc, char **argv);
ctl_main ctl_expire, ctl_groups, ctl_import, ctl_key, ctl_maildir, ctl_manage, ctl_nodes, ctl_post,
    ctl_ripen, ctl_search, ctl_sendmail, ctl_show, ctl_status, ctl_whois;

#endif
