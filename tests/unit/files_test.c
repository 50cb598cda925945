#include "unit.h"

#include "base/file.h"
#include "files/name.h"
#include "files/picture.h"
#include "files/store.h"
#include "files/type.h"

START_TEST(a_blob_is_named_by_its_hash)
{
    ck_assert_str_eq(blob_of(SPAN("abc")).id.text,
                     "blob1:yxywqntzpmsw7tpczdu4vnncsjjtc3l5gz7ap4qh72l7peeqc3sq");
    struct blob_id id;
    ck_assert(
        !blob_id_parse(SPAN("blob1:../../qntzpmsw7tpczdu4vnncsjjtc3l5gz7ap4qh72l7peeqc3"), &id));
}
END_TEST

START_TEST(an_encrypted_file_may_be_padded)
{
    struct buf blob = {0};
    struct blob_cipher cipher = {{1}, {2}};
    blob_encrypt(&blob, SPAN("abc\0\0\0"), 0, &cipher);
    ck_assert(blob_decrypt(&blob, cipher.key, 3));
    assert_span(buf_span(&blob), "abc");
    buf_free(&blob);
    blob_encrypt(&blob, SPAN("abc"), 0, &cipher);
    cipher.key[0] ^= 1;
    ck_assert(!blob_decrypt(&blob, cipher.key, 3));
    buf_free(&blob);
    ck_assert(blob_fits_encrypted(43, 3) && blob_fits_encrypted(65576, 3));
    ck_assert(!blob_fits_encrypted(42, 3) && !blob_fits_encrypted(65577, 3));
    ck_assert(!blob_fits_encrypted(39, UINT64_MAX));
}
END_TEST

static const struct {
    const char *given, *extension, *safe;
} names[] = {
    {"cat.png", "png", "cat.png"},
    {"Æble ø.JPEG", "jpg", "Æble_ø.JPEG"},
    {"../../.bashrc", "txt", "bashrc.txt"},
    {"..\\..\\a.exe", "bin", "a.exe.bin"},
    {"page.html", "txt", "page.html.txt"},
    {"-rf $(x)\r\n\"", "bin", "rf___x____.bin"},
    {"a\xE2\x80\xAEgnp.sh\xFF", "txt", "a_gnp.sh_.txt"},
    {"..", "png", "file-2.png"},
    {"", "png", "file-2.png"},
};

START_TEST(names_are_made_safe)
{
    struct buf name = {0};
    name_add_safe(&name, span_of(names[_i].given), names[_i].extension, 2);
    assert_span(buf_span(&name), names[_i].safe);
    buf_free(&name);
}
END_TEST

START_TEST(a_type_goes_by_content)
{
    struct file_type html = type_of(SPAN("<html><script>")), noise = type_of(SPAN("\0\1"));
    ck_assert_str_eq(html.media, "text/plain");
    ck_assert(type_belies(html, SPAN("IMAGE/png")) && type_belies(html, SPAN("image/svg+xml")));
    ck_assert(!type_belies(html, SPAN("text/html")));
    ck_assert(type_belies(noise, SPAN("image/webp")) && !type_belies(noise, SPAN("image/bmp")));
    ck_assert_str_eq(type_of(SPAN("RIFF\0\0\0\0WEBP")).media, "image/webp");
    ck_assert_str_eq(type_of(SPAN("RIFF\0\0\0\0WEB")).media, "application/octet-stream");
}
END_TEST

/* Outlines of 3x2 pixels with a comment, and the same without. */
#define JPEG(extra) "\xFF\xD8" extra "\xFF\xC0\0\x08\x08\0\x02\0\x03\x01\xFF\xDA\0\x02pixels"
#define PNG(extra)                                                                                 \
    "\x89PNG\r\n\x1A\n\0\0\0\x08IHDR\0\0\0\x03\0\0\0\x02sums" extra "\0\0\0\0IENDsums"
#define GIF(extra) "GIF89a\x03\0\x02\0\0\0\0" extra ",\0\0\0\0\x03\0\x02\0\0\x02\x01x\0;"
#define WEBP(len, flags, extra)                                                                    \
    "RIFF" len "\0\0\0WEBPVP8X\x0A\0\0\0" flags "\0\0\0\x02\0\0\x01\0\0" extra

START_TEST(a_bare_picture_has_no_metadata)
{
    const struct span pairs[][2] = {
        {SPAN(JPEG("\xFF\xE1\0\x05GPS")), SPAN(JPEG(""))},
        {SPAN(PNG("\0\0\0\x03tEXtGPSsums") "GPS"), SPAN(PNG(""))},
        {SPAN(GIF("!\xFE\x03GPS\0") "GPS"), SPAN(GIF(""))},
        {SPAN(WEBP("\x22", "\x18", "EXIF\x03\0\0\0GPS\0") "GPS"), SPAN(WEBP("\x16", "\x10", ""))},
    };
    struct buf bare = {0};
    struct picture picture;
    struct error error;
    ck_assert(picture_add_bare(&bare, pairs[_i][0], &picture, &error));
    ck_assert(picture.width == 3 && picture.height == 2 && picture.frames == 1);
    ck_assert(span_equal(buf_span(&bare), pairs[_i][1]));
    ck_assert(!picture_inspect(span_head(pairs[_i][0], 16), &picture, &error));
    buf_free(&bare);
}
END_TEST

START_TEST(a_frame_counts_if_it_is_larger_than_its_canvas)
{
    struct picture picture;
    struct error error;
    ck_assert(!picture_inspect(SPAN(GIF(",\0\0\0\0\xFF\xFF\xFF\xFF\0\x02\0")), &picture, &error));
    ck_assert_str_eq(error.text, "it has 65535x65535 pixels, and the limit is 50 million");
}
END_TEST

START_TEST(the_store_gives_no_damaged_blob)
{
    char *state = unit_folder();
    struct blob blob = blob_of(SPAN("abc"));
    struct buf octets = {0};
    struct error error;
    ck_assert_int_eq(store_read(state, &blob.id, &octets, &error), STORE_MISSING);
    ck_assert(store_put(state, STORE_FETCHED, &blob.id, SPAN("abd"), &error));
    ck_assert_int_eq(store_read(state, &blob.id, &octets, &error), STORE_DAMAGED);
    ck_assert(store_put(state, STORE_OWN, &blob.id, SPAN("abc"), &error));
    ck_assert_int_eq(store_read(state, &blob.id, &octets, &error), STORE_READ);
    assert_span(buf_span(&octets), "abc");
    buf_free(&octets);
    free(state);
}
END_TEST

UNIT_CASE(files)
{
    tcase_add_test(tests, a_blob_is_named_by_its_hash);
    tcase_add_test(tests, an_encrypted_file_may_be_padded);
    tcase_add_loop_test(tests, names_are_made_safe, 0, COUNT_OF(names));
    tcase_add_test(tests, a_type_goes_by_content);
    tcase_add_loop_test(tests, a_bare_picture_has_no_metadata, 0, 4);
    tcase_add_test(tests, a_frame_counts_if_it_is_larger_than_its_canvas);
    tcase_add_test(tests, the_store_gives_no_damaged_blob);
}
