/* The subcommands of unseen-ctl.  Each is given the whole command line, and returns the status to
 * exit with.  A new one takes a file, a line here, and a row in main.c. */
#ifndef UNSEEN_CTL_CTL_H
#define UNSEEN_CTL_CTL_H

#include "action/output.h"
#include "config/options.h"

/* For those that local.commands has too. */
struct action;
int ctl_run_action(const struct action *action, int argc, char **argv);

int ctl_init(int argc, char **argv);
int ctl_tls(int argc, char **argv);
int ctl_status(int argc, char **argv);
int ctl_list(int argc, char **argv);
int ctl_search(int argc, char **argv);
int ctl_maildir(int argc, char **argv);
int ctl_show(int argc, char **argv);
int ctl_save(int argc, char **argv);
int ctl_groups(int argc, char **argv);
int ctl_group(int argc, char **argv);
int ctl_why(int argc, char **argv);
int ctl_refused(int argc, char **argv);
int ctl_deferred(int argc, char **argv);
int ctl_check(int argc, char **argv);
int ctl_recover(int argc, char **argv);
int ctl_expire(int argc, char **argv);
int ctl_backup(int argc, char **argv);
int ctl_export(int argc, char **argv);
int ctl_import(int argc, char **argv);
int ctl_name(int argc, char **argv);
int ctl_nodes(int argc, char **argv);
int ctl_post(int argc, char **argv);
int ctl_queue(int argc, char **argv);
int ctl_private(int argc, char **argv);
int ctl_sendmail(int argc, char **argv);
int ctl_manage(int argc, char **argv);
int ctl_key(int argc, char **argv);
int ctl_ripen(int argc, char **argv);
int ctl_feed(int argc, char **argv);
int ctl_profile(int argc, char **argv);
int ctl_whois(int argc, char **argv);

#endif
