/* Forms as octets. */
#ifndef UNSEEN_RIPEN_CODEC_H
#define UNSEEN_RIPEN_CODEC_H

#include "ripen/chain.h"
#include "ripen/form.h"

enum { CODEC_PACKED_SIZE = 128 };

/* The network's compressed encoding, as chiavdf writes it.  False if a field overflows. */
MUST_CHECK bool codec_encode(const struct form *form, uint8_t octets[FORM_SIZE]);

/* Takes any octets, and accepts what chiavdf's verifier does; several give the same form. */
MUST_CHECK bool codec_decode(struct form_group *group, const uint8_t octets[FORM_SIZE],
                             struct form *form);

/* Our own encoding, which is longer but much quicker.  Unpacking refuses zeros and, all but
 * certainly, any damage. */
void codec_pack(struct form_group *group, const struct form *form,
                uint8_t octets[CODEC_PACKED_SIZE]);
MUST_CHECK bool codec_unpack(struct form_group *group, const uint8_t octets[CODEC_PACKED_SIZE],
                             struct form *form);

#endif
