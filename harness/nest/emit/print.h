/* The C text of subscripts, expressions and statements, with each counter at the start of its window. */
#pragma once

#include "nest/emit/writer.h"

const char *print_polynomial(Writer *writer, const Polynomial *polynomial);
const char *print_point(Writer *writer, Point point);

/* A polynomial in the statement's counters, in terms of the variables of the generated loops. */
Polynomial print_bound_counters(const Writer *writer, const Statement *statement, const Polynomial *polynomial);

/* An element or a scalar, as an lvalue. */
const char *print_access(Writer *writer, const Statement *statement, const Access *access);

typedef struct Printer Printer;
struct Printer {
    Writer *writer;
    const Statement *statement;
    /* May be NULL. Gives other text for a node, which must need no parentheses, or NULL to have it printed as it is. */
    const char *(*replace)(Printer *self, const Expression *expression);
};

const char *print_expression(Printer *printer, const Expression *expression);

/* `target = value`, or `target += addend` and the like where that says the same. */
const char *print_assignment(Printer *printer, const char *target);

/* The statement, and its condition if it has one. */
void write_statement(Writer *writer, const Statement *statement);

/* Declares the part's temporaries: as scalars, or as scratch arrays where their loops were split. */
void write_temporaries(Writer *writer, const Part *part);
