/* share: queues a reference to a public post (UN-RFC 0060). */
#include "action/action.h"

#include "action/selection.h"
#include "article/build.h"
#include "draft/draft.h"
#include "draft/kinds.h"
#include "draft/targets.h"
#include "identity/identity.h"
#include "manage/fields.h"
#include "rules/shares.h"
#include "spool/lineage.h"

enum { FLAG_NO_NOTICE };

struct share_request {
    const struct action_call *call;
    struct key user;
    struct buf comment;
    struct group_id into;
    struct buf draft;
    struct buf cancel; /* of the user's earlier share, unless the new one replaces that */
    bool is_first;     /* the user has shared nothing in that group */
};

/* Sharing a plain share shares its target.  A private ID is answered like an unknown one, which
 * tells a reader nothing that needs the login. */
static bool find_target(struct spool *spool, const char *typed, struct view *target,
                        struct error *error)
{
    static const struct viewer stranger = {0};
    struct msgid id;
    if (!output_read_id(typed, &id, error))
        return false;
    bool held = view_find(target, &stranger, spool, NULL, &id, VIEW_HELD);
    if (held && target->row.kind == KIND_SHARE) {
        id = msgid_of(target->held.article.share_of);
        view_release(target);
        held = view_find(target, &stranger, spool, NULL, &id, VIEW_HELD);
    }
    if (!held)
        return error_set(error, EX_DATAERR, "no public post %s is held", msgid_format(&id).text);
    struct verdict verdict = shares_check_target(spool, &target->held.article);
    return verdict_ok(verdict) || error_set(error, EX_DATAERR, "%s", verdict.detail);
}

struct earlier_search {
    struct share_request *request;
    const struct view *target;
    struct held found;
};

static bool look_for_earlier(void *context, const struct overview *row)
{
    struct earlier_search *search = context;
    struct spool *spool = search->target->spool;
    if (!row->needs_body || !key_equal(&row->author, &search->request->user))
        return true;
    struct held held;
    struct entry newest;
    bool is_share = overview_load(spool, row, &held) && held.article.share_of.data;
    struct msgid named = msgid_of(held.article.share_of);
    search->request->is_first &= !is_share;
    if (is_share && lineage_resolve(spool, 0, &named, &newest) == STANDING_HELD &&
        msgid_equal(&newest.id, &search->target->row.id)) {
        search->found = held;
        return false;
    }
    articles_release(&held);
    return true;
}

/* A key has one share of a post in a group. */
static void replace_earlier(struct share_request *request, const struct view *target)
{
    struct earlier_search search = {.request = request, .target = target};
    const struct group *group = groups_find(target->spool, span_of(request->into.text));
    request->is_first = true;
    if (group)
        overview_walk_back(target->spool, group, group->high, look_for_earlier, &search);
    const struct article *earlier = &search.found.article;
    if (earlier->kind == KIND_SHARE && !request->comment.len &&
        span_equal(earlier->share_of, target->held.article.message_id))
        targets_supersede(target->spool, &search.found, &request->draft);
    else if (search.found.raw.len)
        buf_printf(&request->cancel, "Newsgroups: %s\r\nControl: cancel %.*s\r\n\r\n\r\n",
                   request->into.text, SPAN_ARG(earlier->message_id));
    articles_release(&search.found);
}

/* In a group of threads a comment is a post under the target's subject, and elsewhere a note. */
static void write_draft(struct share_request *request, const struct view *target)
{
    const struct article *post = &target->held.article;
    const struct manifest *into =
        groups_manifest(target->spool, groups_find(target->spool, span_of(request->into.text)));
    bool is_post = request->comment.len && into && into->takes_posts &&
                   (!into->takes_chat || (post->subject.len && !span_is(into->view, "feed") &&
                                          !span_is(into->view, "chat")));
    struct buf *draft = &request->draft;
    build_add_header(draft, "Newsgroups", span_of(request->into.text));
    build_add_header(draft, "Subject",
                     !is_post            ? SPAN("")
                     : post->subject.len ? post->subject
                                         : SPAN("Share"));
    buf_printf(draft, "Content-Type: text/plain; charset=utf-8\r\nMessage-Kind: %s\r\n",
               is_post                ? "post"
               : request->comment.len ? "chat"
                                      : "share");
    build_add_header(draft, "Share-Of", post->message_id);
    build_add_header(draft, "Share-Group", post->group);
    if (request->comment.len)
        buf_printf(draft, "\r\n%s\r\n", buf_text(&request->comment));
    else
        buf_printf(draft, "\r\nunseenet:%.*s?m=%.*s\r\n", SPAN_ARG(post->group), MSGID_LENGTH - 2,
                   post->message_id.data + 1);
}

