function drive = pi_control(miss, kp, ki, limit)
% A proportional-integral controller in fixed point, whose integral cannot wind up.
drive = zeros(size(miss), 'int32');
integral = int32(0);
for n = 1:numel(miss)
  e = int32(miss(n));
  integral = min(max(integral + ki * e, -limit), limit);
  drive(n) = kp * e + integral;
end
end
