// Every built-in family.
#pragma once

#include "families/bernoulli.h"
#include "families/beta.h"
#include "families/binom.h"
#include "families/cauchy.h"
#include "families/exp.h"
#include "families/gamma.h"
#include "families/geom.h"
#include "families/gev.h"
#include "families/gpd.h"
#include "families/gumbel.h"
#include "families/invgauss.h"
#include "families/laplace.h"
#include "families/lnorm.h"
#include "families/logis.h"
#include "families/nbinom.h"
#include "families/norm.h"
#include "families/pois.h"
#include "families/t.h"
#include "families/unif.h"
#include "families/weibull.h"
#include "families/zipois.h"

namespace fisherlik {

template <class... F>
struct FamilyList {};

using AllFamilies = FamilyList<Bernoulli, Binomial, Poisson, Geometric, NegativeBinomial,
                               ZeroInflatedPoisson, Normal, LogNormal, Exponential, Gamma, Beta,
                               Weibull, InverseGaussian, Logistic, Cauchy, Laplace, Gumbel,
                               StudentT, GeneralisedExtremeValue, GeneralisedPareto, Uniform>;

}  // namespace fisherlik
