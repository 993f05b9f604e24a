// Identifiers for generated C and C++ that collide with nothing.
#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace kpnc::c {

// A scope of names. A copy is an inner scope, whose names hide none of those claimed so far.
//
// A name is never a keyword, a macro of the system's headers, a library name that generated code uses, or one
// that starts with kpnc_. That makes it safe for a variable or a member. At file scope it could still clash
// with some other function of the C library, so give the user's name a prefix there.
class Names {
 public:
  // `own` are the names that the back end writes out literally.
  Names(std::initializer_list<std::string_view> own = {});

  // A new name, which is `wish` if that is free. The wish may be any text.
  std::string claim(std::string_view wish);
  // A new name of the form t0, t1, ...
  std::string numbered(std::string_view stem);

 private:
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, size_t, std::less<>> next_number_;
};

// Whether the text is a single name or whole number, and so costs nothing to repeat.
bool is_identifier(std::string_view text);

}  // namespace kpnc::c
