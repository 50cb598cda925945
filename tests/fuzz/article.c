/* An article as a peer sends it.  Its signature is taken on trust, or nothing would get further. */
#include "fuzz.h"

#include "article/attachment.h"
#include "article/canonical.h"
#include "article/emoji.h"
#include "article/group_id.h"
#include "base/clock.h"
#include "base/text.h"
#include "rules/candidate.h"

static void read_headers(const struct article *article)
{
    struct versions versions = article_versions(article);
    struct attachments attached;
    struct chain_point point;
    struct buf name = {0};
    FUZZ_REQUIRE(versions.count <= ARTICLE_MAX_VERSIONS);
    if (verdict_ok(attachment_parse(article, &attached)))
        for (size_t i = 0; i < attached.file_count; i++)
            attachment_add_text(&name, attached.files[i].name);
    buf_free(&name);
    FUZZ_REQUIRE(!chain_parse_point(article->ripening, &point) || article->ripening.len);
    emoji_is_one(article_header(article, "Reaction"));
    FUZZ_REQUIRE(!article_root(article).len == !article_parent(article).len);
    FUZZ_REQUIRE(!group_id_valid(article->group) || article->group.len <= GROUP_ID_MAX);
    FUZZ_REQUIRE(span_is(article->message_id, msgid_format(&article->id).text));
    if (article->dated)
        clock_format_header(article->date);
}

/* Neither what a node adds nor the order of the headers is signed. */
static void require_same_form(const struct article *article)
{
    struct buf moved = {0}, form = {0}, moved_form = {0};
    struct span rest = article->head, name, value;
    struct article again;
    article_next_header(&rest, &name, &value);
    buf_add_text(&moved, "Path: node!not-for-mail\r\n");
    for (struct span later, text; article_next_header(&rest, &later, &text);) {
        buf_printf(&moved, "%.*s: ", SPAN_ARG(later));
        buf_add(&moved, text);
        buf_add_text(&moved, "\r\n");
    }
    buf_printf(&moved, "%.*s: ", SPAN_ARG(name));
    buf_add(&moved, value);
    buf_add_text(&moved, "\r\nXref: node group:1\r\n\r\n");
    buf_add(&moved, article->body);
    article_strip_transport(&moved);
    struct verdict verdict = article_parse(buf_span(&moved), &again);
    FUZZ_REQUIRE(verdict_ok(verdict) || verdict.reason == REASON_SIZE);
    if (verdict_ok(verdict)) {
        canonical_add(&form, article);
        canonical_add(&moved_form, &again);
        FUZZ_REQUIRE(span_equal(buf_span(&form), buf_span(&moved_form)));
    }
    buf_free(&moved);
    buf_free(&form);
    buf_free(&moved_form);
}

void fuzz_article(struct span input)
{
    struct buf raw = {0};
    struct article unstripped;
    /* The input has no NUL after it, so reading one octet too far is seen here. */
    bool was_sound = verdict_ok(article_parse(input, &unstripped));
    buf_add(&raw, input);
    article_strip_transport(&raw);
    FUZZ_REQUIRE(!was_sound || span_equal(buf_span(&raw), input));
    struct candidate *candidate = candidate_new(NULL, buf_span(&raw));
    candidate_examine(candidate, true);
    if (verdict_ok(candidate->verdict)) {
        FUZZ_REQUIRE(text_is_utf8(candidate->article.head));
        read_headers(&candidate->article);
        require_same_form(&candidate->article);
    } else {
        FUZZ_REQUIRE(candidate->verdict.detail);
    }
    candidate_free(candidate);
    buf_free(&raw);
}
