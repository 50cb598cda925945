/* Approves or rejects a submission; draft/decision.h has the draft's form.  An approval sends the
 * author's own article, with what its signature does not cover: the approval, the author's
 * Key-Ripening and enough postage.  A rejection sends nothing to the group. */
#include "draft/managing.h"

#include "article/build.h"
#include "base/commands.h"
#include "base/text.h"
#include "draft/decision.h"
#include "draft/sealing.h"
#include "files/attached.h"
#include "guard/attribution.h"
#include "guard/undo.h"
#include "outbox/outbox.h"
#include "private/submission_index.h"
#include "rules/fees.h"

struct decision_action {
    bool approves;
    struct msgid message;
};

static struct decision_action read_action(struct span header)
{
    bool approves = span_eat(&header, "approve ");
    span_eat(&header, "reject ");
    return (struct decision_action){approves, msgid_of(header)};
}

static bool claims(struct composition *c)
{
    return span_is(span_of(c->name), SUBMISSION_GROUP);
}

/* Takes the first word from *text, and any punctuation after it.  "Approved" must stand apart,
 * since it may also begin a sentence such as "Approved posts are shorter". */
static bool read_verdict(struct span *text, bool *approves)
{
    size_t len = 0;
    *text = text_trim(*text);
    while (len < text->len && !strchr(" \t\r\n.,:;!", text->data[len]))
        len++;
    struct span word = span_head(*text, len), after = span_skip(*text, len), line;
    bool apart = !span_next_line(&after, &line) || !span_trim(line).len ||
                 strchr(".,:;!-", span_trim(line).data[0]);
    while (len < text->len && strchr(".,:;!", text->data[len]))
        len++;
    *text = text_trim(span_skip(*text, len));
    *approves = span_is_nocase(word, "approve") || (apart && span_is_nocase(word, "approved"));
    return *approves || span_is_nocase(word, "reject") ||
           (apart && span_is_nocase(word, "rejected"));
}

/* The attribution is known by the author's name, as the reader was shown it. */
static void read_own_text(struct composition *c, const struct msgid *post)
{
    struct submission submission;
    if (submission_find(c->spool, c->viewer->reading_key, post, &submission))
        submission_show(&submission, &c->related.held);
    submission_release(&submission);
    undo_footers(&c->post->text);
    compose_read_quotation(c, &c->related.held);
}

static bool compose(struct composition *c, struct error *error)
{
    if (!sealing_check_allowed(c, error))
        return false;
    struct msgid_list thread = {0};
    compose_add_ids(&thread, buf_span(&c->post->references));
    bool follows_up = thread.count && !c->post->control.len && !c->post->supersedes.len;
    struct msgid post = follows_up ? thread.items[thread.count - 1] : (struct msgid){0};
    free(thread.items);
    if (follows_up)
        read_own_text(c, &post);
    struct span note = buf_span(&c->own_text);
    bool approves;
    if (!follows_up || !read_verdict(&note, &approves))
        return error_set(error, EX_DATAERR,
                         SUBMISSION_GROUP " takes only a follow-up whose own text starts with "
                                          "\"approve\" or \"reject\"");
    if (!c->viewer->reading_key)
        return error_set(error, EX_DATAERR,
                         "the submission cannot be opened without the passphrase; use %s manage "
                         "approve or reject",
                         commands_ctl());
    c->label = approves ? "approval" : "rejection";
    return decision_add_draft(&c->draft, c->spool, c->viewer->reading_key, c->author, &post,
                              approves, note, error);
}

/* The part of a draft that is in the clear.  It has no digest of the note, so the outbox can be
 * asked for a decision on a submission without any draft being read. */
static void add_outside(struct buf *text, struct span group, struct decision_action action)
{
    buf_printf(text, "Newsgroups: %.*s\r\nAction: %s %s\r\n\r\n", SPAN_ARG(group),
               action.approves ? "approve" : "reject", msgid_format(&action.message).text);
}

static bool seal(const struct config *config, const struct reading_key *key, struct span text,
                 struct queued *queued, struct error *error)
{
    struct article draft = article_ours(text);
    if (!sealing_seal(config, key, text, queued, error))
        return false;
    buf_truncate(&queued->text, 0);
    add_outside(&queued->text, draft.group, read_action(article_header(&draft, "Action")));
    return true;
}

