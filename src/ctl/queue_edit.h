/* "unseen-ctl queue edit".  While the editor runs, the draft is held: a push sends the others and
 * leaves that one.  The push's own lock is taken only to begin and to store the result. */
#ifndef UNSEEN_CTL_QUEUE_EDIT_H
#define UNSEEN_CTL_QUEUE_EDIT_H

#include "config/options.h"
#include "identity/reading_key.h"
#include "outbox/outbox.h"

/* Lists the outbox into *drafts and finds one; NULL if it is not there.  To change it, have the
 * push's lock: one that is being edited is then refused too.  Call outbox_list_free either way. */
MUST_CHECK struct outbox_item *queue_edit_find(const char *state_dir, uint32_t number,
                                               bool to_change, struct outbox_list *drafts,
                                               struct error *error);

/* Adds a draft's text.  If that is the user's own private text, it unlocks *key, for which it may
 * ask for the passphrase.  The caller frees the key. */
MUST_CHECK bool queue_edit_open(const struct invocation *run, uint32_t number,
                                struct queued *queued, struct buf *text, struct reading_key **key,
                                struct error *error);

MUST_CHECK bool queue_edit(const struct invocation *run, uint32_t number, struct error *error);

#endif
