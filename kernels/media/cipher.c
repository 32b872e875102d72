/* `cipher KEY` enciphers stdin to stdout, or deciphers it: a substitution-permutation network in counter mode, whose 64
 * KiB of tables come from the key. It has the access pattern of table-driven ciphers, and no claim to be secure. */
#include <stdint.h>
#include <stdio.h>

enum { WORDS = 4, ROUNDS = 6, INDEX_BITS = 12, ENTRIES = 1 << INDEX_BITS, BUFFER_BLOCKS = 256 };

static uint32_t tables[WORDS][ENTRIES], round_keys[ROUNDS][WORDS];

static uint32_t next_word(uint32_t *state)
{
    uint32_t word = *state += 0x9E3779B9U;
    word = (word ^ word >> 16) * 0x21F0AAADU;
    word = (word ^ word >> 15) * 0x735A2D97U;
    return word ^ word >> 15;
}

static void expand_key(const char *key)
{
    uint32_t state = 0;
    for (; *key; key++)
        state = next_word(&state) ^ (unsigned char)*key;
    for (int t = 0; t < WORDS; t++)
        for (int i = 0; i < ENTRIES; i++)
            tables[t][i] = next_word(&state);
    for (int round = 0; round < ROUNDS; round++)
        for (int w = 0; w < WORDS; w++)
            round_keys[round][w] = next_word(&state);
}

static void encipher_block(uint32_t counter, uint32_t block[WORDS])
{
    uint32_t state[WORDS] = {counter, ~counter, counter << 16, counter * 3};
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t mixed[WORDS];
        for (int w = 0; w < WORDS; w++) {
            const uint32_t word = state[(w + 1) % WORDS] ^ round_keys[round][w];
            mixed[w] = (state[w] << 11 | state[w] >> 21) +
                       (tables[w][word % ENTRIES] ^ tables[(w + 2) % WORDS][word >> (32 - INDEX_BITS)]);
        }
        for (int w = 0; w < WORDS; w++)
            state[w] = mixed[w];
    }
    for (int w = 0; w < WORDS; w++)
        block[w] ^= state[w];
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("give KEY, and the message on stdin\n", stderr);
        return 2;
    }
    expand_key(argv[1]);
    static uint32_t buffer[BUFFER_BLOCKS][WORDS];
    uint32_t counter = 0;
    for (size_t bytes; (bytes = fread(buffer, 1, sizeof buffer, stdin)) > 0;) {
        for (size_t b = 0; b * sizeof *buffer < bytes; b++)
            encipher_block(counter++, buffer[b]);
        fwrite(buffer, 1, bytes, stdout);
    }
    return 0;
}
