/* An article is "aside" if it was stored in any other way than by the public pull: the user's own
 * post, one that was asked for by its ID, or one that the private half fetched.  If the public pull
 * skipped such an article, a node could tell whose leaf this is.  So it is marked, and the public
 * pull fetches it once anyway. */
#ifndef UNSEEN_SPOOL_ASIDE_H
#define UNSEEN_SPOOL_ASIDE_H

#include "spool/articles.h"

/* Marks an article that is about to be judged, unless the spool has had it.  The mark goes at
 * remember_until, but a manifest's stays, since its group may be asked for at any time. */
void aside_mark(struct spool *spool, const struct article *article, int64_t remember_until);

/* Takes the mark away, since the public pull has fetched this copy, whose signature holds.  False
 * if its stamp is not that of the copy held: the peer has spoilt it, and the mark stays. */
bool aside_unmark(struct spool *spool, const struct article *copy);

bool aside_is_marked(struct spool *spool, const struct msgid *id);

/* Whether there is any mark, for a caller that would look up many. */
bool aside_any(struct spool *spool);

/* Whether the public pull has had the article.  Of one that is dated before the horizon
 * (policy_horizon), a leaf may know only because it is the user's own, or is archived.  A node
 * could find that out by listing it.  So such an article counts only if aside_note_old has noted
 * it. */
bool aside_known_publicly(struct spool *spool, const struct msgid *id, int64_t horizon);

/* The public pull has fetched an article from before the horizon, which is not to be refused. */
void aside_note_old(struct spool *spool, const struct msgid *id, int64_t remember_until);
void aside_forget_old(struct spool *spool, const struct msgid *id);

/* For the target of a pin: marks it if the public pull has had it, and it is dated before window.
 * Most leaves have let such a post expire, so all fetch it again.  Says whether it did. */
bool aside_reopen(struct spool *spool, const struct msgid *id, int64_t horizon, int64_t window,
                  int64_t remember_until);

/* Whether the group has a manifest that is not marked.  *iterations gets the length of the ripening
 * chain in it; that is looked up only if it is not NULL. */
bool aside_manifest_known_publicly(struct spool *spool, struct span id, uint64_t *iterations);

/* Articles that a pull's private half is to fetch from the peer of that name.  With a NULL peer,
 * aside_add_wanted adds those of all peers. */
void aside_want(struct spool *spool, const struct msgid *id, struct span peer,
                int64_t remember_until);
void aside_add_wanted(struct spool *spool, const char *peer, struct msgid_list *ids);
void aside_forget_wanted(struct spool *spool, const struct msgid *id);

#endif
