#include "render/header.h"

#include "base/text.h"
#include "render/imitation.h"

#include <sodium.h>
#include <string.h>

enum {
    WORD_OCTETS = 54,     /* within an encoded word, so that it fits after "Keywords: " */
    NAME_CHARACTERS = 64, /* of a claimed name */
};

bool header_needs_encoding(struct span text)
{
    return text.len > HEADER_LONGEST_PLAIN || !text_is_ascii(text) ||
           (text.len && memmem(text.data, text.len, "=?", 2));
}

/* Writes one character in the Q encoding, and returns how long that is. */
static size_t encode_character(struct span character, char *code)
{
    static const char digits[] = "0123456789ABCDEF";
    size_t len = 0;
    for (size_t i = 0; i < character.len; i++) {
        unsigned char octet = (unsigned char)character.data[i];
        if ((octet >= '0' && octet <= '9') || ((octet | 0x20) >= 'a' && (octet | 0x20) <= 'z')) {
            code[len++] = (char)octet;
        } else if (octet == ' ') {
            code[len++] = '_';
        } else {
            code[len++] = '=';
            code[len++] = digits[octet >> 4];
            code[len++] = digits[octet & 15];
        }
    }
    return len;
}

/* Writes the start of text that fits one word in the Q encoding, and returns how much that is. */
static size_t encode_q(struct span text, char *word, size_t *len)
{
    struct span rest = text;
    size_t taken = 0;
    *len = 0;
    for (int32_t code; text_next(&rest, &code); taken = text.len - rest.len) {
        struct span character = span_skip(span_head(text, text.len - rest.len), taken);
        size_t added = encode_character(character, word + *len);
        if (*len + added > WORD_OCTETS)
            break;
        *len += added;
    }
    return taken;
}

/* How much of text fits one word in the B encoding.  It must be whole characters, and but for the
 * last word need no padding: GMime 3.2.13, and so Pan, loses all that follows a padded word. */
static size_t fitting_b(struct span text)
{
    size_t len = (size_t)WORD_OCTETS / 4 * 3;
    if (text.len <= len)
        return text.len;
    while (len && (text.data[len] & 0xc0) == 0x80)
        len -= 3;
    return len;
}

void header_add_encoded(struct buf *out, struct span text)
{
    do {
        char word[WORD_OCTETS + 3 * 4];
        size_t len, taken = encode_q(text, word, &len);
        /* Q can be read by eye.  B takes Russian or Chinese in half the room. */
        bool in_b = taken < text.len && fitting_b(text) > taken;
        if (in_b) {
            taken = fitting_b(text);
            len = strlen(sodium_bin2base64(word, sizeof word, (const uint8_t *)text.data, taken,
                                           sodium_base64_VARIANT_ORIGINAL));
        }
        text = span_skip(text, taken);
        buf_add(out, in_b ? SPAN("=?UTF-8?B?") : SPAN("=?UTF-8?Q?"));
        buf_add(out, span_make(word, len));
        buf_add(out, text.len ? SPAN("?= ") : SPAN("?="));
    } while (text.len);
}

/* The last space within room, else the first after it; NULL if there is none.  value starts with a
 * space, which does not count. */
static const char *find_fold(struct span value, size_t room)
{
    const char *space = memrchr(value.data + 1, ' ', room);
    return space ? space : memchr(value.data + 1, ' ', value.len - 1);
}

void header_add_folded(struct buf *out, struct span name, struct span value, size_t width)
{
    buf_add(out, name);
    buf_add(out, SPAN(": "));
    for (size_t room = width - name.len - 2; value.len > room; room = width) {
        const char *space = find_fold(value, room);
        if (!space)
            break;
        size_t len = (size_t)(space - value.data);
        buf_add(out, span_head(value, len));
        buf_add(out, SPAN("\r\n"));
        value = span_skip(value, len);
    }
    buf_add(out, value);
    buf_add(out, SPAN("\r\n"));
}

/* What stands for a character that a name may not have; or NULL. */
static const char *stand_in(int32_t code)
{
    switch (code) {
    case '@':
        return " at ";
    case '<':
    case '(':
        return "[";
    case '>':
    case ')':
        return "]";
    case '"':
        return "'";
    case '\\':
        return "/";
    default:
        /* Readers that decode twice would find an encoded word in "=?". */
        return code == '~' || code == '=' ? "-" : NULL;
    }
}

static bool is_plain_name(struct span name)
{
    for (size_t i = 0; i < name.len; i++)
        if (name.data[i] <= ' ' || name.data[i] > 'z' || stand_in(name.data[i]))
            return false;
    return true;
}

static void add_name_word(struct buf *out, struct span word)
{
    if (is_plain_name(word)) {
        buf_add(out, word);
        return;
    }
    struct span rest = word;
    for (int32_t code; text_next(&rest, &code); word = rest) {
        if (stand_in(code))
            buf_add_text(out, stand_in(code));
        else
            text_add_line(out, span_head(word, word.len - rest.len));
    }
}

void header_add_chosen_name(struct buf *out, struct span name, const struct fingerprint *author)
{
    size_t start = out->len;
    if (name.len > NAME_CHARACTERS)
        name = text_head(name, NAME_CHARACTERS);
    /* Word by word, so that no run of spaces pushes the tag out of sight. */
    for (struct span word; text_next_word(&name, &word); add_name_word(out, word))
        if (out->len > start)
            buf_add_char(out, ' ');
    buf_add_char(out, '~');
    buf_add(out, span_make(author->text, HEADER_TAG_LENGTH - 1));
}

void header_add_name(struct buf *out, struct span claimed, const struct fingerprint *author)
{
    if (text_is_ascii(claimed)) {
        header_add_chosen_name(out, claimed, author);
        return;
    }
    struct buf clean = {0}, harmless = {0};
    text_add_line(&clean, text_head(claimed, NAME_CHARACTERS));
    imitation_add_name(&harmless, buf_span(&clean));
    header_add_chosen_name(out, buf_span(&harmless), author);
    buf_free(&clean);
    buf_free(&harmless);
}

bool header_ends_in_tag(struct span name)
{
    struct span tag = span_skip(name, name.len - HEADER_TAG_LENGTH);
    return tag.len == HEADER_TAG_LENGTH && span_eat(&tag, "~") &&
           span_only(tag, "abcdefghijklmnopqrstuvwxyz234567");
}
