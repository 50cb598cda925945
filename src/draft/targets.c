#include "draft/targets.h"

#include "article/build.h"
#include "rules/edits.h"
#include "rules/reactions.h"

bool targets_load(struct spool *spool, const struct group *group, struct span id,
                  struct held *current)
{
    struct msgid named;
    struct entry entry;
    *current = (struct held){0};
    return group && msgid_parse(id, &named) &&
           edits_resolve(spool, group->index, &named, &entry) == STANDING_HELD &&
           entry.group == group->index && articles_load(spool, &entry.id, current);
}

static void add_new(struct msgid_list *list, const struct msgid *id)
{
    if (!msgid_list_has(list, id))
        msgid_list_add(list, *id);
}

static void supersede(struct spool *spool, const struct held *current, struct buf *draft)
{
    struct msgid_list versions = {0}, known = {0};
    struct msgid id;
    msgid_list_add(&versions, current->entry.id);
    for (struct span rest = current->article.supersedes, word; span_next_word(&rest, &word);)
        if (msgid_parse(word, &id))
            add_new(&versions, &id);
    edits_add_earlier(spool, &current->entry, &known);
    for (size_t i = 0; i < known.count; i++)
        add_new(&versions, &known.items[i]);

    /* Of too many, the first version stays: it is the one that replies are likely to name. */
    struct buf value = {0};
    for (size_t i = 0; i < versions.count; i++)
        if (i < ARTICLE_MAX_VERSIONS - 1 || i == versions.count - 1)
            buf_printf(&value, "%s%s", i ? " " : "", msgid_format(&versions.items[i]).text);
    build_set_header(draft, "References", current->article.references);
    build_set_header(draft, "Supersedes", buf_span(&value));
    buf_free(&value);
    free(versions.items);
    free(known.items);
}

static bool load_target(struct spool *spool, const struct key *author, const struct article *draft,
                        struct held *target)
{
    const struct group *group = groups_find(spool, draft->group);
    if (draft->kind == KIND_REACTION) {
        struct msgid parent = msgid_of(article_parent(draft)), earlier;
        return reactions_find(spool, &parent, author, &earlier) &&
               articles_load(spool, &earlier, target);
    }
    struct span named = draft->kind == KIND_CONTROL ? draft->argument : draft->supersedes, first;
    return span_next_word(&named, &first) && targets_load(spool, group, first, target);
}

void targets_update(struct spool *spool, const struct key *author, struct buf *draft)
{
    struct article view;
    struct held target = {0};
    article_split(buf_span(draft), &view);
    bool found = load_target(spool, author, &view, &target);
    if (found && view.kind == KIND_CONTROL) {
        char *control = mem_printf("cancel %s", msgid_format(&target.entry.id).text);
        build_set_header(draft, "Control", span_of(control));
        free(control);
    } else if (found) {
        supersede(spool, &target, draft);
    }
    articles_release(&target);
}
