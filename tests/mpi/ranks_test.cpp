// --target mpi, as a user would run it.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

using Json = nlohmann::json;

// No send can rely on a buffer, and long messages go in pieces.
const std::string kHarsh =
    "-DKPNC_SYNCHRONOUS_SENDS -DKPNC_LONGEST_MESSAGE=200 -DKPNC_EXACT_SIZES -DKPNC_BATCH_BYTES=64";

// kernel.m, with a square matrix as its argument `a`.
class Trial : public Workspace {
 public:
  Trial(const std::string& body, const std::string& options)
      : words_(Words{"kernel.m", "--input", "a=a.csv"} + words_of(options)) {
    constexpr int kSide = 25;
    std::string cells;
    for (int at = 0; at < kSide * kSide; ++at)
      cells += fmt::format("{}{}", (at * at * 7 + at) % 101 / 8.0 + 1, at % kSide + 1 < kSide ? ',' : '\n');
    write("a.csv", cells);
    write("kernel.m", "function y = kernel(a)\nn = size(a, 1);\n" + body + "\nend\n");
  }

  Words command(const std::string& name, const std::string& more) const {
    return Words{name} + words_ + words_of(more);
  }
  Json report() const { return Json::parse(succeed(command("analyze", "--format json"))); }

  // Returns the statistics.
  Json run_like_reference() const {
    succeed(command("run", "--target reference -o want.npy"));
    succeed(command("run", "--target mpi -o got.npy --stats stats.json"), kHarsh);
    CHECK((read("got.npy") == read("want.npy")));
    return Json::parse(read("stats.json"));
  }

 private:
  Words words_;
};

int64_t sum_of(const Json& rows, const char* field) {
  int64_t sum = 0;
  for (const Json& row : rows) sum += row.at(field).get<int64_t>();
  return sum;
}

const std::string kHeat = R"(y = a;
for t = 1:7
  y(2:n-1, 2:n-1) = (y(1:n-2, 2:n-1) + y(3:n, 2:n-1) + y(2:n-1, 1:n-2) + y(2:n-1, 3:n)) / 4 + a(2:n-1, 2:n-1);
end)";

TEST_CASE("each kind of stage gives the reference's bits, and sends the bytes that analyze counts") {
  const auto [note, options, body] = GENERATE(table<std::string, std::string, std::string>({
      {"recomputes the edges", "--ranks 5",
       "p = a(:, 1:n-2) .* a(:, 3:n); q = sqrt(p(:, 1:end-2) + p(:, 3:end)); y = q(:, 1:end-1) - q(:, "
       "2:end);"},
      {"one halo exchange serves several steps", "--ranks 2 --grain tile --tile 3 --threads 2", kHeat},
      {"one skewed strip", "--ranks 3 --tile 4",
       "y = a; for j = 3:n, for i = 2:n-1, y(i,j) = y(i-1,j) / 2 + y(i+1,j-1) / 4 - y(i,j-2) / 8; end, end"},
      {"one strip of i behind", "--ranks 4 --tile 7",
       "y = a; for j = n-1:-1:1, for i = 2:n, y(i,j) = y(i-1,j) / 2 + y(i,j+1) / 4; end, end"},
      {"exchange data in every step", "--ranks 3 --grain tile",
       "y = a; for k = 1:n-1, for i = k+1:n, y(i,k) = y(i,k) / y(k,k); end\n"
       "for j = k+1:n, for i = k+1:n, y(i,j) = y(i,j) - y(i,k) * y(k,j); end, end, end"},
      {"exchange data in every step", "--ranks 4 --grain tile",
       "y = a; for t = 1:3, y = (circshift(y, 1, 2) + circshift(y, -1, 2) + circshift(y, 1, 1)) / 3; end"},
      {"one works at a time", "--ranks 3 --arg a=double[N,N]", "b = a * a'; y = b / sum(b(:));"},
      {"this runs on rank 0", "--ranks 3",
       "y = a .* a; for j = 2:n, for i = 1:3, y(i,j) = y(i,j) + y(i,n+1-j); end, end, y = y + y';"},
  }));
  CAPTURE(body);
  const Trial trial(body, options);
  const Json stats = trial.run_like_reference();
  const Json plan =
      Json::parse(trial.succeed(trial.command(
                      "analyze", holds(options, "--arg") ? "--format json --param N=25" : "--format json")))
          .at("mpi");
  CHECK_THAT(plan.at("notes").dump(), Catch::Contains(note));
  CHECK(stats.at("bytes") > 0);
  CHECK(stats.at("bytes") == plan.at("bytes"));
  CHECK(stats.at("messages") >= sum_of(plan.at("ranks"), "messages"));
}

