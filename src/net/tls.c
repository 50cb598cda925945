#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <string.h>

/* The oldest entry in OpenSSL's queue is the nearest to the cause. */
const char *tls_take_reason(void)
{
    unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_GET_LIB(code) == ERR_LIB_SYS)
        return strerror(ERR_GET_REASON(code));
    const char *reason = ERR_reason_error_string(code);
    return reason ? reason : "unknown error";
}

static bool load_authorities(SSL_CTX *context, const char *ca_file, struct error *error)
{
    if (ca_file ? SSL_CTX_load_verify_locations(context, ca_file, NULL)
                : SSL_CTX_set_default_verify_paths(context))
        return true;
    return error_set(error, EX_CONFIG, "cannot load the certificates in %s: %s",
                     ca_file ? ca_file : "the system's store", tls_take_reason());
}

static bool expect_host(SSL *tls, const char *host)
{
    SSL_set_verify(tls, SSL_VERIFY_PEER, NULL);
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host))
        return true;
    SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host);
}

bool tls_configure(SSL *tls)
{
    /* The queue may grow and move between tries.  Records without data return to us, so that a
     * stream of them meets the deadline. */
    SSL_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_clear_mode(tls, SSL_MODE_AUTO_RETRY);
    SSL_set_options(tls, SSL_OP_NO_RENEGOTIATION);
#ifdef SSL_OP_IGNORE_UNEXPECTED_EOF
    /* NNTP marks its own ends, so nothing can be cut short unnoticed. */
    SSL_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
#endif
    return SSL_get_min_proto_version(tls) > TLS1_2_VERSION ||
           SSL_set_min_proto_version(tls, TLS1_2_VERSION);
}

SSL *tls_new(int fd, const char *host, const char *ca_file, struct error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (context && !load_authorities(context, ca_file, error)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL *tls = context ? SSL_new(context) : NULL;
    SSL_CTX_free(context);
    if (!tls || !tls_configure(tls) || !expect_host(tls, host) || !SSL_set_fd(tls, fd)) {
        error_set(error, EX_TEMPFAIL, "cannot set up TLS: %s", tls_take_reason());
        SSL_free(tls);
        return NULL;
    }
    ERR_clear_error();
    return tls;
}

int tls_outcome(const SSL *tls, int result, struct error *error)
{
    int kind = SSL_get_error(tls, result);
    if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE)
        return kind == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    const char *reason = tls_take_reason();
    if (kind != SSL_ERROR_SSL)
        return TLS_CLOSED;
    long verdict = SSL_get_verify_result(tls);
    if (verdict == X509_V_OK)
        error_set(error, EX_TEMPFAIL, "TLS failed: %s", reason);
    else if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH)
        error_set(error, EX_TEMPFAIL, "its certificate is for another name");
    else
        error_set(error, EX_TEMPFAIL,
                  "its certificate is not trusted (%s); if it has an authority of its own, name "
                  "that in ca_file",
                  X509_verify_cert_error_string(verdict));
    return TLS_FAILED;
}
