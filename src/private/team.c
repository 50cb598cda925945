#include "private/team.h"

#include "article/json.h"
#include "spool/groups.h"
#include "spool/known.h"

bool team_find(struct spool *spool, const struct article *letter, struct team *team)
{
    struct span id = article_header(letter, "Sender-Team");
    if (!letter->author_key.data || !group_id_valid(id))
        return false;
    const struct manifest *manifest = groups_manifest(spool, groups_find(spool, id));
    struct manifest *unkept = manifest ? NULL : known_manifest(spool, id);
    if (!manifest)
        manifest = unkept;
    bool found = manifest && manifest->type == GROUP_INBOX &&
                 manifest_lists(&manifest->readers, &letter->author);
    if (found) {
        struct span name = json_member_span(manifest->json, "team_name");
        SPAN_COPY(team->inbox.text, id);
        SPAN_COPY(team->name, name.len ? name : group_id_name(id));
    }
    manifest_free(unkept);
    return found;
}
