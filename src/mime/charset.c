#include "mime/charset.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>

enum { LONGEST_LABEL = 40, LONGEST_CHARACTER = 4 };

/* The labels are in lower case and without punctuation, each between spaces. */
static const struct charset {
    const char *labels;
    const char *name;  /* iconv's */
    const char *other; /* has the characters that name lacks; or NULL */
    bool whole;        /* ASCII octets need not be ASCII there, so it is converted in one piece */
} charsets[] = {
    {" utf8 unicode11utf8 unicode20utf8 xunicode20utf8 ", "UTF-8", .whole = true},
    {" ansix341968 ascii usascii cp1252 cp819 csisolatin1 ibm819 iso88591 iso885911987 isoir100 l1 "
     "latin1 windows1252 xcp1252 ",
     .name = "CP1252"},
    {" cp1254 csisolatin5 iso88599 iso885991989 isoir148 l5 latin5 windows1254 xcp1254 ",
     .name = "CP1254"},
    {" dos874 iso885911 tis620 windows874 ", .name = "CP874"},
    {" 866 cp866 csibm866 ibm866 ", .name = "CP866"},
    {" csiso88596e csiso88596i iso88596e iso88596i ", .name = "ISO-8859-6"},
    {" suneugreek ", .name = "ISO-8859-7"},
    {" csiso88598e csiso88598i iso88598e iso88598i logical visual ", .name = "ISO-8859-8"},
    {" csisolatin9 iso885915 l9 latin9 ", .name = "ISO-8859-15"},
    {" cskoi8r koi koi8 koi8r ", .name = "KOI8-R"},
    {" koi8ru koi8u ", .name = "KOI8-U"},
    {" csmacintosh mac macintosh xmacroman ", .name = "MACINTOSH"},
    {" xmaccyrillic xmacukrainian ", .name = "MAC-CYRILLIC"},
    {" xcp1250 ", .name = "CP1250"},
    {" xcp1251 ", .name = "CP1251"},
    {" xcp1253 ", .name = "CP1253"},
    {" cp1255 windows1255 xcp1255 ", .name = "CP1255"},
    {" xcp1256 ", .name = "CP1256"},
    {" xcp1257 ", .name = "CP1257"},
    {" cp1258 windows1258 xcp1258 ", .name = "CP1258"},
    {" chinese csgb2312 csiso58gb231280 gb18030 gb2312 gb231280 gbk isoir58 xgbk ", "GB18030",
     .other = "GBK"},
    {" big5 big5hkscs cnbig5 csbig5 xxbig5 ", "BIG5", .other = "BIG5-HKSCS"},
    {" cseucpkdfmtjapanese eucjp xeucjp ", .name = "EUC-JP-MS"},
    {" csiso2022jp iso2022jp ", "ISO-2022-JP-2", .whole = true},
    {" csshiftjis ms932 mskanji shiftjis sjis windows31j xsjis ", .name = "CP932"},
    {" cseuckr csksc56011987 euckr isoir149 korean ksc5601 ksc56011987 ksc56011989 windows949 ",
     .name = "CP949"},
    {" unicodefffe utf16be ", "UTF-16BE", .whole = true},
    {" csunicode iso10646ucs2 ucs2 unicode unicodefeff utf16 utf16le ", "UTF-16LE", .whole = true},
};

/* Where the standard and iconv read an octet differently */
static const struct {
    const char *name, *octet, *character;
} differences[] = {
    {"KOI8-U", "\xAE", "ў"},    {"KOI8-U", "\xBE", "Ў"},         {"MAC-CYRILLIC", "\xFF", "€"},
    {"MACINTOSH", "\xC6", "∆"}, {"MACINTOSH", "\xF0", "\uF8FF"}, {"CP1255", "\xCA", "\u05BA"},
};

static const struct charset *find(struct span label)
{
    struct buf word = {0};
    buf_add_char(&word, ' ');
    for (size_t i = 0; i < label.len; i++)
        if (isalnum((unsigned char)label.data[i]))
            buf_add_char(&word, (char)tolower((unsigned char)label.data[i]));
    buf_add_char(&word, ' ');
    const struct charset *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(charsets); i++)
        if (strstr(charsets[i].labels, buf_text(&word)))
            found = &charsets[i];
    buf_free(&word);
    return found;
}

/* A byte order mark outranks the label.  UTF-8 that is labelled ASCII comes from a reader that was
 * given no charset. */
