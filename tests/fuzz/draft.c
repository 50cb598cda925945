/* A post as a newsreader sends it, taken as far as a draft.  Nothing is written to the outbox. */
#include "fuzz.h"

#include "base/text.h"
#include "draft/compose.h"
#include "guard/forwarded.h"

static void require_sound(struct span draft)
{
    struct article view;
    struct span name, value;
    FUZZ_REQUIRE(text_is_utf8(draft) && !span_has(draft, '\0'));
    FUZZ_REQUIRE(verdict_ok(article_split(draft, &view)));
    for (struct span head = view.head; article_next_header(&head, &name, &value);)
        FUZZ_REQUIRE(fuzz_is_clean_line(value));
    FUZZ_REQUIRE(!view.from.data && !view.date_text.data && !view.message_id.data);
    FUZZ_REQUIRE(!article_header(&view, "User-Agent").data);
}

static void compose(struct decoded *post)
{
    const struct config *config = fuzz_leaf();
    const struct key author = {0};
    struct error error;
    struct viewer viewer;
    FUZZ_REQUIRE(viewer_load(&viewer, config, &fuzz_log, &error));
    struct composition c = {.config = config,
                            .spool = spool_open_to_read(config->state_dir, &error),
                            .viewer = &viewer,
                            .author = &author,
                            .post = post,
                            .aliases = &(struct aliases){{"login@host.invalid"}}};
    FUZZ_REQUIRE(c.spool);
    if (compose_draft(&c, &error) && compose_check(&c, &error))
        require_sound(buf_span(&c.draft));
    FUZZ_REQUIRE(spool_close(c.spool, &error));
    compose_free(&c);
    viewer_free(&viewer);
}

void fuzz_draft(struct span input)
{
    struct decoded post;
    struct error error;
    if (decode_post(input, &post, &error)) {
        struct span text = buf_span(&post.text);
        FUZZ_REQUIRE(text_is_utf8(text) && !span_has(text, '\0') && !span_has(text, '\r'));
        FUZZ_REQUIRE(!text.len || span_ends(text, "\n"));
        FUZZ_REQUIRE(fuzz_is_clean_line(buf_span(&post.subject)));
        for (size_t i = 0; i < post.file_count; i++)
            forwarded_undo(&post.files[i].octets, "anonymous");
        compose(&post);
    } else {
        FUZZ_REQUIRE(error.status == EX_DATAERR);
    }
    decode_free(&post);
}
