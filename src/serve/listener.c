#include "serve/listener.h"

#include "base/clock.h"
#include "base/file.h"
#include "serve/dispatch.h"
#include "serve/login.h"
#include "spool/name_form.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEEDS_PASSWORD "it is not loopback; give --tls, or set reader_password_file"

enum { ACCEPT_PAUSE_MILLISECONDS = 100, THREAD_STACK_OCTETS = 1 << 20 };

/* The option comes first, then the setting, and then what the leaf has always done. */
static bool choose_names(struct style *style, const struct config *config, struct error *error)
{
    style->dotted_names |= config->dotted_names;
    return style->dotted_names || config->sets_group_names ||
           name_form_load(config->state_dir, &style->dotted_names, error);
}

static bool load_certificate(struct service *service, struct error *error)
{
    const struct config *config = service->config;
    if (!service->wants_tls)
        return true;
    if (!config_require_certificate(config, error))
        return false;
    service->tls = tls_server_new(config->tls_certificate, config->tls_key, error);
    return service->tls;
}

static bool may_serve(const struct service *service, int fd)
{
    return service->tls || service->has_password || !visitor_may_be_remote(fd);
}

/* We gather replies ourselves.  This fails harmlessly on what is no TCP socket. */
static void send_promptly(int fd)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

/* inetd gives us the reader as standard error too, where messages would pass for replies. */
static void keep_messages_from_reader(void)
{
    struct stat out, messages;
    if (fstat(STDOUT_FILENO, &out) != 0 || fstat(STDERR_FILENO, &messages) != 0 ||
        !S_ISSOCK(out.st_mode) || out.st_dev != messages.st_dev || out.st_ino != messages.st_ino)
        return;
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
}

/* client->place is set. */
static void attend(struct client *client)
{
    const struct service *service = client->service;
    send_promptly(client->out_fd);
    if (service->tls)
        client->visitor.is_stranger = true;
    else
        visitor_identify(&client->visitor, client->in_fd, service->config, service->log);
    dispatch_converse(client);
}

static void *attend_and_close(void *context)
{
    struct client *client = context;
    attend(client);
    places_leave(&client->place);
    close(client->in_fd);
    free(client);
    return NULL;
}

static void start_thread(const struct service *service, struct places *places, int fd)
{
    struct client *client = mem_alloc(1, sizeof *client);
    *client =
        (struct client){service, fd, fd, .place = {places, .fd = fd, .source = visitor_source(fd)}};
    places_enter(&client->place);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_OCTETS);
    int cause = pthread_create(&thread, &attributes, attend_and_close, client);
    pthread_attr_destroy(&attributes);
    if (cause) {
        log_error(service->log, "cannot serve a reader: %s", strerror(cause));
        places_leave(&client->place);
        close(fd);
        free(client);
    }
}

_Noreturn static void accept_readers(const struct service *service, int listener)
{
    for (struct places *places = places_new();;) {
        /* An inherited socket may be non-blocking. */
        poll(&(struct pollfd){listener, POLLIN, 0}, 1, -1);
        int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (fd >= 0)
            start_thread(service, places, fd);
        else /* a reader that left at once, or a shortage that will pass */
            clock_sleep(ACCEPT_PAUSE_MILLISECONDS);
    }
}

static int socket_option(int fd, int name)
{
    int value = 0;
    getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
    return value;
}

/* Anyone may be asking, so the details go to the log alone.  Returns false. */
static bool refuse(bool is_told, const char *reply)
{
    if (is_told)
        file_write_fd(STDOUT_FILENO, span_of(reply));
    return false;
}

bool listener_serve_standard(struct service *service, struct error *error)
{
    keep_messages_from_reader();
    int domain = socket_option(STDIN_FILENO, SO_DOMAIN);
    bool is_listener = socket_option(STDIN_FILENO, SO_ACCEPTCONN);
    bool is_told = domain && !is_listener && !service->wants_tls;
    if (!load_certificate(service, error) || !login_load(service, error))
        return refuse(is_told, "400 cannot read reader_password_file; the log says why\r\n");
    if (!choose_names(&service->style, service->config, error))
        return refuse(is_told, "400 cannot tell how groups are named; the log says why\r\n");
    if (!may_serve(service, STDIN_FILENO)) {
        error_set(error, EX_CONFIG, "cannot serve the socket given: " NEEDS_PASSWORD);
        return refuse(is_told, "502 this address is not served: " NEEDS_PASSWORD "\r\n");
    }
    if (is_listener)
        accept_readers(service, STDIN_FILENO);
    /* Past its own limit, systemd would close the connection without a word. */
    const char *counted_in = domain && domain != AF_UNIX ? service->config->state_dir : NULL;
    attend(&(struct client){
        service, STDIN_FILENO, STDOUT_FILENO,
        .place = {.state_dir = counted_in, .source = visitor_source(STDIN_FILENO)}});
    return true;
}

static int listen_at(const struct service *service, const struct addrinfo *place,
                     struct error *error)
{
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_bound = fd >= 0 &&
                    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                    bind(fd, place->ai_addr, place->ai_addrlen) == 0;
    if (is_bound && !may_serve(service, fd))
        error_set(error, EX_CONFIG, NEEDS_PASSWORD);
    else if (is_bound && listen(fd, SOMAXCONN) == 0)
        return fd;
    else
        error_set(error, errno == EADDRINUSE ? EX_TEMPFAIL : EX_CONFIG, "%s", strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

/* Of a name with both sorts of address, the IPv4 one is taken: all readers try that. */
static int open_socket(const struct service *service, const struct endpoint *at,
                       struct error *error)
{
    char port[8];
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    snprintf(port, sizeof port, "%u", (unsigned)at->port);
    int cause = address_is_onion(at) ? EAI_NONAME : getaddrinfo(at->host, port, &hints, &found);
    if (cause) {
        error_set(error, EX_CONFIG, "%s", gai_strerror(cause));
        return -1;
    }
    const struct addrinfo *place = found;
    while (place->ai_family != AF_INET && place->ai_next)
        place = place->ai_next;
    int fd = listen_at(service, place, error);
    freeaddrinfo(found);
    return fd;
}

bool listener_serve(struct service *service, const char *address, struct error *error)
{
    struct endpoint at;
    if (!load_certificate(service, error) || !login_load(service, error) ||
        !choose_names(&service->style, service->config, error))
        return false;
    if (!address_parse_endpoint(span_of(address), 0, &at, error)) {
        error->status = EX_USAGE;
        return error_wrap(error, "--listen takes HOST:PORT, such as 127.0.0.1:1119");
    }
    int listener = open_socket(service, &at, error);
    if (listener < 0)
        return error_wrap(error, "cannot listen on %s", address);
    log_notice(service->log, "listening on %s", address_format_endpoint(&at).text);
    accept_readers(service, listener);
}
