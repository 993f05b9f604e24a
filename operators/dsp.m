% Operators of a DSP block, each in one cycle: kpnc --operators dsp

function y = muladd(a, b, c)
% Multiply-add. The product saturates, wraps or rounds by itself.
%latency 1;
%classes int8 uint8 int16 uint16 int32 uint32 whole;
%c_function dsp_muladd dsp.h;
%verilog_module dsp_muladd dsp_muladd.sv dsp_fit.sv dsp_delay.sv;
y = a * b + c;
end

function y = preadd_mul(a, b, c)
% Pre-add multiply, as in a symmetric filter.
%latency 1;
%classes int8 uint8 int16 uint16 int32 uint32 whole;
%c_function dsp_preadd_mul dsp.h;
%verilog_module dsp_preadd_mul dsp_preadd_mul.sv dsp_fit.sv dsp_delay.sv;
y = (a + b) * c;
end

function y = absdiff(a, b)
% Absolute difference. On unsigned integers this would be the difference alone.
%latency 1;
%classes int8 int16 int32 whole;
%c_function dsp_absdiff dsp.h;
%verilog_module dsp_absdiff dsp_absdiff.sv dsp_fit.sv dsp_delay.sv;
y = abs(a - b);
end

function y = add3(a, b, c)
% Three-input add, from left to right.
%latency 1;
%classes int8 uint8 int16 uint16 int32 uint32 whole;
%c_function dsp_add3 dsp.h;
%verilog_module dsp_add3 dsp_add3.sv dsp_fit.sv dsp_delay.sv;
y = a + b + c;
end

function y = clamp(x, low, high)
% Clamp. If the limits cross, the upper one wins.
%latency 1;
%classes int8 uint8 int16 uint16 int32 uint32 whole;
%c_function dsp_clamp dsp.h;
%verilog_module dsp_clamp dsp_clamp.sv dsp_delay.sv;
y = min(max(x, low), high);
end

function [s, d] = butterfly(a, b)
% Sum and difference.
%latency 1;
%classes int8 uint8 int16 uint16 int32 uint32 whole;
%c_function dsp_butterfly dsp.h;
%verilog_module dsp_butterfly dsp_butterfly.sv dsp_fit.sv dsp_delay.sv;
s = a + b;
d = a - b;
end
