#include "tests/driver/workspace.hpp"

namespace kpnc {

TEST_CASE("an installed kpnc has its manual and completion, and serves another CMake project") {
  // CMake's own generators cannot work below a name with quotes.
  const TemporaryFolder folder;
  const Workspace space;
  const std::string prefix = folder / "installed here";
  space.output_of({"cmake", "--install", Path(KPNC_BINARY).parent_path(), "--prefix", prefix});
  CHECK(holds(read_file(prefix + "/share/man/man1/kpnc.1"), "\\-\\-against"));

  for (const std::string& library : {prefix + "/share/kpnc/operators/dsp.m", std::string("dsp")}) {
    CHECK(holds(space.output_of({prefix + "/bin/kpnc", "analyze", kExamples + "sobel.m", "--arg",
                                 "img=uint8[4,4]", "--operators", library}),
                "absdiff"));
  }

  const auto complete = [&](const Words& typed) {
    return space.output_of(
        Words{
            "bash", "-c",
            R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _kpnc "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}")",
            prefix + "/share/bash-completion/completions/kpnc", prefix + "/bin/kpnc"} +
        typed);
  };
  CHECK(complete({"ve"}) == "verify\n");
  CHECK(complete({"run", "--outp"}) == "--output\n");
  CHECK(complete({"compile", "--target", "m"}) == "mex\n");

  write_files(folder / "project", {{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.21)
      project(user C)
      find_package(kpnc 0.1 REQUIRED)
      kpnc_add_kernel(twice twice.m OPTIONS --arg x=int16[1,N])
      add_executable(user main.c)
      target_link_libraries(user twice))"},
                                   {"twice.m", "function y = twice(x)\ny = 2 * x;\nend\n"},
                                   {"main.c", R"(#include <stdio.h>
      #include "twice_run.h"
      int main(void) {
        int16_t x[] = {3, 20000}, y[2];
        if (twice_run(2, x, y, NULL) == KPNC_OK) printf("%d %d", y[0], y[1]);
      })"}});
  space.output_of({"cmake", "-G", "Ninja", "-S", folder / "project", "-B", folder / "build",
                   "-DCMAKE_PREFIX_PATH=" + prefix});
  space.output_of({"cmake", "--build", folder / "build"});
  CHECK(space.output_of({folder / "build/user"}) == "6 32767");
}

}  // namespace kpnc
