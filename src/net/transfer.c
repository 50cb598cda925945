#include "net/transfer.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "net/tor.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sodium.h>
#include <string.h>
#include <sys/socket.h>

enum { PROBE_SECONDS = 1 };

int64_t transfer_slice_cost(int64_t began, bool ran_out)
{
    int64_t passed = clock_ticks() - began;
    return ran_out && passed < TRANSFER_SLICE_MS ? TRANSFER_SLICE_MS : passed > 0 ? passed : 0;
}

static void start_curl(void)
{
    /* A failure shows as a NULL handle. */
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

/* Tor keeps streams with different SOCKS credentials on different circuits. */
static bool set_random(CURL *easy, CURLoption option)
{
    uint8_t octets[10];
    char text[BASE32_LENGTH(sizeof octets) + 1];
    randombytes_buf(octets, sizeof octets);
    encoding_to_base32(octets, sizeof octets, text);
    return curl_easy_setopt(easy, option, text) == CURLE_OK;
}

/* Free it. */
static char *proxy_url(CURL *easy, const struct endpoint *proxy)
{
    if (!address_is_socket(proxy))
        return mem_printf("socks5h://%s", address_format_endpoint(proxy).text);
    char *path = mem_checked(curl_easy_escape(easy, proxy->host + 1, 0));
    char *url = mem_printf("socks5h://localhost/%s", path);
    curl_free(path);
    return url;
}

/* Only empty settings stop libcurl from heeding all_proxy, http_proxy and no_proxy. */
static bool set_proxy(struct transfer *transfer, const struct endpoint *proxy)
{
    CURL *easy = transfer->easy;
    transfer->proxy = *proxy;
    if (curl_easy_setopt(easy, CURLOPT_NOPROXY, "") != CURLE_OK)
        return false;
    if (!*proxy->host)
        return curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK;
    char *url = proxy_url(easy, proxy);
    bool set = curl_easy_setopt(easy, CURLOPT_PROXY, url) == CURLE_OK &&
               curl_easy_setopt(easy, CURLOPT_SOCKS5_AUTH, CURLAUTH_BASIC) == CURLE_OK &&
               set_random(easy, CURLOPT_PROXYUSERNAME) && set_random(easy, CURLOPT_PROXYPASSWORD);
    free(url);
    return set;
}

bool transfer_open(struct transfer *transfer, const struct endpoint *to, const struct route *route,
                   struct error *error)
{
    if (!*route->proxy.host && address_is_onion(to))
        return error_set(error, EX_CONFIG,
                         "an onion service can only be reached through Tor, but proxy is none");
    if (tor_name_is_mistyped(to))
        return error_set(error, EX_CONFIG, "the onion name is mistyped: its checksum is wrong");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    /* An older one would pass over the path, and dial a port on localhost. */
    if (address_is_socket(&route->proxy) &&
        curl_version_info(CURLVERSION_NOW)->version_num < 0x075400)
        return error_set(error, EX_CONFIG, "a unix: proxy needs libcurl 7.84 or later");
    CURL *easy = transfer->easy = curl_easy_init();
    transfer->multi = curl_multi_init();
    if (!easy || !transfer->multi || !set_proxy(transfer, &route->proxy))
        return error_set(error, EX_TEMPFAIL, "cannot set up libcurl for SOCKS5");
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_NODELAY, 1L);
    /* We keep the time ourselves; this only lifts libcurl's own 300 seconds out of the way. */
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 4L * route->timeout);
    return true;
}

enum proxy_trouble { PROXY_OTHER, PROXY_NOT_SOCKS, PROXY_GAVE_UP, PROXY_OWN_CODE };

static enum proxy_trouble proxy_trouble(const struct transfer *transfer)
{
#if CURL_AT_LEAST_VERSION(7, 73, 0)
    long code = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_PROXY_ERROR, &code);
    if (code == CURLPX_BAD_VERSION)
        return PROXY_NOT_SOCKS;
    if (code == CURLPX_REPLY_UNASSIGNED)
        return PROXY_OWN_CODE;
    if (code == CURLPX_REPLY_GENERAL_SERVER_FAILURE || code == CURLPX_REPLY_HOST_UNREACHABLE ||
        code == CURLPX_REPLY_CONNECTION_REFUSED || code == CURLPX_REPLY_TTL_EXPIRED)
        return PROXY_GAVE_UP;
#else
    (void)transfer;
#endif
    return PROXY_OTHER;
}

/* libcurl gives a code that it does not know only in its message, which ends in "(240)". */
static const char *explain_own_code(const struct transfer *transfer)
{
    struct span rest = span_of(strrchr(transfer->detail, '(')), digits;
    uint64_t code;
    return span_eat(&rest, "(") && span_next_field(&rest, ')', &digits) &&
                   span_to_number(digits, UINT8_MAX, &code)
               ? tor_explain_reply(code)
               : NULL;
}

/* The errno with which the connection itself failed, or 0. */
static int connect_error(const struct transfer *transfer)
{
    long number = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &number);
    return transfer->result == CURLE_COULDNT_CONNECT ? (int)number : 0;
}

