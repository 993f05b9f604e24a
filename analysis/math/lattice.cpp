#include "analysis/math/lattice.hpp"

#include <flint/fmpz.h>
#include <flint/fmpz_mat.h>
#include <flint/fmpz_vec.h>
#include <isl/mat.h>

#include <memory>

#include "model/support/diagnostic.hpp"

namespace kpnc {
namespace {

class FlintMatrix {
 public:
  FlintMatrix(size_t rows, size_t columns) {
    fmpz_mat_init(&matrix_, static_cast<slong>(rows), static_cast<slong>(columns));
  }
  ~FlintMatrix() { fmpz_mat_clear(&matrix_); }
  FlintMatrix(const FlintMatrix&) = delete;
  FlintMatrix& operator=(const FlintMatrix&) = delete;

  fmpz_mat_struct* get() { return &matrix_; }
  fmpz* at(size_t row, size_t column) { return fmpz_mat_entry(&matrix_, row, column); }

 private:
  fmpz_mat_struct matrix_{};
};

}  // namespace

IntegerMatrix constraint_rows(const isl::basic_set& set, ConstraintKind kind) {
  const auto extract =
      kind == ConstraintKind::Equality ? isl_basic_set_equalities_matrix : isl_basic_set_inequalities_matrix;
  const std::unique_ptr<isl_mat, decltype(&isl_mat_free)> matrix(
      extract(set.get(), isl_dim_param, isl_dim_set, isl_dim_div, isl_dim_cst), isl_mat_free);
  if (!matrix) isl::exception::throw_last_error(isl_context());
  IntegerMatrix rows;
  for (int row = 0; row < isl_mat_rows(matrix.get()); ++row) {
    IntegerRow& entries = rows.emplace_back();
    for (int column = 0; column < isl_mat_cols(matrix.get()); ++column) {
      entries.push_back(to_int(own(isl_mat_get_element_val(matrix.get(), row, column))));
    }
  }
  return rows;
}

IntegerMatrix integer_kernel(const IntegerMatrix& matrix, size_t columns) {
  if (columns == 0) return {};
  // In the Hermite form of [transpose | identity], the rows that start with zeros end with the basis.
  const size_t rows = matrix.size();
  FlintMatrix augmented(columns, rows + columns);
  for (size_t column = 0; column < columns; ++column) {
    for (size_t row = 0; row < rows; ++row) fmpz_set_si(augmented.at(column, row), matrix[row][column]);
    fmpz_one(augmented.at(column, rows + column));
  }
  FlintMatrix hermite(columns, rows + columns);
  fmpz_mat_hnf(hermite.get(), augmented.get());
  IntegerMatrix basis;
  for (size_t line = 0; line < columns; ++line) {
    if (_fmpz_vec_is_zero(hermite.at(line, 0), static_cast<slong>(rows)) == 0) continue;
    IntegerRow& vector = basis.emplace_back();
    for (size_t column = 0; column < columns; ++column) {
      if (fmpz_fits_si(hermite.at(line, rows + column)) == 0)
        throw UserError("too-large", {}, "a stride does not fit in 64 bits");
      vector.push_back(fmpz_get_si(hermite.at(line, rows + column)));
    }
  }
  return basis;
}

size_t smith_rank(const IntegerMatrix& matrix) {
  if (matrix.empty() || matrix[0].empty()) return 0;
  const size_t columns = matrix[0].size();
  FlintMatrix entries(matrix.size(), columns);
  for (size_t row = 0; row < matrix.size(); ++row) {
    for (size_t column = 0; column < columns; ++column)
      fmpz_set_si(entries.at(row, column), matrix[row][column]);
  }
  FlintMatrix smith(matrix.size(), columns);
  fmpz_mat_snf(smith.get(), entries.get());
  size_t rank = 0;
  while (rank < std::min(matrix.size(), columns) && fmpz_is_zero(smith.at(rank, rank)) == 0) ++rank;
  return rank;
}

}  // namespace kpnc
