#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *optarg;
int optind = 1, opterr = 1, optopt;

static int complain(const char *program, const char *options, const char *fault)
{
    if (opterr && *options != ':')
        fprintf(stderr, "%s: -%c %s\n", program, optopt, fault);
    return '?';
}

int getopt(int argc, char *const *argv, const char *options)
{
    static int position; /* within a word of several options */
    char *word = optind < argc ? argv[optind] : NULL;
    if (!word || word[0] != '-' || !word[1] || strcmp(word, "--") == 0) {
        optind += word && strcmp(word, "--") == 0;
        return -1;
    }
    optopt = (unsigned char)word[++position];
    const char *known = optopt == ':' ? NULL : strchr(options, optopt);
    const int takes_value = known && known[1] == ':';
    optarg = takes_value && word[position + 1] ? word + position + 1 : NULL;
    if (takes_value || !word[position + 1]) {
        optind++;
        position = 0;
    }
    if (!known)
        return complain(argv[0], options, "is no option");
    if (takes_value && !optarg && optind == argc)
        return *options == ':' ? ':' : complain(argv[0], options, "needs a value");
    if (takes_value && !optarg)
        optarg = argv[optind++];
    return optopt;
}
