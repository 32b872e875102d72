#include "support/support.h"
#include "trace/follow/canon.h"

static void blocks_are_found_as_in_a_plain_array(G_GNUC_UNUSED void **state)
{
    enum { PLACES = 64, PLACE_BYTES = 3008, GROUND = PLACES + 1 };
    const guint64 base = (G_GUINT64_CONSTANT(1) << 40) - 100000;
    g_autoptr(MemoryMap) map = memory_map_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    memory_map_add(map, (MemoryBlock){base - (1U << 30), G_GUINT64_CONSTANT(1) << 36, GROUND});
    MemoryBlock blocks[PLACES] = {0};
    for (unsigned step = 0; step < 20000; step++) {
        const unsigned place = g_rand_int(random) % PLACES;
        MemoryBlock *block = &blocks[place];
        const guint64 start = base + (guint64)place * PLACE_BYTES;
        if (block->bytes) {
            memory_map_remove(map, block->start);
            *block = (MemoryBlock){0};
        } else {
            *block = (MemoryBlock){start + g_rand_int(random) % 500, 1 + g_rand_int(random) % 2400, place + 1};
            memory_map_add(map, *block);
        }
        const guint64 address = start + g_rand_int(random) % PLACE_BYTES, offset = address - block->start;
        if (offset < block->bytes)
            assert_int_equal(memory_map_find(map, address).variable, place + 1);
        else if (offset >= block->bytes + COARSEST_CELL_BYTES)
            assert_int_equal(memory_map_find(map, address).variable, GROUND);
    }
    assert_true(map->block_count <= PLACES + 2);
}

/* Lays out a program as a system with randomised addresses might, and lists where some of its bytes go. */
static void place_program(guint32 seed, guint64 places[6])
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    guint64 starts[6];
    for (guint64 i = 0; i < G_N_ELEMENTS(starts); i++)
        starts[i] = ((i + 1) << 43) + ((guint64)g_rand_int_range(random, 0, 1 << 28) << (i == 4 ? 14 : PAGE_BITS));
    starts[4] &= ~((G_GUINT64_CONSTANT(1) << 26) - 1);
    Canon *canon = canon_new();
    canon_add_image(canon, starts[0], starts[0] + 100000);
    canon_add_heap(canon, starts[1], starts[3]);
    canon_add_stack(canon, starts[2], starts[2] + (8 << 20), 0);
    canon_add_block(canon, starts[5] + 16, 1 << 20, false);
    canon_remove(canon, starts[5] + 16);
    canon_add_block(canon, starts[3] + 16, 1 << 20, false);
    canon_add_block(canon, starts[4] + 2000, 100, false);
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        const guint64 address = starts[i] + 50001;
        places[i] = address + canon_page(canon, address)->shift;
        assert_int_equal(places[i] % MEMORY_PAGE_BYTES, address % MEMORY_PAGE_BYTES);
    }
    canon_free(canon);
}

static void canonical_addresses_ignore_where_the_system_put_things(G_GNUC_UNUSED void **state)
{
    guint64 first[6], second[6];
    place_program(1, first);
    place_program(2, second);
    assert_memory_equal(first, second, sizeof first);
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(first[i], first[j]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_found_as_in_a_plain_array),
        cmocka_unit_test(canonical_addresses_ignore_where_the_system_put_things),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
