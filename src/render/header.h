/* Other people's text in the headers of Netnews (RFC 5536, RFC 2047). */
#ifndef UNSEEN_RENDER_HEADER_H
#define UNSEEN_RENDER_HEADER_H

#include "base/buf.h"
#include "crypto/key.h"

/* Longer text is sent as encoded words, which can be folded anywhere. */
enum { HEADER_LONGEST_PLAIN = 900 };

/* Whether a clean line, as it stands, would be misread or could not be folded. */
bool header_needs_encoding(struct span text);

/* Adds a clean line as encoded words with spaces between, fit for a name too.  GMime's would leave
 * "=?...?=" in the text as it is, for the reader to decode. */
void header_add_encoded(struct buf *out, struct span text);

/* Adds "Name: value" and CRLF, folded at spaces so that lines keep within width if they can. */
void header_add_folded(struct buf *out, struct span name, struct span value, size_t width);

/* The tag of a name is "~" and the start of the fingerprint: "~dvi6". */
enum { HEADER_TAG_LENGTH = 5 };

/* Adds the name that an author claims, and the tag.  The claim loses all that could pass for an
 * address, a tag or a contact's "~", and all that ends a quoted string. */
void header_add_name(struct buf *out, struct span claimed, const struct fingerprint *author);

/* The same for the user's own name for a contact, which keeps all its signs outside ASCII. */
void header_add_chosen_name(struct buf *out, struct span name, const struct fingerprint *author);

bool header_ends_in_tag(struct span name);

#endif
