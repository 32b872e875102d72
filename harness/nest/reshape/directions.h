/* Directions in which no dependence among some statements runs backwards, found by isl's scheduler. */
#pragma once

#include "nest/reshape/reshape.h"

/* Each is a GPtrArray as Axis.values is. They are independent, and sorted by the innermost loop that they follow. */
GPtrArray *directions_find(const Reshaping *reshaping, const GArray *dependences);