TEST_CASE("a stencil exchanges once for several steps, and each rank holds little more than its share") {
  const Workspace space;
  const auto ranks_of = [&](const char* count) {
    return Json::parse(space.succeed({"analyze", kExamples + "jacobi_3d.c", "--param", "n=514", "--param",
                                      "sweeps=40", "--ranks", count, "--format", "json"}))
        .at("/mpi/ranks"_json_pointer);
  };
  const Json alone = ranks_of("1").at(0);
  CHECK(alone.at("array_bytes") == int64_t{2} * 514 * 514 * 514 * 8);
  for (const Json& rank : ranks_of("4")) {
    CHECK(rank.at("messages") <= 2 * (40 / 4 + 1));
    CHECK(rank.at("array_bytes").get<double>() < 0.3 * alone.at("array_bytes").get<double>());
    CHECK(rank.at("operations").get<double>() < 0.27 * alone.at("operations").get<double>());
  }
}

TEST_CASE(
    "channels of all four types, and a cycle, cross ranks at their proven sizes with synchronous sends") {
  const Trial trial(R"(b = a + 1;
y = a;
for j = 2:n
  for i = 1:n
    c = y(i,j-1) * b(i,j) + b(j,i);
    y(i,j) = c / b(1,j) - b(i,1);
  end
end)",
                    "--plain --ranks 4 --threads 2 --place S0=1,S1=0,S2=2,S3=3");
  const Json report = trial.report(), stats = trial.run_like_reference();
  std::set<std::string> types;
  std::set<std::pair<int, int>> routes;
  for (const Json& crossing : report.at("/mpi/crossings"_json_pointer)) {
    routes.emplace(crossing.at("from"), crossing.at("to"));
    for (const Json& channel : report.at("channels")) {
      if (channel.at("name") == crossing.at("name")) types.insert(channel.at("type"));
    }
  }
  CHECK(types == std::set<std::string>{"IOM-", "IOM+", "OOM-", "OOM+"});
  CHECK((routes.contains({2, 3}) && routes.contains({3, 2})));
  CHECK(stats.at("bytes") >= report.at("/mpi/bytes"_json_pointer));
  CHECK(sum_of(stats.at("channels"), "tokens") * 8 >= report.at("/mpi/bytes"_json_pointer));
}

TEST_CASE("processes are placed by their work, and those that share a state stay together") {
  const Workspace space;
  const auto ranks_of = [&](const Words& command) {
    std::string ranks;
    const Json report = Json::parse(space.succeed(command + Words{"--ranks", "2", "--format", "json"}));
    for (const Json& process : report.at("/mpi/processes"_json_pointer)) ranks += process.at("rank").dump();
    return ranks;
  };
  const Words coder = {"analyze", kExamples + "block_dct.m", "--link", kExamples + "block_dct.c",
                       "--latency"};
  CHECK(ranks_of(coder + Words{"test_card=5000"}) == "0011111");
  CHECK(ranks_of(coder + Words{"add_loss=5000"}) == "0000011");

  space.write("twice.m",
              "for i = 1:1:9,\n[x] = next();\n[y] = change(x);\n[z] = next();\nemit(y, z);\nend\n");
  const std::string ranks = ranks_of({"analyze", "twice.m", "--plain", "--place", "S0=1"});
  CHECK((ranks.at(0) == '1' && ranks.at(2) == '1'));
  space.refuse({"analyze", "twice.m", "--plain", "--place", "S0=0,S2=1"}, 1, "shares a state with S0");
  space.refuse({"analyze", "twice.m", "--place", "S9=1"}, 1, "there is no such process");
  space.refuse({"analyze", kExamples + "sobel.m", "--arg", "img=uint8[8,8]", "--place", "img_in=1"}, 1,
               "are on rank 0");
}

