/* The loops over a reshaping's blocks. */
#pragma once

#include "nest/emit/writer.h"

/* Opens them, and so declares a block's ends. False if there is never a block here. */
bool open_blocks(Writer *writer, const Reshaping *reshaping);
