#include "net/certificate.h"

#include "base/clock.h"
#include "base/file.h"
#include "net/tls.h"

#include <arpa/inet.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <time.h>

/* Readers trust this very certificate, so an early end would only make work. */
enum { VALID_DAYS = 3650, SERIAL_BITS = 127 };

/* P-256 is the one curve that every reader takes. */
static EVP_PKEY *make_key(void)
{
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_id(EVP_PKEY_EC, NULL);
    if (context && EVP_PKEY_keygen_init(context) > 0 &&
        EVP_PKEY_CTX_set_ec_paramgen_curve_nid(context, NID_X9_62_prime256v1) > 0)
        EVP_PKEY_keygen(context, &key);
    EVP_PKEY_CTX_free(context);
    return key;
}

static bool extend(X509 *certificate, int kind, const char *value)
{
    X509V3_CTX context;
    X509V3_set_ctx(&context, certificate, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, kind, value);
    bool added = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return added;
}

static bool name_hosts(X509 *certificate, const struct endpoint *hosts, size_t count)
{
    struct buf names = {0};
    for (size_t i = 0; i < count; i++) {
        const char *host = hosts[i].host;
        bool is_address = strchr(host, ':') || inet_pton(AF_INET, host, &(struct in_addr){0}) == 1;
        buf_printf(&names, "%s%s:%s", i ? "," : "", is_address ? "IP" : "DNS", host);
    }
    bool named = extend(certificate, NID_subject_alt_name, buf_text(&names));
    buf_free(&names);
    return named;
}

/* Thunderbird refuses a second certificate with the issuer and number of one that it knows. */
static bool give_number(X509 *certificate)
{
    BIGNUM *number = BN_new();
    bool given = number && BN_rand(number, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
                 BN_to_ASN1_INTEGER(number, X509_get_serialNumber(certificate));
    BN_free(number);
    return given;
}

/* It is no authority, so that a reader which trusts it trusts its key for no other host.  It is
 * valid since yesterday, for readers whose clocks are behind. */
static bool fill(X509 *certificate, EVP_PKEY *key, const struct endpoint *hosts, size_t count)
{
    X509_NAME *name = X509_get_subject_name(certificate);
    struct span label = span_make(hosts[0].host, strnlen(hosts[0].host, ub_common_name));
    return X509_set_version(certificate, 2) && give_number(certificate) &&
           X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), VALID_DAYS, 0, NULL) &&
           X509_NAME_add_entry_by_NID(name, NID_commonName, MBSTRING_ASC,
                                      (const unsigned char *)label.data, (int)label.len, -1, 0) &&
           X509_set_issuer_name(certificate, name) && X509_set_pubkey(certificate, key) &&
           extend(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
           extend(certificate, NID_ext_key_usage, "serverAuth") &&
           extend(certificate, NID_subject_key_identifier, "hash") &&
           name_hosts(certificate, hosts, count) && X509_sign(certificate, key, EVP_sha256());
}

static struct span contents(BIO *memory)
{
    char *data;
    long len = BIO_get_mem_data(memory, &data);
    return span_make(data, (size_t)len);
}

bool certificate_make(const char *certificate_path, const char *key_path,
                      const struct endpoint *hosts, size_t count, struct error *error)
{
    EVP_PKEY *key = make_key();
    X509 *certificate = X509_new();
    BIO *secret = BIO_new(BIO_s_secmem()), *public = BIO_new(BIO_s_mem());
    bool made = key && certificate && secret && public && fill(certificate, key, hosts, count) &&
                PEM_write_bio_PrivateKey(secret, key, NULL, NULL, 0, NULL, NULL) &&
                PEM_write_bio_X509(public, certificate);
    if (!made)
        error_set(error, EX_TEMPFAIL, "cannot make a certificate: %s", tls_take_reason());
    made = made && file_replace(key_path, contents(secret), error) &&
           file_replace(certificate_path, contents(public), error);
    BIO_free(public);
    BIO_free(secret);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return made;
}

bool certificate_read(const char *path, struct certificate *certificate, struct error *error)
{
    *certificate = (struct certificate){0};
    BIO *file = BIO_new_file(path, "r"), *pem = BIO_new(BIO_s_mem());
    X509 *found = file ? PEM_read_bio_X509(file, NULL, NULL, NULL) : NULL;
    struct tm end;
    bool read =
        found && pem && PEM_write_bio_X509(pem, found) &&
        X509_digest(found, EVP_sha256(), certificate->fingerprint.octets, NULL) &&
        ASN1_TIME_to_tm(X509_get0_notAfter(found), &end) &&
        clock_from_fields((struct clock_fields){end.tm_year + 1900, end.tm_mon + 1, end.tm_mday,
                                                end.tm_hour, end.tm_min, end.tm_sec},
                          &certificate->expires);
    if (read)
        buf_add(&certificate->pem, contents(pem));
    else
        error_set(error, EX_CONFIG, "cannot load a PEM certificate from %s: %s", path,
                  tls_take_reason());
    X509_free(found);
    BIO_free(pem);
    BIO_free(file);
    return read;
}