TEST_CASE("bytes that do not fit in 64 bits are refused, and not reported as negative") {
  const Workspace space;
  space.write("roots.m", "function y = roots(a)\nb = sqrt(a);\ny = b .* b + a;\nend\n");
  for (const char* grain : {"--plain --ranks 3", "--grain tile --ranks 1"}) {
    space.refuse(words_of(fmt::format("analyze roots.m --arg a=double[N,N] --param N=1000000000 {}", grain)),
                 1, "hold or send do not fit in 64 bits");
  }
}

TEST_CASE("an error on the last rank ends them all with its message, and leaves the old result") {
  // The ranks before it would wait for ever on garbage.
  const Trial trial(R"(y = a;
y(2,n-1) = -1000;
for t = 1:9
  old = y;
  for j = 2:n-1
    for i = 1:n
      y(i,j) = halved(old(i,j-1) + old(i,j+1) + old(i,j));
    end
  end
end
end

function x = halved(x)
if x < 0
  error('too cold');
end
while x > 9
  x = x / 2;
end)",
                    GENERATE("--ranks 3 --grain tile", "--ranks 3 --plain"));
  trial.write("y.csv", "old");
  trial.refuse(trial.command("run", "--target mpi -o y.csv"), 1,
               "kernel.m:17:3: error: the kernel stops here: too cold");
  CHECK(trial.read("y.csv") == "old");
}

TEST_CASE("a lost rank ends them all with a message, and no result") {
  const Workspace space;
  space.write("chain.m", "for i = 1:1:100000,\n[x] = first(i);\n[y] = fatal(x);\nlast(y);\nend\n");
  space.write("chain.c", R"(#include <signal.h>
void first(const int* i, int* x) { *x = *i; }
void fatal(const int* x, int* y) { *y = *x == 50 ? raise(SIGKILL) : *x; }
void last(const int* y) { (void)y; }
)");
  space.refuse(
      {"run", "chain.m", "--link", "chain.c", "--target", "mpi", "--ranks", "3", "--stats", "stats.json"}, 1,
      "a rank was lost");
  CHECK(!space.has("stats.json"));
}

TEST_CASE("what data steer runs on one rank with a note, with its state and a result of any length") {
  const Workspace space;
  space.write("rising.m", R"(function y = rising(x)
persistent level
if isempty(level), level = 0; end
y = x(x > level);
level = level / 2 + x(1);
end
)");
  const Outcome outcome =
      space.kpnc({"verify", "rising.m", "--arg", "x=double[1,N]", "--target", "mpi", "--ranks", "3"});
  CHECK_THAT(outcome.output, Catch::Contains("in 4 calls") && Catch::Contains("mpi: same as the reference"));
  CHECK_THAT(outcome.errors, Catch::Contains("note: rising runs on rank 0"));
}

TEST_CASE("a program keeps its arrays split, on a communicator of its own") {
  const Workspace space;
  space.succeed({"compile", kExamples + "jacobi_3d.c", "--target", "mpi", "--tile", "2", "-o", "."});
  const std::string caller = KPNC_SOURCE_DIR "/tests/mpi/kept_split.c";
  space.output_of({"mpicc", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined",
                   "-fno-sanitize-recover=all", "-I.", "jacobi_3d_mpi.c", kExamples + "jacobi_3d.c", caller,
                   "-pthread", "-lm"});
  CHECK(space.output_of(words_of("ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe "
                                 "--mca pml ob1 --mca btl self,vader -n 5 ./a.out")) ==
        "all parts are right\n");
}

}  // namespace
}  // namespace kpnc