static bool check_not_waiting(const struct outbox_list *drafts, struct span group,
                              struct decision_action action, struct error *error)
{
    struct buf text = {0};
    add_outside(&text, group, action);
    bool waits = outbox_has_text(drafts, buf_span(&text));
    buf_free(&text);
    return !waits || error_set(error, EX_DATAERR,
                               "your %s of it waits to be sent; drop that first, with %s queue",
                               action.approves ? "approval" : "rejection", commands_ctl());
}

/* The opposite of a waiting decision is refused.  So is a repeat of it with a note: the outbox
 * would take that for a duplicate, and the note would be lost. */
static bool check(struct composition *c, struct error *error)
{
    struct article draft = article_ours(buf_span(&c->draft));
    struct decision_action same = read_action(article_header(&draft, "Action"));
    struct decision_action opposite = {!same.approves, same.message};
    struct outbox_list drafts = {0};
    bool passes =
        sealing_check_size(c, error) && outbox_list(c->config->state_dir, &drafts, error) &&
        check_not_waiting(&drafts, draft.group, opposite, error) &&
        (!span_trim(draft.body).len || check_not_waiting(&drafts, draft.group, same, error));
    outbox_list_free(&drafts);
    return passes;
}

/* The submission that a draft decides on.  Call end_look either way. */
struct decision_look {
    struct sending *sending;
    struct article draft;
    struct decision_action action;
    struct reading_key *key;
    bool found; /* else it has been settled */
    struct submission submission;
    const char *obstacle;
    bool has_appeared;
};

static bool take_look(struct decision_look *look, struct sending *sending, struct error *error)
{
    *look = (struct decision_look){sending, article_ours(buf_span(&sending->text)),
                                   .key = reading_key_of(sending->author)};
    look->action = read_action(article_header(&look->draft, "Action"));
    struct spool *spool = spool_open_to_read(sending->config->state_dir, error);
    struct entry entry;
    look->found =
        spool && submission_load(spool, look->key, &look->action.message, &look->submission);
    if (look->found) {
        look->obstacle = submission_obstacle(spool, &look->submission, &sending->author->public);
        look->has_appeared = articles_find(spool, &look->submission.post.id, &entry);
    }
    return spool && spool_close(spool, error);
}

static void end_look(struct decision_look *look)
{
    submission_release(&look->submission);
    reading_key_free(look->key);
}

/* The answer goes to the post's author, whoever sent the post in. */
static bool settle(const struct decision_look *look, struct error *error)
{
    const struct submission *submission = &look->submission;
    const struct article *post = &submission->post;
    struct msgid_text message = msgid_format(&submission->mail.id);
    char *subject = mem_printf("%s: %.*s", look->action.approves ? "Approved" : "Not approved",
                               SPAN_ARG(post->subject));
    bool told = !span_trim(look->draft.body).len ||
                managing_queue_mail(look->sending, &post->author, span_of(subject),
                                    submission_is_from_author(submission) ? span_of(message.text)
                                                                          : SPAN(""),
                                    look->draft.body, error);
    free(subject);
    return told &&
           submission_index_settle(look->sending->config->state_dir, look->key, &post->id, error);
}

static enum send_result store_file(struct sending *sending, const struct attached *sent,
                                   const struct attachments *named, bool *stored,
                                   struct error *error)
{
    const char *state_dir = sending->config->state_dir;
    struct buf octets = {0};
    enum store_status status = store_read(state_dir, &sent->blob.id, &octets, error);
    enum send_result result = status == STORE_READ ? SEND_OK
                              : status == STORE_FAILED
                                  ? SEND_STOP
                                  : sending->fetch_file(sending->peer, &sent->blob, &octets, error);
    if (result == SEND_OK && sent->encrypted && blob_decrypt(&octets, sent->key, sent->size)) {
        struct blob plain = blob_of(buf_span(&octets));
        for (size_t i = 0; result == SEND_OK && i < named->blob_count; i++)
            if (blob_id_equal(&plain.id, &named->blobs[i].id) &&
                plain.size == named->blobs[i].size) {
                stored[i] = true;
                result = send_or_stop(own_put(sending->hold, state_dir, buf_span(&octets), error));
            }
    }
    buf_free(&octets);
    return result;
}

