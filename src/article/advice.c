#include "article/advice.h"

#include "article/json.h"
#include "article/tags.h"

enum { MAX_ISSUERS = 16 };

static bool words_valid(const json_t *words, bool (*valid)(struct span list))
{
    struct buf list = {0};
    bool all_text = json_array_size(words) > 0;
    for (size_t i = 0; i < json_array_size(words); i++) {
        all_text = all_text && json_is_string(json_array_get(words, i));
        buf_add_text(&list, i ? "," : "");
        buf_add(&list, json_span(json_array_get(words, i)));
    }
    bool good = !words || (all_text && valid(buf_span(&list)));
    buf_free(&list);
    return good;
}

static bool issuers_valid(const json_t *keys)
{
    struct key_list list = {0};
    bool valid = !keys || manifest_read_key_set(keys, MAX_ISSUERS, &list);
    free(list.keys);
    return valid;
}

struct verdict advice_check(const struct manifest *manifest)
{
    const json_t *json = manifest->json, *issuers = json_object_get(json, "report_issuers");
    if (!words_valid(json_object_get(json, "tags"), tags_valid) ||
        !words_valid(json_object_get(json, "languages"), tags_valid_languages))
        return verdict_refuse(REASON_SYNTAX, "the manifest's tags or languages is malformed");
    if (json_array_size(issuers) &&
        (manifest->type == GROUP_INBOX || span_is(json_member_span(json, "name"), "reports")))
        return verdict_refuse(REASON_SYNTAX, "a group of this sort has no report_issuers");
    return verdict_require(
        issuers_valid(issuers) && issuers_valid(json_object_get(json, "labellers")), REASON_SYNTAX,
        "the manifest's report_issuers or labellers is not up to 16 different keys");
}
