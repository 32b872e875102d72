#include <getopt.h>
#include <stdio.h>
#include <string.h>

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

int getopt_long(int argc, char *const *argv, const char *options, const struct option *long_options, int *index)
{
    char *word = optind < argc ? argv[optind] : NULL;
    if (!word || strncmp(word, "--", 2) != 0 || !word[2])
        return getopt(argc, argv, options);
    optind++;
    const size_t length = strcspn(word + 2, "=");
    const struct option *known = long_options;
    while (known->name && (strlen(known->name) != length || strncmp(known->name, word + 2, length) != 0))
        known++;
    optarg = word[2 + length] ? word + 3 + length : NULL;
    if (known->name && known->has_arg == required_argument && !optarg && optind < argc)
        optarg = argv[optind++];
    const int lacks_value = known->name && known->has_arg == required_argument && !optarg;
    if (!known->name || lacks_value || (known->has_arg == no_argument && optarg)) {
        if (opterr && *options != ':')
            fprintf(stderr, "%s: %s %s\n", argv[0], word, lacks_value ? "needs a value" : "is no option");
        return lacks_value && *options == ':' ? ':' : '?';
    }
    if (index)
        *index = (int)(known - long_options);
    if (known->flag)
        *known->flag = known->val;
    return known->flag ? 0 : known->val;
}
