/* An article on its way in, and all that can be learnt of it without the spool.  That is the costly
 * part, so it is done on all cores and outside the lock. */
#ifndef UNSEEN_RULES_CANDIDATE_H
#define UNSEEN_RULES_CANDIDATE_H

#include "article/manifest.h"

enum proof { PROOF_UNCHECKED, PROOF_GOOD, PROOF_BAD };

struct candidate {
    struct msgid id; /* the one that was asked for */
    bool on_request; /* a manifest that was asked for by its group, not listed */
    struct buf raw;
    size_t weight;          /* about the memory that it takes once examined */
    struct article article; /* points into raw */
    struct verdict verdict; /* so far */

    /* From candidate_examine */
    int postage;               /* bits, or POSTAGE_UNSOUND */
    struct manifest *manifest; /* if it is a well-formed one */
    struct verdict manifest_verdict;

    struct buf outline; /* article.outline points here */
    enum proof proof;   /* of the chain in a ripe@ manifest, if that was checked beforehand */
};

/* Copies raw and parses it.  With a NULL id the article names itself. */
struct candidate *candidate_new(const struct msgid *id, struct span raw);
void candidate_free(struct candidate *candidate);

/* Checks the signature, unless that was done before it was deferred, and weighs the stamp. */
void candidate_examine(struct candidate *candidate, bool verified_before);

/* Whether it is the manifest of a ripe@ group, so that it cites the chain that it carries. */
bool candidate_is_ripening(const struct candidate *candidate);

#endif