/* The post names its files as they will be in public; they came encrypted, with the message. */
static enum send_result store_files(const struct decision_look *look, struct error *error)
{
    const struct submission *submission = &look->submission;
    struct attachments named, sent;
    bool stored[ATTACHMENT_MAX] = {0};
    if (!submission->post.blobs.len)
        return SEND_OK;
    bool sound = verdict_ok(attachment_parse(&submission->post, &named)) &&
                 verdict_ok(attachment_parse(&submission->message.article, &sent)) &&
                 attachment_headers_agree(&sent, true) && sent.file_count == named.file_count;
    for (size_t i = 0; sound && i < sent.file_count; i++) {
        struct attached file = attached_of(&sent, i);
        enum send_result result = store_file(look->sending, &file, &named, stored, error);
        if (result != SEND_OK)
            return result;
    }
    for (size_t i = 0; sound && i < named.blob_count; i++)
        sound = stored[i];
    if (!sound)
        return SEND_REFUSED(error, "the files that came with the post are not those that it names");
    struct buf *blobs = &look->sending->queued->blobs;
    buf_truncate(blobs, 0);
    buf_add(blobs, submission->post.blobs);
    return SEND_OK;
}

/* The official client encloses no Key-Ripening, and nodes want a point of the chain that they hold.
 */
static bool cite_chain(const struct decision_look *look, struct buf *raw, struct error *error)
{
    const struct key *author = &look->submission.post.author;
    struct buf fetched = {0}, point = {0};
    struct manifest *ripe;
    struct spool *spool = NULL;
    if (managing_fetch(look->sending, span_of(group_id_make("ripe", author).text), &fetched, &ripe,
                       error))
        spool = spool_open_to_read(look->sending->config->state_dir, error);
    const struct chain *chain = ripe ? ripe->chain : spool ? fees_held_chain(spool, author) : NULL;
    if (chain && chain_level(chain_iterations(chain)) != CHAIN_UNRIPE) {
        chain_add_point(&point, chain);
        build_set_header(raw, "Key-Ripening", buf_span(&point));
    }
    manifest_free(ripe);
    buf_free(&fetched);
    buf_free(&point);
    return spool && spool_close(spool, error);
}

static void add_approval(struct buf *raw, const struct article *post,
                         const struct key_pair *moderator)
{
    struct buf text = {0};
    buf_printf(&text, "%.*s%c%.*s", SPAN_ARG(post->group), '\0', SPAN_ARG(post->message_id));
    struct signature signature = key_sign(moderator, "UNSEENET-APPROVAL-1", buf_span(&text));
    buf_truncate(&text, 0);
    key_add_signature(&text, &signature);
    build_set_header(raw, "Approved-By", span_of(key_format(&moderator->public).text));
    build_set_header(raw, "Approval", buf_span(&text));
    buf_free(&text);
}

static enum send_result approve(const struct decision_look *look, struct buf *raw,
                                struct error *error)
{
    if (look->obstacle)
        return SEND_REFUSED(error, "%s", look->obstacle);
    enum send_result result = store_files(look, error);
    if (result != SEND_OK)
        return result;
    buf_add(raw, look->submission.post.raw);
    add_approval(raw, &look->submission.post, look->sending->author);
    if (!cite_chain(look, raw, error))
        return SEND_STOP;
    return raw->len < ARTICLE_MAX ? SEND_OK
                                  : SEND_REFUSED(error, "it is too large to take an approval");
}

static enum send_result make(struct sending *sending, struct buf *raw, struct error *error)
{
    struct decision_look look;
    enum send_result result = send_or_stop(take_look(&look, sending, error));
    if (result == SEND_OK && look.has_appeared && !look.action.approves) {
        result = SEND_REFUSED(error, "another moderator has approved it; cancel withdraws it");
    } else if (result == SEND_OK && look.found && !look.has_appeared && look.action.approves) {
        result = approve(&look, raw, error);
    } else if (result == SEND_OK) {
        result = !look.found || settle(&look, error) ? SEND_NEEDLESS : SEND_STOP;
    }
    end_look(&look);
    return result;
}

/* Making it again gives the same Message-ID, and the author may have published a chain by now. */
static enum send_result review(struct sending *sending, struct error *error)
{
    (void)sending, (void)error;
    return SEND_REMAKE;
}

static enum send_result finish(struct sending *sending, struct error *error)
{
    struct decision_look look;
    bool done = take_look(&look, sending, error) && (!look.found || settle(&look, error));
    end_look(&look);
    return send_or_stop(done);
}

const struct draft_kind kind_decision = {
    .name = "decision",
    .label = "decision",
    .signer = SIGNER_OTHER,
    .seal = seal,
    .unseal = sealing_unseal,
    .review = review,
    .make = make,
    .finish = finish,
};

const struct composer composer_decision = {
    .claims = claims,
    .compose = compose,
    .check = check,
};
