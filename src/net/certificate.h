/* The certificate by which newsreaders know the leaf. */
#ifndef UNSEEN_NET_CERTIFICATE_H
#define UNSEEN_NET_CERTIFICATE_H

#include "base/buf.h"
#include "base/error.h"
#include "crypto/hash.h"
#include "nntp/address.h"

/* Writes a new key, and a certificate for these hosts that is signed by it, as two PEM files.  The
 * ports are ignored. */
MUST_CHECK bool certificate_make(const char *certificate_path, const char *key_path,
                                 const struct endpoint *hosts, size_t count, struct error *error);

struct certificate {
    struct hash fingerprint;
    int64_t expires;
    struct buf pem; /* of it alone, without any key or chain that its file holds */
};

/* Reads the first certificate of a PEM file.  Fails with EX_CONFIG.  Free pem either way. */
MUST_CHECK bool certificate_read(const char *path, struct certificate *certificate,
                                 struct error *error);

#endif
