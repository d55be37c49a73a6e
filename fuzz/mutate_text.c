/* Mutates text by words, numbers and lines, because most changes of a byte end in the parser. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);

typedef struct {
    const uint8_t *start;
    size_t size;
} Span;

static char words[2048][64];
static size_t word_count;

static size_t below(size_t bound) { return bound ? (size_t)rand() % bound : 0; }

static Span span_of(const char *text) { return (Span){(const uint8_t *)text, strlen(text)}; }

static void read_dictionary(void) {
    const char *path = getenv("KKR_FUZZ_DICTIONARY");
    FILE *file = path ? fopen(path, "r") : NULL;
    while (file && word_count < 2048 && fscanf(file, " \"%63[^\"]\"", words[word_count]) == 1) {
        word_count++;
    }
    if (file) {
        fclose(file);
    }
}

static Span some_number(void) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "-1",
                                          "3",
                                          "64",
                                          "65",
                                          "255",
                                          "65535",
                                          "65536",
                                          "2147483647",
                                          "4294967295",
                                          "4294967296",
                                          "9223372036854775807",
                                          "-9223372036854775808",
                                          "18446744073709551615",
                                          "0.5",
                                          "0.016",
                                          "-0.0",
                                          "1e-9",
                                          "5e-324",
                                          "1e9",
                                          "6e9",
                                          "1e19",
                                          "1.7e308",
                                          "-1e308",
                                          "inf",
                                          "nan"};
    return span_of(numbers[below(sizeof numbers / sizeof *numbers)]);
}

static bool in_word(int character) {
    return isalnum(character) || character == '_' || character == '@';
}
static bool in_number(int character) {
    return isdigit(character) || character == '.' || character == '-';
}
static bool in_line(int character) { return character != '\n'; }
static bool in_entry(int character) { return !strchr(",{}[]\n", character); }
static bool in_table(int character) { return !strchr("{}\n", character); }
static bool in_quotes(int character) { return !strchr("\"\n", character); }

/* A run of characters of one class, which `opener` stands before unless it is 0. */
static Span some_run(Span text, bool (*holds)(int), char opener) {
    for (int attempt = 0; attempt < 64 && text.size > 0; attempt++) {
        const uint8_t *start = text.start + below(text.size), *end = start;
        while (end < text.start + text.size && holds(*end)) {
            end++;
        }
        while (start > text.start && holds(start[-1])) {
            start--;
        }
        bool is_opened = !opener || (start > text.start && start[-1] == opener);
        /* What lies between two texts begins with punctuation. */
        if (end > start && is_opened && (opener != '"' || in_word(*start))) {
            return (Span){start, (size_t)(end - start)};
        }
    }
    return (Span){text.start, 0};
}

static size_t replace(uint8_t *bytes, size_t size, size_t max_size, Span old, Span with) {
    static uint8_t copy[4096];
    if (with.size > sizeof copy || size - old.size + with.size > max_size) {
        return size;
    }
    size_t at = (size_t)(old.start - bytes);
    memcpy(copy, with.start, with.size);
    memmove(bytes + at + with.size, bytes + at + old.size, size - at - old.size);
    memcpy(bytes + at, copy, with.size);
    return size - old.size + with.size;
}

/* Copies a run of `donor` into the text, over or before a run of the same class. */
static size_t splice(uint8_t *bytes, size_t size, size_t max_size, Span donor) {
    static const struct {
        bool (*holds)(int);
        char opener;
        const char *separator;
    } classes[] = {{in_word, 0, NULL},     {in_quotes, '"', NULL}, {in_quotes, '"', NULL},
                   {in_line, 0, "\n"},     {in_entry, ',', ","},   {in_entry, ',', ","},
                   {in_table, '{', "}, {"}};
    size_t which = below(sizeof classes / sizeof *classes);
    Span old = some_run((Span){bytes, size}, classes[which].holds, classes[which].opener);
    Span donated = some_run(donor, classes[which].holds, classes[which].opener);
    if (!classes[which].separator || below(3) == 0) {
        return replace(bytes, size, max_size, old, donated);
    }
    size_t grown = replace(bytes, size, max_size, (Span){old.start, 0}, donated);
    Span joint = {old.start + (grown - size), 0};
    return replace(bytes, grown, max_size, joint, span_of(classes[which].separator));
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
    if (word_count == 0) {
        read_dictionary();
    }
    srand(seed);
    Span text = {bytes, size};
    switch (below(10)) {
    case 0:
    case 1:
        return LLVMFuzzerMutate(bytes, size, max_size);
    case 2:
    case 3:
        return replace(bytes, size, max_size, some_run(text, in_number, 0), some_number());
    case 4: {
        Span old = below(2) ? some_run(text, in_word, 0) : some_run(text, in_quotes, '"');
        return replace(bytes, size, max_size, old, span_of(words[below(word_count)]));
    }
    case 5:
        return replace(bytes, size, max_size, some_run(text, in_line, 0), span_of(""));
    default:
        return splice(bytes, size, max_size, text);
    }
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed) {
    srand(seed);
    size_t size = first_size < max_size ? first_size : max_size;
    memcpy(out, first, size);
    return splice(out, size, max_size, (Span){second, second_size});
}
