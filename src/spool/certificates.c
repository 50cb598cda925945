#include "spool/certificates.h"

#include "base/clock.h"
#include "base/pack.h"
#include "spool/table.h"

#include <stdio.h>

/* The first octet of a key says what the row is:
 *
 *     BY_NAME    name, issuer, holder, serial, expiry    kind, issue, claim, JSON
 *     BY_HOLDER  fingerprint, name, expiry               when the holder last sent it
 *     LIST       issuer, revocation_list                 the date of its newest revocation list
 *     REVOKED    the same, name, serial                  nothing
 *
 * The issuer comes right after the name, so that certificates from untrusted keys are never read.
 */
enum row { BY_NAME = 'n', BY_HOLDER = 'h', LIST = 'l', REVOKED = 'r' };

static struct buf *start_key(struct spool *spool, enum row row)
{
    struct buf *key = table_key(spool);
    buf_add_char(key, (char)row);
    return key;
}

static struct buf *name_key(struct spool *spool, struct span name, const struct key *issuer)
{
    struct buf *key = start_key(spool, BY_NAME);
    pack_text(key, name);
    pack_octets(key, issuer, KEY_SIZE);
    return key;
}

static struct buf *holder_key(struct spool *spool, const struct fingerprint *holder)
{
    struct buf *key = start_key(spool, BY_HOLDER);
    buf_add_text(key, holder->text);
    return key;
}

static struct buf *list_key(struct spool *spool, enum row row, const struct key *issuer,
                            enum revocation_list list)
{
    struct buf *key = start_key(spool, row);
    pack_octets(key, issuer, KEY_SIZE);
    pack_number(key, list, 1);
    return key;
}

void certificates_add(struct spool *spool, const struct certificate *certificate, int64_t sent)
{
    int64_t until = certificate->expires + CERTIFICATES_GRACE_DAYS * DAY;
    struct buf *key = name_key(spool, span_of(certificate->name), &certificate->issuer);
    pack_octets(key, &certificate->holder, KEY_SIZE);
    pack_number(key, (uint64_t)certificate->serial, 8);
    pack_time(key, certificate->expires);
    struct buf *value = table_value(spool);
    pack_number(value, certificate->kind, 1);
    pack_time(value, certificate->issued);
    pack_text(value, span_of(certificate->claim));
    pack_text(value, span_of(certificate->json));
    table_put_until(spool, TABLE_CERTIFICATES, buf_span(key), buf_span(value), until);

    struct fingerprint holder = key_fingerprint(&certificate->holder);
    struct span earlier;
    key = holder_key(spool, &holder);
    pack_text(key, span_of(certificate->name));
    pack_time(key, certificate->expires);
    if (table_get(spool, TABLE_CERTIFICATES, buf_span(key), &earlier) &&
        unpack_time(&earlier) >= sent)
        return;
    value = table_value(spool);
    pack_time(value, sent);
    table_put_until(spool, TABLE_CERTIFICATES, buf_span(key), buf_span(value), until);
}

bool certificates_any(struct spool *spool)
{
    return table_has_prefix(spool, TABLE_CERTIFICATES, buf_span(start_key(spool, BY_HOLDER)));
}

void certificates_walk_name(struct spool *spool, struct span name, const struct key *issuer,
                            void (*visit)(void *context, const struct certificate *certificate),
                            void *context)
{
    struct certificate found = {.issuer = *issuer};
    SPAN_COPY(found.name, name);
    struct scan scan =
        table_scan(spool, TABLE_CERTIFICATES, buf_span(name_key(spool, name, issuer)));
    while (table_next(&scan)) {
        unpack_octets(&scan.key, &found.holder, KEY_SIZE);
        found.serial = (int64_t)unpack_number(&scan.key, 8);
        found.expires = unpack_time(&scan.key);
        found.kind = (enum certificate_kind)unpack_number(&scan.value, 1);
        found.issued = unpack_time(&scan.value);
        SPAN_COPY(found.claim, unpack_text(&scan.value));
        SPAN_COPY(found.json, unpack_text(&scan.value));
        visit(context, &found);
    }
}

void certificates_walk_holder(struct spool *spool, const struct fingerprint *holder,
                              void (*visit)(void *context, struct span name, int64_t sent),
                              void *context)
{
    struct scan scan = table_scan(spool, TABLE_CERTIFICATES, buf_span(holder_key(spool, holder)));
    while (table_next(&scan))
        visit(context, unpack_text(&scan.key), unpack_time(&scan.value));
}

bool certificates_start_revoking(struct spool *spool, const struct key *issuer,
                                 enum revocation_list list, int64_t date)
{
    struct span held, key = buf_span(list_key(spool, LIST, issuer, list));
    if (table_get(spool, TABLE_CERTIFICATES, key, &held) && unpack_time(&held) > date)
        return false;
    struct buf *value = table_value(spool);
    pack_time(value, date);
    table_put(spool, TABLE_CERTIFICATES, key, buf_span(value));
    struct scan scan =
        table_scan(spool, TABLE_CERTIFICATES, buf_span(list_key(spool, REVOKED, issuer, list)));
    while (table_next(&scan))
        table_delete_current(&scan);
    return true;
}

static struct span revoked_key(struct spool *spool, const struct key *issuer,
                               enum revocation_list list, struct span name, int64_t serial)
{
    struct buf *key = list_key(spool, REVOKED, issuer, list);
    pack_text(key, name);
    pack_number(key, (uint64_t)serial, 8);
    return buf_span(key);
}

void certificates_revoke(struct spool *spool, const struct key *issuer, enum revocation_list list,
                         struct span name, int64_t serial)
{
    table_put(spool, TABLE_CERTIFICATES, revoked_key(spool, issuer, list, name, serial), SPAN(""));
}

bool certificates_is_revoked_by(struct spool *spool, const struct key *issuer,
                                enum revocation_list list, const struct certificate *certificate)
{
    return table_has(
        spool, TABLE_CERTIFICATES,
        revoked_key(spool, issuer, list, span_of(certificate->name), certificate->serial));
}
