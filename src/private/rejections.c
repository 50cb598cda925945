#include "private/rejections.h"

#include "article/group_id.h"
#include "article/json.h"
#include "base/commands.h"
#include "base/text.h"

/* As the official client words it */
#define REJECTION "Not approved: "

bool rejections_is_subject(struct span subject)
{
    return span_starts(subject, REJECTION);
}

static bool went_to(const json_t *submission, const struct key *moderator)
{
    struct span rest = json_member_span(submission, "inboxes");
    for (struct span inbox; span_next_word(&rest, &inbox);)
        if (group_id_belongs_to(inbox, moderator))
            return true;
    return false;
}

static void add_notice(struct spool *spool, const struct msgid *message, const json_t *submission)
{
    struct notice notice = {0};
    buf_printf(&notice.key, "rejected %s", msgid_format(message).text);
    buf_printf(&notice.subject, "Rejected: %.*s",
               SPAN_ARG(json_member_span(submission, "subject")));
    buf_printf(&notice.body,
               "A moderator of %.*s has turned down your post.\n"
               "The reason came by private mail.  Read it in local.mail, or find it with\n\n"
               "    %s search --private --group local.mail 'Not approved'\n",
               SPAN_ARG(json_member_span(submission, "group")), commands_ctl());
    notices_add(spool, &notice);
    notices_release(&notice);
}

void rejections_tell(struct spool *spool, const struct msgid *message, const struct key *sender,
                     struct span subject)
{
    if (!span_eat(&subject, REJECTION))
        return;
    json_t *title = json_clean_string(text_trim(subject));
    struct span details;
    bool found = false;
    for (struct mail at = {0}; !found && notices_previous(spool, &at, &details);) {
        json_t *submission = details.len ? json_loadb(details.data, details.len, 0, NULL) : NULL;
        found = json_equal(json_object_get(submission, "subject"), title) &&
                went_to(submission, sender);
        if (found)
            add_notice(spool, message, submission);
        json_decref(submission);
    }
    json_decref(title);
}
