#include "net/transfer.h"

#include "base/clock.h"
#include "base/encoding.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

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

/* Only empty settings stop libcurl from heeding all_proxy, http_proxy and no_proxy. */
static bool set_proxy(CURL *easy, const struct endpoint *proxy)
{
    if (curl_easy_setopt(easy, CURLOPT_NOPROXY, "") != CURLE_OK)
        return false;
    if (!*proxy->host)
        return curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK;
    char *url = mem_printf("socks5h://%s", address_format_endpoint(proxy).text);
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
    CURL *easy = transfer->easy = curl_easy_init();
    transfer->multi = curl_multi_init();
    if (!easy || !transfer->multi || !set_proxy(easy, &route->proxy))
        return error_set(error, EX_TEMPFAIL, "cannot set up libcurl for SOCKS5");
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_NODELAY, 1L);
    /* We keep the time ourselves; this only lifts libcurl's own 300 seconds out of the way. */
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 4L * route->timeout);
    return true;
}

/* Whether the proxy itself works, and says that it cannot get through. */
static bool proxy_gave_up(const struct transfer *transfer)
{
#if CURL_AT_LEAST_VERSION(7, 73, 0)
    long code = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_PROXY_ERROR, &code);
    return code == CURLPX_REPLY_GENERAL_SERVER_FAILURE || code == CURLPX_REPLY_HOST_UNREACHABLE ||
           code == CURLPX_REPLY_CONNECTION_REFUSED || code == CURLPX_REPLY_TTL_EXPIRED;
#else
    (void)transfer;
    return false;
#endif
}

static bool explain(const struct transfer *transfer, const struct route *route, struct error *error)
{
    long number = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &number);
    bool no_connection = transfer->result == CURLE_COULDNT_CONNECT && number;
    const char *cause = no_connection       ? strerror((int)number)
                        : *transfer->detail ? transfer->detail
                                            : curl_easy_strerror(transfer->result);
    struct address_text proxy = address_format_endpoint(&route->proxy);
    if (!*route->proxy.host)
        return error_set(error, EX_TEMPFAIL, "%s", cause);
    if (no_connection || transfer->result == CURLE_COULDNT_RESOLVE_PROXY)
        return error_set(error, EX_UNAVAILABLE,
                         "the proxy at %s does not answer (%s): Tor seems not to be running; "
                         "install it and start it with \"sudo systemctl start tor\", or set proxy "
                         "in unseen.conf",
                         proxy.text, cause);
    if (proxy_gave_up(transfer))
        return error_set(error, EX_TEMPFAIL,
                         "the proxy at %s cannot reach it; it may be down, or we may be offline",
                         proxy.text);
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
            return error_set(error, EX_TEMPFAIL, "timed out after %d s%s", route->timeout,
                             *route->proxy.host ? " through the proxy" : "");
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

void transfer_close(struct transfer *transfer)
{
    if (transfer->multi && transfer->easy)
        curl_multi_remove_handle(transfer->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_multi_cleanup(transfer->multi);
}
