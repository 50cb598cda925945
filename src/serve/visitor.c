#include "serve/visitor.h"

#include "crypto/hash.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ACCOUNT_ROOM = 16384, IPV6_NETWORK_OCTETS = 8 };

/* One end of a connection.  An IPv4 address is given as such, also where the socket maps it. */
struct end {
    int family;     /* AF_UNSPEC for what is no socket */
    bool is_named;  /* of AF_UNIX: not made by socketpair */
    in_port_t port; /* in network order */
    union {
        struct in_addr v4;
        struct in6_addr v6;
    } address;
};

static struct end end_of(int fd, bool is_ours)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_storage room;
    } name = {.room = {0}};
    socklen_t len = sizeof name;
    struct end end = {.address.v6 = IN6ADDR_ANY_INIT};
    if ((is_ours ? getsockname(fd, &name.any, &len) : getpeername(fd, &name.any, &len)) != 0)
        return end;
    end.family = name.any.sa_family;
    end.is_named = len > sizeof(sa_family_t);
    if (end.family == AF_INET) {
        end.port = name.v4.sin_port;
        end.address.v4 = name.v4.sin_addr;
    } else if (end.family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&name.v6.sin6_addr)) {
        end.family = AF_INET;
        end.port = name.v6.sin6_port;
        memcpy(&end.address.v4, &name.v6.sin6_addr.s6_addr[12], sizeof end.address.v4);
    } else if (end.family == AF_INET6) {
        end.port = name.v6.sin6_port;
        end.address.v6 = name.v6.sin6_addr;
    }
    return end;
}

static bool is_tcp(const struct end *end)
{
    return end->family == AF_INET || end->family == AF_INET6;
}

bool visitor_may_be_remote(int fd)
{
    struct end ours = end_of(fd, true);
    if (ours.family == AF_INET)
        return ntohl(ours.address.v4.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
    return ours.family == AF_INET6 && !IN6_IS_ADDR_LOOPBACK(&ours.address.v6);
}

/* One IPv6 host has a whole network of addresses to choose from. */
uint16_t visitor_source(int fd)
{
    struct end theirs = end_of(fd, false);
    struct hash hash = hash_of(span_make(&theirs.address, IPV6_NETWORK_OCTETS));
    return (uint16_t)(is_tcp(&theirs) ? hash.octets[0] << 8 | hash.octets[1] | 1 : 0);
}

/* Asks the kernel for the socket whose own end is `theirs`; see sock_diag(7).  False with errno
 * set, to ENOENT if no process on this machine has it. */
static bool find_tcp_owner(const struct end *ours, const struct end *theirs, uid_t *owner)
{
    struct {
        struct nlmsghdr head;
        struct inet_diag_req_v2 body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
                 {(uint8_t)theirs->family, IPPROTO_TCP, .idiag_states = UINT32_MAX,
                  .id = {theirs->port, ours->port,
                         .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    struct {
        struct nlmsghdr head;
        union {
            struct inet_diag_msg found;
            struct nlmsgerr failure;
        };
    } reply = {0};
    memcpy(request.body.id.idiag_src, &theirs->address, sizeof theirs->address);
    memcpy(request.body.id.idiag_dst, &ours->address, sizeof ours->address);
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    bool answered = send(kernel, &request, sizeof request, 0) > 0 &&
                    recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) > 0;
    int cause = !answered ? errno : reply.head.nlmsg_type == NLMSG_ERROR ? -reply.failure.error : 0;
    close(kernel);
    /* For want of the connection, the kernel gives a listener on that port.  A socket that has been
     * closed has no inode, and passes for root's. */
    if (!cause && (reply.head.nlmsg_type != SOCK_DIAG_BY_FAMILY ||
                   reply.found.idiag_state == TCP_LISTEN || !reply.found.idiag_inode))
        cause = ENOENT;
    *owner = reply.found.idiag_uid;
    errno = cause;
    return !cause;
}

static bool find_owner(int fd, const struct end *ours, uid_t *owner)
{
    if (ours->family == AF_UNIX) {
        struct ucred peer = {0};
        bool told = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0;
        *owner = peer.uid;
        return told;
    }
    struct end theirs = end_of(fd, false);
    errno = ENOENT;
    return is_tcp(&theirs) && find_tcp_owner(ours, &theirs, owner);
}

/* A word of "readers" is an account's name or its number. */
static bool find_account(struct span word, uid_t *account)
{
    char *name = span_dup(word), room[ACCOUNT_ROOM];
    struct passwd entry, *found = NULL;
    uint64_t number = 0;
    getpwnam_r(name, &entry, room, sizeof room, &found);
    free(name);
    bool known = found || span_to_number(word, UINT32_MAX, &number);
    *account = found ? found->pw_uid : (uid_t)number;
    return known;
}

static bool is_reader(const struct config *config, uid_t owner)
{
    uid_t account;
    for (struct span rest = span_of(config->readers), word; span_next_word(&rest, &word);)
        if (find_account(word, &account) && account == owner)
            return true;
    return owner == geteuid();
}

static void name_account(struct visitor *visitor, uid_t owner)
{
    char room[ACCOUNT_ROOM];
    struct passwd entry, *found = NULL;
    getpwuid_r(owner, &entry, room, sizeof room, &found);
    if (found && strlen(found->pw_name) < sizeof visitor->account)
        snprintf(visitor->account, sizeof visitor->account, "%s", found->pw_name);
    else
        snprintf(visitor->account, sizeof visitor->account, "%lu", (unsigned long)owner);
}

void visitor_identify(struct visitor *visitor, int fd, const struct config *config,
                      const struct log *log)
{
    struct end ours = end_of(fd, true);
    /* Whoever made a pipe or a pair of sockets has started this process. */
    if (ours.family == AF_UNSPEC || (ours.family == AF_UNIX && !ours.is_named))
        return;
    uid_t owner;
    bool told = find_owner(fd, &ours, &owner);
    if (!told && errno != ENOENT)
        log_error(log, "cannot ask the kernel whose connection this is: %s", strerror(errno));
    visitor->is_stranger = !told || !is_reader(config, owner);
    if (told && visitor->is_stranger)
        name_account(visitor, owner);
}

void visitor_check_readers(const struct config *config, const struct log *log)
{
    uid_t account;
    for (struct span rest = span_of(config->readers), word; span_next_word(&rest, &word);)
        if (!find_account(word, &account))
            log_notice(log, "%s: readers: there is no account \"%.*s\"", config->path,
                       SPAN_ARG(word));
}
