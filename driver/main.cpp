// The program kpnc.
#include "driver/command_line.hpp"
#include "driver/system/cleanup.hpp"

int main(int argc, char** argv) {
  kpnc::clean_up_on_interrupt();
  return kpnc::run_command_line({argv + 1, argv + argc});
}
