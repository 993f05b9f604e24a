// The JSON file of fixed-point types, which `kpnc fix` writes and the user may edit.
#pragma once

#include "model/fix/type_choice.hpp"
#include "transform/fix/convert.hpp"

namespace kpnc {

struct TypesFile {
  fix::Types types;
  std::vector<bool> says_proved;  // By fix::Row: whether the file says "proved". That may be out of date.
};

std::string types_file_text(const std::string& kernel, const fix::TypeChoice& choice);

// Throws UserError, with the line, unless the file has one valid entry for each row and no other.
TypesFile parse_types_file(const std::shared_ptr<const SourceFile>& file, const fix::Survey& survey);

}  // namespace kpnc
