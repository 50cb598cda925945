/* The groups in the spool. */
#ifndef UNSEEN_SPOOL_GROUPS_H
#define UNSEEN_SPOOL_GROUPS_H

#include "article/group_id.h"
#include "article/manifest.h"
#include "spool/spool.h"

/* The session owns these, and they last until it ends.  A copy may be kept, for its fields. */
struct group {
    struct group_id id;
    uint32_t index;  /* stands for the group in other tables */
    uint32_t high;   /* the last article number given */
    uint32_t count;  /* articles that have a number */
    int64_t created; /* when it came here, by our clock */
    bool removed;    /* by its owner; what is left of it is not to be shown */
    bool has_manifest;
    struct msgid manifest_id; /* the current one, or the rmgroup that removed it */
    int64_t retention_days;   /* these two are its, kept here for expiry */
    int64_t expires;
    /* If set, that manifest has no bans, issuers or tags, so render/filters.c need not read it. */
    bool hides_nothing;

    /* For this folder only */
    struct spool *session;
    bool changed;
    struct manifest *manifest;
};

/* NULL if the spool has no such group. */
struct group *groups_find(struct spool *spool, struct span id);

/* Finds the group, or adds it.  id must be valid. */
struct group *groups_add(struct spool *spool, struct span id, int64_t now);

/* The first group whose ID sorts after `after`, or NULL.  "" gives the first of all; "ripe@~"
 * passes over every ripe@. */
struct group *groups_next(struct spool *spool, const char *after);

/* The current manifest, which may have expired.  NULL if there is none, if the group was removed,
 * or if group is NULL.  It lasts until the session ends, the group gets another, or groups_trim. */
const struct manifest *groups_manifest(struct spool *spool, struct group *group);

/* About the memory that the session holds for those manifests. */
size_t groups_weight(const struct spool *spool);

/* Frees those manifests if they have grown large: one may take a hundred times its size.  Call it
 * in every loop over groups or articles, where no manifest is in use.  The groups stay. */
void groups_trim(struct spool *spool);

/* Frees that one group's manifest, which is read again when it is next asked for. */
void groups_unload(struct group *group);

/* Makes a held manifest the current one. */
void groups_set_manifest(struct group *group, const struct manifest *manifest);
void groups_clear_manifest(struct group *group);
void groups_mark_removed(struct group *group, const struct msgid *request);

#endif
