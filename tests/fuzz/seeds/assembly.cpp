/* Compiled to the first inputs of the assembly target: a loop, a jump table, an exception and inline assembly. */
int step(int);

int walk(int count, long *cells)
{
    for (int i = 0; i < count; i++) {
        try {
            switch (step(i)) {
            case 0:
                cells[i]++;
                break;
            case 1:
                return step(1);
            case 2:
                __asm__ volatile("1: nop");
                break;
            case 3:
                __atomic_fetch_add(cells, 1, __ATOMIC_SEQ_CST);
                break;
            case 4:
                cells[2] = cells[i];
            }
        } catch (int code) {
            return code;
        }
    }
    return 0;
}
