/* One article that the rules are judging, which is said to be "on trial".  Each family of rules has
 * calls of two sorts: checks, which give a verdict and change nothing in the spool, and effects,
 * which follow once the article is stored. */
#ifndef UNSEEN_RULES_TRIAL_H
#define UNSEEN_RULES_TRIAL_H

#include "rules/candidate.h"
#include "rules/policy.h"
#include "spool/articles.h"

/* Whether the article comes from the user's own export: see rules/waivers.h. */
enum restoring {
    RESTORING_NO,
    RESTORING_IN_ORDER, /* what it finds in the spool was there when it first came */
    RESTORING_LATE,     /* it comes out of its order, so later articles are there too */
};

struct trial {
    /* Set by the caller of rules_judge */
    struct spool *spool;
    const struct policy *policy;
    int64_t now;
    int64_t peer_lead; /* seconds by which the sender's clock may be ahead of ours */
    const struct candidate *candidate;
    struct proven *proven; /* the segments of chains that are known to be true */
    enum restoring restoring;
    bool is_public;        /* as in struct commit_mode */
    bool takes_last_posts; /* of a closed group's epoch: see pull/last_posts.h */
    bool preview;          /* it is not signed yet, and owes neither postage nor ripening */

    /* Learnt on the way */
    const struct article *article;
    const struct kind_rules *rules;  /* its row in rules/rulebook.c */
    struct group *group;             /* NULL if the spool has none such */
    const struct manifest *manifest; /* the one in force, or NULL */
    struct manifest *predecessor;    /* of a council manifest; the trial owns it */
    struct versions versions;        /* what Supersedes names */
    int extra_bits;                  /* for attachments */
    enum fate withdrawn;             /* FATE_HELD, unless it was cancelled or replaced in advance */
    struct entry entry;              /* once it is stored */
    bool waived;                     /* it passed only because it is being restored */
    bool undecided;                  /* the caller is to call manifests_decide_anew on the group */
    bool reopened;                   /* it pins a post that was refused or expired for its age */
};

#endif
