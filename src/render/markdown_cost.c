#include "render/markdown_cost.h"

#include <ctype.h>

/* How often md4c may go over each octet of the text, on average. */
enum { MOST_PASSES = 128 };

/* How many quotations and list items may open at the start of a line. */
static size_t count_openings(struct span line)
{
    size_t count = 0;
    for (size_t i = 0; i < line.len && strchr(" \t>-+*.)0123456789", line.data[i]); i++)
        count += line.data[i] == '>' ||
                 (i && isblank((unsigned char)line.data[i]) && strchr("-+*.)", line.data[i - 1]));
    return count;
}

/* For each "]", md4c finds its line by counting from the paragraph's first, and then reads all back
 * to its "[" as a label.  That may be the whole paragraph, unless the "[" is plainly on the same
 * line: no other bracket, code or address comes between. */
static uint64_t bracket_steps(struct span line, size_t paragraph_lines, size_t paragraph_octets)
{
    uint64_t steps = 0;
    bool is_open = false;
    for (size_t i = 0; i < line.len; i++) {
        char octet = line.data[i];
        if (octet == ']')
            steps += is_open ? paragraph_lines : paragraph_octets;
        if (octet == '[' || octet == ']' || octet == '`' || octet == '>')
            is_open = octet == '[' && !(i && line.data[i - 1] == '\\');
    }
    return steps;
}

bool markdown_cost_is_too_high(struct span lines, size_t max_depth)
{
    uint64_t steps = 0;
    size_t paragraph_lines = 0, paragraph_octets = 0;
    for (struct span rest = lines, line; span_next_line(&rest, &line);) {
        if (count_openings(line) > 2 * max_depth)
            return true;
        /* Each item of a list is a paragraph of its own. */
        if (!line.len || (line.len > 2 && span_has(SPAN("-+*"), line.data[0]) &&
                          line.data[1] == ' ' && !isblank((unsigned char)line.data[2])))
            paragraph_lines = paragraph_octets = 0;
        paragraph_lines++;
        paragraph_octets += line.len + 1;
        if (span_has(line, ']'))
            steps += bracket_steps(line, paragraph_lines, paragraph_octets);
    }
    return steps > (uint64_t)MOST_PASSES * lines.len;
}
