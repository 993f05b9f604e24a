% Operators that random programs often hold, for every class. They have constants, tests and several results.
function y = add3(a, b, c)
%latency 1;
y = a + b + c;
end

function y = add_sub(a, b, c)
%latency 1;
y = a + b - c;
end

function y = muladd(a, b, c)
%latency 1;
y = a * b + c;
end

function y = twice_less(a, b)
%latency 0;
y = 2 * a - b;
end

function y = abs_less(a, b)
%latency 1;
y = abs(a) - b;
end

function y = max_add(a, b, c)
%latency 1;
y = max(a, b) + c;
end

function y = choose(a, b, yes, no)
%latency 1;
y = no;
if a > b
  y = yes;
end
end

function [s, d] = side_by_side(a, b, c, e)
%latency 1;
s = a + b;
d = c - e;
end

function [s, t] = running(a, b, c)
%latency 1;
s = a + b;
t = s + c;
end
