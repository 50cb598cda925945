/* A stranger's file, and the same octets as its name. */
#include "fuzz.h"

#include "files/name.h"
#include "files/picture.h"
#include "files/type.h"

static void check_name(struct span given, const char *extension)
{
    struct buf name = {0};
    name_add_safe(&name, given, extension, 1);
    FUZZ_REQUIRE(fuzz_is_clean_line(buf_span(&name)) && strlen(name.data) == name.len);
    FUZZ_REQUIRE(!strpbrk(name.data, "/\\\"' $`") && !strchr(".-", name.data[0]));
    buf_free(&name);
}

void fuzz_file(struct span input)
{
    struct buf bare = {0};
    struct picture picture;
    struct error error;
    check_name(input, type_of(input).extension);
    bool sound = picture_add_bare(&bare, input, &picture, &error);
    FUZZ_REQUIRE(bare.len <= input.len);
    FUZZ_REQUIRE(sound == picture_inspect(input, &picture, &error));
    buf_free(&bare);
}
