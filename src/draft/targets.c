#include "draft/targets.h"

#include "article/build.h"
#include "rules/edits.h"

bool targets_load(const struct viewer *viewer, struct spool *spool, const struct group *group,
                  struct span id, struct view *current)
{
    static const struct viewer stranger;
    struct msgid named;
    *current = (struct view){0};
    return group && msgid_parse(id, &named) &&
           view_find(current, viewer ? viewer : &stranger, spool, group, &named, VIEW_HELD);
}

static void add_new(struct msgid_list *list, const struct msgid *id)
{
    if (!msgid_list_has(list, id))
        msgid_list_add(list, *id);
}

void targets_supersede(struct spool *spool, const struct held *current, struct buf *draft)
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
