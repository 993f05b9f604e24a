#include "driver/types/applied_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "driver/data/fi_data.hpp"
#include "driver/types/types_file.hpp"
#include "transform/fix/overflows.hpp"
#include "transform/fix/stored_numbers.hpp"

namespace kpnc {
namespace {

// The conversion may have removed the only user of a read, by folding a constant or dropping a test for -0.
void drop_unused_reads(Program& program) {
  for (Statement& statement : program.statements) {
    std::vector<Read> reads;
    for (const size_t read : drop_unused_leaves(statement)) reads.push_back(statement.reads[read]);
    statement.reads = std::move(reads);
  }
}

}  // namespace

AppliedTypes::AppliedTypes(LoweredKernel in_floats, const Options& options)
    : survey_(fix::survey_of(std::move(in_floats))), overflows_in_data_(survey_.rows.size()) {
  const TypesFile file = parse_types_file(read_source(options.types), survey_);
  // Ranges are proved again, whatever the file says: the sizes, the kernel or the types may have changed
  // since.
  conversion_ = {file.types, fix::cannot_overflow(fix::proved_bounds(survey_, file.types), file.types),
                 options.keeps_float_interface};
  kernel_ = fix::converted(survey_, conversion_);
  for (size_t row = 0; row < survey_.rows.size(); ++row) {
    if (!file.says_proved[row] || conversion_.cannot_overflow[row]) continue;
    kernel_in(kernel_).notes.push_back(
        {survey_.rows[row].location,
         fmt::format("the range of {} was proved for other sizes or types; with these it may overflow {}",
                     survey_.rows[row].name, file.types[row].type.name()),
         "uncertain-type"});
  }
  tree_ = survey_.as_tree(kernel_);
  if (Program* program = std::get_if<Program>(&kernel_)) drop_unused_reads(*program);
}

std::optional<size_t> AppliedTypes::row_of(const std::vector<Binding>& side, const std::string& name) const {
  const Binding* binding = find_named(side, name);
  return binding != nullptr && binding->array && !conversion_.keeps_float_interface
             ? survey_.row_of_array(*binding->array)
             : std::nullopt;
}

void AppliedTypes::store(std::vector<DataArray>& data) {
  for (DataArray& array : data) {
    const std::optional<size_t> row = row_of(kernel_in(survey_.original).arguments, array.name);
    if (row) array = quantised(std::move(array), conversion_.types[*row], overflows_in_data_[*row]);
  }
}

DataArray AppliedTypes::real_values(DataArray result) const {
  const std::vector<Binding>& results = kernel_in(survey_.original).results;
  const std::optional<size_t> row = row_of(results, result.name);
  if (!row) return result;
  const fixed::FixedType& type = conversion_.types[*row].type;
  const Type real = fix::float_holds(Kind::F32, type) ? find_named(results, result.name)->type : Kind::F64;
  return dequantised(std::move(result), type.fraction_length, real);
}

std::vector<OverflowCount> AppliedTypes::overflows(std::span<const RunData> calls) const {
  std::vector<int64_t> counts(survey_.rows.size());
  if (std::ranges::count(conversion_.cannot_overflow, false) > 0)
    counts = fix::count_overflows(survey_, conversion_.types, calls);
  std::vector<OverflowCount> found;
  for (size_t row = 0; row < counts.size(); ++row) {
    const int64_t count = counts[row] + overflows_in_data_[row];
    if (count > 0)
      found.push_back({survey_.rows[row].name, survey_.rows[row].location, conversion_.types[row], count});
  }
  return found;
}

}  // namespace kpnc
