#include "frontend/matlab/lowering/session.hpp"

#include <algorithm>

namespace kpnc::matlab {

Type Declarations::token_type(const std::string& variable) const {
  const auto declared = types.find(variable);
  return declared == types.end() ? Kind::I32 : declared->second;
}

void Session::note(DiagnosticName name, const Location& location, const std::string& text) {
  std::vector<Note>& notes = space.kernel().notes;
  const auto is_same = [&](const Note& note) { return note.text == text; };
  if (std::none_of(notes.begin(), notes.end(), is_same)) notes.push_back({location, text, name});
}

}  // namespace kpnc::matlab
