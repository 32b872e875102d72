/* What a caller must provide to run a function: its parameters, and the globals that it uses. */
#pragma once

#include "nest/read/evaluate.h"
#include "nest/read/read.h"
#include "nest/read/type.h"

typedef struct {
    char *name;
    unsigned line;
    DataType type;
    bool is_global;
    bool has_initialiser;
    bool is_written;           /* may be */
    bool is_understood;        /* it is used in regions alone */
    struct Declared *declared; /* the reader's own; NULL unless the function itself names the symbol */
} Symbol;

typedef struct {
    GArray *symbols; /* Symbol: the parameters in order, then any globals */
    unsigned parameters;
    unsigned line;
    bool returns_value;
    DataType result;
    bool is_complete; /* no state but the symbols can reach the function: it calls nothing, and follows no global */
} Signature;

void signature_clear(Signature *signature);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Signature, signature_clear)

/* With the globals that are not const, be they used by the function or by those it calls. */
Signature function_signature(const Function *function);

/* Without globals: of another function of the same file, and of a function whose body need not be read. */
bool signature_find(const Function *function, const char *name, Signature *signature, GError **error);
bool signature_read(const ReadRequest *request, Signature *signature, GError **error);

/* The declared length of a dimension. Unknown for a pointer's first. */
Range symbol_extent(const Valuation *valuation, const Symbol *symbol, unsigned dimension);

bool function_divides(const Function *function); /* floating-point numbers */

bool node_is_in_region(const Function *function, const struct Node *node);

/* The symbol as an array of a region, or NULL if the region does not use it. */
const Array *symbol_in_region(const Symbol *symbol, const Region *region);

/* A pointer variable that the function sets to a symbol, as in `p = a + n` or in a swap. */
typedef struct {
    Symbol symbol; /* its name is borrowed */
    Range offset;  /* in rows of what it is set to */
} PointerCopy;

/* Widens `rows` to the first subscripts that the function uses outside its regions, and appends any PointerCopy.
 * If it cannot tell, it returns the line that is in the way, and otherwise 0. */
unsigned symbol_rows_elsewhere(const Valuation *valuation, const Symbol *symbol, Range *rows, GArray *copies);

/* The line of a first subscript of the symbol that is computed in 32 bits, or 0. */
unsigned symbol_narrow_subscript(const Symbol *symbol);
