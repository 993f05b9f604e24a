#include "backend/report/places.hpp"

#include "backend/c/writer.hpp"

namespace kpnc {

bool is_in_other_file(const Kernel& kernel, const Location& location) {
  return location.file && kernel.location.file && location.file->path != kernel.location.file->path;
}

std::string place_in(const Kernel& kernel, const Location& location) {
  return (is_in_other_file(kernel, location) ? "" : "line ") + line_cell(kernel, location);
}

std::string line_cell(const Kernel& kernel, const Location& location) {
  return is_in_other_file(kernel, location) ? c::short_place(location) : std::to_string(location.line);
}

}  // namespace kpnc
