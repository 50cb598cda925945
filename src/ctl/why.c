#include "ctl/ctl.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/commands.h"
#include "ctl/output.h"
#include "render/hidden_text.h"
#include "spool/deferred.h"
#include "spool/futile.h"
#include "spool/indexes.h"
#include "spool/lineage.h"
#include "spool/mail.h"
#include "spool/refusals.h"

#include <stdio.h>

struct story {
    struct viewer viewer;
    struct spool *spool;
    struct msgid id;
    const char *state;
    enum reason reason;
    bool skipped, hidden;
    struct buf text;
};

/* Each peer's copy may have a sentence of its own; the first says what the state is. */
static struct buf *next_sentence(struct story *story, const char *state)
{
    if (story->state)
        buf_add_char(&story->text, ' ');
    else
        story->state = state;
    return &story->text;
}

static void tell_hidden(struct story *story)
{
    struct view view;
    size_t before = story->text.len;
    if (view_find(&view, &story->viewer, story->spool, NULL, &story->id, VIEW_HELD)) {
        hidden_text_add_causes(&story->text, &view, " ", "");
        story->hidden = story->text.len > before;
        if (!story->hidden)
            hidden_text_add_warnings(&story->text, &view, " ", "");
    }
    view_release(&view);
}

static void tell_held(struct story *story)
{
    struct held held;
    if (articles_load(story->spool, &story->id, &held))
        buf_printf(next_sentence(story, "held"),
                   "It is held, in %.*s (%s, dated %s); \"%s show\" prints it.",
                   SPAN_ARG(held.article.group), article_kind_name(held.entry.kind),
                   clock_format_brief(held.entry.date).text, commands_ctl());
    articles_release(&held);
    tell_hidden(story);
}

static bool tell_edit(struct story *story)
{
    struct entry current;
    if (lineage_resolve(story->spool, 0, &story->id, &current) != STANDING_HELD)
        return false;
    buf_printf(next_sentence(story, "replaced"), "It was replaced by an edit; read %s instead.",
               msgid_format(&current.id).text);
    return true;
}

static void tell_gone(struct story *story, enum fate fate)
{
    static const struct {
        const char *state, *text;
    } fates[] = {
        [FATE_CANCELLED] = {"cancelled", "It was cancelled by its author or a moderator, and does "
                                         "not come back."},
        [FATE_REPLACED] = {"replaced", "It was replaced by an edit, which is gone too."},
        [FATE_EXPIRED] = {"expired", "It has expired, and does not come back; a larger "
                                     "retention_days keeps others longer, if their group allows."},
        [FATE_REMOVED] = {"removed", "It went when the owner removed its group."},
        [FATE_ABSENT] = {"skipped", "It went when the setting \"keep\" left its group out."},
    };
    if (fate < COUNT_OF(fates) && !(fate == FATE_REPLACED && tell_edit(story)))
        buf_add_text(next_sentence(story, fates[fate].state), fates[fate].text);
}

static const char *outlook(struct spool *spool, const struct deferral *deferral)
{
    struct msgid lacked = msgid_of(span_of(deferral->lacked));
    if (deferral->shed_octets)
        return "there is no room for it meanwhile, so it is fetched again when that comes, or when "
               "there is";
    if (!deferral->octets)
        return "only its ID is kept, and the next pull fetches it again";
    if (deferral->lack == LACK_MANIFEST || deferral->lack == LACK_CHAIN)
        return "each pull asks for that again, and another peer may have it";
    if (indexes_has_cancel(spool, &lacked, 0, NULL))
        return "that post was cancelled and is gone, so this one is lost, as on every node that "
               "comes late";
    return "it is stored once any peer brings that; if that is gone everywhere, this one is lost "
           "too";
}

static void add_old_group_advice(struct buf *out, const char *group)
{
    buf_printf(out,
               "the group's manifest is from before key ripening, so new nodes refuse it too; to "
               "take the group all the same, set \"old_groups = %s\" and pull.",
               group);
}

static bool tell_deferral(void *context, const struct deferral *deferral)
{
    static const char *const awaited[] = {
        [LACK_MANIFEST] = "the manifest of",
        [LACK_CHAIN] = "its author's ripening chain,",
        [LACK_EPOCH] = "the key update of its epoch in",
        [LACK_ROOT] = "the root of its thread,",
        [LACK_TARGET] = "its target,",
        [LACK_LINK] = "a quorum on the council manifest before it, whose hash is",
    };
    struct story *story = context;
    buf_printf(next_sentence(story, "deferred"),
               "It came from %s and is deferred for %s %s: ", deferral->origin.name,
               deferral->lack < COUNT_OF(awaited) ? awaited[deferral->lack] : "", deferral->lacked);
    if (futile_is_old(story->spool, span_of(deferral->lacked)))
        add_old_group_advice(&story->text, deferral->lacked);
    else
        buf_printf(&story->text, "%s.", outlook(story->spool, deferral));
    return true;
}

