/* Prints what the C library makes of many cases, none of which depends on the size of long. */
#include <assert.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))
#define SIGN(value) SHOW(((value) > 0) - ((value) < 0))

static void print_formats(void)
{
    static const char *const flags[] = {"", "-", "0", "+", " ", "#", "#0", "-0+"};
    static const char *const sizes[] = {"", "1", "9", ".0", ".4", "12.5"};
    static const long long values[] = {0, 7, -129, 65536, INT_MIN, LLONG_MAX, LLONG_MIN};
    for (int i = 0; i < 8 * 6 * 5; i++)
        for (const char *length = "hh\0h\0\0ll\0."; *length != '.'; length += strlen(length) + 1) {
            char format[24];
            snprintf(format, sizeof format, "[%%%s%s%s%c]", flags[i % 8], sizes[i / 8 % 6], length, "duoxX"[i / 48]);
            int count = 0;
            for (int v = 0; v < 7; v++)
                count += *length == 'l' ? printf(format, values[v]) : printf(format, (int)values[v]);
            printf(" %d\n", count);
        }
    char small[6];
    SHOW(snprintf(small, sizeof small, "%5s|%-3c|%.2s|%%|%*d|%.*d", "ab", 'c', "xyz", -4, 1, 3, 2));
    printf("%s %5s|%-3c|%.2s|%%|%*d|%.*d %zu %ld %" PRIx64 "\n", small, "ab", 'c', "xyz", -4, 1, 3, 2, sizeof(int), -5L,
           UINT64_MAX);
}

static void read_numbers(void)
{
    static const char *const texts[] = {"  -12ab", "0x1Fg", "0x", "017", "+", "9223372036854775808",
                                        "-9223372036854775808", "18446744073709551616", "zz"};
    for (int i = 0; i < 9 * 4; i++) {
        char *end;
        const int base = (int[]){0, 10, 16, 36}[i / 9];
        errno = 0;
        const long long value = strtoll(texts[i % 9], &end, base);
        printf("%lld %s %d ", value, end, errno == ERANGE);
        printf("%llu\n", strtoull(texts[i % 9], NULL, base));
    }
    int first = 0, second = 0, taken = 0;
    short third = 0;
    char word[16] = "", set[16] = "", letter = 0;
    SHOW(sscanf(" 12,0x1f -077 word ab-c]9 z", "%d,%i %hi %3s%*s %[a-c-]%*[^ ] %c%n", &first, &second, &third, word, set,
                &letter, &taken));
    printf("%d %d %d %s %s %c %d\n", first, second, third, word, set, letter, taken);
    SHOW(sscanf("", "%d", &first));
    SHOW(sscanf("x", "%d", &first));
    for (long long number; scanf("%lld", &number) == 1;)
        SHOW(number);
    for (char line[6]; fgets(line, sizeof line, stdin);)
        printf("<%s>", line);
    SHOW(feof(stdin) != 0);
}

static void use_strings(char *text)
{
    char buffer[64] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (size_t bytes = 0; bytes < 40; bytes += 3) {
        memmove(buffer + bytes % 7, buffer + bytes % 5, bytes);
        memset(buffer + 40, 'a' + (int)bytes / 2, bytes / 2);
        printf("%s %d\n", buffer, memcmp(buffer, buffer + 1, bytes) > 0);
    }
    SIGN(strcmp(text, "one"));
    SIGN(strncmp(text, "one\xff", 4));
    SIGN(strcasecmp(text, "ONE, two;;three"));
    SHOW(strstr(text, "two") - text);
    SHOW(strrchr(text, ';') - text);
    SHOW(strchr(text, '\0') - text);
    SHOW(strspn(text, "enow"));
    SHOW(strpbrk(text, "t;") - text);
    puts(strncat(strcat(strncpy(buffer, text + 10, 20), "+"), text, 2));
    char *copy = strdup(text);
    for (char *token = strtok(copy, ", ;"); token; token = strtok(NULL, ", ;"))
        puts(token);
    free(copy);
    for (int c = -1; c < 256; c++)
        printf("%d%d%d%d%d%d%d%d%d%d:%d:%d ", !isalnum(c), !isalpha(c), !isblank(c), !iscntrl(c), !isgraph(c),
               !isprint(c), !ispunct(c), !isspace(c), !isupper(c), !isxdigit(c), tolower(c), toupper(c));
}

static int compare_keys(const void *left, const void *right)
{
    return *(const short *)left - *(const short *)right;
}

