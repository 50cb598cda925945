#include "net/fetch.h"

#include "base/limits.h"
#include "net/transfer.h"

#include <string.h>

struct fetch_body {
    struct buf *body;
    size_t limit;
    bool too_large;
    struct endpoint server; /* of the last request; the host is empty before the first */
    bool secure;
    char *redirect;
};

static size_t take_body(char *octets, size_t size, size_t count, void *context)
{
    struct fetch_body *download = context;
    download->too_large = size * count > download->limit - download->body->len;
    if (download->too_large)
        return 0;
    buf_add(download->body, span_make(octets, size * count));
    return size * count;
}

/* Checks where url leads, as libcurl itself reads it, and notes that in download. */
static bool approve(struct fetch_body *download, CURLU *parts, const char *url, struct error *error)
{
    char *scheme = NULL, *host = NULL;
    struct endpoint server;
    bool readable = curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                    curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                    curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                    address_parse_endpoint(span_of(host), 1, &server, error);
    bool secure = span_is(span_of(scheme), "https"), plain = span_is(span_of(scheme), "http");
    curl_free(scheme);
    curl_free(host);
    bool redirected = *download->server.host;
    if (redirected && readable && plain &&
        (download->secure || strcmp(server.host, download->server.host) != 0))
        return error_set(error, EX_TEMPFAIL, "it redirects to %s, which is not https", url);
    if (!readable || !(secure || plain))
        return error_set(error, EX_TEMPFAIL, "%s is not an http or https URL with an ASCII host",
                         redirected ? "its redirect" : "that");
    download->server = server;
    download->secure = secure;
    return true;
}

static bool request(struct fetch_body *download, struct transfer *transfer, CURLU *parts,
                    const struct route *route, struct error *error)
{
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_CURLU, parts);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, download);
    if (route->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, route->ca_file);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    buf_truncate(download->body, 0);
    if (!transfer_run(transfer, route, error))
        return download->too_large &&
               error_set(error, EX_TEMPFAIL, "it is larger than %zu octets", download->limit);
    long status = 0;
    const char *location = NULL;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(easy, CURLINFO_REDIRECT_URL, &location);
    if (status / 100 == 3 && location)
        download->redirect = mem_printf("%s", location);
    else if (status != 200)
        return error_set(error, EX_TEMPFAIL, "the server answered with HTTP status %ld", status);
    return true;
}

static bool fetch_once(struct fetch_body *download, const char *url, const struct route *route,
                       struct error *error)
{
    struct transfer transfer = {0};
    CURLU *parts = mem_checked(curl_url());
    bool fetched = approve(download, parts, url, error) &&
                   transfer_open(&transfer, &download->server, route, error) &&
                   request(download, &transfer, parts, route, error);
    transfer_close(&transfer);
    curl_url_cleanup(parts);
    return fetched;
}

bool fetch_url(const char *url, const struct route *route, size_t limit, struct buf *body,
               struct error *error)
{
    struct fetch_body download = {.body = body, .limit = limit};
    bool fetched = fetch_once(&download, url, route, error);
    for (int redirects = 0; download.redirect; redirects++) {
        char *next = download.redirect;
        download.redirect = NULL;
        fetched = redirects < LIMIT_REDIRECTS
                      ? fetch_once(&download, next, route, error)
                      : error_set(error, EX_TEMPFAIL, "it redirects too many times");
        free(next);
    }
    return fetched || error_wrap(error, "cannot fetch %s", url);
}
