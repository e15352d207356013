// Every built-in family.
#pragma once

#include "families/bernoulli.h"
#include "families/beta.h"
#include "families/binom.h"
#include "families/exp.h"
#include "families/gamma.h"
#include "families/geom.h"
#include "families/lnorm.h"
#include "families/norm.h"
#include "families/pois.h"
#include "families/unif.h"

namespace fisherlik {

template <class... F>
struct FamilyList {};

using AllFamilies = FamilyList<Bernoulli, Binomial, Poisson, Geometric, Normal, LogNormal,
                               Exponential, Gamma, Beta, Uniform>;

}  // namespace fisherlik
