/* Where a plan declares private scalars, and how far it must expand them into arrays. */
#pragma once

#include "nest/plan.h"

/* Enters the region's in the plan and in the parts under `root`, whose bands need not exist yet. */
void plan_house_temporaries(NestPlan *plan, const Region *region, Part *root);
