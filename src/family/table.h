// Every family that is compiled.
#pragma once

#include "family/builtin/bernoulli.h"
#include "family/builtin/beta.h"
#include "family/builtin/betabinom.h"
#include "family/builtin/binom.h"
#include "family/builtin/burr.h"
#include "family/builtin/cauchy.h"
#include "family/builtin/exp.h"
#include "family/builtin/gamma.h"
#include "family/builtin/gengamma.h"
#include "family/builtin/geom.h"
#include "family/builtin/gev.h"
#include "family/builtin/gompertz.h"
#include "family/builtin/gpd.h"
#include "family/builtin/gumbel.h"
#include "family/builtin/invgamma.h"
#include "family/builtin/invgauss.h"
#include "family/builtin/invweibull.h"
#include "family/builtin/laplace.h"
#include "family/builtin/llogis.h"
#include "family/builtin/lnorm.h"
#include "family/builtin/logis.h"
#include "family/builtin/lpearson3.h"
#include "family/builtin/nbinom.h"
#include "family/builtin/nbinom1.h"
#include "family/builtin/norm.h"
#include "family/builtin/pareto.h"
#include "family/builtin/pearson3.h"
#include "family/builtin/pois.h"
#include "family/builtin/skewnorm.h"
#include "family/builtin/t.h"
#include "family/builtin/tweedie.h"
#include "family/builtin/unif.h"
#include "family/builtin/weibull.h"

namespace fisherlik {

template <class... F>
struct FamilyList {};

using AllFamilies =
    FamilyList<Bernoulli, Binomial, Poisson, Geometric, NegativeBinomial, Normal, LogNormal,
               Exponential, Gamma, Beta, Weibull, InverseGaussian, Logistic, Cauchy, Laplace,
               Gumbel, StudentT, GeneralisedExtremeValue, GeneralisedPareto, Uniform, LogLogistic,
               Gompertz, GeneralisedGamma, Pareto, InverseGamma, InverseWeibull, Burr, Pearson3,
               LogPearson3, SkewNormal, LinearNegativeBinomial, BetaBinomial, Tweedie>;

}  // namespace fisherlik
