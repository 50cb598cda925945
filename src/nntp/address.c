#include "nntp/address.h"

#include "base/encoding.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

enum { ONION_LENGTH = 56, SOCKS_PORT = 1080 };

static const struct {
    const char *prefix;
    uint16_t port;
} kinds[] = {
    [ADDRESS_ONION] = {"onion:", 119},
    [ADDRESS_TLS] = {"tls:", 563},
    [ADDRESS_TEST] = {"test:", 0},
};

static bool eat_nocase(struct span *text, const char *prefix)
{
    if (!span_is_nocase(span_head(*text, strlen(prefix)), prefix))
        return false;
    *text = span_skip(*text, strlen(prefix));
    return true;
}

/* Names are kept to ASCII, since libcurl would map other spellings to ".onion" behind our back. */
static bool set_host(struct endpoint *endpoint, struct span host, bool bracketed)
{
    if (!bracketed && span_ends(host, "."))
        host.len--;
    if (!host.len || host.len >= sizeof endpoint->host || span_has(host, '\0'))
        return false;
    for (size_t i = 0; i < host.len; i++) {
        char octet = host.data[i];
        endpoint->host[i] = (char)(octet >= 'A' && octet <= 'Z' ? octet - 'A' + 'a' : octet);
    }
    struct in6_addr number;
    if (bracketed)
        return inet_pton(AF_INET6, endpoint->host, &number) == 1;
    for (struct span rest = span_of(endpoint->host), label; span_next_field(&rest, '.', &label);)
        if (!label.len || !span_only(label, "abcdefghijklmnopqrstuvwxyz0123456789-_"))
            return false;
    return true;
}

bool address_parse_endpoint(struct span text, uint16_t default_port, struct endpoint *endpoint,
                            struct error *error)
{
    *endpoint = (struct endpoint){.port = default_port};
    struct span port = text, host = {0};
    bool bracketed = span_eat(&port, "[");
    span_next_field(&port, bracketed ? ']' : ':', &host);
    bool well_formed = !bracketed || (port.data && (!port.len || span_eat(&port, ":")));
    if (!well_formed || !set_host(endpoint, host, bracketed))
        return error_set(error, EX_CONFIG, "\"%.*s\" does not start with a host name or IP address",
                         SPAN_ARG(text));
    if (!port.len && default_port && !span_ends(text, ":"))
        return true;
    uint64_t number;
    if (!span_to_number(port, UINT16_MAX, &number) || !number)
        return error_set(error, EX_CONFIG, "\"%.*s\" does not end in a port from :1 to :65535",
                         SPAN_ARG(text));
    endpoint->port = (uint16_t)number;
    return true;
}

bool address_is_onion(const struct endpoint *endpoint)
{
    /* Any label counts: "X.onion.example" would show the name to DNS just as well. */
    for (struct span rest = span_of(endpoint->host), label; span_next_field(&rest, '.', &label);)
        if (span_is_nocase(label, "onion"))
            return true;
    return false;
}

static bool is_service_name(struct span host)
{
    return span_only(span_head(host, ONION_LENGTH), BASE32_ALPHABET) &&
           span_is(span_skip(host, ONION_LENGTH), ".onion");
}

bool address_parse(struct span text, struct address *address, struct error *error)
{
    struct span rest = text;
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !eat_nocase(&rest, kinds[kind].prefix))
        kind++;
    bool bare = kind == COUNT_OF(kinds);
    address->kind = bare ? ADDRESS_ONION : (enum address_kind)kind;
    bool parsed = address_parse_endpoint(rest, kinds[address->kind].port, &address->at, error);
    if (bare && !address_is_onion(&address->at))
        return error_set(error, EX_CONFIG,
                         "\"%.*s\" is not an address: write onion:NAME.onion, tls:HOST or, for "
                         "plain TCP, test:HOST:PORT",
                         SPAN_ARG(text));
    if (!parsed)
        return false;
    if (address->kind == ADDRESS_ONION && !is_service_name(span_of(address->at.host)))
        return error_set(error, EX_CONFIG,
                         "\"%.*s\" is not an onion address: that is %d characters from a-z and "
                         "2-7, then .onion",
                         SPAN_ARG(text), ONION_LENGTH);
    if (address->kind == ADDRESS_TEST && address_is_onion(&address->at))
        return error_set(error, EX_CONFIG,
                         "\"%.*s\" would show an onion name to DNS: write onion: in place of test:",
                         SPAN_ARG(text));
    return true;
}

bool address_is_socket(const struct endpoint *proxy)
{
    return *proxy->host == '/';
}

static bool parse_socket(struct span path, struct endpoint *proxy, struct error *error)
{
    enum { MOST = sizeof((struct sockaddr_un){0}).sun_path - 1 };
    /* As in a torrc, where a path with spaces is quoted. */
    if (path.len > 1 && span_ends(path, "\"") && span_eat(&path, "\""))
        path.len--;
    if (!span_starts(path, "/") || path.len < 2 || path.len > MOST || span_has(path, '\0'))
        return error_set(error, EX_CONFIG,
                         "\"%.*s\" is not a socket's path: that starts with / and has at most %d "
                         "octets",
                         SPAN_ARG(path), MOST);
    memcpy(proxy->host, path.data, path.len);
    return true;
}

bool address_parse_proxy(struct span text, struct endpoint *proxy, struct error *error)
{
    *proxy = (struct endpoint){0};
    if (span_is_nocase(text, "none"))
        return true;
    if (eat_nocase(&text, "unix:"))
        return parse_socket(text, proxy, error);
    if (span_has(text, '@'))
        return error_set(error, EX_CONFIG,
                         "a proxy takes no user name or password: each connection makes up its "
                         "own, to get its own Tor circuit");
    struct span rest = text;
    if (!eat_nocase(&rest, "socks5h://"))
        return error_set(error, EX_CONFIG,
                         "\"%.*s\" is not a proxy that keeps names from DNS: write "
                         "socks5h://HOST:PORT, unix:/PATH or none",
                         SPAN_ARG(text));
    rest.len -= span_ends(rest, "/");
    if (!address_parse_endpoint(rest, SOCKS_PORT, proxy, error))
        return false;
    return !address_is_onion(proxy) ||
           error_set(error, EX_CONFIG, "the proxy itself cannot be an onion service");
}

bool address_equal(const struct address *a, const struct address *b)
{
    return a->kind == b->kind && a->at.port == b->at.port && strcmp(a->at.host, b->at.host) == 0;
}

static struct address_text format(const char *prefix, const struct endpoint *endpoint)
{
    struct address_text out;
    bool bracketed = strchr(endpoint->host, ':');
    snprintf(out.text, sizeof out.text, "%.6s%s%s%s:%d", prefix, bracketed ? "[" : "",
             endpoint->host, bracketed ? "]" : "", endpoint->port);
    return out;
}

struct address_text address_format(const struct address *address)
{
    return format(kinds[address->kind].prefix, &address->at);
}

struct address_text address_format_endpoint(const struct endpoint *endpoint)
{
    struct address_text out = format("", endpoint);
    if (address_is_socket(endpoint))
        snprintf(out.text, sizeof out.text, "unix:%s", endpoint->host);
    return out;
}

bool address_is_mailbox(struct span text)
{
    return text.len <= ADDRESS_MAILBOX_MAX && span_has(text, '@') && !span_starts(text, "@") &&
           !span_ends(text, "@") &&
           span_only(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                           "!#$%&'*+-/=?^_`{|}~.@");
}