/* NULL where the remedy is to ask the peers again. */
static const char *remedy(const struct refusal *refusal)
{
    if (refusal->by_newer_manifest)
        return "the group's manifest has changed since it was written, and what only today's "
               "manifest refuses is lost, as on every node that comes late";
    switch (refusal->reason) {
    case REASON_POSTAGE:
        return "a lower min_pow may let it in, unless the group asks for more";
    case REASON_RIPENING:
        return "\"min_ripe = -\" takes unripe keys that have paid 6 bits more than min_pow, and "
               "old_groups takes what a group had before key ripening";
    case REASON_GROUP:
        return "if a setting was the cause, the pull after you change it fetches it again";
    case REASON_PERMISSION:
    case REASON_RATE:
        return "every node that gets it now refuses it too, so nothing can be done";
    default:
        return NULL;
    }
}

static void tell_refusal(void *context, const struct refusal *refusal)
{
    struct story *story = context;
    bool skipped = refusal->skipped;
    if (!story->state) {
        story->reason = refusal->reason;
        story->skipped = skipped;
    }
    if (skipped) {
        buf_printf(next_sentence(story, "refused"),
                   "It was skipped from %.*s because %.*s; after \"%s subscribe\" the next pull "
                   "fetches it.",
                   SPAN_ARG(refusal->origin), SPAN_ARG(refusal->detail), commands_ctl());
        return;
    }
    buf_printf(next_sentence(story, "refused"), "It was refused from %.*s (%s) because %.*s; ",
               SPAN_ARG(refusal->origin), verdict_word(refusal->reason), SPAN_ARG(refusal->detail));
    struct group_id old;
    if (futile_old_of(story->spool, &story->id, &old))
        add_old_group_advice(&story->text, old.text);
    else if (remedy(refusal))
        buf_printf(&story->text, "%s.", remedy(refusal));
    else if (refusal->reason == REASON_DATE)
        buf_printf(
            &story->text,
            "if the clock or retention_days was wrong, mend it and run \"%s --retry-refused\".",
            commands_pull());
    else
        buf_printf(&story->text,
                   "another peer may have a sound copy, and \"%s --retry-refused\" asks again.",
                   commands_pull());
}

static void tell_mail(struct story *story, enum mail_state state)
{
    struct buf *out = next_sentence(story, state == MAIL_DELETED ? "removed" : "held");
    if (state == MAIL_WAITING)
        buf_printf(out,
                   "It is a private message that is still sealed; \"%s private open\" opens it.",
                   commands_ctl());
    else if (state == MAIL_OPENED)
        buf_printf(out, "It is held as a private message; \"%s show\" prints it.", commands_ctl());
    else if (state == MAIL_UNREADABLE)
        buf_add_text(out, "It came to your inbox, but cannot be opened or has a false signature; "
                          "nothing can be done.");
    else
        buf_add_text(out, "It was a private message, and is deleted.");
}

static void tell(struct story *story)
{
    struct entry entry;
    struct mail mail;
    if (mail_find(story->spool, &story->id, &mail))
        tell_mail(story, mail.state);
    if (story->state)
        return;
    if (articles_find(story->spool, &story->id, &entry)) {
        if (entry.fate == FATE_HELD)
            tell_held(story);
        else
            tell_gone(story, entry.fate);
        return;
    }
    deferred_walk(story->spool, &story->id, tell_deferral, story);
    refusals_walk(story->spool, &story->id, tell_refusal, story);
    if (story->state || tell_edit(story))
        return;
    if (indexes_has_cancel(story->spool, &story->id, 0, NULL))
        buf_add_text(
            next_sentence(story, "unknown"),
            "It was never seen here, but a cancel of it was, so peers have likely dropped it.");
    else
        buf_printf(next_sentence(story, "unknown"),
                   "It was never seen here, or is long forgotten; if its group is in \"groups\", "
                   "\"%s --full\" looks for it.",
                   commands_pull());
}

static void print(const struct story *story, bool json)
{
    json_t *text = json_clean_string(buf_span(&story->text));
    if (!json) {
        puts(json_string_value(text));
        json_decref(text);
        return;
    }
    output_json(json_pack(
        "{ss ss ss* so so* so*}", "id", msgid_format(&story->id).text, "state", story->state,
        "reason", story->reason ? verdict_word(story->reason) : NULL, "text", text, "skipped",
        story->skipped ? json_true() : NULL, "hidden", story->hidden ? json_true() : NULL));
}

static bool explain(struct invocation *run, struct error *error)
{
    struct story story = {0};
    if (output_read_id(run->args[0], &story.id, error) &&
        viewer_load(&story.viewer, &run->config, &run->log, error))
        story.spool = spool_open_to_read(run->config.state_dir, error);
    if (story.spool)
        tell(&story);
    bool done = story.spool && spool_close(story.spool, error);
    if (done)
        print(&story, run->json);
    buf_free(&story.text);
    viewer_free(&story.viewer);
    return done;
}

const struct program ctl_why = {CTL_PROGRAM,
                                "why",
                                "ID",
                                "Says what has happened to an article, and what you can do.",
                                .min_args = 1,
                                .max_args = 1,
                                .has_json = true,
                                .run = explain};
