#include "bundle.h"

#include <ctype.h>

enum { MAX_TEXT = 1 << 16 };

static Text bundle;
static char characters[MAX_TEXT + 1];
static const char *words[MAX_TEXT / 2 + 1];
static uint32_t word_count;

static Text up_to_next_file(const char *start) {
    size_t rest = (size_t)(bundle.start + bundle.size - start);
    const char *end = memchr(start, '\f', rest);
    return (Text){start, end ? (size_t)(end - start) : rest};
}

/* The words of values, and the keys that the format does not know, are among these. */
static void list_words(void) {
    word_count = 0;
    for (size_t at = 0; at < bundle.size; at++) {
        unsigned char character = (unsigned char)bundle.start[at];
        characters[at] = isalnum(character) || character > 127 || strchr("_./@|", character)
                             ? (char)character
                             : 0;
        bool begins = characters[at] && (at == 0 || !characters[at - 1]) && !isdigit(character);
        if (begins && (at == 0 || strchr("\"'\n", bundle.start[at - 1]) || draw(4) == 0)) {
            words[word_count++] = characters + at;
        }
    }
    characters[bundle.size] = '\0';
}

Text open_bundle(const uint8_t *bytes, size_t size) {
    bundle = (Text){(const char *)bytes, size < MAX_TEXT ? size : MAX_TEXT};
    list_words();
    return up_to_next_file(bundle.start);
}

Text bundled_file(const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    size_t length = strlen(name);
    for (Text file = up_to_next_file(bundle.start);
         file.start + file.size < bundle.start + bundle.size;) {
        file = up_to_next_file(file.start + file.size + 1);
        if (file.size > length && !memcmp(file.start, name, length) && file.start[length] == '\n') {
            return (Text){file.start + length + 1, file.size - length - 1};
        }
    }
    return (Text){NULL, 0};
}

static bool resolve(void *user, const char *path, const char **text, size_t *size) {
    (void)user;
    Text file = bundled_file(path);
    *text = file.start, *size = file.size;
    return file.start != NULL;
}

static void check_fault(void *user, const kkr_fault *fault) {
    (void)user;
    CHECK_CONTAINS(fault->text, fault->code);
    CHECK(strlen(fault->message) > 0);
}

kkr_load_options bundle_options(void) {
    kkr_load_options options;
    OK(kkr_load_options_init(&options, sizeof options));
    options.resolver = resolve;
    options.on_fault = check_fault;
    return options;
}

const char *some_word(void) { return word_count ? words[draw(word_count)] : ""; }

Text edited(Text text) {
    static char copy[MAX_TEXT + 1];
    memcpy(copy, text.start, text.size);
    size_t at = draw((uint32_t)text.size);
    if (draw(2)) {
        while (at < text.size && !isdigit((unsigned char)copy[at])) {
            at++;
        }
        copy[at] = (char)('0' + draw(10));
        return (Text){copy, text.size};
    }
    while (at > 0 && copy[at - 1] != '\n') {
        at--;
    }
    for (; at < text.size && copy[at] != '\n'; at++) {
        copy[at] = ' ';
    }
    return (Text){copy, text.size};
}
