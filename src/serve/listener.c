#include "serve/listener.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/lock.h"
#include "serve/dispatch.h"
#include "serve/login.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEEDS_PASSWORD "it is not loopback, and reader_password_file is not set"

enum { ACCEPT_PAUSE_MILLISECONDS = 100 };

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_storage room;
};

/* Whether other machines can reach it. */
static bool is_exposed(const union socket_address *local)
{
    if (local->any.sa_family == AF_INET)
        return ntohl(local->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
    const struct in6_addr *address = &local->v6.sin6_addr;
    return local->any.sa_family == AF_INET6 && !IN6_IS_ADDR_LOOPBACK(address) &&
           !(IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET);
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

static void turn_away(const struct service *service, int fd)
{
    log_notice(service->log, "turned a reader away: at most %d are served at once", LIMIT_READERS);
    dprintf(fd, "400 at most %d readers are served at once; try again later\r\n", LIMIT_READERS);
}

bool listener_serve_standard(struct service *service, struct error *error)
{
    union socket_address local = {0};
    keep_messages_from_reader();
    bool is_socket = getsockname(STDIN_FILENO, &local.any, &(socklen_t){sizeof local}) == 0;
    /* Anyone may be asking, so the details go to the log alone. */
    if (!login_load(service, error)) {
        if (is_socket)
            file_write_fd(STDOUT_FILENO,
                          SPAN("400 cannot read reader_password_file; the log says why\r\n"));
        return false;
    }
    if (!service->has_password && is_socket && is_exposed(&local)) {
        file_write_fd(STDOUT_FILENO,
                      SPAN("502 this address is not served: " NEEDS_PASSWORD "\r\n"));
        return error_set(error, EX_CONFIG, "cannot serve the socket given: " NEEDS_PASSWORD);
    }
    /* Past its own limit, systemd would close the connection without a word. */
    if (is_socket && local.any.sa_family != AF_UNIX &&
        lock_take_place(service->config->state_dir, "readers", LIMIT_READERS) == LOCK_PLACES_FULL) {
        turn_away(service, STDOUT_FILENO);
        return true;
    }
    send_promptly(STDOUT_FILENO);
    dispatch_converse(service, STDIN_FILENO, STDOUT_FILENO);
    return true;
}

static int listen_at(const struct service *service, const struct addrinfo *place,
                     struct error *error)
{
    union socket_address local = {0};
    memcpy(&local, place->ai_addr, place->ai_addrlen);
    if (!service->has_password && is_exposed(&local)) {
        error_set(error, EX_CONFIG, NEEDS_PASSWORD);
        return -1;
    }
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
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

struct reader_visit {
    const struct service *service;
    atomic_int *readers;
    int fd;
};

static void *serve_visit(void *context)
{
    struct reader_visit *visit = context;
    dispatch_converse(visit->service, visit->fd, visit->fd);
    --*visit->readers;
    close(visit->fd);
    free(visit);
    return NULL;
}

static void admit(const struct service *service, atomic_int *readers, int fd)
{
    struct reader_visit *visit = mem_alloc(1, sizeof *visit);
    *visit = (struct reader_visit){service, readers, fd};
    pthread_t thread;
    send_promptly(fd);
    if (++*readers <= LIMIT_READERS && pthread_create(&thread, NULL, serve_visit, visit) == 0) {
        pthread_detach(thread);
        return;
    }
    --*readers;
    turn_away(service, fd);
    close(fd);
    free(visit);
}

bool listener_serve(struct service *service, const char *address, struct error *error)
{
    struct endpoint at;
    if (!login_load(service, error))
        return false;
    if (!address_parse_endpoint(span_of(address), 0, &at, error)) {
        error->status = EX_USAGE;
        return error_wrap(error, "--listen takes HOST:PORT, such as 127.0.0.1:1119");
    }
    int listener = open_socket(service, &at, error);
    if (listener < 0)
        return error_wrap(error, "cannot listen on %s", address);
    log_notice(service->log, "listening on %s", address_format_endpoint(&at).text);
    for (atomic_int readers = 0;;) {
        int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (fd >= 0)
            admit(service, &readers, fd);
        else /* a reader that left at once, or a shortage that will pass */
            clock_sleep(ACCEPT_PAUSE_MILLISECONDS);
    }
}
