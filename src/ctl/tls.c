#include "ctl/ctl.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "ctl/output.h"
#include "identity/password.h"
#include "net/certificate.h"

/* A name or an address; an IPv6 address needs no brackets. */
static bool read_host(const char *typed, struct endpoint *host, struct error *error)
{
    bool needs_brackets = *typed != '[' && strchr(typed, ':') != strrchr(typed, ':');
    char *text = mem_printf(needs_brackets ? "[%s]" : "%s", typed);
    bool valid = address_parse_endpoint(span_of(text), 1, host, error);
    free(text);
    if (!valid)
        error->status = EX_USAGE;
    return valid || error_wrap(error, "HOST is a name or an address that readers will use");
}

static bool make(const struct invocation *run, struct error *error)
{
    const struct config *config = &run->config;
    size_t count = run->arg_count - 1;
    struct endpoint *hosts = mem_alloc(count, sizeof *hosts);
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++)
        valid = read_host(run->args[i + 1], &hosts[i], error);
    struct path folder = path_make("%s/" CONFIG_TLS_FOLDER, config->state_dir);
    bool made = valid && file_make_folder(folder.text, error) &&
                certificate_make(config->tls_certificate, config->tls_key, hosts, count, error);
    free(hosts);
    return made;
}

static void print_json(const char *path, const struct certificate *certificate)
{
    struct buf hex = {0}, clean = {0};
    encoding_add_hex(&hex, certificate->fingerprint.octets, HASH_SIZE);
    text_add_line(&clean, span_of(path));
    output_json(json_pack("{ss ss ss}", "certificate", buf_text(&clean), "sha256", buf_text(&hex),
                          "expires", clock_format_iso(certificate->expires).text));
    buf_free(&clean);
    buf_free(&hex);
}

/* The fingerprint is written as readers show it. */
static void print_text(const struct config *config, const struct certificate *certificate)
{
    struct buf out = {0};
    buf_printf(&out, "Certificate  %s\nSHA-256      ", config->tls_certificate);
    for (size_t i = 0; i < HASH_SIZE; i++)
        buf_printf(&out, "%s%02X", i ? ":" : "", certificate->fingerprint.octets[i]);
    buf_printf(&out, "\nExpires      %s\n", clock_format_brief(certificate->expires).text);
    if (!config->reader_password_file && !password_exists(config->state_dir))
        buf_printf(&out, "\nReaders will need a password; run: %s private password\n",
                   commands_ctl());
    output_span(buf_span(&out));
    buf_free(&out);
}

static bool show(const struct config *config, bool as_pem, bool json, struct error *error)
{
    struct certificate certificate;
    if (!config_require_certificate(config, error))
        return false;
    bool read = certificate_read(config->tls_certificate, &certificate, error);
    if (read && as_pem)
        output_span(buf_span(&certificate.pem));
    else if (read && json)
        print_json(config->tls_certificate, &certificate);
    else if (read)
        print_text(config, &certificate);
    buf_free(&certificate.pem);
    return read;
}

static bool dispatch(struct invocation *run, struct error *error)
{
    struct span action = span_of(run->arg_count ? run->args[0] : "show");
    bool is_new = span_is(action, "new") && run->arg_count > 1, as_pem = span_is(action, "export");
    if (!is_new && (run->arg_count > 1 || !(as_pem || span_is(action, "show"))))
        return error_set(error, EX_USAGE, "\"tls\" takes new HOST..., show or export");
    if (is_new && run->config.sets_tls_files)
        return error_set(error, EX_CONFIG,
                         "%s names a certificate or key from elsewhere, which is left alone; first "
                         "remove tls_certificate and tls_key there",
                         run->config.path);
    return (!is_new || make(run, error)) && show(&run->config, as_pem, run->json, error);
}

const struct program ctl_tls = {
    CTL_PROGRAM,
    "tls",
    "new HOST... | show | export",
    "Looks after the certificate of unseen-serve --tls.",
    "new makes a key and a certificate for the names or addresses that readers will use.\n"
    "show prints its path and fingerprint, and export the certificate, for readers to trust.",
    .max_args = SIZE_MAX,
    .has_json = true,
    .run = dispatch};
