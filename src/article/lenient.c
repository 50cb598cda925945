#include "article/lenient.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/text.h"

bool lenient_json_integer(const json_t *value, int64_t *number)
{
    if (json_is_integer(value)) {
        *number = json_integer_value(value);
    } else if (json_is_real(value)) {
        double real = json_real_value(value);
        *number = real >= 0x1p63 ? INT64_MAX : real <= -0x1p63 ? -INT64_MAX : (int64_t)real;
    } else if (json_is_boolean(value)) {
        *number = json_is_true(value);
    } else if (value) {
        return text_to_integer(json_span(value), number);
    }
    return true;
}

bool lenient_json_equals(const json_t *value, int64_t number)
{
    if (json_is_real(value))
        return json_real_value(value) == (double)number;
    if (json_is_boolean(value))
        return json_is_true(value) == number;
    return json_is_integer(value) && json_integer_value(value) == number;
}

bool lenient_time(struct span text, int64_t *time)
{
    if (!span_ends(text, "Z"))
        return false;
    text.len--;
    char digits[] = "00000000000000";
    size_t count = 0;
    /* The separator that may stand before each digit; any one character parts date and time. */
    static const char separators[] = "    - -   : : ";
    while (text.len && count < sizeof digits - 1) {
        int32_t code;
        if (count == 8 || (separators[count] != ' ' && text.data[0] == separators[count]))
            text_next(&text, &code);
        if (!text.len)
            return false;
        digits[count++] = text.data[0];
        text = span_skip(text, 1);
    }
    bool fraction = span_eat(&text, ".") || span_eat(&text, ",");
    return count >= 10 && count % 2 == 0 && fraction == (text.len > 0) &&
           span_only(text, "0123456789") && clock_parse_compact(span_of(digits), time);
}
