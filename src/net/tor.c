#include "net/tor.h"

#include "base/encoding.h"

#include <openssl/evp.h>

/* rend-spec-v3, "Encoding onion addresses": a key, two octets of a hash, and the version. */
enum { KEY_OCTETS = 32, SUM_OCTETS = 2, NAME_OCTETS = KEY_OCTETS + SUM_OCTETS + 1 };
enum { NAME_VERSION = 3 };
#define SUM_LABEL ".onion checksum"

bool tor_name_is_mistyped(const struct endpoint *endpoint)
{
    struct span host = span_of(endpoint->host);
    uint8_t name[NAME_OCTETS], hashed[sizeof SUM_LABEL + KEY_OCTETS], sum[EVP_MAX_MD_SIZE];
    if (!span_is(span_skip(host, BASE32_LENGTH(NAME_OCTETS)), ".onion") ||
        !encoding_from_base32(span_head(host, BASE32_LENGTH(NAME_OCTETS)), name, sizeof name))
        return false;
    memcpy(hashed, SUM_LABEL, sizeof SUM_LABEL - 1);
    memcpy(hashed + sizeof SUM_LABEL - 1, name, KEY_OCTETS);
    hashed[sizeof hashed - 1] = NAME_VERSION;
    /* If we cannot work out the sum, Tor will judge the name. */
    if (!EVP_Digest(hashed, sizeof hashed, sum, NULL, EVP_sha3_256(), NULL))
        return false;
    return name[NAME_OCTETS - 1] != NAME_VERSION || memcmp(name + KEY_OCTETS, sum, SUM_OCTETS) != 0;
}

const char *tor_explain_reply(uint64_t code)
{
    enum { FIRST = 0xf0 }; /* Tor's proposal 304 */
    static const char *const meanings[] = {
        "Tor finds no descriptor of the onion service; it is down, or we are offline",
        "the onion service's descriptor is invalid",
        "Tor cannot get an introduction to the onion service; it is probably down",
        "the rendezvous with the onion service failed; it may be overloaded",
        "the onion service needs client authorization, and Tor has no key for it",
        "the onion service does not accept Tor's key for client authorization",
        "Tor says that the onion address is invalid; it may be mistyped",
        "the introduction to the onion service timed out; it may be overloaded",
    };
    return code >= FIRST && code - FIRST < COUNT_OF(meanings) ? meanings[code - FIRST] : NULL;
}
