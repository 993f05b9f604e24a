// The kernel's file, the helper files that it calls, and the built-in functions that are written in MATLAB.
#pragma once

#include <functional>
#include <list>

#include "frontend/matlab/syntax/syntax.hpp"

namespace kpnc::matlab {

struct Callee {
  const Routine* routine = nullptr;
  const Unit* unit = nullptr;
  bool is_library = false;
};

class Sources {
 public:
  Sources(const std::shared_ptr<const SourceFile>& kernel, std::vector<std::string> folders);

  const Unit& kernel() const { return units_.front(); }
  // Looks in the caller's file, and then for NAME.m in private/ beside the caller, beside the caller, beside
  // the kernel, and in the -I folders. The result has no routine if there is no such function.
  Callee find_user_function(const std::string& name, const Unit& caller);
  Callee find_library_function(const std::string& name);

  // If set, it is called for each helper file.
  std::function<void(const std::shared_ptr<const SourceFile>&)> on_read;

 private:
  std::vector<std::string> folders_;
  std::list<Unit> units_;
  std::map<std::string, const Unit*> helpers_;  // By path. Null if there is no such file.
  std::map<std::string, Callee> library_;
};

}  // namespace kpnc::matlab
