#pragma once

typedef unsigned long long jmp_buf[32];

__attribute__((returns_twice)) int setjmp(jmp_buf place);
_Noreturn void longjmp(jmp_buf place, int value);
