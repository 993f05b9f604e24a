% Eigenvalues, in doubles. Their order and the signs of the vectors come from the algorithms, so those are the ones
% that LAPACK has: reflections, and then QR steps.

function [v, d] = eig(a, form)
if nargin < 2, form = 'vector'; end
if ~issquare(a) || ~(strcmpi(form, 'vector') || (strcmpi(form, 'matrix') && nargout > 1))
  error('eig is supported for one square matrix');
end
if ~isfloat(a) || ~all(isfinite(a), 'all'), error('eig takes finite numbers that are single or double'); end
a = internal_once(a);
if nargout < 2
  if ishermitian(a), v = sort(internal_diagonalised(a), 1); else, v = internal_general_eigenvalues(a); end
  v = cast(v, class(a));
  return
end
if ~internal_is_nearly_hermitian(a), error('eigenvectors are supported for a symmetric or Hermitian matrix'); end
[values, v] = internal_diagonalised((a + a') / 2);
[d, order] = sort(cast(values, class(a)), 1);
v = internal_one_choice(cast(v(:, order), class(a)));
if nargin < 2 || strcmpi(form, 'matrix'), d = diag(d); end
if ~ishermitian(a), d = internal_unordered(d); end
end

function values = internal_unordered(values)
values = internal_warned(values, true, 'roots, and eigenvalues of a matrix that is not symmetric, may be in another order than MATLAB''s');
end

function values = internal_general_eigenvalues(a)
if ~isreal(a), error('eig and roots are supported for real or Hermitian matrices, and real polynomials'); end
scale = internal_once(internal_scale_of(a));
[re, im] = internal_francis(internal_hessenberg(internal_balanced(double(real(a)) / scale)));
values = internal_unordered(internal_complex(re * scale, im * scale));
end

% Powers of two give each row about the norm of its column, which keeps the digits of small eigenvalues.
function a = internal_balanced(a)
changes = true;
while changes
  changes = false;
  for k = 1:size(a, 1)
    down = sqrt(abs(sumsq(a(:, k), 1)));
    across = sqrt(abs(sumsq(a(k, :), 2)));
    by = 2 ^ ceil(log2(across / down / 2) / 2);
    if down * by + across / by < 0.95 * (down + across)
      changes = true;
      a(:, k) = a(:, k) * by;
      a(k, :) = a(k, :) / by;
    end
  end
end
end

% q' * a * q, with zeros under its first subdiagonal, which is real.
function [a, q] = internal_hessenberg(a)
n = size(a, 1);
if nargout > 1, q = eye(n) + internal_zero(a); end
for k = 1:n - 1
  [v, weight, top] = internal_reflector(a(k + 1:n, k));
  a(k + 1:n, k) = top * ((k + 1:n)' == k + 1);
  a(:, k + 1:n) = a(:, k + 1:n) - (a(:, k + 1:n) * v * weight) * v';
  a(k + 1:n, k + 1:n) = a(k + 1:n, k + 1:n) - v * (weight' * (v' * a(k + 1:n, k + 1:n)));
  if nargout > 1, q(:, k + 1:n) = q(:, k + 1:n) - (q(:, k + 1:n) * v * weight) * v'; end
end
end

% The eigenvalues of [a b; c d] are first + im * i and second - im * i.
function [first, second, im] = internal_pair_of_eigenvalues(a, b, c, d)
half = (a - d) / 2;
square = half ^ 2 + b * c;
root = internal_once(sqrt(abs(square)));
far = internal_once(half + internal_phase(half) * root);
first = d + internal_merge(square < 0, half, far);
second = d + internal_merge(square < 0 | far == 0, half, -b * c / far);
im = internal_merge(square < 0, root, 0);
end

% Francis's QR steps with two shifts, on a Hessenberg matrix. Real eigenvalues come out real, and the others in exact pairs.
function [re, im] = internal_francis(a)
high = size(a, 1);
re = zeros(high, 1);
im = zeros(high, 1);
tries = 0;
while high > 0
  low = high;
  while low > 1 && abs(a(low, low - 1)) > eps * max(abs(a(low - 1, low - 1)) + abs(a(low, low)), eps ^ 2), low = low - 1; end
  if low > 1, a(low, low - 1) = 0; end
  if low == high
    re(high) = a(high, high);
    high = high - 1;
    tries = 0;
  else
    [first, second, apart] = internal_pair_of_eigenvalues(a(high - 1, high - 1), a(high - 1, high), a(high, high - 1), a(high, high));
    if low == high - 1
      re(low) = first;
      re(high) = second;
      im(low) = apart;
      im(high) = 0 - apart;
      high = high - 2;
      tries = 0;
    else
      tries = tries + 1;
      if tries > 300, error('the eigenvalues do not converge'); end
      shift = internal_merge(abs(first - a(high, high)) <= abs(second - a(high, high)), first, second);
      % An exceptional shift, every tenth try, breaks a cycle that does not converge.
      if mod(tries, 10) == 0
        apart = 0.66 * (abs(a(high, high - 1)) + abs(a(high - 1, high - 2)));
        shift = a(high, high) + 1.13 * apart;
      end
      x = (a(low, low) - shift) ^ 2 + apart ^ 2 + a(low, low + 1) * a(low + 1, low);
      y = a(low + 1, low) * (a(low, low) + a(low + 1, low + 1) - 2 * shift);
      z = a(low + 1, low) * a(low + 2, low + 1);
      for k = low:high - 1
        last = min(k + 2, high);
        if y ~= 0 || z ~= 0
          top = -internal_phase(x) * hypot(x, hypot(y, z));
          weight = (top - x) / top;
          y = y / (x - top);
          z = z / (x - top);
          for c = max(k - 1, low):high
            along = weight * (a(k, c) + y * a(k + 1, c) + z * a(last, c));
            a(k, c) = a(k, c) - along;
            a(k + 1, c) = (a(k + 1, c) - along * y) * (c >= k);
            a(last, c) = (a(last, c) - along * z) * (c >= k);
          end
          for r = low:min(k + 3, high)
            along = weight * (a(r, k) + y * a(r, k + 1) + z * a(r, last));
            a(r, k) = a(r, k) - along;
            a(r, k + 1) = a(r, k + 1) - along * y;
            a(r, last) = a(r, last) - along * z;
          end
        end
        x = a(k + 1, k);
        y = a(last, k);
        z = a(min(k + 3, high), k) * (k + 3 <= high);
      end
    end
  end
end
end

% For a Hermitian matrix, which is v * diag(values) * v'. It is made tridiagonal from its last column.
function [values, v] = internal_diagonalised(a)
n = size(a, 1);
scale = internal_once(internal_scale_of(a));
turned = double(a(n:-1:1, n:-1:1)) / scale;
if nargout > 1, [t, v] = internal_hessenberg(turned); else, [t, v] = deal(internal_hessenberg(turned), zeros(0, n)); end
k = (n:-1:1)';
[values, v] = internal_tridiagonal_steps(real(internal_pairs(t, k, k)), real(internal_pairs(t, k, max(k - 1, 1))), rot90(v, 2));
values = values * scale;
end

% The eigenvalues of [a b; b c], the one of larger magnitude first, and its vector.
function [large, small, x, y] = internal_symmetric_pair(a, b, c)
root = hypot(a - c, 2 * b);
large = (a + c + internal_phase(a + c) * root) / 2;
small = a / large * c - b / large * b;
tangent = -2 * b / (a - c + internal_phase(a - c) * root);
y = internal_merge(a ~= c, 1, tangent) / hypot(1, tangent);
x = tangent * y;
if (a + c < 0) == (a < c), [x, y] = deal(-y, x); end
end

% Steps with Wilkinson's shift. Each block gives up its eigenvalues at the end that was the smaller.
function [d, v] = internal_tridiagonal_steps(d, e, v)
n = numel(d);
if internal_is(n, 1), return, end
is_joined = @(e, p, q) abs(e) > eps / 2 * sqrt(abs(p * q)) + 1e-150;
done = 0;
rounds = 0;
while done < n
  near = done + 1;
  done = near;
  while done < n && is_joined(e(done), d(done), d(done + 1)), done = done + 1; end
  far = done;
  up = double(abs(d(far)) < abs(d(near)));
  step = 1 - 2 * up;
  if up, [near, far] = deal(far, near); end
  while (far - near) * step > 0
    rounds = rounds + 1;
    if rounds > 100 * n, error('the eigenvalues do not converge'); end
    last = near;
    while last ~= far && is_joined(e(last - up), d(last), d(last + step)), last = last + step; end
    if last ~= far, e(last - up) = 0; end
    if last == near
      near = near + step;
    elseif last == near + step
      k = near - up;
      [d(k), d(k + 1), c, s] = internal_symmetric_pair(d(k), e(k), d(k + 1));
      for r = 1:size(v, 1), [v(r, k), v(r, k + 1)] = internal_turned(v(r, k), v(r, k + 1), c, s); end
      near = near + 2 * step;
    else
      g = (d(near + step) - d(near)) / (2 * e(near - up));
      g = d(last) - d(near) + e(near - up) / (g + internal_phase(g) * hypot(g, 1));
      [c, s, moved] = deal(1, 1, 0);
      for k = last - step:-step:near
        kept = c * e(k - up);
        [c, s, length] = internal_givens(g, s * e(k - up));
        if k + step ~= last, e(k + step - up) = length; end
        g = d(k + step) - moved;
        t = (d(k) - g) * s + 2 * c * kept;
        moved = s * t;
        d(k + step) = g + moved;
        g = c * t - kept;
        for r = 1:size(v, 1), [v(r, k), v(r, k + step)] = internal_turned(v(r, k), v(r, k + step), c, -s); end
      end
      d(near) = d(near) - moved;
      e(near - up) = g;
    end
  end
end
end

function y = sqrtm(a)
y = internal_of_eigenvalues(@sqrt, a);
end

function y = logm(a)
y = internal_of_eigenvalues(@log, a);
end

% The matrix with a's eigenvectors, and f of its eigenvalues. One that only rounding has made negative counts as 0.
function y = internal_of_eigenvalues(f, a)
a = internal_once(a);
if ~isfloat(a) || ~issquare(a) || ~all(isfinite(a), 'all') || ~internal_is_nearly_hermitian(a)
  error('sqrtm, logm and fractional powers are supported for finite matrices that are symmetric or Hermitian');
end
[values, v] = internal_diagonalised((a + a') / 2);
if any(values < -size(a, 1) * eps(class(a)) * sum(abs(values), 1), 1)
  error('sqrtm, logm and fractional powers are not supported with a negative eigenvalue');
end
y = internal_once((v .* f(max(values, 0)).') * v');
y = cast((y + y') / 2, class(a));
end

% Whether a is Hermitian apart from rounding, as b * b' is.
function t = internal_is_nearly_hermitian(a)
t = max([abs(a(:) - reshape(a', [], 1)); 0], [], 1) <= 32 * eps(class(a)) * max([abs(a(:)); 0], [], 1);
end

function t = ishermitian(a)
t = issquare(a) && all(a == a', 'all');
end

function t = issymmetric(a)
t = issquare(a) && all(a == a.', 'all');
end
