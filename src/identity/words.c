#include "identity/words.h"

#include "crypto/hash.h"

#include <ctype.h>
#include <sodium.h>

enum { BITS_PER_WORD = 11, UNIQUE_LETTERS = 4, LONGEST_WORD = 8, UNLISTED = -1 };

/* A page of recovery words is short.  This many words, with any headings, are looked at. */
enum { MOST_FOUND = 512 };

static const char list[1 << BITS_PER_WORD][LONGEST_WORD + 1] = {
#include "identity/word_list.inc"
};

struct word_found {
    int index;         /* in the list, or UNLISTED */
    uint64_t number;   /* that stands before it, or 0 */
    bool starts_line;  /* it is the first word there */
    bool starts_block; /* and the line before is empty, or prose */
};

/* The words of those lines of a text that are not prose.  It is wiped after use. */
struct word_page {
    struct word_found words[MOST_FOUND];
    size_t count;
    uint64_t last_number; /* if no word has come since */
};

/* 1, or the length of a terminal's colour code, whose digits and letter are no part of the text. */
static size_t separator_length(struct span text)
{
    if (!span_starts(text, "\033["))
        return 1;
    size_t len = 2;
    while (len < text.len && span_has(SPAN("0123456789;"), text.data[len]))
        len++;
    return len + 1;
}

/* Takes the next run of letters, or of digits. */
static bool next_token(struct span *rest, struct span *token)
{
    while (rest->len && !isalnum((unsigned char)*rest->data))
        *rest = span_skip(*rest, separator_length(*rest));
    size_t len = 0;
    while (len < rest->len && isalnum((unsigned char)rest->data[len]) &&
           !isdigit((unsigned char)rest->data[len]) == !isdigit((unsigned char)*rest->data))
        len++;
    *token = span_head(*rest, len);
    *rest = span_skip(*rest, len);
    return len > 0;
}

static int compare_typed(const void *typed, const void *listed)
{
    const struct span *word = typed;
    size_t compared = word->len < UNIQUE_LETTERS ? UNIQUE_LETTERS : word->len;
    return span_compare_nocase(*word, span_head(span_of(listed), compared));
}

static int look_up(struct span word)
{
    const char *found = bsearch(&word, list, COUNT_OF(list), sizeof *list, compare_typed);
    return found ? (int)((size_t)(found - (const char *)list) / sizeof *list) : UNLISTED;
}

bool words_recognise(struct span text)
{
    size_t listed = 0;
    for (struct span token; listed < WORDS_COUNT / 4 && next_token(&text, &token);)
        listed += look_up(token) != UNLISTED;
    return listed == WORDS_COUNT / 4;
}

/* Drops "My words:", but of "Word 7:" it keeps the number. */
static struct span without_label(struct span line)
{
    struct span rest = line, label = {0};
    span_next_field(&rest, ':', &label);
    while (label.len && isdigit((unsigned char)label.data[label.len - 1]))
        label.len--;
    return rest.data ? span_skip(line, label.len) : line;
}

/* How a line is read that has words which are not in the list. */
enum word_reading {
    AS_PROSE,
    AS_REMARK, /* it may start with a numbered word, or with several, and go on with a remark */
    AS_TYPOS,  /* it may have one such word, and one more for each four */
};

/* How many of a line's words stand before its remark; 0 if it is all prose. */
static size_t count_before_remark(const struct word_found *words)
{
    enum { SEVERAL = 3 };
    size_t count = 0;
    while (words[count].index != UNLISTED)
        count++;
    return count >= SEVERAL || words->number ? count : 0;
}

