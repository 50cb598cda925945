#include "net/tls_server.h"

#include "net/tls.h"

#include <fcntl.h>
#include <limits.h>
#include <openssl/err.h>
#include <pthread.h>

struct tls_server {
    const char *certificate, *key;
    pthread_mutex_t lock; /* of context */
    SSL_CTX *context;     /* of the last files that were usable */
};

struct tls_stream {
    SSL *tls;
    bool is_over;
};

/* OpenSSL would otherwise ask on the terminal. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it is a pem_password_cb */
static int give_no_passphrase(char *out, int room, int writing, void *was_asked)
{
    (void)out, (void)room, (void)writing;
    *(bool *)was_asked = true;
    return -1;
}

static bool use_files(SSL_CTX *context, const struct tls_server *server, struct error *error)
{
    bool has_passphrase = false;
    SSL_CTX_set_default_passwd_cb(context, give_no_passphrase);
    SSL_CTX_set_default_passwd_cb_userdata(context, &has_passphrase);
    bool has_key = SSL_CTX_use_PrivateKey_file(context, server->key, SSL_FILETYPE_PEM);
    const char *reason = tls_take_reason();
    if (!has_key)
        return error_set(error, EX_CONFIG, "cannot load a PEM key from %s: %s", server->key,
                         has_passphrase ? "it has a passphrase; store it without one" : reason);
    if (!SSL_CTX_use_certificate_chain_file(context, server->certificate))
        return error_set(error, EX_CONFIG, "cannot load a PEM certificate from %s: %s",
                         server->certificate, tls_take_reason());
    bool fits = SSL_CTX_check_private_key(context);
    ERR_clear_error();
    return fits || error_set(error, EX_CONFIG, "the key in %s is not that of the certificate in %s",
                             server->key, server->certificate);
}

static SSL_CTX *load(const struct tls_server *server, struct error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context)
        error_set(error, EX_TEMPFAIL, "cannot set up TLS: %s", tls_take_reason());
    if (!context || !use_files(context, server, error)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL_CTX_set_default_passwd_cb_userdata(context, NULL);
    /* No session is resumed, since each connection has a context of its own. */
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    return context;
}

struct tls_server *tls_server_new(const char *certificate, const char *key, struct error *error)
{
    struct tls_server *server = mem_alloc(1, sizeof *server);
    *server = (struct tls_server){certificate, key, .lock = PTHREAD_MUTEX_INITIALIZER};
    server->context = load(server, error);
    if (server->context)
        return server;
    free(server);
    return NULL;
}

void tls_server_free(struct tls_server *server)
{
    if (server)
        SSL_CTX_free(server->context);
    free(server);
}

static SSL *start(struct tls_server *server, const struct log *log)
{
    struct error cause;
    pthread_mutex_lock(&server->lock);
    SSL_CTX *fresh = load(server, &cause);
    if (fresh) {
        SSL_CTX_free(server->context);
        server->context = fresh;
    }
    SSL *tls = SSL_new(server->context);
    pthread_mutex_unlock(&server->lock);
    if (!fresh)
        log_notice(log, "%s; going on with the earlier certificate", cause.text);
    return tls;
}

static bool never_block(int fd)
{
    return fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK) == 0;
}

struct tls_stream *tls_server_accept(struct tls_server *server, int in_fd, int out_fd,
                                     const struct log *log, struct error *error)
{
    if (!never_block(in_fd) || !never_block(out_fd)) {
        error_system(error, EX_IOERR, "cannot set up TLS");
        return NULL;
    }
    SSL *tls = start(server, log);
    if (!tls || !tls_configure(tls) || !SSL_set_rfd(tls, in_fd) || !SSL_set_wfd(tls, out_fd)) {
        error_set(error, EX_TEMPFAIL, "cannot set up TLS: %s", tls_take_reason());
        SSL_free(tls);
        return NULL;
    }
    SSL_set_accept_state(tls);
    struct tls_stream *stream = mem_alloc(1, sizeof *stream);
    stream->tls = tls;
    return stream;
}

static size_t moved(struct tls_stream *stream, int result, short *awaited, struct error *error)
{
    if (result > 0)
        return (size_t)result;
    int outcome = tls_outcome(stream->tls, result, error);
    if (outcome == TLS_CLOSED)
        error_set(error, EX_TEMPFAIL, "it has hung up");
    stream->is_over = outcome < 0;
    *awaited = (short)(outcome < 0 ? 0 : outcome);
    return 0;
}

static int at_most_int(size_t len)
{
    return len < INT_MAX ? (int)len : INT_MAX;
}

size_t tls_server_read(struct tls_stream *stream, void *octets, size_t room, short *awaited,
                       struct error *error)
{
    ERR_clear_error();
    return moved(stream, SSL_read(stream->tls, octets, at_most_int(room)), awaited, error);
}

size_t tls_server_write(struct tls_stream *stream, struct span octets, short *awaited,
                        struct error *error)
{
    ERR_clear_error();
    return moved(stream, SSL_write(stream->tls, octets.data, at_most_int(octets.len)), awaited,
                 error);
}

void tls_server_close(struct tls_stream *stream)
{
    if (!stream)
        return;
    if (!stream->is_over && SSL_is_init_finished(stream->tls))
        SSL_shutdown(stream->tls);
    ERR_clear_error();
    SSL_free(stream->tls);
    free(stream);
}
