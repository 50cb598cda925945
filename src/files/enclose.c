#include "files/enclose.h"

#include "files/attached.h"
#include "files/describe.h"

bool enclose_files(struct buf *text, struct span original, const struct reading_key *secret,
                   struct own_hold *hold, const char *state_dir, struct error *error)
{
    return enclose_files_within(text, original, secret, BLOB_MAX_PRIVATE_FILE, hold, state_dir,
                                error);
}

bool enclose_files_within(struct buf *text, struct span original, const struct reading_key *secret,
                          uint64_t limit, struct own_hold *hold, const char *state_dir,
                          struct error *error)
{
    struct article article = article_ours(original);
    struct attachments found;
    if (!attached_parse(&article, NULL, &found))
        return error_set(error, EX_DATAERR, "its files are described wrongly");
    describe_remove_files(text);
    for (size_t i = 0; i < found.file_count; i++) {
        struct attached held = attached_of(&found, i);
        struct buf octets = {0}, alt = {0}, blob = {0};
        attachment_add_text(&alt, found.files[i].alt);
        bool done = attached_read(state_dir, &held, &octets, error);
        struct new_file file = {buf_span(&octets), buf_span(&alt), .encrypt = true,
                                .secret = secret, .padding_limit = limit};
        done = done && describe_add_file(text, &blob, &file, error) &&
               own_put(hold, state_dir, buf_span(&blob), error);
        buf_free(&octets);
        buf_free(&alt);
        buf_free(&blob);
        if (!done)
            return error_wrap(error, "file %zu", i + 1);
    }
    return true;
}
