#include "draft/reacting.h"

#include "article/emoji.h"
#include "base/text.h"
#include "render/shortcodes.h"

struct span reacting_emoji(const struct composition *c, const char *prefix)
{
    struct span text = text_trim(buf_span(&c->own_text)), none = {0};
    if (!c->related.held.raw.len || !article_kind_is_text(c->related.held.article.kind) ||
        !span_eat(&text, prefix))
        return none;
    if (text.len && emoji_is_one(text))
        return text;
    const char *emoji = shortcodes_take(&text);
    return emoji && !text.len ? span_of(emoji) : none;
}
