#include "article/avatar.h"

#include "article/json.h"
#include "base/encoding.h"

enum { LEAST_PIXELS = 32 };

bool avatar_add_picture(struct buf *out, const struct manifest *manifest)
{
    const json_t *avatar = json_object_get(manifest->json, "avatar");
    struct span type = json_member_span(avatar, "type");
    uint8_t octets[AVATAR_OCTETS];
    size_t len = 0;
    bool valid =
        json_is_within(json_object_get(avatar, "v"), 1, 1) &&
        json_is_within(json_object_get(avatar, "px"), LEAST_PIXELS, AVATAR_PIXELS) &&
        json_is_optional_text(avatar, "alt", AVATAR_ALT_CHARACTERS) &&
        (span_is(type, "image/png") || span_is(type, "image/jpeg") ||
         span_is(type, "image/webp")) &&
        encoding_from_base64(json_member_span(avatar, "data"), octets, sizeof octets, &len) && len;
    if (valid)
        buf_add(out, span_make(octets, len));
    return valid;
}

json_t *avatar_to_json(struct span picture, const char *type, struct span alt)
{
    struct buf data = {0};
    encoding_add_base64(&data, picture.data, picture.len);
    json_t *avatar = json_pack("{si ss si ss}", "v", 1, "type", type, "px", AVATAR_PIXELS, "data",
                               buf_text(&data));
    if (alt.len)
        json_object_set_new(avatar, "alt", json_stringn(alt.data, alt.len));
    buf_free(&data);
    return avatar;
}
