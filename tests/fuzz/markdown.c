/* The body of a post in Markdown. */
#include "fuzz.h"

#include "base/text.h"
#include "render/markdown.h"

void fuzz_markdown(struct span input)
{
    struct buf text = {0};
    markdown_add_text(&text, input);
    FUZZ_REQUIRE(text_is_clean_lines(buf_span(&text)));
    FUZZ_REQUIRE(text.len <= 40 * input.len + 20000);
    buf_free(&text);
}