/* Adds a line's words, and says whether it did. */
static bool add_line(struct word_page *page, struct span line, bool starts_block,
                     enum word_reading reading)
{
    size_t first = page->count, unlisted = 0, numbers = 0;
    for (struct span token; page->count < MOST_FOUND && next_token(&line, &token);) {
        if (span_to_number(token, UINT64_MAX, &page->last_number)) {
            numbers++;
            continue;
        }
        bool is_first = page->count == first;
        page->words[page->count] = (struct word_found){look_up(token), page->last_number, is_first,
                                                       is_first && starts_block};
        unlisted += page->words[page->count++].index == UNLISTED;
        page->last_number = 0;
    }
    size_t words = page->count - first;
    if (unlisted > (reading == AS_TYPOS ? 1 + words / 4 : 0))
        page->count = first + (reading == AS_REMARK ? count_before_remark(page->words + first) : 0);
    /* Only a number on a line of its own belongs to the next line's word. */
    if (numbers && (words || numbers > 1))
        page->last_number = 0;
    return page->count > first;
}

static void read_page(struct word_page *page, struct span text, enum word_reading reading)
{
    *page = (struct word_page){0};
    bool in_block = false;
    for (struct span lines, line; span_next_line(&text, &lines);)
        while (span_next_field(&lines, '\r', &line))
            in_block = add_line(page, without_label(line), !in_block, reading);
}

/* Numbers that only count the lines are few, and rise. */
static bool goes_by_numbers(const struct word_page *page)
{
    size_t numbered = 0;
    uint64_t last = 0;
    bool rising = true;
    for (const struct word_found *word = page->words; word < page->words + page->count; word++)
        if (word->number) {
            numbered++;
            rising = rising && word->number > last;
            last = word->number;
        }
    return numbered > WORDS_COUNT / 2 || !rising;
}

static bool order_by_numbers(const struct word_page *page, int indexes[WORDS_COUNT],
                             struct error *error)
{
    bool seen[WORDS_COUNT] = {0};
    for (const struct word_found *word = page->words; word < page->words + page->count; word++) {
        if (!word->number || word->number > WORDS_COUNT)
            continue;
        size_t place = (size_t)word->number - 1;
        if (seen[place] && indexes[place] != word->index)
            return error_set(error, EX_DATAERR, "two recovery words have the number %zu",
                             place + 1);
        seen[place] = true;
        indexes[place] = word->index;
    }
    for (size_t place = 0; place < WORDS_COUNT; place++)
        if (!seen[place])
            return error_set(error, EX_DATAERR, "recovery word %zu is missing or not in the list",
                             place + 1);
    return true;
}

/* Prose may happen to be all words of the list, as "Keep this safe" is.  The recovery words are
 * then the only block of lines that has the right number.  NULL if there is no such block. */
static const struct word_found *find_block(const struct word_page *page)
{
    if (page->count == WORDS_COUNT)
        return page->words;
    const struct word_found *found = NULL;
    size_t blocks = 0;
    for (size_t start = 0, end = 1; end <= page->count; end++) {
        if (end < page->count && !page->words[end].starts_block)
            continue;
        if (end - start == WORDS_COUNT) {
            found = &page->words[start];
            blocks++;
        }
        start = end;
    }
    return blocks == 1 ? found : NULL;
}

/* The octets are the seed and its check octet. */
static void to_octets(const int indexes[WORDS_COUNT], uint8_t octets[KEY_SEED_SIZE + 1])
{
    memset(octets, 0, KEY_SEED_SIZE + 1);
    for (size_t at = 0; at < (size_t)WORDS_COUNT * BITS_PER_WORD; at++) {
        int bit = indexes[at / BITS_PER_WORD] >> (BITS_PER_WORD - 1 - at % BITS_PER_WORD) & 1;
        octets[at / 8] |= (uint8_t)(bit << (7 - at % 8));
    }
}

static uint8_t check_octet(const uint8_t seed[KEY_SEED_SIZE])
{
    return hash_of(span_make(seed, KEY_SEED_SIZE)).octets[0];
}

static bool passes_check(const int indexes[WORDS_COUNT])
{
    uint8_t octets[KEY_SEED_SIZE + 1];
    to_octets(indexes, octets);
    bool passes = check_octet(octets) == octets[KEY_SEED_SIZE];
    sodium_memzero(octets, sizeof octets);
    return passes;
}

