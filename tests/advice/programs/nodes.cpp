// The nodes of a library's container, which its user cannot split.
#include <cstdio>
#include <list>
#include <vector>

struct Price {
    int cents = 1;
#ifndef CURED
    char note[100];
#endif
};

int main()
{
#ifdef CURED
    std::vector<Price> prices(10000);
#else
    std::list<Price> prices(10000);
#endif
    long sum = 0;
    for (int pass = 0; pass < 12; pass++)
        for (const Price &price : prices)
            sum += price.cents ^ pass;
    std::printf("%ld\n", sum);
}
