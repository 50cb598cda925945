/* The shift-and method.  Each character, "?" or set of a pattern is a step, and each step has a bit
 * that says "the text so far can have brought us here".  A character of the text moves all the bits
 * whose steps take it one place on, at once.  A "*" lets the bit of the step after it stay set.
 *
 * The patterns of a wildmat lie end to end.  After each comes a step that takes nothing, whose bit
 * is set if the whole pattern has matched. */
#include "nntp/matcher.h"

#include "base/text.h"

enum { WORD_BITS = 64, ASCII = 128 };

struct code_range {
    int32_t low, high;
};

struct step {
    size_t first_range, range_count;
    bool negated;
    bool after_star;
    bool starts_pattern;
    int verdict; /* at the end of a pattern: 1, or -1 for a "!" pattern */
};

struct matcher {
    struct step *steps;
    size_t step_count;
    struct code_range *ranges;
    size_t range_count;

    /* The code points at which some range starts or stops, sorted.  All characters between two of
     * them are taken by the same steps, so they share one mask, made when it is first needed. */
    int32_t *borders;
    uint64_t **masks;
    const uint64_t *ascii_masks[ASCII];

    size_t words;
    uint64_t *starts, *stars, *ends, *state;
};

static int32_t next_code(struct span *text)
{
    int32_t code = (unsigned char)text->data[0];
    if (code < ASCII)
        *text = span_skip(*text, 1);
    else
        text_next(text, &code);
    return code;
}

static void add_range(struct matcher *matcher, struct step *step, int32_t low, int32_t high)
{
    matcher->ranges = mem_grow(matcher->ranges, matcher->range_count, sizeof *matcher->ranges);
    matcher->ranges[matcher->range_count++] = (struct code_range){low, high};
    step->range_count++;
}

/* Reads the set that *pattern starts with, after its "[".  False if it is not closed. */
static bool read_set(struct matcher *matcher, struct span *pattern, bool xpat, struct step *step)
{
    struct span set = *pattern;
    bool negated = span_eat(&set, "!") || (xpat && span_eat(&set, "^"));
    /* A set's first member may be "]". */
    const char *close = set.len ? memchr(set.data + 1, ']', set.len - 1) : NULL;
    if (!close)
        return false;
    *pattern = span_skip(set, (size_t)(close - set.data) + 1);
    step->negated = negated;
    for (set.len = (size_t)(close - set.data); set.len;) {
        int32_t low = next_code(&set);
        add_range(matcher, step, low, set.len > 1 && span_eat(&set, "-") ? next_code(&set) : low);
    }
    return true;
}

static void read_step(struct matcher *matcher, struct span *pattern, bool xpat, struct step *step)
{
    int32_t code = next_code(pattern);
    if (code == '?') {
        step->negated = true;
    } else if (code != '[' || !read_set(matcher, pattern, xpat, step)) {
        if (xpat && code == '\\' && pattern->len)
            code = next_code(pattern);
        add_range(matcher, step, code, code);
    }
}

static void add_pattern(struct matcher *matcher, struct span pattern, bool xpat, int verdict)
{
    for (bool first = true, more = true; more; first = false) {
        struct step step = {.first_range = matcher->range_count, .starts_pattern = first};
        while (span_eat(&pattern, "*"))
            step.after_star = true;
        more = pattern.len > 0;
        if (more)
            read_step(matcher, &pattern, xpat, &step);
        else
            step.verdict = verdict;
        matcher->steps = mem_grow(matcher->steps, matcher->step_count, sizeof step);
        matcher->steps[matcher->step_count++] = step;
    }
}

static void set_bit(uint64_t *bits, size_t place, bool value)
{
    bits[place / WORD_BITS] |= (uint64_t)value << (place % WORD_BITS);
}

