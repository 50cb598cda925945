#include "spool/name_form.h"

#include "base/file.h"
#include "spool/folder.h"

#define RECORD "unseen-group-names 1\nat\n"

static bool had_at(unsigned format)
{
    return format == 1 || format == 2;
}

static struct path path_in(const char *state_dir)
{
    return path_make("%s/group-names", state_dir);
}

bool name_form_record(const char *state_dir, unsigned format, struct error *error)
{
    struct path path = path_in(state_dir);
    return !had_at(format) || file_replace(path.text, SPAN(RECORD), error);
}

bool name_form_load(const char *state_dir, bool *is_dotted, struct error *error)
{
    /* The format is read first, since an upgrade writes it last. */
    bool is_old = had_at(folder_peek_format(state_dir));
    struct path path = path_in(state_dir);
    struct buf text = {0};
    enum file_status status = file_read(path.text, sizeof RECORD, &text, error);
    bool sound =
        status == FILE_MISSING || (status == FILE_READ && span_is(buf_span(&text), RECORD));
    if (!sound && status != FILE_FAILED)
        error_set(error, EX_IOERR, "%s is damaged, or of a newer format; set group_names",
                  path.text);
    *is_dotted = !is_old && status == FILE_MISSING;
    buf_free(&text);
    return sound;
}
