/* Tells an author that the user has shared their post (UN-RFC 0060 section 8).  It is a private
 * message, but says only what the share has made public, and so needs no "private on".  It is a
 * courtesy: if the author has no inbox, it is dropped and the user is not troubled. */
#include "draft/kinds.h"

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    enum send_result result = kind_mail.make(sending, raw, error);
    return result == SEND_REFUSE ? SEND_NEEDLESS : result;
}

const struct draft_kind kind_share_notice = {
    .name = "share-notice",
    .label = "notice of a share",
    .signer = SIGNER_ONE_TIME,
    .goes_apart = true,
    .make = make,
};

const struct composer composer_share_notice = {0};
