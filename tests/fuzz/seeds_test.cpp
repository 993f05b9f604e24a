#include "driver/system/files.hpp"
#include "tests/fuzz/harnesses.hpp"
#include "tests/support/catch.hpp"

namespace kpnc::fuzz {

TEST_CASE("each parser accepts its seeds, but refuses those that are named so") {
  for (const auto& [name, harness] : harnesses()) {
    for (const Path& seed :
         std::filesystem::directory_iterator(KPNC_SOURCE_DIR "/tests/fuzz/seeds/" + name)) {
      CAPTURE(seed);
      CHECK(is_accepted(harness, read_file(seed)) != seed.filename().string().starts_with("refused"));
    }
  }
}

}  // namespace kpnc::fuzz
