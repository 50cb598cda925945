/* NNTP's framing (RFC 3977, section 3): lines, dot-terminated blocks and replies.  The reader is
 * given octets as they come, cut anywhere, and never holds more than a limit and what was last
 * added. */
#ifndef UNSEEN_NNTP_WIRE_H
#define UNSEEN_NNTP_WIRE_H

#include "base/buf.h"

/* A zeroed reader is empty. */
struct wire_reader {
    struct buf input;
    size_t start;    /* of what has not been taken */
    size_t searched; /* octets from there that hold no LF */
    bool skipping;   /* the rest of an overlong line */
};

enum wire_status {
    WIRE_DONE,
    WIRE_MORE, /* add input and call again */
    WIRE_TOO_LONG,
};

void wire_reader_add(struct wire_reader *reader, struct span octets);
void wire_reader_free(struct wire_reader *reader);

/* Points *line at the next line, without its LF or CRLF, valid until input is added.  A line of
 * over limit octets gives WIRE_TOO_LONG once, as soon as that is certain, and is passed over. */
MUST_CHECK enum wire_status wire_read_line(struct wire_reader *reader, size_t limit,
                                           struct span *line);

/* Moves to out at most len octets as they are, and says how many there were. */
size_t wire_read_octets(struct wire_reader *reader, size_t len, struct buf *out);

/* For a line of a block: false if it is the closing dot, else undoes its stuffing. */
bool wire_unstuff(struct span *line);

/* One block being read.  Set text and limit and leave the rest zero. */
struct wire_block {
    struct buf *text; /* the lines are added here, each with CRLF */
    size_t limit;     /* on the octets added */
    size_t added;
    bool too_long;
};

/* Reads on in a block.  One past its limit is still read to the closing dot, so that nothing in it
 * is taken for a reply or a command; it then gives WIRE_TOO_LONG and has added nothing. */
MUST_CHECK enum wire_status wire_read_block(struct wire_reader *reader, struct wire_block *block);

/* Adds the lines of text with CRLF and stuffing; wire_add_block adds the closing dot too. */
void wire_add_lines(struct buf *out, struct span text);
void wire_add_block(struct buf *out, struct span text);

struct reply {
    int code;
    struct span text; /* after the code and its space */
};

/* False unless line is a code from 100 to 599, alone or before a space. */
MUST_CHECK bool wire_parse_reply(struct span line, struct reply *reply);

#endif
