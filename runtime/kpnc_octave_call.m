% Calls a function in Octave, for `kpnc verify --against octave`.
% usage: octave-cli kpnc_octave_call.m FUNCTION RESULT_COUNT ARGUMENTS.mat RESULTS.mat FOLDER...
% Both files name their variables v1, v2, ...
words = argv();
warning('off', 'all');
addpath(words{5:end});
given = load(words{3});
values = arrayfun(@(k) given.(sprintf('v%d', k)), 1:given.count, 'UniformOutput', false);
results = cell(1, str2double(words{2}));
[results{:}] = feval(words{1}, values{:});
saved = cell2struct(results, arrayfun(@(k) sprintf('v%d', k), 1:numel(results), 'UniformOutput', false), 2);
save('-v7', words{4}, '-struct', 'saved');
