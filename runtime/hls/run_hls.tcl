# In this folder:  vitis-run --mode hls --tcl run_hls.tcl   (or, in older releases, vitis_hls -f run_hls.tcl)
set part xc7z020clg400-1
set flags "-ffp-contract=off"

open_project -reset ${kernel}_project
set_top $kernel
add_files $kernel.cpp -cflags $flags
foreach source $linked_sources {
  add_files $source -cflags "$flags $linked_flags"
}
set has_bench [file exists ${kernel}_testbench.cpp]
if {$has_bench} {
  add_files -tb ${kernel}_testbench.cpp -cflags $flags
}
if {[file isdirectory data]} {
  add_files -tb data
}

open_solution -reset solution -flow_target vivado
set_part $part
create_clock -period $period
config_compile -unsafe_math_optimizations=false

if {$has_bench} {
  csim_design -argv $bench_arguments
}
csynth_design
if {$has_bench} {
  cosim_design -argv $bench_arguments
}
exit
