/* UTF-8 text. */
#ifndef UNSEEN_BASE_TEXT_H
#define UNSEEN_BASE_TEXT_H

#include "base/buf.h"

bool text_is_ascii(struct span text);

/* How many octets at the start are ASCII. */
size_t text_ascii_prefix(struct span text);

bool text_is_utf8(struct span text);

/* Takes the next code point from *rest; an invalid octet gives -1.  False when empty. */
bool text_next(struct span *rest, int32_t *code);

/* The number of code points, and the first count of them. */
size_t text_length(struct span text);
struct span text_head(struct span text, size_t count);

/* As span_trim and span_next_word, for the white space that nodes go by: Unicode's, and U+001C to
 * U+001F. */
struct span text_trim(struct span text);
bool text_next_word(struct span *rest, struct span *word);

/* A number as nodes read one: decimal digits of any script, and nothing else.  Saturates. */
bool text_to_number(struct span text, uint64_t *number);

/* The same with any sign, white space around and single "_" between the digits. */
bool text_to_integer(struct span text, int64_t *number);

/* Adds someone else's text as one harmless line.  Tabs and line breaks become spaces; other
 * controls, direction overrides and invalid octets become U+FFFD. */
void text_add_line(struct buf *out, struct span text);

/* The same, but tabs stay, and each LF or CRLF becomes newline. */
void text_add_lines(struct buf *out, struct span text, const char *newline);

/* Whether text is whole lines with CRLF, in which text_add_lines would change nothing. */
bool text_is_clean_lines(struct span text);

#endif
