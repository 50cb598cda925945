/* What the kinds that run a group share: the drafts that wait ahead, and looking things up when a
 * draft is sent. */
#ifndef UNSEEN_DRAFT_MANAGING_H
#define UNSEEN_DRAFT_MANAGING_H

#include "draft/kinds.h"

/* For draft_kind.seal.  A draft's header Action says in a few words what it does, and is not sent.
 * This leaves that header in the clear, so it must hold nothing private. */
MUST_CHECK bool managing_seal(const struct config *config, const struct reading_key *key,
                              struct span text, struct queued *queued, struct error *error);

/* Calls visit for each waiting draft of that kind, oldest first.  Unless group is absent, only for
 * those that go there. */
typedef void managing_visitor(void *context, const struct queued *queued);
MUST_CHECK bool managing_walk_waiting(const char *state_dir, const struct draft_kind *kind,
                                      struct span group, managing_visitor *visit, void *context,
                                      struct error *error);

/* Sets *number to that of a refused draft that expels somebody from the group, or that cannot be
 * read and so might; else to 0. */
MUST_CHECK bool managing_find_refused_expulsion(const char *state_dir, struct span group,
                                                uint32_t *number, struct error *error);

/* Fills body with the group's manifest as it will be once the waiting drafts have gone out.  It
 * stays empty if there will be none.  A key that is still to be looked up has a stand-in. */
MUST_CHECK bool managing_foresee(struct spool *spool, const struct config *config,
                                 struct span group, struct buf *body, struct error *error);

/* Applies the change in a draft of kind_manifest to such a body. */
void managing_foresee_change(struct buf *body, const struct article *draft);

/* Whether the user's key owns the group that such a body describes; else EX_DATAERR. */
MUST_CHECK bool managing_check_owner(struct span body, struct span group, const struct key *user,
                                     struct error *error);

/* Judges a draft's text as the user's, by the rules that judge an article on arrival.  Fails with
 * EX_DATAERR. */
MUST_CHECK bool managing_check_rules(const struct composition *c, struct span text,
                                     struct error *error);

/* Fetches the peer's manifest of a group, and offers it to the spool.  Free raw and *manifest,
 * which is NULL if the peer has none. */
MUST_CHECK bool managing_fetch(const struct sending *sending, struct span group, struct buf *raw,
                               struct manifest **manifest, struct error *error);

/* Adds the body of the group's manifest, if one is held. */
void managing_add_held(struct buf *body, struct spool *spool, struct span group);

/* Adds the draft of a manifest with this body. */
void managing_add_manifest(struct buf *text, struct span group, struct span body);

/* Signs, for the group of the draft that is being sent, the manifest that follows the body `last`.
 * That is empty for a new group.  change may be NULL, for a renewal. */
MUST_CHECK enum send_result managing_sign_next(const struct sending *sending, struct span last,
                                               const json_t *change, struct buf *raw,
                                               struct error *error);

/* The key with that fingerprint, from the spool or else from the manifests that the peer has. */
MUST_CHECK enum send_result managing_find_key(const struct sending *sending,
                                              struct span fingerprint, struct key *key,
                                              struct error *error);

/* Queues a private message, unless it waits already.  references may be empty. */
MUST_CHECK bool managing_queue_mail(const struct sending *sending, const struct key *to,
                                    struct span subject, struct span references, struct span body,
                                    struct error *error);

#endif
