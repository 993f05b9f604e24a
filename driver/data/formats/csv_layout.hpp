// Which cells of a CSV file are its matrix.
#pragma once

#include "driver/data/formats/csv_cells.hpp"

namespace kpnc::csv {

struct Layout {
  std::vector<const Row*> rows;  // Each has all the columns.
  size_t first_column = 0;
  size_t end_column = 0;
  bool has_index = false;                 // The rows are numbered, in a column before the first.
  bool has_empty_end = false;             // Rows of empty cells follow the last.
  const Row* doubtful_heading = nullptr;  // It could also be a spoilt sample.
};

// Throws FormatError if there is no matrix, or more than one way to find it.
Layout layout_of(const Sheet& sheet);

}  // namespace kpnc::csv
