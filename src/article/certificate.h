/* Name certificates (UN-RFC 0019): an issuer's word that a name belongs to a key. */
#ifndef UNSEEN_ARTICLE_CERTIFICATE_H
#define UNSEEN_ARTICLE_CERTIFICATE_H

#include "crypto/key.h"

#define CERTIFICATE_HEADER "Name-Certificate"

/* A local part, "@" and a domain; and far more JSON than such a name's certificate takes. */
enum { CERTIFICATE_NAME_MAX = 32 + 1 + 253, CERTIFICATE_OCTETS = 2048 };

/* In the order in which a key's names are preferred.  The spool stores these numbers. */
enum certificate_kind {
    CERTIFICATE_DOMAIN,     /* example.org or bo@example.org, from a registrar */
    CERTIFICATE_SUB,        /* bo@bodil, from the holder of the part after "@" */
    CERTIFICATE_REGISTERED, /* bodil, from a registrar */
};

struct certificate {
    int64_t issued, expires, serial;
    enum certificate_kind kind;
    struct key holder, issuer;
    char name[CERTIFICATE_NAME_MAX + 1];
    char claim[96]; /* when and by which message it was claimed, as text that sorts; or "" */
    char json[CERTIFICATE_OCTETS + 1]; /* all of it, without a line ending */
};

/* Whether it is a name of any kind, without a leading "@". */
bool certificate_name_is_valid(struct span name);

/* Reads the JSON, and checks its form and the issuer's signature.  Whether that issuer may give the
 * name is for people/names.h. */
MUST_CHECK bool certificate_parse(struct span json, struct certificate *certificate);

/* The same for the value of CERTIFICATE_HEADER. */
MUST_CHECK bool certificate_from_header(struct span value, struct certificate *certificate);

/* The part of a name after "@"; empty if it has none. */
struct span certificate_parent(struct span name);

/* Adds the name as people write it: "@bodil", but "bo@bodil". */
void certificate_add_name(struct buf *out, const struct certificate *certificate);

const char *certificate_kind_name(enum certificate_kind kind);

#endif
