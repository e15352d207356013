// Every built-in family.
#pragma once

#include "family/builtin/bernoulli.h"
#include "family/builtin/beta.h"
#include "family/builtin/binom.h"
#include "family/builtin/cauchy.h"
#include "family/builtin/exp.h"
#include "family/builtin/gamma.h"
#include "family/builtin/geom.h"
#include "family/builtin/gev.h"
#include "family/builtin/gpd.h"
#include "family/builtin/gumbel.h"
#include "family/builtin/invgauss.h"
#include "family/builtin/laplace.h"
#include "family/builtin/lnorm.h"
#include "family/builtin/logis.h"
#include "family/builtin/nbinom.h"
#include "family/builtin/norm.h"
#include "family/builtin/pois.h"
#include "family/builtin/t.h"
#include "family/builtin/unif.h"
#include "family/builtin/weibull.h"
#include "family/builtin/zipois.h"

namespace fisherlik {

template <class... F>
struct FamilyList {};

using AllFamilies = FamilyList<Bernoulli, Binomial, Poisson, Geometric, NegativeBinomial,
                               ZeroInflatedPoisson, Normal, LogNormal, Exponential, Gamma, Beta,
                               Weibull, InverseGaussian, Logistic, Cauchy, Laplace, Gumbel,
                               StudentT, GeneralisedExtremeValue, GeneralisedPareto, Uniform>;

}  // namespace fisherlik