/* Words without numbers may be meant to be read down the columns.  One time in 256 the check would
 * not notice, so we refuse whenever that other order passes it. */
static bool may_be_columns(const struct word_found *words, const int along_lines[WORDS_COUNT])
{
    size_t columns[WORDS_COUNT] = {0}, taken = 0;
    int down[WORDS_COUNT];
    for (size_t i = 1; i < WORDS_COUNT; i++)
        columns[i] = words[i].starts_line ? 0 : columns[i - 1] + 1;
    for (size_t column = 0; column < WORDS_COUNT; column++)
        for (size_t i = 0; i < WORDS_COUNT; i++)
            if (columns[i] == column)
                down[taken++] = along_lines[i];
    bool may_be = memcmp(down, along_lines, sizeof down) != 0 && passes_check(down);
    sodium_memzero(down, sizeof down);
    return may_be;
}

static bool check_listed(const int indexes[WORDS_COUNT], struct error *error)
{
    for (size_t place = 0; place < WORDS_COUNT; place++)
        if (indexes[place] == UNLISTED)
            return error_set(error, EX_DATAERR, "recovery word %zu is not in the list", place + 1);
    return true;
}

static bool put_in_order(const struct word_page *page, int indexes[WORDS_COUNT],
                         struct error *error)
{
    if (goes_by_numbers(page))
        return order_by_numbers(page, indexes, error) && check_listed(indexes, error);
    const struct word_found *words = find_block(page);
    if (!words)
        return error_set(error, EX_DATAERR, "it has %zu recovery words, not %d", page->count,
                         WORDS_COUNT);
    for (size_t place = 0; place < WORDS_COUNT; place++)
        indexes[place] = words[place].index;
    return check_listed(indexes, error) &&
           (!may_be_columns(words, indexes) ||
            error_set(error, EX_DATAERR,
                      "its recovery words could be read along the lines or down the columns; "
                      "number them, or put them on one line"));
}

/* A mistyped word makes its line count as prose.  So the page is read again with such lines, to
 * tell the user which word it is. */
static void find_typo(struct word_page *page, struct span text, int indexes[WORDS_COUNT],
                      struct error *error)
{
    struct error second;
    read_page(page, text, AS_TYPOS);
    memset(indexes, 0, WORDS_COUNT * sizeof *indexes);
    if (!put_in_order(page, indexes, &second) && !check_listed(indexes, &second))
        *error = second;
}

bool words_to_seed(struct span text, uint8_t seed[KEY_SEED_SIZE], struct error *error)
{
    struct word_page page;
    int indexes[WORDS_COUNT] = {0};
    uint8_t octets[KEY_SEED_SIZE + 1] = {0};
    read_page(&page, text, AS_PROSE);
    bool read = put_in_order(&page, indexes, error);
    if (!read) {
        read_page(&page, text, AS_REMARK);
        read = put_in_order(&page, indexes, &(struct error){0}) && passes_check(indexes);
    }
    if (!read)
        find_typo(&page, text, indexes, error);
    else if (!passes_check(indexes))
        read = error_set(error, EX_DATAERR, "one of its recovery words is wrong or out of order");
    else
        to_octets(indexes, octets);
    memcpy(seed, octets, KEY_SEED_SIZE);
    sodium_memzero(&page, sizeof page);
    sodium_memzero(indexes, sizeof indexes);
    sodium_memzero(octets, sizeof octets);
    return read;
}

const char *words_at(const uint8_t seed[KEY_SEED_SIZE], size_t place)
{
    size_t index = 0;
    for (size_t at = place * BITS_PER_WORD; at < (place + 1) * BITS_PER_WORD; at++) {
        uint8_t octet = at / 8 < KEY_SEED_SIZE ? seed[at / 8] : check_octet(seed);
        index = index << 1 | ((unsigned)octet >> (7 - at % 8) & 1U);
    }
    return list[index];
}
