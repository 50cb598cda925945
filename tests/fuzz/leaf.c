/* The leaf that commands and drafts are tried on. */
#include "fuzz.h"

#include "base/file.h"
#include "ingest/ingest.h"

#include <glob.h>

static void take_file(const struct config *config, const char *path)
{
    struct buf raw = {0};
    struct verdict verdict;
    struct error error;
    FUZZ_REQUIRE(file_read(path, ARTICLE_MAX, &raw, &error) == FILE_READ);
    FUZZ_REQUIRE(ingest_own(config, buf_span(&raw), &verdict, &error));
    FUZZ_REQUIRE(verdict_ok(verdict) || verdict.reason == REASON_DUPLICATE);
    buf_free(&raw);
}

const struct config *fuzz_leaf(void)
{
    static struct config config;
    if (config.state_dir)
        return &config;
    glob_t files;
    struct error error;
    config_init(&config);
    config.state_dir = "state";
    config.min_pow = 0;
    FUZZ_REQUIRE(config_make_state_dir(&config, &error));
    FUZZ_REQUIRE(glob("articles/*", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        take_file(&config, files.gl_pathv[i]);
    globfree(&files);
    return &config;
}
