/* What may hide posts in a group, or cover them with a warning: its owner's bans, its hierarchies'
 * blocks, and the reports and labels of issuers.  render/hiding.h applies them to a post. */
#ifndef UNSEEN_RENDER_FILTERS_H
#define UNSEEN_RENDER_FILTERS_H

#include "base/map.h"
#include "render/viewer.h"
#include "spool/reports.h"

enum filter_kind { FILTER_BANS, FILTER_BLOCKS, FILTER_REPORTS, FILTER_LABELS };

/* Why a filter applies to the group. */
enum filter_origin { FILTER_BY_GROUP, FILTER_BY_HIERARCHY, FILTER_BY_USER };

struct filter {
    enum filter_kind kind;
    enum filter_origin origin;
    struct fingerprint issuer; /* "" for the bans of a council */
    struct span hierarchy;     /* for FILTER_BY_HIERARCHY.  It lasts as long as the viewer */
    bool is_distrusted;        /* so it does nothing */

    const struct filter_keys *keys; /* of bans or blocks */
    struct reports *reports;        /* NULL unless the issuer's channel is held and in force */
};

/* An issuer that applies for several reasons is here once for each, but only the first has its
 * reports. */
struct filters {
    struct filter *items;
    size_t count;
    unsigned warnings; /* that the manifest's tags give every post */
};

/* What one viewer has looked up so far. */
struct filter_cache *filter_cache_new(const char *root_list_group);
void filter_cache_free(struct filter_cache *cache);

/* What has been read of the issuers' channels, which may be much work.  Zeroed, it is empty. */
struct filter_channels {
    struct map by_id; /* struct reports */
};

void filter_channels_free(struct filter_channels *channels);

/* Makes a new cache keep its channels in *channels, which outlasts it.  A later request then reads
 * a channel again only if that has changed. */
void filter_cache_borrow(struct filter_cache *cache, struct filter_channels *channels);

/* The filters of a group, which may be NULL, as they were when this viewer first asked.  They last
 * until it asks for another group's. */
const struct filters *filters_of(const struct viewer *viewer, struct spool *spool,
                                 struct group *group);

/* Whether the filter can hide or cover anything. */
bool filter_is_active(const struct filter *filter);

/* Whether a filter of bans or blocks has the key.  *reason gets a block's reason, not cleaned. */
bool filter_bars(const struct filter *filter, const struct key *key, struct span *reason);

/* The Group ID of the channel that a filter of reports or labels reads. */
struct group_id filter_channel(enum filter_kind kind, const char *issuer);

#endif
