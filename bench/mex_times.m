function mex_times()
% Times kpnc's MEX files against plain C in a MEX file, and against Octave's own loops.
% Octave's loops would take minutes, so they run on part of the work and their time is scaled up.
rand('seed', 1);
img = uint8(255 * rand(1080, 1920));
compare('Sobel, 1080x1920', @sobel_mex, @sobel, {img}, {img(:, 1:22)}, 1918 / 20);
u = rand(500);
f = rand(500);
compare('Gauss-Seidel, 500x500, 50 sweeps', @gauss_seidel_mex, @gauss_seidel, {u, f, 50}, ...
        {u(:, 1:100), f(:, 1:100), 1}, 50 * 498 / 98);
end

function compare(title, generated, loops, whole, part, scale)
times = zeros(101, 3);
for round = 1:rows(times)
  tic; got = generated(whole{:}); times(round, 1) = toc;
  tic; [want, times(round, 3)] = mex_by_hand(whole{:}); times(round, 2) = toc;
end
kpnc = median(times(:, 1));
plain = median(times(:, 2));
assert(isequal(got, want));
tic; want = loops(part{:}); octave = scale * toc;
assert(isequal(generated(part{:}), want));
printf('%s: kpnc %.2f ms, C %.2f ms (%.2fx), its loops alone %.2f ms, Octave %.0f s (%.0fx)\n', ...
       title, 1e3 * kpnc, 1e3 * plain, plain / kpnc, 1e3 * median(times(:, 3)), octave, octave / kpnc);
end