static void sort_and_allocate(void)
{
    SHOW(rand());
    srand(77);
    short records[99][3];
    for (short i = 0; i < 99; i++)
        records[i][0] = (short)(rand() % 1000 * 99 / 4 + i), records[i][1] = i;
    const short key = records[5][0];
    qsort(records, 99, sizeof *records, compare_keys);
    for (int i = 0; i < 99; i++)
        printf("%d ", records[i][0]);
    SHOW(*(short *)bsearch(&key, records, 99, sizeof *records, compare_keys));

    unsigned char *blocks[16] = {0};
    size_t sizes[16] = {0};
    for (int step = 0; step < 400; step++) {
        const int b = rand() % 16;
        const size_t bytes = 1 + (size_t)rand() % (step % 9 ? 200 : 5000);
        for (size_t i = 0; i < sizes[b]; i++)
            assert(blocks[b][i] == b);
        if (step % 3 == 0) {
            blocks[b] = realloc(blocks[b], bytes);
            assert(sizes[b] == 0 || blocks[b][(bytes < sizes[b] ? bytes : sizes[b]) - 1] == b);
        } else {
            free(blocks[b]);
            blocks[b] = step % 3 == 1 ? calloc(bytes, 1) : aligned_alloc(64, (bytes + 63) / 64 * 64);
            assert(step % 3 == 1 ? blocks[b][bytes - 1] == 0 : (uintptr_t)blocks[b] % 64 == 0);
        }
        memset(blocks[b], b, sizes[b] = bytes);
    }
}

static void use_files(void)
{
    static char large[3000];
    SHOW(fopen("absent", "r") == NULL);
    FILE *file = fopen("made", "w+");
    fprintf(file, "%2500d\nend", 5);
    SHOW(ftell(file));
    fseek(file, -5, SEEK_END);
    SHOW(getc(file));
    SHOW(ungetc('7', file));
    SHOW(fread(large, 2, 9, file));
    puts(large);
    rewind(file);
    SHOW(getc(file));
    SHOW(fread(large, 1, sizeof large, file));
    rewind(file);
    char *line = NULL;
    size_t capacity = 0;
    for (int i = 0; i < 3; i++)
        SHOW(getline(&line, &capacity, file));
    fclose(file);
    fputs("left open", fopen("made", "a"));
}

static void use_descriptors(void)
{
    char text[16] = "";
    struct stat status;
    const int made = open("./passing", O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    SHOW(write(made, "41 42 43", 8));
    SHOW(open("passing", O_WRONLY | O_CREAT | O_EXCL, S_IRUSR) < 0 && errno == EEXIST);
    SHOW(lseek(made, 3, SEEK_SET));
    SHOW(fstat(made, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1);
    SHOW(stat("passing", &status) == 0 ? status.st_size : -1);
    SHOW(freopen(".//passing", "r", stdin) == stdin);
    SHOW(getchar_unlocked());
    SHOW(unlink("passing"));
    SHOW(remove("passing"));
    SHOW(stat("passing", &status));
    SHOW(read(made, text, 2));
    FILE *rest = fdopen(made, "r");
    puts(fgets(text + 2, 9, rest) - 2);
    SHOW(fclose(rest));
    SHOW(close(made));
    SHOW(getc(fopen("/dev/null", "r")));
    fflush(stdout);
    FILE *out = fopen("/dev/stdout", "a");
    SHOW(fputs("by its name\n", out) >= 0 && fclose(out) == 0);
    warnx("a %s", "warning");
    SHOW(signal(SIGTERM, SIG_DFL) == SIG_ERR);
    SHOW(gettimeofday(&(struct timeval){0}, NULL) + clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0}));
}

static void read_long_options(void)
{
    static int flag;
    static const struct option known[] = {
        {"level", required_argument, NULL, 'l'}, {"fast", no_argument, &flag, 5}, {"at", optional_argument, NULL, 't'}, {0}};
    char *words[] = {"p", "--level=3", "--fast", "-v", "--level", "4", "--at", "--at=x", "--no", "--fast=1", "--level", NULL};
    optind = 1;
    for (int option, index = -1; (option = getopt_long(11, words, ":v", known, &index)) != -1;)
        printf("%d %s %d %d %d\n", option, option == 'l' || (option == 't' && optarg) ? optarg : "", optind, index, flag);
}

static void say_goodbye(void)
{
    puts("goodbye");
}

int main(int argc, char **argv)
{
    atexit(say_goodbye);
    for (int option; (option = getopt(argc, argv, "ab:c:")) != -1;)
        printf("%c %s %d\n", option, option == 'b' || option == 'c' ? optarg : "", optind);
    print_formats();
    read_numbers();
    use_strings(argv[argc - 1]);
    sort_and_allocate();
    use_files();
    use_descriptors();
    read_long_options();
    return argv[argc] != NULL;
}
