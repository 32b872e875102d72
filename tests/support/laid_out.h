/* A program that is loaded and compiled, for the tests of layouts. */
#pragma once

#include "layout/placement.h"
#include "trial/trial.h"

typedef struct {
    Program *program;
    Code *code;
    Trials *trials;
    char *output; /* the original's */
} Subject;

/* Code for AArch64 is run by qemu-aarch64 on other machines. */
Subject subject_new(const char *const *sources, const char *cc, const char *cflags);

/* Of one C file. */
Subject subject_from_text(const char *text, const char *cflags);

/* The C and C++ program in tests/layout/programs. */
Subject subject_tricky(const char *cc, const char *cflags);

void subject_clear(Subject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

/* Fails the test unless it exits with status 0 and prints what the original does. */
void subject_check(const Subject *subject, const Executable *executable);

/* The index of the routine of that name, which must exist. */
unsigned subject_routine(const Subject *subject, const char *name);

/* Skips the test unless the program is installed. */
void need_program(const char *name);
