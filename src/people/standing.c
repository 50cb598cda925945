#include "people/standing.h"

#include "base/text.h"
#include "spool/known.h"

#include <stdio.h>

static bool has_namesake(struct spool *spool, struct span id)
{
    struct group_id start, known;
    snprintf(start.text, sizeof start.text, "%.*s@", SPAN_ARG(group_id_name(id)));
    for (const struct group *held = groups_next(spool, start.text);
         held && span_starts(span_of(held->id.text), start.text);
         held = groups_next(spool, held->id.text))
        if (held->has_manifest && !held->removed && !span_is(id, held->id.text))
            return true;
    for (known = start; known_next(spool, &known) && span_starts(span_of(known.text), start.text);)
        if (!span_is(id, known.text))
            return true;
    return false;
}

static void explain(struct buf *out, enum name_standing standing, const struct hierarchy_path *path)
{
    if (standing == NAME_FREE)
        return;
    if (standing == NAME_SHARED) {
        buf_add_text(out, "shared with another group; check the fingerprint");
        return;
    }
    bool governed = path->policy == HIERARCHY_GOVERNED;
    buf_add_text(out, standing == NAME_ENDORSED ? "endorsed by the maintainer of "
                      : governed                ? "reserved for the maintainer of "
                                                : "reserved, like all of ");
    text_add_line(out, path->name);
    buf_add_text(out, ".*");
    if (standing == NAME_RESERVED)
        buf_add_text(out, !governed ? "; nobody vouches for this group"
                          : path->levels[path->count - 1].list
                              ? ", who does not vouch for this group"
                              : ", whose list has not come yet");
}

enum name_standing standing_of(struct hierarchies *hierarchies, struct span group_id,
                               struct buf *sentence)
{
    /* Every key has a feed@ of its own. */
    if (group_id_key_bound(group_id))
        return NAME_FREE;
    struct hierarchy_path path = hierarchy_find(hierarchies, group_id);
    enum name_standing standing = NAME_RESERVED;
    if (path.policy == HIERARCHY_FREE)
        standing = has_namesake(hierarchies->spool, group_id) ? NAME_SHARED : NAME_FREE;
    else if (hierarchy_endorses(&path, group_id))
        standing = NAME_ENDORSED;
    if (sentence)
        explain(sentence, standing, &path);
    return standing;
}

const char *standing_word(enum name_standing standing)
{
    static const char *const words[] = {[NAME_FREE] = "free",
                                        [NAME_ENDORSED] = "endorsed",
                                        [NAME_SHARED] = "shared",
                                        [NAME_RESERVED] = "reserved"};
    return words[standing];
}

void standing_add_warning(struct buf *out, enum name_standing standing)
{
    if (standing == NAME_SHARED || standing == NAME_RESERVED)
        buf_printf(out, "[%s name] ", standing_word(standing));
}
