#include "article/certificate.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/encoding.h"

#include <stdio.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

enum { LOCAL_MAX = 32, REGISTERED_MIN = 3, REGISTERED_MAX = 32, LABEL_MAX = 63, DOMAIN_MAX = 253 };

static const struct {
    const char *name, *purpose;
    int64_t longest_days;
} kinds[] = {
    [CERTIFICATE_DOMAIN] = {"domain", "UNSEENET-NAME-CERT-1", 35},
    [CERTIFICATE_SUB] = {"sub", "UNSEENET-SUBNAME-CERT-1", 1826},
    [CERTIFICATE_REGISTERED] = {"registered", "UNSEENET-NAME-CERT-1", 365},
};

const char *certificate_kind_name(enum certificate_kind kind)
{
    return kinds[kind].name;
}

static bool is_label(struct span text, size_t max)
{
    return text.len && text.len <= max && span_only(text, LETTERS "0123456789-") &&
           !span_starts(text, "-") && !span_ends(text, "-");
}

static bool is_word(struct span text, size_t max)
{
    return is_label(text, max) && !memmem(text.data, text.len, "--", 2);
}

static bool is_domain_or_registered(struct span name)
{
    if (!span_has(name, '.'))
        return is_word(name, REGISTERED_MAX) && name.len >= REGISTERED_MIN &&
               span_only(span_head(name, 1), LETTERS);
    for (struct span rest = name, label; span_next_field(&rest, '.', &label);)
        if (!is_label(label, LABEL_MAX))
            return false;
    return name.len <= DOMAIN_MAX;
}

struct span certificate_parent(struct span name)
{
    struct span local;
    span_next_field(&name, '@', &local);
    return name;
}

bool certificate_name_is_valid(struct span name)
{
    if (!span_has(name, '@'))
        return is_domain_or_registered(name);
    struct span parent = certificate_parent(name);
    return is_word(span_head(name, name.len - parent.len - 1), LOCAL_MAX) &&
           is_domain_or_registered(parent);
}

static bool read_name(const json_t *object, struct certificate *certificate)
{
    struct span name = json_member_span(object, "name"), kind = json_member_span(object, "kind");
    if (!certificate_name_is_valid(name))
        return false;
    SPAN_COPY(certificate->name, name);
    if (span_is(kind, kinds[CERTIFICATE_SUB].name)) {
        certificate->kind = CERTIFICATE_SUB;
        return span_has(name, '@') &&
               span_equal(certificate_parent(name), json_member_span(object, "parent"));
    }
    certificate->kind = span_has(name, '.') ? CERTIFICATE_DOMAIN : CERTIFICATE_REGISTERED;
    return span_is(kind, kinds[certificate->kind].name) &&
           (certificate->kind == CERTIFICATE_DOMAIN || !span_has(name, '@'));
}

static bool read_claim(const json_t *object, struct certificate *certificate)
{
    struct span claim = json_member_span(object, "claim");
    struct span claimed = json_member_span(object, "claimed");
    int64_t time;
    if (certificate->kind == CERTIFICATE_SUB || (!claim.data && !claimed.data))
        return true;
    if (!claim.data || !clock_parse_iso(claimed, &time))
        return false;
    snprintf(certificate->claim, sizeof certificate->claim, "%.14s %.*s",
             clock_format_compact(time).text, SPAN_ARG(claim));
    return true;
}

static bool read_fields(const json_t *object, struct certificate *certificate)
{
    certificate->serial = json_integer_value(json_object_get(object, "serial"));
    return json_is_within(json_object_get(object, "v"), 1, 1) && certificate->serial >= 1 &&
           read_name(object, certificate) && read_claim(object, certificate) &&
           key_parse(json_member_span(object, "key"), &certificate->holder) &&
           key_parse(json_member_span(object, "registrar"), &certificate->issuer) &&
           clock_parse_iso(json_member_span(object, "issued"), &certificate->issued) &&
           clock_parse_iso(json_member_span(object, "expires"), &certificate->expires) &&
           certificate->expires - certificate->issued <=
               kinds[certificate->kind].longest_days * DAY;
}

bool certificate_parse(struct span json, struct certificate *certificate)
{
    json = span_trim(json);
    if (json.len > CERTIFICATE_OCTETS || span_has(json, '\0'))
        return false;
    *certificate = (struct certificate){0};
    SPAN_COPY(certificate->json, json);
    char *body = mem_printf("%s\r\n", certificate->json);
    json_t *object = json_load_canonical(span_of(body));
    bool valid =
        object && read_fields(object, certificate) &&
        json_take_signature(object, "sig", kinds[certificate->kind].purpose, &certificate->issuer);
    json_decref(object);
    free(body);
    return valid;
}

bool certificate_from_header(struct span value, struct certificate *certificate)
{
    uint8_t json[CERTIFICATE_OCTETS];
    size_t len;
    return value.len && encoding_from_base64(value, json, sizeof json, &len) &&
           certificate_parse(span_make(json, len), certificate);
}

void certificate_add_name(struct buf *out, const struct certificate *certificate)
{
    buf_printf(out, "%s%s", strchr(certificate->name, '@') ? "" : "@", certificate->name);
}