static int by_code(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

static struct matcher *finish(struct matcher *matcher)
{
    size_t words = matcher->words = matcher->step_count / WORD_BITS + 1;
    matcher->starts = mem_alloc(4 * words, sizeof(uint64_t));
    matcher->stars = matcher->starts + words;
    matcher->ends = matcher->stars + words;
    matcher->state = matcher->ends + words;
    for (size_t i = 0; i < matcher->step_count; i++) {
        set_bit(matcher->starts, i, matcher->steps[i].starts_pattern);
        set_bit(matcher->stars, i, matcher->steps[i].after_star);
        set_bit(matcher->ends, i, matcher->steps[i].verdict != 0);
    }
    size_t borders = 2 * matcher->range_count;
    matcher->borders = mem_alloc(borders + 1, sizeof *matcher->borders);
    matcher->masks = mem_alloc(borders + 1, sizeof *matcher->masks);
    for (size_t i = 0; i < matcher->range_count; i++) {
        matcher->borders[2 * i] = matcher->ranges[i].low;
        matcher->borders[2 * i + 1] = matcher->ranges[i].high + 1;
    }
    qsort(matcher->borders, borders, sizeof *matcher->borders, by_code);
    return matcher;
}

struct matcher *matcher_for_wildmat(struct span wildmat)
{
    struct matcher *matcher = mem_alloc(1, sizeof *matcher);
    for (struct span pattern; span_next_field(&wildmat, ',', &pattern);) {
        int verdict = span_eat(&pattern, "!") ? -1 : 1;
        add_pattern(matcher, pattern, false, verdict);
    }
    return finish(matcher);
}

struct matcher *matcher_for_xpat(struct span pattern)
{
    struct matcher *matcher = mem_alloc(1, sizeof *matcher);
    add_pattern(matcher, pattern, true, 1);
    return finish(matcher);
}

static bool step_takes(const struct matcher *matcher, const struct step *step, int32_t code)
{
    for (size_t i = step->first_range; i < step->first_range + step->range_count; i++)
        if (matcher->ranges[i].low <= code && code <= matcher->ranges[i].high)
            return !step->negated;
    return step->negated;
}

/* The bits of the steps that take this character. */
static const uint64_t *mask_of(struct matcher *matcher, int32_t code)
{
    bool is_ascii = code >= 0 && code < ASCII;
    if (is_ascii && matcher->ascii_masks[code])
        return matcher->ascii_masks[code];
    size_t low = 0;
    for (size_t high = 2 * matcher->range_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (matcher->borders[middle] <= code)
            low = middle + 1;
        else
            high = middle;
    }
    if (!matcher->masks[low]) {
        matcher->masks[low] = mem_alloc(matcher->words, sizeof(uint64_t));
        for (size_t i = 0; i < matcher->step_count; i++)
            set_bit(matcher->masks[low], i, step_takes(matcher, &matcher->steps[i], code));
    }
    if (is_ascii)
        matcher->ascii_masks[code] = matcher->masks[low];
    return matcher->masks[low];
}

/* False once no bit is left. */
static bool take(struct matcher *matcher, const uint64_t *mask)
{
    uint64_t carry = 0, any = 0, *state = matcher->state;
    for (size_t i = 0, words = matcher->words; i < words; i++) {
        uint64_t moving = state[i] & mask[i];
        state[i] = moving << 1 | carry | (state[i] & matcher->stars[i]);
        carry = moving >> (WORD_BITS - 1);
        any |= state[i];
    }
    return any;
}

bool matcher_matches(struct matcher *matcher, struct span text)
{
    memcpy(matcher->state, matcher->starts, matcher->words * sizeof(uint64_t));
    while (text.len)
        if (!take(matcher, mask_of(matcher, next_code(&text))))
            return false;
    /* The last pattern that matches decides. */
    for (size_t i = matcher->words; i--;) {
        uint64_t matched = matcher->state[i] & matcher->ends[i];
        if (matched)
            return matcher->steps[(i + 1) * WORD_BITS - 1 - (size_t)__builtin_clzll(matched)]
                       .verdict > 0;
    }
    return false;
}

void matcher_free(struct matcher *matcher)
{
    if (!matcher)
        return;
    for (size_t i = 0; i <= 2 * matcher->range_count; i++)
        free(matcher->masks[i]);
    free(matcher->masks);
    free(matcher->borders);
    free(matcher->starts);
    free(matcher->ranges);
    free(matcher->steps);
    free(matcher);
}
