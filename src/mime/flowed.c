#include "mime/flowed.h"

void flowed_add_joined(struct buf *out, struct span text, bool delete_space)
{
    bool flowing = false;
    size_t last_depth = 0;
    for (struct span line; span_next_line(&text, &line);) {
        size_t depth = 0;
        struct span marks = line;
        while (span_eat(&line, ">"))
            depth++;
        span_eat(&line, " ");
        bool separator = span_is(line, "-- ");
        if (flowing && (depth != last_depth || separator)) {
            buf_add_char(out, '\n');
            flowing = false;
        }
        if (!flowing && depth)
            buf_printf(out, "%.*s%s", SPAN_ARG(span_head(marks, depth)), line.len ? " " : "");
        flowing = span_ends(line, " ") && !separator;
        buf_add(out, span_head(line, line.len - (flowing && delete_space)));
        if (!flowing)
            buf_add_char(out, '\n');
        last_depth = depth;
    }
    if (flowing)
        buf_add_char(out, '\n');
}
