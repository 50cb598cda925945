#include "article/profile.h"

#include "article/group_id.h"
#include "article/json.h"
#include "article/lenient.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define LETTERS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum { MAX_OCTETS = 8192, MAX_ABOUT = 2048, MAX_TYPE = 128, MAX_VALUE = 256, MAX_LABEL = 64 };
enum { MAX_LINKS = 16, MAX_LANGUAGES = 8, MAX_FEEDS = 16 };

static bool is_link_kind(struct span kind)
{
    static const char *const kinds[] = {"web",     "onion",    "email",     "mastodon", "bluesky",
                                        "matrix",  "xmpp",     "signal",    "pgp",      "github",
                                        "gitlab",  "facebook", "instagram", "tiktok",   "x",
                                        "youtube", "linkedin"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_is(kind, kinds[i]))
            return true;
    return span_eat(&kind, "x-") && kind.len && kind.len <= 32 && span_only(kind, LOWER DIGITS "-");
}

static bool is_link(const json_t *link)
{
    return is_link_kind(json_member_span(link, "kind")) && json_member_span(link, "value").len &&
           json_is_optional_text(link, "value", MAX_VALUE) &&
           json_is_optional_text(link, "label", MAX_LABEL);
}

static bool is_language(const json_t *value)
{
    struct span tag = json_span(value), part;
    if (!span_next_field(&tag, '-', &part) || part.len < 2 || part.len > 8 ||
        !span_only(part, LETTERS))
        return false;
    while (span_next_field(&tag, '-', &part))
        if (!part.len || part.len > 8 || !span_only(part, LETTERS DIGITS))
            return false;
    return true;
}

static bool is_feed(const json_t *value)
{
    return group_id_valid(json_span(value));
}

static bool optional_list(const json_t *list, size_t max, bool (*valid)(const json_t *))
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (i == max || !valid(json_array_get(list, i)))
            return false;
    return !list || json_is_array(list);
}

static bool all_differ(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        for (size_t j = 0; j < i; j++)
            if (json_equal(json_array_get(list, i), json_array_get(list, j)))
                return false;
    return true;
}

bool profile_valid(const json_t *profile)
{
    const json_t *bot = json_object_get(profile, "bot"), *feeds = json_object_get(profile, "feeds");
    return lenient_json_equals(json_object_get(profile, "v"), 1) &&
           json_is_optional_text(profile, "about", MAX_ABOUT) &&
           json_is_optional_text(profile, "about_type", MAX_TYPE) &&
           optional_list(json_object_get(profile, "links"), MAX_LINKS, is_link) &&
           optional_list(json_object_get(profile, "lang"), MAX_LANGUAGES, is_language) &&
           (!bot || json_is_boolean(bot)) && optional_list(feeds, MAX_FEEDS, is_feed) &&
           all_differ(feeds) && !json_object_get(profile, "avatar") &&
           json_dumpb(profile, NULL, 0, JSON_COMPACT) <= MAX_OCTETS;
}
