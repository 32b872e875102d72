/* The C text of an expression for all the lanes of a register tile's current vector. */
#pragma once

#include "nest/emit/print.h"
#include "nest/emit/registers.h"

/* Printing may write lines that declare parts of the value, so each expression is printed once. */
typedef struct {
    Printer printer;
    Registers *registers;
    const char *partial_sum; /* NULL, or what stands for the statement's target */
} VectorPrinter;

VectorPrinter vector_printer(Registers *registers, const Statement *statement);

/* As a vector, even if all lanes have one value. */
const char *print_lanes(VectorPrinter *self, const Expression *expression);

/* Declares a constant that holds them, and returns its name. */
const char *name_lanes(VectorPrinter *self, const Expression *expression, const char *stem);

/* `chosen` in the lanes where the test holds, and the vector `otherwise` in the rest. */
const char *print_choice(VectorPrinter *self, const Expression *test, const Expression *chosen, const char *otherwise);
