// R's handle on a recording, and its traced values. Such a value holds no numbers, only their
// slots, with the attributes of the vector that it stands for.
#pragma once

#include "r/bridge.h"
#include "tape/tape.h"

namespace fisherlik {

class Recording {
 public:
  Recording(const Vector& inputs, Slot latent, bool audited);

  Graph& graph();
  // Ends the recording.
  void finish(Span result, double slack);
  std::shared_ptr<Tape> tape;
  // Under audit, R sees every step.
  const bool audited;

  // A traced value that takes these integers, in which NA stands for the number NA.
  SEXP traced(SEXP slots);
  SEXP traced(Span span) const;
  SEXP traced(const Slots& slots) const;
  // Of a traced value of this recording, or of plain numbers, which become constants.
  Slots slots_of(SEXP x);
  Span span_of(SEXP x);
  void check_own(SEXP x) const;
  // `x[places] <- value`, for places from 1 up to one past its end. The old value stays as it was,
  // though the new one may take over its memory.
  SEXP assigned(SEXP x, const Slots& places, const Slots& value);

 private:
  SEXP wrapped(SEXP slots) const;

  std::optional<Graph> graph_;
  std::uintptr_t serial_;
};

Recording& recording_of(SEXP handle);

bool is_traced(SEXP x);
// A traced value's integers, of which there may be more than its length. They are only to be read.
SEXP store_of(SEXP x);
R_xlen_t length_of(SEXP x);
// Its slots, for R to keep.
SEXP outline_of(SEXP x);
// 1, 2, 3 and so on, with its attributes.
SEXP places_in(SEXP x);

}  // namespace fisherlik
