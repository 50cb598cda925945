# Turns Unicode's emoji-test.txt into lines of one C string: each emoji of Unicode 15.0, which is what
# nodes know, as hexadecimal code points without U+FE0F.  Skin tones are handled by rule.

# Ubuntu 22.04 has the data of Unicode 14, so what came with 15.0 is listed here.
BEGIN {
    count = split("1F426 200D 2B1B,1F6DC,1FA75,1FA76,1FA77,1FA87,1FA88,1FAAD,1FAAE,1FAAF,1FABB," \
        "1FABC,1FABD,1FABF,1FACE,1FACF,1FADA,1FADB,1FAE8,1FAF7,1FAF8", added, ",")
    for (i = 1; i <= count; i++)
        print "\"" added[i] " \" \"\\n\""
}

/; fully-qualified/ && !/1F3F[B-F]/ {
    match($0, / E[0-9]+\.[0-9] /)
    if (substr($0, RSTART + 2, RLENGTH - 3) + 0 > 14.0)
        next
    codes = ""
    for (i = 1; $i != ";"; i++)
        if ($i != "FE0F")
            codes = codes $i " "
    print "\"" codes "\" \"\\n\""
}