static struct span true_label(struct span octets, struct span label)
{
    bool wide = span_compare_nocase(span_head(label, 6), SPAN("utf-32")) == 0;
    if (!label.len || span_starts(octets, "\xEF\xBB\xBF") ||
        ((span_is_nocase(label, "us-ascii") || span_is_nocase(label, "ascii")) &&
         text_is_utf8(octets)))
        return SPAN("UTF-8");
    if (!wide && span_has(octets, '\0') && span_starts(octets, "\xFF\xFE"))
        return SPAN("UTF-16LE");
    const struct charset *charset = find(label);
    if (charset && span_starts(span_of(charset->name), "UTF-16") && span_starts(octets, "\xFE\xFF"))
        return SPAN("UTF-16BE");
    return label;
}

/* Adds all of octets, or else nothing. */
static bool convert(iconv_t converter, struct buf *out, struct span octets)
{
    enum { MOST_GROWTH = 12 }; /* one octet of TSCII may be four Tamil letters */
    size_t start = out->len, left = octets.len, room = MOST_GROWTH * (octets.len + 1);
    char *copy = span_dup(octets), *from = copy, *to = buf_extend(out, room);
    bool converted = iconv(converter, &from, &left, &to, &room) == 0 &&
                     iconv(converter, NULL, NULL, &to, &room) == 0;
    iconv(converter, NULL, NULL, NULL, NULL);
    buf_truncate(out, converted ? out->len - room : start);
    free(copy);
    return converted;
}

static bool is_private_use(struct span character)
{
    int32_t code;
    return text_next(&character, &code) && code >= 0xE000 && code <= 0xF8FF;
}

struct converters {
    const char *name;
    iconv_t first, other;
    bool has_other;
};

static bool add_character(struct buf *out, struct span octets, const struct converters *converters)
{
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (span_is(octets, differences[i].octet) &&
            !strcmp(converters->name, differences[i].name)) {
            buf_add_text(out, differences[i].character);
            return true;
        }
    size_t start = out->len;
    bool added = convert(converters->first, out, octets);
    if (!converters->has_other || (added && !is_private_use(span_skip(buf_span(out), start))))
        return added;
    buf_truncate(out, start);
    return convert(converters->other, out, octets) || convert(converters->first, out, octets);
}

/* One at a time, since iconv would join a Hebrew or Vietnamese letter with its accent. */
static bool add_characters(struct buf *out, struct span octets, const struct converters *converters)
{
    for (size_t len; octets.len; octets = span_skip(octets, len)) {
        len = 1;
        if (!(octets.data[0] & 0x80))
            buf_add_char(out, octets.data[0]);
        else
            while (!add_character(out, span_head(octets, len), converters))
                if (++len > LONGEST_CHARACTER)
                    return false;
    }
    return true;
}

/* Nobody types U+0080 to U+009F.  From an old charset they show that its label is wrong. */
static bool has_high_control(struct span text)
{
    for (int32_t code; text_next(&text, &code);)
        if (code >= 0x80 && code <= 0x9F)
            return true;
    return false;
}

static bool open_converter(iconv_t *converter, const char *name)
{
    *converter = iconv_open("UTF-8", name);
    return (intptr_t)*converter != -1;
}

static bool add_converted(struct buf *out, struct span octets, const struct converters *converters,
                          bool whole)
{
    size_t start = out->len;
    if (!(whole ? convert(converters->first, out, octets)
                : add_characters(out, octets, converters)))
        return false;
    struct span text = span_skip(buf_span(out), start);
    bool unicode = span_compare_nocase(span_head(span_of(converters->name), 3), SPAN("UTF")) == 0;
    return text_is_utf8(text) && !span_has(text, '\0') && (unicode || !has_high_control(text));
}

bool charset_add_utf8(struct buf *out, struct span octets, struct span label, const char *what,
                      struct error *error)
{
    label = span_head(true_label(octets, span_trim(label)), LONGEST_LABEL);
    char *name = span_dup(label);
    const struct charset *listed = find(label);
    struct converters converters = {.name = listed ? listed->name : name};
    /* After "/" iconv takes options, such as to drop what it cannot read. */
    errno = EINVAL;
    bool opened =
        !strchr(converters.name, '/') && open_converter(&converters.first, converters.name);
    bool ready = opened;
    if (opened && listed && listed->other)
        ready = converters.has_other = open_converter(&converters.other, listed->other);
    bool added = ready && add_converted(out, octets, &converters, !listed || listed->whole);
    if (!ready && (listed || errno != EINVAL))
        error_system(error, EX_OSERR, "cannot convert from %s", name);
    else if (!added)
        error_set(error, EX_DATAERR,
                  "%s is not text in %s; save it as UTF-8, or name its true charset", what, name);
    if (opened)
        iconv_close(converters.first);
    if (converters.has_other)
        iconv_close(converters.other);
    free(name);
    return added;
}
