/* The owner's cancel of a message in the inbox, which deletes it on the nodes. */
#include "draft/kinds.h"

#include "draft/sealing.h"

/* The spool does not hold the inbox as a group, so the rules have nothing to preview it by. */
const struct draft_kind kind_mail_cancel = {
    .name = "mail_cancel",
    .label = "deletion",
    .goes_apart = true,
    .seal = sealing_seal,
    .unseal = sealing_unseal,
};

const struct composer composer_mail_cancel = {
    .check = sealing_check_size,
};
