/* Jansson cannot say whether JSON is canonical: it writes reals in its own way and refuses some
 * numbers that nodes take.  So the octets are checked here, and copied in a form that it reads. */
#include "article/json.h"

#include "base/encoding.h"
#include "base/limits.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct scanner {
    struct span rest;
    struct buf copy;
    int depth;
};

static bool scan_value(struct scanner *scanner);

/* Takes token if it is next, and copies replacement. */
static bool take_as(struct scanner *scanner, const char *token, const char *replacement)
{
    if (!span_eat(&scanner->rest, token))
        return false;
    buf_add_text(&scanner->copy, replacement);
    return true;
}

static bool take(struct scanner *scanner, const char *token)
{
    return take_as(scanner, token, token);
}

/* Takes what follows a backslash.  Only what must be escaped may be, and in the shortest way. */
static bool scan_escape(struct span *rest, char *octet)
{
    static const char letters[] = "\"\\bfnrt", meanings[] = "\"\\\b\f\n\r\t";
    const char *letter = rest->len ? memchr(letters, rest->data[0], sizeof letters - 1) : NULL;
    if (letter) {
        *octet = meanings[letter - letters];
        *rest = span_skip(*rest, 1);
        return true;
    }
    uint8_t code;
    if (!span_eat(rest, "u00") || !span_only(span_head(*rest, 2), "0123456789abcdef") ||
        !encoding_from_hex(span_head(*rest, 2), &code, 1))
        return false;
    *octet = (char)code;
    *rest = span_skip(*rest, 2);
    return code < ' ' && !memchr(meanings, code, sizeof meanings - 1);
}

/* name is NULL for a value, and gets the meaning of a member's name. */
static bool scan_string(struct scanner *scanner, struct buf *name)
{
    if (!take(scanner, "\""))
        return false;
    while (scanner->rest.len && scanner->rest.data[0] != '"') {
        struct span from = scanner->rest;
        char octet = from.data[0];
        scanner->rest = span_skip(from, 1);
        if ((uint8_t)octet < ' ' || (octet == '\\' && !scan_escape(&scanner->rest, &octet)))
            return false;
        if (name)
            buf_add_char(name, octet);
        /* Jansson takes no NUL in a name, and no name that we read has one. */
        buf_add(&scanner->copy,
                name && !octet ? SPAN("\\u0001") : span_head(from, from.len - scanner->rest.len));
    }
    return take(scanner, "\"");
}

/* The fewest digits that give the number back, with an exponent outside 0.0001 to 1e16. */
static bool is_shortest_real(const char *text)
{
    double real = strtod(text, NULL);
    if (!isfinite(real))
        return false;
    char shortest[64];
    int decimals = 0;
    for (;; decimals++) {
        snprintf(shortest, sizeof shortest, "%.*e", decimals, real);
        if (decimals == 16 || strtod(shortest, NULL) == real)
            break;
    }
    int exponent = (int)strtol(strchr(shortest, 'e') + 1, NULL, 10);
    if (exponent >= -4 && exponent < 16)
        snprintf(shortest, sizeof shortest, "%.*f", decimals > exponent ? decimals - exponent : 1,
                 real);
    return strcmp(shortest, text) == 0;
}

static bool scan_number(struct scanner *scanner)
{
    size_t len = 0;
    while (len < scanner->rest.len &&
           span_only(span_make(scanner->rest.data + len, 1), "0123456789+-.e"))
        len++;
    struct span number = span_head(scanner->rest, len), digits = number;
    scanner->rest = span_skip(scanner->rest, len);
    bool negative = span_eat(&digits, "-");
    if (!span_only(digits, "0123456789")) {
        size_t start = scanner->copy.len;
        buf_add(&scanner->copy, number);
        return is_shortest_real(scanner->copy.data + start);
    }
    uint64_t value = INT64_MAX;
    span_to_number(digits, INT64_MAX, &value);
    buf_printf(&scanner->copy, "%s%llu", negative ? "-" : "", (unsigned long long)value);
    return digits.len && (digits.data[0] != '0' || number.len == 1);
}

static bool scan_members(struct scanner *scanner)
{
    struct buf last = {0};
    bool valid = true, first = true;
    do {
        struct buf name = {0};
        valid = scan_string(scanner, &name) &&
                (first || span_compare(buf_span(&last), buf_span(&name)) < 0) &&
                take(scanner, ":") && scan_value(scanner);
        buf_free(&last);
        last = name;
        first = false;
    } while (valid && take(scanner, ","));
    buf_free(&last);
    return valid && take(scanner, "}");
}

static bool scan_items(struct scanner *scanner)
{
    do
        if (!scan_value(scanner))
            return false;
    while (take(scanner, ","));
    return take(scanner, "]");
}

static bool scan_value(struct scanner *scanner)
{
    bool object = take(scanner, "{");
    if (object || take(scanner, "[")) {
        bool valid = ++scanner->depth <= LIMIT_JSON_DEPTH &&
                     (object ? take(scanner, "}") || scan_members(scanner)
                             : take(scanner, "]") || scan_items(scanner));
        scanner->depth--;
        return valid;
    }
    if (span_starts(scanner->rest, "\""))
        return scan_string(scanner, NULL);
    return take(scanner, "true") || take(scanner, "false") || take(scanner, "null") ||
           take_as(scanner, "NaN", "null") || take_as(scanner, "Infinity", "null") ||
           take_as(scanner, "-Infinity", "null") || scan_number(scanner);
}

json_t *json_load_canonical(struct span body)
{
    struct scanner scanner = {.rest = body};
    json_t *object = NULL;
    if (span_starts(body, "{") && scan_value(&scanner) && span_only(scanner.rest, "\r\n"))
        object = json_loadb(scanner.copy.data, scanner.copy.len, JSON_ALLOW_NUL, NULL);
    buf_free(&scanner.copy);
    return object;
}

size_t json_weight(struct span body)
{
    enum { VALUE_OCTETS = 256 };
    size_t values = 0;
    for (size_t i = 0; i < body.len; i++)
        values += body.data[i] == ',' || body.data[i] == '[' || body.data[i] == '{';
    return body.len + values * VALUE_OCTETS;
}

struct span json_span(const json_t *value)
{
    return span_make(json_string_value(value), json_string_length(value));
}

struct span json_member_span(const json_t *object, const char *name)
{
    return json_span(json_object_get(object, name));
}

bool json_is_text(const json_t *value, size_t max)
{
    return json_is_string(value) && text_length(json_span(value)) <= max;
}

bool json_is_optional_text(const json_t *object, const char *name, size_t max)
{
    const json_t *value = json_object_get(object, name);
    return !value || json_is_text(value, max);
}

bool json_take_signature(json_t *object, const char *name, const char *purpose,
                         const struct key *key)
{
    struct signature signature;
    if (!key_parse_signature(json_member_span(object, name), &signature))
        return false;
    json_object_del(object, name);
    char *rest = mem_checked(json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS));
    bool valid = key_verify(key, purpose, span_of(rest), &signature);
    free(rest);
    return valid;
}

bool json_is_within(const json_t *value, int64_t min, int64_t max)
{
    return json_is_integer(value) && json_integer_value(value) >= min &&
           json_integer_value(value) <= max;
}

json_t *json_clean_string(struct span text)
{
    struct buf clean = {0};
    text_add_line(&clean, text);
    json_t *string = json_stringn(buf_text(&clean), clean.len);
    buf_free(&clean);
    return string;
}