static bool choose_group(struct share_request *request, const struct view *target,
                         struct error *error)
{
    const struct invocation *run = request->call->run;
    struct group_id feed = group_id_make("feed", &request->user);
    request->into = feed;
    if (run->arg_count < 2 || span_is(span_of(run->args[1]), "feed") ||
        span_is(span_of(run->args[1]), feed.text))
        return true;
    if (!selection_find_group(target->spool, span_of(run->args[1]), &request->into, error))
        return false;
    const struct manifest *into =
        groups_manifest(target->spool, groups_find(target->spool, span_of(request->into.text)));
    if (into && (into->type == GROUP_CLOSED || into->type == GROUP_INBOX))
        return error_set(error, EX_DATAERR,
                         "%s is private; write a post there with the Message-ID in its text",
                         request->into.text);
    return strcmp(request->into.text, feed.text) == 0 ||
           strcmp(request->into.text, target->newsgroup) != 0 ||
           error_set(error, EX_DATAERR, "the post is in %s already", target->newsgroup);
}

static bool compose(struct share_request *request, struct error *error)
{
    const struct invocation *run = request->call->run;
    struct spool *spool = spool_open_to_read(run->config.state_dir, error);
    if (!spool)
        return false;
    struct view target = {0};
    bool found =
        find_target(spool, run->args[0], &target, error) && choose_group(request, &target, error);
    if (found) {
        write_draft(request, &target);
        replace_earlier(request, &target);
    }
    view_release(&target);
    return spool_close(spool, error) && found;
}

static bool read_comment(struct share_request *request, struct error *error)
{
    const struct invocation *run = request->call->run;
    struct buf typed = {0};
    for (size_t i = 2; i < run->arg_count; i++)
        buf_printf(&typed, "%s ", run->args[i]);
    bool read = fields_add_text(&request->comment, buf_span(&typed), "\r\n", "the comment", error);
    buf_free(&typed);
    return read;
}

static bool share(struct action_call *call, struct error *error)
{
    const struct config *config = &call->run->config;
    struct share_request request = {.call = call};
    const struct draft_kind *kind = call->flags[FLAG_NO_NOTICE] ? &kind_quiet_share : &kind_share;
    struct draft_receipt receipt, withdrawn;
    bool queued = identity_public(config->state_dir, IDENTITY_AUTHOR, &request.user, error) ==
                      IDENTITY_FOUND &&
                  read_comment(&request, error) && compose(&request, error) &&
                  draft_queue(config, kind, buf_span(&request.draft), &receipt, error) &&
                  (!request.cancel.len ||
                   draft_queue(config, &kind_cancel, buf_span(&request.cancel), &withdrawn, error));
    if (queued) {
        action_say(call, "%s", receipt.text);
        if (request.cancel.len)
            action_say(call, "it replaces your earlier share: %s", withdrawn.text);
        if (request.is_first)
            action_warn(call, "a share is public: anyone can see that you passed this post on");
        call->result =
            json_pack("{sI ss}", "number", (json_int_t)receipt.number, "group", request.into.text);
    }
    buf_free(&request.comment);
    buf_free(&request.draft);
    buf_free(&request.cancel);
    return queued;
}

const struct action action_share = {
    .name = "share",
    .arguments = "ID [GROUP [COMMENT...]]",
    .summary = "Shares a public post in your feed, or in another group.",
    .epilogue = "A group of threads takes a share only with a comment.  As GROUP, \"feed\" is your "
                "own.\n" CTL_GROUP_HELP,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = share,
    .has_result = true,
    .flags = {[FLAG_NO_NOTICE] = {"no-notice", "do not tell the post's author"}},
};
