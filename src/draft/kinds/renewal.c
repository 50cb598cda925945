/* A claim, a renewal or a release of a name, as a private letter to a registrar that has an owner
 * (UN-RFC 0019 section 6).  It says nothing that the registrar will not publish, and so needs no
 * "private on".  The decision comes with a pull of the registrar's group. */
#include "draft/claiming.h"

static enum send_result review(struct sending *sending, struct error *error)
{
    struct claim claim;
    enum claim_stage stage;
    return claiming_look_up(sending, CLAIM_LETTER, &claim, &stage, error);
}

/* Nobody may be there to retry a draft that is set aside, so it always waits. */
static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    enum send_result result = review(sending, error);
    if (result == SEND_OK)
        result = kind_mail.make(sending, raw, error);
    return result == SEND_REFUSE ? SEND_WAIT : result;
}

static enum send_result reconsider(struct sending *sending, struct span answer, struct error *error)
{
    (void)sending, (void)answer, (void)error;
    return SEND_REMAKE_LATER;
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    return claiming_record(sending, NULL, error);
}

const struct draft_kind kind_renewal = {
    .name = "renewal",
    .label = "claim of a name",
    .signer = SIGNER_ONE_TIME,
    .goes_apart = true,
    .is_upkeep = true,
    .review = review,
    .make = make,
    .reconsider = reconsider,
    .finish = finish,
};

const struct composer composer_renewal = {0};
