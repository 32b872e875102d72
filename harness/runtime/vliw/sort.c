#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare; /* for half of the elements */
} Sort;

static void move_element(char *to, const char *from, size_t size)
{
    if (size == sizeof(int))
        __builtin_memcpy(to, from, sizeof(int));
    else
        memcpy(to, from, size);
}

static void merge_sort(const Sort *sort, char *base, size_t count)
{
    if (count < 2)
        return;
    const size_t size = sort->size, half = count / 2;
    char *right = base + half * size;
    merge_sort(sort, base, half);
    merge_sort(sort, right, count - half);
    const char *left = memcpy(sort->spare, base, half * size), *left_end = left + half * size;
    for (const char *right_end = base + count * size; left < left_end && right < right_end; base += size) {
        const int is_left = sort->compare(left, right) <= 0;
        move_element(base, is_left ? left : right, size);
        left += is_left ? size : 0;
        right += is_left ? 0 : size;
    }
    memcpy(base, left, (size_t)(left_end - left));
}

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    const Sort sort = {size, compare, malloc(count / 2 * size)};
    if (!sort.spare)
        abort();
    merge_sort(&sort, base, count);
    free(sort.spare);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    for (size_t low = 0; low < count;) {
        const size_t middle = (low + count) / 2;
        const char *element = (const char *)base + middle * size;
        const int order = compare(key, element);
        if (order == 0)
            return (void *)element;
        if (order < 0)
            count = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
