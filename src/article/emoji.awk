# Turns Unicode's emoji-test.txt into lines of a C array: each emoji of Unicode 15.0, which is what
# nodes know, as hexadecimal code points without U+FE0F.  Skin tones are handled by rule.
/; fully-qualified/ && !/1F3F[B-F]/ {
    match($0, / E[0-9]+\.[0-9] /)
    if (substr($0, RSTART + 2, RLENGTH - 3) + 0 > 15.0)
        next
    codes = ""
    for (i = 1; $i != ";"; i++)
        if ($i != "FE0F")
            codes = codes $i " "
    print "\"" codes "\","
}
