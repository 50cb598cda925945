#include "ripen/chain.h"

#include "base/encoding.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define ALGORITHM "vdf-cg1"
#define FIRST_SEGMENT (UINT64_C(1) << 24)
#define LONGEST_SEGMENT (UINT64_C(1) << 32)

/* A benchmark may set this lower, so that short chains are ripe. */
#ifndef RIPEN_LEVEL0_BITS
#define RIPEN_LEVEL0_BITS 26
#endif

static const struct {
    int threshold_bits, surcharge;
} levels[CHAIN_TOP_LEVEL + 1] = {{RIPEN_LEVEL0_BITS, 6}, {29, 4}, {32, 2}, {35, 0}, {37, -2}};

static struct span string_of(const json_t *value)
{
    return span_make(json_string_value(value), json_string_length(value));
}

static bool read_form(struct span text, uint8_t form[FORM_SIZE])
{
    size_t len;
    return encoding_from_base64(text, form, FORM_SIZE, &len) && len == FORM_SIZE;
}

/* Nodes take whatever Python turns into a positive integer. */
static bool read_count(const json_t *value, uint64_t *count)
{
    int64_t whole = json_integer_value(value);
    double real = json_real_value(value);
    *count = 0;
    if (json_is_string(value) && !text_to_integer(string_of(value), &whole))
        return false;
    if (whole > 0)
        *count = (uint64_t)whole;
    else if (real >= 1 && real < 0x1p64)
        *count = (uint64_t)real;
    else if (json_is_true(value))
        *count = 1;
    return *count > 0;
}

static bool read_segment(const json_t *object, struct chain_segment *segment)
{
    return read_count(json_object_get(object, "t"), &segment->iterations) &&
           read_form(string_of(json_object_get(object, "y")), segment->y) &&
           read_form(string_of(json_object_get(object, "pi")), segment->proof);
}

bool chain_from_segments(const json_t *segments, struct chain *chain)
{
    size_t count = json_array_size(segments);
    chain->count = 0;
    if (!count || count > CHAIN_MAX_SEGMENTS)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!read_segment(json_array_get(segments, i), &chain->segments[i]))
            return false;
    chain->count = count;
    return true;
}

bool chain_from_json(const json_t *ripening, struct chain *chain)
{
    bool ours = span_is(string_of(json_object_get(ripening, "alg")), ALGORITHM);
    return chain_from_segments(ours ? json_object_get(ripening, "segments") : NULL, chain);
}

static json_t *form_to_json(const uint8_t form[FORM_SIZE])
{
    struct buf text = {0};
    encoding_add_base64(&text, form, FORM_SIZE);
    json_t *string = json_string(buf_text(&text));
    buf_free(&text);
    return string;
}

json_t *chain_to_json(const struct chain *chain)
{
    json_t *segments = json_array();
    for (size_t i = 0; i < chain->count; i++) {
        const struct chain_segment *segment = &chain->segments[i];
        json_t *object = json_pack("{sIsoso}", "t", (json_int_t)segment->iterations, "y",
                                   form_to_json(segment->y), "pi", form_to_json(segment->proof));
        if (json_array_append_new(segments, object) != 0)
            abort();
    }
    return mem_checked(json_pack("{ssso}", "alg", ALGORITHM, "segments", segments));
}

bool chain_parse_point(struct span header_value, struct chain_point *point)
{
    struct span rest = text_trim(header_value), field;
    if (!span_eat(&rest, ALGORITHM ";") || !span_next_field(&rest, ';', &field))
        return false;
    struct span count = text_trim(field), form = text_trim(rest);
    bool space_before_semicolon = count.data + count.len != field.data + field.len;
    if (space_before_semicolon || !span_eat(&count, "t=") ||
        !text_to_number(count, &point->iterations))
        return false;
    if (point->iterations == UINT64_MAX)
        point->iterations = 0;
    return span_eat(&form, "y=") && span_only(form, BASE64_ALPHABET) && read_form(form, point->y);
}

void chain_add_point(struct buf *out, const struct chain *chain)
{
    buf_printf(out, ALGORITHM "; t=%" PRIu64 "; y=", chain_iterations(chain));
    encoding_add_base64(out, chain_start(chain, chain->count), FORM_SIZE);
}

bool chain_has_point(const struct chain *chain, const struct chain_point *point)
{
    uint64_t left = point->iterations;
    for (size_t i = 0; i < chain->count && chain->segments[i].iterations <= left; i++) {
        left -= chain->segments[i].iterations;
        if (!left)
            return memcmp(chain->segments[i].y, point->y, FORM_SIZE) == 0;
    }
    return false;
}

uint64_t chain_iterations(const struct chain *chain)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < chain->count; i++)
        if (__builtin_add_overflow(sum, chain->segments[i].iterations, &sum))
            return UINT64_MAX;
    return sum;
}

static bool same_segment(const struct chain_segment *a, const struct chain_segment *b)
{
    return a->iterations == b->iterations && memcmp(a->y, b->y, FORM_SIZE) == 0 &&
           memcmp(a->proof, b->proof, FORM_SIZE) == 0;
}

size_t chain_size(const struct chain *chain)
{
    return offsetof(struct chain, segments) + chain->count * sizeof *chain->segments;
}

void chain_copy(struct chain *to, const struct chain *from)
{
    memcpy(to, from, chain_size(from));
}

size_t chain_shared(const struct chain *a, const struct chain *b)
{
    size_t shared = 0;
    while (shared < a->count && shared < b->count &&
           same_segment(&a->segments[shared], &b->segments[shared]))
        shared++;
    return shared;
}

const uint8_t *chain_start(const struct chain *chain, size_t index)
{
    static const uint8_t generator[FORM_SIZE] = {0x08};
    return index ? chain->segments[index - 1].y : generator;
}

int chain_level(uint64_t iterations)
{
    int level = CHAIN_UNRIPE;
    while (level < CHAIN_TOP_LEVEL && iterations >= chain_threshold(level + 1))
        level++;
    return level;
}

uint64_t chain_threshold(int level)
{
    return UINT64_C(1) << levels[level].threshold_bits;
}

int chain_surcharge(int level)
{
    return levels[level == CHAIN_UNRIPE ? 0 : level].surcharge;
}

uint64_t chain_next_length(uint64_t iterations)
{
    int level = chain_level(iterations);
    if (level == CHAIN_TOP_LEVEL)
        return 0;
    /* From level 0 on: the largest power of two within half of the work so far. */
    uint64_t length = FIRST_SEGMENT;
    while (length < LONGEST_SEGMENT && 4 * length <= iterations)
        length *= 2;
    uint64_t to_next_level = chain_threshold(level + 1) - iterations;
    return length < to_next_level ? length : to_next_level;
}
