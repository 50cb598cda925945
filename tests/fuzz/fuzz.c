/* One program holds all targets, so that it is linked once.  --target=NAME chooses. */
#include "fuzz.h"

#include "base/text.h"

#include <sodium.h>
#include <stdio.h>

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"article", fuzz_article},   {"command", fuzz_command},
    {"config", fuzz_config},     {"cursor", fuzz_cursor},
    {"draft", fuzz_draft},       {"file", fuzz_file},
    {"form", fuzz_form},         {"inner", fuzz_inner},
    {"manifest", fuzz_manifest}, {"markdown", fuzz_markdown},
    {"nodes", fuzz_nodes},       {"reply", fuzz_reply},
    {"report", fuzz_report},     {"rnews", fuzz_rnews},
    {"signed", fuzz_signed},     {"signed-seed", fuzz_signed_seed},
    {"wildmat", fuzz_wildmat},
};

static fuzz_target *chosen;

const struct log fuzz_log = {"fuzz", LOG_LEVEL_ERROR};

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

uint8_t fuzz_take_octet(struct span *input)
{
    uint8_t octet = input->len ? (uint8_t)input->data[0] : 0;
    *input = span_skip(*input, 1);
    return octet;
}

bool fuzz_is_clean_line(struct span text)
{
    struct buf clean = {0};
    text_add_line(&clean, text);
    bool same = span_equal(buf_span(&clean), text);
    buf_free(&clean);
    return same;
}

int LLVMFuzzerInitialize(const int *argc, char **const *argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char **const *argv)
{
    struct span name = span_of(*argc > 1 ? (*argv)[1] : "");
    bool named = span_eat(&name, "--target=");
    for (size_t i = 0; named && i < COUNT_OF(targets); i++)
        if (span_is(name, targets[i].name))
            chosen = targets[i].run;
    if (!chosen) {
        fputs("usage: fuzz --target=NAME [libFuzzer's arguments]\n", stderr);
        exit(EX_USAGE);
    }
    FUZZ_REQUIRE(sodium_init() >= 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen(span_make(data, size));
    return 0;
}
