/* PCRE2 without its JIT: find every match of several patterns in prose. */
#include "harness.h"
#include <pcre2.h>

enum { SIZE = 1536 << 10 };
static const char *const patterns[] = {
    "\\b[A-Z][a-z]+ [a-z]+ \\d+",
    "(?i)\\b(?:te|an|so|ne)\\w*(?:at|en|or)\\b",
    "\\b(\\w+)\\s+\\1\\b",
    "(?m)^.{60,90}?[.,]$",
    "(?<=, )(?:[^aeiou\\s]*[aeiou]){3,}\\w*",
    "(*UTF)\\p{Lu}\\p{Ll}{2,}(?=\\W+\\p{Ll})",
    "(\\w)(\\w)\\w?\\2\\1",
};
static unsigned char *text;

static void setup(void) { text = make_text(SIZE); }

static uint32_t run_round(void) {
    uint32_t hash = 0;
    for (size_t i = 0; i < COUNT(patterns); i++) {
        int error;
        PCRE2_SIZE at;
        pcre2_code *code =
            pcre2_compile((PCRE2_SPTR)patterns[i], PCRE2_ZERO_TERMINATED, 0, &error, &at, NULL);
        CHECK(code);
        pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
        const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
        for (at = 0; (error = pcre2_match(code, text, SIZE, at, PCRE2_NO_UTF_CHECK, match, NULL)) > 0;
             at = span[1])
            hash = mix(mix(hash, (uint32_t)span[0]), (uint32_t)span[1]);
        CHECK(error == PCRE2_ERROR_NOMATCH && at > 0);
        pcre2_match_data_free(match);
        pcre2_code_free(code);
    }
    return hash;
}
