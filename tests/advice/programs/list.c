/* A list is searched by its keys, which lie far from the links. At -O2 its first loop follows main's prologue at once.
 */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 4000, PASSES = 20 };

struct node {
    struct node *next;
#ifndef CURED
    char payload[176];
#endif
    long key;
};

int main(void)
{
    struct node *head = NULL;
    for (int i = 0; i < COUNT; i++) {
#ifdef CURED
        static struct node nodes[COUNT];
        struct node *node = &nodes[i];
#else
        struct node *node = malloc(sizeof *node);
#endif
        node->key = i;
        node->next = head;
        head = node;
    }
    long sum = 0;
    for (int pass = 0; pass < PASSES; pass++)
        for (const struct node *node = head; node; node = node->next)
            sum += node->key;
    printf("%ld\n", sum);
    return 0;
}
