// Linear forms as ESPAM reads them, for the SADG writer.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kpnc::sadg {

struct Linear {
  std::map<std::string, int64_t> factors;
  int64_t constant = 0;

  static Linear of(const std::string& name) { return {{{name, 1}}}; }
  Linear plus(const Linear& other, int64_t factor = 1) const;

  // These two throw UserError for a number that does not fit in 32 bits.
  std::string text() const;                                        // "2*c0+1*N-1"
  std::string row(const std::vector<std::string>& columns) const;  // "2, 0, 1, -1"
};

// The file's names, which differ from each other and from ESPAM's keywords.
class Vocabulary {
 public:
  explicit Vocabulary(const std::vector<std::string>& parameters);

  const std::string& parameter(const std::string& name) const { return parameters_.at(name); }
  std::string index(size_t number) const { return own('c', number); }
  std::string control(size_t number) const { return own('e', number); }
  std::string iterator(size_t number) const { return own('t', number); }

 private:
  std::string own(char letter, size_t number) const;

  std::map<std::string, std::string> parameters_;
  std::string suffix_;
};

}  // namespace kpnc::sadg
