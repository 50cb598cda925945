/* What the user can ask of the leaf in two ways: as a command of unseen-ctl, and as the subject of
 * a post to local.commands.  An action prints nothing.  It leaves its answer in the call, and the
 * program that ran it passes that on.
 *
 * unseen-serve runs these for a reader on another machine.  So an action takes no path, shows no
 * secret, needs no key, and uses no network.  A new one takes a file, a line at the end of this
 * header, a row in action.c, and a row in ctl/main.c. */
#ifndef UNSEEN_ACTION_ACTION_H
#define UNSEEN_ACTION_ACTION_H

#include "action/output.h"
#include "config/options.h"
#include "identity/reading_key.h"

enum { ACTION_MAX_FLAGS = 2 };

/* Zero what is not given, and release it with action_call_free. */
struct action_call {
    const struct invocation *run;  /* the configuration and the arguments */
    bool flags[ACTION_MAX_FLAGS];  /* which of the action's flags were given */
    bool from_reader;              /* and not from unseen-ctl */
    const struct reading_key *key; /* if a login or the passphrase has unlocked it */
    const struct action *action;   /* set by action_run, so that two actions can share a step */

    /* The answer */
    struct buf said;         /* what has been done, in clean lines; -q leaves it out */
    struct buf warnings;     /* clean lines, for standard error */
    struct output_list list; /* filled by the action's list */
    json_t *result;          /* if set, --json prints this in place of `said` */
};

/* A failure's text is the refusal.  EX_NOPERM asks a reader to log in. */
typedef bool action_step(struct action_call *call, struct error *error);

struct action {
    const char *name;
    const char *arguments, *summary, *epilogue; /* as in struct program */
    size_t min_args, max_args;
    action_step *run;
    action_step *list; /* if set, it is run instead when there are no arguments */
    bool has_result;   /* run sets call->result */
    struct action_flag {
        const char *name, *help; /* the name has no dashes */
    } flags[ACTION_MAX_FLAGS];
};

/* Steps through the actions that a reader may ask for, from NULL to NULL. */
const struct action *action_next(const struct action *action);

/* Whether this call is for the action's list. */
bool action_lists(const struct action *action, const struct action_call *call);

/* The caller has checked the number of arguments. */
MUST_CHECK bool action_run(const struct action *action, struct action_call *call,
                           struct error *error);
void action_call_free(struct action_call *call);

/* Each adds one line to the answer. */
void action_say(struct action_call *call, const char *format, ...) PRINTF_LIKE(2);
void action_warn(struct action_call *call, const char *format, ...) PRINTF_LIKE(2);

/* Whether this is a reader that has not logged in, and so may learn nothing of private things. */
bool action_hides_private(const struct action_call *call);

extern const struct action action_subscribe, action_unsubscribe;
extern const struct action action_ignore, action_unignore;
extern const struct action action_issuers, action_report, action_unreport;
extern const struct action action_contact;
extern const struct action action_fetch, action_archive, action_unarchive;
extern const struct action action_follow, action_unfollow, action_share;
extern const struct action action_status;
extern const struct action action_allow, action_disallow;

#endif
