% Built-in functions that summarise an array along a dimension.

function m = mean(x, dim)
x = internal_float(x);
if nargin < 2 && internal_is(numel(x), 0) && ~isvector(x) && size(x, 2) == 0, dim = 'all'; end
if ~exist('dim', 'var'), dim = internal_first_dimension(x); end
if ischar(dim)
  if ~strcmpi(dim, 'all'), error('mean is supported with a dimension or ''all'''); end
  m = sum(x, dim) / numel(x);
else
  m = sum(x, dim) / size(x, dim);
end
end

function m = mean2(x)
m = mean(x, 'all');
end

function m = median(x, dim)
if nargin == 2 && strcmp(dim, 'all')
  x = x(:);
  dim = 1;
end
if nargin < 2, dim = internal_first_dimension(x); end
x = sort(x, dim);
n = size(x, dim);
m = internal_along(x, dim, floor((n + 1) / 2));
if ~internal_is(mod(n, 2), 1)
  m = (double(m) + double(internal_along(x, dim, floor(n / 2) + 1))) / 2;
  if isnumeric(x), m = cast(m, class(x)); end
end
if isfloat(x), m = internal_merge(~isnan(internal_along(x, dim, n)), m, NaN); end
end

function v = var(x, weight, dim)
if nargin < 2 || isempty(weight), weight = 0; end
if ~isscalar(weight), error('var and std are supported with the weights 0 and 1'); end
if nargin < 3, dim = internal_first_dimension(x); end
x = internal_once(internal_float(x));
if ischar(dim), n = numel(x); else, n = size(x, dim); end
v = sumsq(x - mean(x, dim), dim) / max(n - 1 + weight, min(n, 1));
end

function s = std(x, weight, dim)
if nargin < 2, weight = 0; end
if nargin < 3, dim = internal_first_dimension(x); end
s = sqrt(abs(var(x, weight, dim)));
end

function s = sumsq(x, dim)
if nargin < 2, dim = internal_first_dimension(x); end
x = internal_float(x);
if isreal(x), s = sum(x .^ 2, dim); else, s = sum(real(x) .^ 2 + imag(x) .^ 2, dim); end
end

function r = rms(x, dim)
if nargin < 2, dim = internal_first_dimension(x); end
r = sqrt(abs(sumsq(x, dim) / size(x, dim)));
end

function n = nnz(x)
n = sum(x ~= 0, 'all');
end

function d = diff(x, order, dim)
if nargin < 2 || isempty(order), order = 1; end
if internal_fixed(order) < 1, error('the order of diff must be positive'); end
if isscalar(x) && nargin < 3
  d = zeros(0, 0, class(+x));
  return
end
if nargin < 3, along = internal_first_dimension(x); else, along = dim; end
n = size(x, along);
x = internal_once(x);
d = internal_along(x, along, 2:n) - internal_along(x, along, 1:n - 1);
if internal_fixed(order) > 1
  if nargin < 3, d = diff(d, order - 1); else, d = diff(d, order - 1, dim); end
end
end

% Central differences, and one-sided ones at the ends.
function [across, down] = gradient(x, step)
if nargin < 2, step = 1; end
if ~ismatrix(x) || ~isscalar(step), error('gradient is supported for vectors and matrices, with one spacing'); end
x = internal_once(x);
across = internal_slope(x, 2 - internal_is(size(x, 2), 1), step);
if nargout > 1, down = internal_slope(x, 1, step); end
end

function d = internal_slope(x, dim, step)
n = size(x, dim);
if n < 2, error('gradient needs two elements in each direction'); end
after = min(2:n + 1, n);
before = max(0:n - 1, 1);
width = (after - before) * step;
if dim == 1, width = width'; end
d = (internal_along(x, dim, after) - internal_along(x, dim, before)) ./ width;
end

function area = trapz(x, y)
if nargin == 1, y = x; end
dim = internal_first_dimension(y);
n = size(y, dim);
y = internal_once(y);
sums = internal_along(y, dim, 2:n) + internal_along(y, dim, 1:n - 1);
if nargin == 1
  widths = 1;
elseif isscalar(x)
  widths = x;
elseif ~isvector(x)
  widths = diff(x, 1, dim);
elseif dim == 1
  widths = diff(x(:), 1, 1);
else
  widths = diff(x(:).', 1, 2);
end
area = 0.5 * sum(widths .* sums, dim);
end
