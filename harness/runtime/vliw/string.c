#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t strnlen(const char *text, size_t most)
{
    size_t length = 0;
    while (length < most && text[length])
        length++;
    return length;
}

size_t strlen(const char *text)
{
    const char *end = text;
    while (*end)
        end++;
    return (size_t)(end - text);
}

int strncmp(const char *left, const char *right, size_t most)
{
    for (; most > 0; most--, left++, right++)
        if (*left != *right || !*left)
            return (unsigned char)*left - (unsigned char)*right;
    return 0;
}

int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, SIZE_MAX);
}

int strncasecmp(const char *left, const char *right, size_t most)
{
    for (; most > 0; most--, left++, right++) {
        const int difference = tolower((unsigned char)*left) - tolower((unsigned char)*right);
        if (difference != 0 || !*left)
            return difference;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right)
{
    return strncasecmp(left, right, SIZE_MAX);
}

char *stpcpy(char *restrict to, const char *restrict from)
{
    while ((*to = *from++))
        to++;
    return to;
}

char *strcpy(char *restrict to, const char *restrict from)
{
    stpcpy(to, from);
    return to;
}

char *strncpy(char *restrict to, const char *restrict from, size_t bytes)
{
    const size_t length = strnlen(from, bytes);
    memset(to + length, 0, bytes - length);
    return memcpy(to, from, length);
}

char *strcat(char *restrict to, const char *restrict from)
{
    stpcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *restrict to, const char *restrict from, size_t most)
{
    const size_t length = strnlen(from, most);
    char *added = memcpy(to + strlen(to), from, length);
    added[length] = '\0';
    return to;
}

char *strchr(const char *text, int c)
{
    for (; *text != (char)c; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int c)
{
    const char *last = NULL;
    do
        last = *text == (char)c ? text : last;
    while (*text++);
    return (char *)last;
}

char *strstr(const char *text, const char *sought)
{
    const size_t length = strlen(sought);
    for (; strncmp(text, sought, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

size_t strspn(const char *text, const char *set)
{
    size_t length = 0;
    while (text[length] && strchr(set, text[length]))
        length++;
    return length;
}

size_t strcspn(const char *text, const char *set)
{
    size_t length = 0;
    while (!strchr(set, text[length]))
        length++;
    return length;
}

char *strpbrk(const char *text, const char *set)
{
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strtok_r(char *restrict text, const char *restrict separators, char **restrict rest)
{
    char *token = text ? text : *rest;
    token += strspn(token, separators);
    *rest = token + strcspn(token, separators);
    if (**rest)
        *(*rest)++ = '\0';
    return *token ? token : NULL;
}

char *strtok(char *restrict text, const char *restrict separators)
{
    static char *rest = "";
    return strtok_r(text, separators, &rest);
}

char *strndup(const char *text, size_t most)
{
    const size_t length = strnlen(text, most);
    char *copy = malloc(length + 1);
    if (!copy)
        return NULL;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *strdup(const char *text)
{
    return strndup(text, SIZE_MAX);
}

char *strerror(int code)
{
    switch (code) {
    case 0:
        return "Success";
    case ENOENT:
        return "No such file or directory";
    case ENOMEM:
        return "Cannot allocate memory";
    case EEXIST:
        return "File exists";
    case EINVAL:
        return "Invalid argument";
    case ERANGE:
        return "Numerical result out of range";
    default:
        return "Unknown error";
    }
}
