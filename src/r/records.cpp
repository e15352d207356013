// Cutting a text file's bytes between records, so that a reader can take them a block at a time.
#include <string_view>

#include "exports.h"
#include "r/bridge.h"

using namespace fisherlik;

// The whole records at the start of `bytes`, or all of them if they are the `last`, after a `lead`.
// A line of `blanks` alone is emptied, because fread() would stop there. Gives the `text`, how many
// `bytes` and `lines` it took, and whether it has a `zero` byte.
SEXP core_whole_records(const Rcpp::RawVector& bytes, bool last, const std::string& lead,
                        char line_end, const std::string& blanks) {
  const std::string_view all(reinterpret_cast<const char*>(RAW(bytes)), bytes.size());
  std::size_t taken = last ? all.size() : all.rfind(line_end) + 1;
  const auto count = [&](char wanted, std::size_t from, std::size_t to) {
    std::size_t found = 0;
#pragma omp simd reduction(+ : found)
    for (std::size_t i = from; i < to; ++i) found += all[i] == wanted ? 1 : 0;
    return found;
  };
  // A line break within quotes ends no record. After a lone inch mark, every one seems to be such.
  std::size_t quotes = last || all.find('"') == all.npos ? 0 : count('"', 0, taken);
  for (std::size_t end = taken; quotes % 2 == 1 && end > 1;) {
    const std::size_t start = all.rfind(line_end, end - 2) + 1;
    quotes -= count('"', start, end);
    if (quotes % 2 == 0 && start > 0) taken = start;
    end = start;
  }
  const std::string_view records = all.substr(0, taken);

  std::vector<std::string_view> pieces{lead};
  std::size_t kept_from = 0;
  const bool spaced = std::any_of(blanks.begin(), blanks.end(),
                                  [&](char blank) { return records.find(blank) != records.npos; });
  for (std::size_t start = 0; spaced && start < taken;) {
    const std::size_t filled = std::min(records.find_first_not_of(blanks, start), taken);
    if (filled > start && (filled == taken || records[filled] == '\r' || records[filled] == '\n')) {
      pieces.push_back(records.substr(kept_from, start - kept_from));
      kept_from = filled;
    }
    start = std::min(records.find(line_end, filled), taken) + 1;
  }
  pieces.push_back(records.substr(kept_from));

  std::size_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  Rcpp::RawVector text(Rcpp::no_init(static_cast<R_xlen_t>(size)));
  char* to = reinterpret_cast<char*>(RAW(text));
  for (const std::string_view piece : pieces) to += piece.copy(to, piece.size());
  Record record(4);
  record.add("text", text).add("bytes", static_cast<double>(taken));
  record.add("lines", static_cast<double>(count(line_end, 0, taken)));
  return record.add("zero", Rf_ScalarLogical(records.find('\0') != records.npos ? 1 : 0)).list();
}
