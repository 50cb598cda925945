#include "draft/decision.h"

bool decision_add_draft(struct buf *draft, struct spool *spool, const struct reading_key *key,
                        const struct key *user, const struct msgid *post, bool approves,
                        struct span note, struct error *error)
{
    struct submission submission;
    const char *obstacle = submission_find(spool, key, post, &submission)
                               ? submission_obstacle(spool, &submission, user)
                               : "it is not in " SUBMISSION_GROUP;
    if (!obstacle) {
        buf_printf(draft, "Newsgroups: %.*s\r\nAction: %s %s\r\n\r\n",
                   SPAN_ARG(submission.post.group), approves ? "approve" : "reject",
                   msgid_format(&submission.mail.id).text);
        for (struct span line; span_next_line(&note, &line);)
            buf_printf(draft, "%.*s\r\n", SPAN_ARG(line));
    }
    submission_release(&submission);
    return !obstacle || error_set(error, EX_DATAERR, "%s does not wait for you: %s",
                                  msgid_format(post).text, obstacle);
}
