#include "article/kind.h"

#include "base/mem.h"

static const struct traits {
    const char *name;
    bool stated; /* by a Message-Kind header with that name */
    bool control, text, readable;
} kinds[] = {
    [KIND_POST] = {"post", .text = true, .readable = true},
    [KIND_CHAT] = {"chat", .stated = true, .text = true, .readable = true},
    [KIND_REACTION] = {"reaction", .stated = true},
    [KIND_ENCRYPTED] = {.name = "encrypted"},
    [KIND_MANIFEST] = {"manifest", .control = true},
    [KIND_CONTROL] = {"control", .control = true},
    [KIND_SHARE] = {"share", .stated = true, .readable = true},
};

static struct traits traits_of(enum article_kind kind)
{
    return kind < COUNT_OF(kinds) ? kinds[kind] : (struct traits){.name = "unknown"};
}

enum article_kind article_kind_stated(struct span message_kind)
{
    for (size_t i = 0; message_kind.len && i < COUNT_OF(kinds); i++)
        if (kinds[i].stated && span_is_nocase(message_kind, kinds[i].name))
            return (enum article_kind)i;
    return KIND_POST;
}

const char *article_kind_name(enum article_kind kind)
{
    return traits_of(kind).name;
}

bool article_kind_is_control(enum article_kind kind)
{
    return traits_of(kind).control;
}

bool article_kind_is_text(enum article_kind kind)
{
    return traits_of(kind).text;
}

bool article_kind_is_readable(enum article_kind kind)
{
    return traits_of(kind).readable;
}

bool article_kind_may_equal(enum article_kind a, enum article_kind b)
{
    return a == b || a == KIND_ENCRYPTED || b == KIND_ENCRYPTED;
}
