/* Stops the user's own names (guard/own_names.h) in what anybody can read.  A vCard and an OpenPGP
 * key are stopped in a private draft too, since readers attach those unasked. */
#include "guard/search.h"

#include "base/fold.h"
#include "files/type.h"

static const struct armour {
    const char *begin, *end, *label;
} armours[] = {
    {"BEGIN:VCARD", "END:VCARD", "vCard"},
    {"-----BEGIN PGP PUBLIC KEY BLOCK-----", "-----END PGP", "OpenPGP key"},
    {"-----BEGIN PGP PRIVATE KEY BLOCK-----", "-----END PGP", "secret OpenPGP key"},
    {"-----BEGIN PGP SIGNATURE-----", "-----END PGP", "OpenPGP signature"},
};

/* Takes from *rest up to the end of the next block of those sorts, and returns its sort or NULL. */
static const struct armour *next_block(struct span *rest, struct span *block)
{
    const struct armour *open = NULL;
    span_eat(rest, "\uFEFF");
    for (struct span line; span_next_line(rest, &line);) {
        line = span_trim(line);
        for (size_t i = 0; !open && i < COUNT_OF(armours); i++)
            if (span_is_nocase(line, armours[i].begin)) {
                open = &armours[i];
                block->data = line.data;
            }
        if (!open)
            continue;
        block->len = (size_t)(line.data - block->data) + line.len;
        if (span_is_nocase(span_head(line, strlen(open->end)), open->end))
            break;
    }
    return open;
}

/* A key packet (RFC 9580 section 4.2) with a length of one or two octets, and then its version. */
static bool is_binary_key(struct span file)
{
    const uint8_t *octets = (const uint8_t *)file.data;
    if (file.len < 4 || !span_has(SPAN("\x94\x95\x98\x99\xC5\xC6"), file.data[0]) ||
        type_of(file).family == TYPE_TEXT)
        return false;
    bool is_long = octets[0] >= 0xC0 ? octets[1] >= 0xC0 : octets[0] & 1;
    return octets[2 + is_long] >= 3 && octets[2 + is_long] <= 6;
}

/* NULL if it is none of those. */
static const char *label_of(const struct decoded_file *file)
{
    struct buf text = {0};
    struct span block;
    type_add_text(&text, buf_span(&file->octets));
    const struct armour *armour = next_block(&(struct span){text.data, text.len}, &block);
    buf_free(&text);
    return armour ? armour->label : is_binary_key(buf_span(&file->octets)) ? "OpenPGP key" : NULL;
}

bool guard_is_card_or_key(const struct decoded_file *file)
{
    return label_of(file) != NULL;
}

static void stop_blocks(struct guard_search *search, const struct guarded *guarded)
{
    struct span rest = guarded->draft.body, block;
    for (const struct armour *armour; (armour = next_block(&rest, &block));)
        if (!guard_was_in_earlier(guarded, block))
            guard_stop(search, block, "the %s in the text", armour->label);
}

/* What anybody will be able to read, folded. */
struct public_text {
    struct buf own, quoted, earlier, parent;
};

static void add_line(struct buf *out, struct span line)
{
    fold_add(out, line);
    buf_add_char(out, '\n');
}

static void stop_names(struct guard_search *search, const struct guarded *guarded,
                       const struct own_names *names, struct public_text *text)
{
    add_line(&text->earlier, guarded->earlier);
    add_line(&text->parent, guarded->parent);
    struct span subject = guarded->draft.subject;
    add_line(span_eat(&subject, "Re: ") ? &text->quoted : &text->own, subject);
    for (struct span rest = guarded->draft.body, line; span_next_line(&rest, &line);)
        add_line(span_starts(span_trim(line), ">") ? &text->quoted : &text->own, line);
    for (const struct own_name *name = names->items; name < names->items + names->count; name++) {
        bool is_new = own_names_is_in(name, buf_span(&text->own)) ||
                      (own_names_is_in(name, buf_span(&text->quoted)) &&
                       !own_names_is_in(name, buf_span(&text->parent)));
        if (is_new && !own_names_is_in(name, buf_span(&text->earlier)))
            guard_stop(search, buf_span(&name->folded), "%s \"%s\" in public", name->label,
                       name->text);
    }
}

static void read_file(struct guard_search *search, const struct guarded *guarded, size_t index,
                      struct public_text *text)
{
    const struct decoded_file *file = &guarded->post->files[index];
    add_line(&text->own, buf_span(&file->description));
    if (!guarded->goes_unchanged[index])
        return;
    const char *label = label_of(file);
    struct buf words = {0};
    if (label) {
        decode_add_file_name(&words, guarded->post, index);
        guard_stop(search, buf_span(&file->octets), "the %s in %s", label, buf_text(&words));
    } else if (!guarded->is_private && type_add_text(&words, buf_span(&file->octets))) {
        add_line(&text->own, buf_span(&words));
    }
    buf_free(&words);
}

static bool search_post(struct guard_search *search, const struct guarded *guarded,
                        const struct own_names *names, struct error *error)
{
    (void)error;
    struct public_text text = {0};
    stop_blocks(search, guarded);
    for (size_t i = 0; i < guarded->post->file_count; i++)
        read_file(search, guarded, i, &text);
    if (!guarded->is_private)
        stop_names(search, guarded, names, &text);
    buf_free(&text.own);
    buf_free(&text.quoted);
    buf_free(&text.earlier);
    buf_free(&text.parent);
    return true;
}

const struct guard guard_identity = {"identity", .needs_post = true, .search = search_post};