static bool explain(const struct transfer *transfer, const struct route *route, struct error *error)
{
    int number = connect_error(transfer);
    const char *cause = number              ? strerror(number)
                        : *transfer->detail ? transfer->detail
                                            : curl_easy_strerror(transfer->result);
    struct address_text proxy = address_format_endpoint(&route->proxy);
    if (!*route->proxy.host)
        return error_set(error, EX_TEMPFAIL, "%s", cause);
    if (number == EACCES && address_is_socket(&route->proxy))
        return error_set(
            error, EX_UNAVAILABLE,
            "this user may not use the proxy at %s (%s): give Tor's SocksPort the flag "
            "WorldWritable, or join the socket's group",
            proxy.text, cause);
    if (number || transfer->result == CURLE_COULDNT_RESOLVE_PROXY)
        return error_set(error, EX_UNAVAILABLE,
                         "the proxy at %s does not answer (%s): Tor seems not to be running; "
                         "install it and start it with \"sudo systemctl start tor\", or set proxy "
                         "in unseen.conf",
                         proxy.text, cause);
    enum proxy_trouble trouble = proxy_trouble(transfer);
    if (trouble == PROXY_NOT_SOCKS)
        return error_set(error, EX_UNAVAILABLE,
                         "what answers at %s is no SOCKS5 proxy, but perhaps Tor's control port; "
                         "set proxy to its SocksPort, which is usually 9050",
                         proxy.text);
    if (trouble == PROXY_GAVE_UP)
        return error_set(error, EX_TEMPFAIL,
                         "the proxy at %s cannot reach it; it may be down, or we may be offline",
                         proxy.text);
    const char *words = trouble == PROXY_OWN_CODE ? explain_own_code(transfer) : NULL;
    if (words)
        return error_set(error, EX_TEMPFAIL, "%s", words);
    if (transfer_blame_proxy(&route->proxy, error))
        return false;
    return error_set(error, EX_TEMPFAIL, "through the proxy at %s: %s", proxy.text, cause);
}

bool transfer_run(struct transfer *transfer, const struct route *route, struct error *error)
{
    CURLMcode code = curl_multi_add_handle(transfer->multi, transfer->easy);
    for (int64_t left = route->timeout * INT64_C(1000); code == CURLM_OK;) {
        int64_t began = clock_ticks();
        int count;
        code = curl_multi_perform(transfer->multi, &count);
        const CURLMsg *done = curl_multi_info_read(transfer->multi, &count);
        if (done) {
            transfer->result = done->data.result;
            return transfer->result == CURLE_OK || explain(transfer, route, error);
        }
        if (left <= 0)
            return error_set(
                error, EX_TEMPFAIL, "timed out after %d s%s", route->timeout,
                *route->proxy.host
                    ? " through the proxy; it may be down, we may be offline, or Tor may be stuck"
                    : "");
        long due = -1;
        curl_multi_timeout(transfer->multi, &due);
        if (code == CURLM_OK)
            code = curl_multi_poll(transfer->multi, NULL, 0, TRANSFER_SLICE_MS, &count);
        /* libcurl cuts the slice short when a timer of its own is due. */
        bool whole = due < 0 || due >= TRANSFER_SLICE_MS;
        int64_t cost = transfer_slice_cost(began, !count && whole);
        left -= !count && !whole && cost < due ? due : cost;
    }
    return error_set(error, EX_TEMPFAIL, "libcurl failed: %s", curl_multi_strerror(code));
}

bool transfer_connect(struct transfer *transfer, const struct endpoint *to,
                      const struct route *route, struct error *error)
{
    /* libcurl knows no NNTP, and with CONNECT_ONLY it speaks no HTTP. */
    char *url = mem_printf("http://%s/", address_format_endpoint(to).text);
    bool set = curl_easy_setopt(transfer->easy, CURLOPT_URL, url) == CURLE_OK &&
               curl_easy_setopt(transfer->easy, CURLOPT_CONNECT_ONLY, 1L) == CURLE_OK;
    free(url);
    return set ? transfer_run(transfer, route, error)
               : error_set(error, EX_UNAVAILABLE, "cannot set up libcurl");
}

/* A process that is dying may lose its connections before its port, which then takes one more
 * and drops it.  So only an answer shows life. */
static bool drops_greeting(const struct transfer *probe)
{
    static const uint8_t greeting[] = {5, 1, 2}; /* SOCKS5, with one method: a password */
    curl_socket_t fd = CURL_SOCKET_BAD;
    curl_easy_getinfo(probe->easy, CURLINFO_ACTIVESOCKET, &fd);
    if (fd == CURL_SOCKET_BAD)
        return true;
    if (send(fd, greeting, sizeof greeting, MSG_NOSIGNAL) < 0)
        return errno == EPIPE || errno == ECONNRESET;
    struct pollfd answer = {.fd = fd, .events = POLLIN};
    if (poll(&answer, 1, PROBE_SECONDS * 1000) <= 0)
        return false;
    uint8_t choice[2];
    ssize_t count = recv(fd, choice, sizeof choice, 0);
    return count == 0 || (count < 0 && errno == ECONNRESET);
}

bool transfer_blame_proxy(const struct endpoint *proxy, struct error *error)
{
    const struct route direct = {.timeout = PROBE_SECONDS};
    const struct endpoint *to =
        address_is_socket(proxy) ? &(struct endpoint){"localhost", 1} : proxy;
    struct transfer probe = {0};
    struct error unreported;
    bool ready = *proxy->host && transfer_open(&probe, to, &direct, &unreported) &&
                 (!address_is_socket(proxy) ||
                  curl_easy_setopt(probe.easy, CURLOPT_UNIX_SOCKET_PATH, proxy->host) == CURLE_OK);
    bool connected = ready && transfer_connect(&probe, to, &direct, &unreported);
    int cause = ready ? connect_error(&probe) : 0;
    bool gone = connected ? drops_greeting(&probe)
                          : cause == ECONNREFUSED || cause == ECONNRESET || cause == ENOENT;
    transfer_close(&probe);
    if (gone)
        error_set(error, EX_UNAVAILABLE, "the proxy at %s went away: Tor seems to have stopped",
                  address_format_endpoint(proxy).text);
    return gone;
}

void transfer_close(struct transfer *transfer)
{
    if (transfer->multi && transfer->easy)
        curl_multi_remove_handle(transfer->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_multi_cleanup(transfer->multi);
}
