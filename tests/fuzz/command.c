/* All that a newsreader says on one connection, after an octet that chooses the service. */
#include "fuzz.h"

#include "base/file.h"
#include "serve/dispatch.h"

#include <sys/mman.h>
#include <unistd.h>

/* Nothing that a reader says can put a control character or half a line in the replies. */
static void require_clean_lines(struct span replies)
{
    FUZZ_REQUIRE(span_starts(replies, "200 ") && span_ends(replies, "\r\n"));
    for (struct span line, field; span_next_line(&replies, &line);) {
        FUZZ_REQUIRE(line.data[line.len] == '\r' && !span_starts(line, "403 "));
        while (span_next_field(&line, '\t', &field))
            FUZZ_REQUIRE(fuzz_is_clean_line(field));
    }
}

void fuzz_command(struct span input)
{
    uint8_t choice = fuzz_take_octet(&input);
    struct service service = {.config = fuzz_leaf(),
                              .log = &fuzz_log,
                              .style = {.utf8_headers = choice & 1, .dotted_names = choice & 2},
                              .idle_seconds = 3600};
    struct buf replies = {0};
    struct error error;
    int in = memfd_create("commands", 0), out = memfd_create("replies", 0);
    FUZZ_REQUIRE(file_write_fd(in, input) && lseek(in, 0, SEEK_SET) == 0);
    dispatch_converse(&(struct client){.service = &service, .in_fd = in, .out_fd = out});
    FUZZ_REQUIRE(lseek(out, 0, SEEK_SET) == 0);
    FUZZ_REQUIRE(file_read_fd(out, "replies", INT32_MAX, &replies, &error) == FILE_READ);
    require_clean_lines(buf_span(&replies));
    buf_free(&replies);
    close(in);
    close(out);
}
