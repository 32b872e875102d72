/* Statements that keep the least or the greatest of some integers, such as m = x > m ? x : m. Unlike floating sums,
 * their steps give the same result in any order. */
#pragma once

#include "nest/depend.h"

/* Whether it joins two such steps of one kind through the element that they update, so that it need not be kept. */
bool dependence_commutes(const Dependence *dependence);
