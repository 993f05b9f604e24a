#include <algorithm>
#include <span>

#include "model/support/diagnostic_names.hpp"
#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

const std::string kScale = "function [y, total] = scale(x, gain)\ny = x * gain;\ntotal = sum(sum(y));\nend\n";

bool has_leftovers(const Workspace& space) {
  for (const auto& entry : std::filesystem::directory_iterator(space.path(""))) {
    if (entry.path().filename().string().starts_with("kpnc-")) return true;
  }
  return false;
}

// A script that passes 1 to N through a linked function `work` and prints the results.
void write_script(const Workspace& space, const std::string& work) {
  space.write("script.m",
              "%parameter N 1 1000;\nfor i = 1:1:N,\n  [a] = next();\n  [b] = work(a);\n  write(b);\nend\n");
  space.write("bodies.c", R"(#include <stdio.h>
    #include <stdlib.h>
    void next(int* a) { static int count; *a = ++count; }
    void write(const int* b) { printf("%d ", *b); })" +
                              work + "\n");
}

const Words kScript = {"script.m", "--link", "bodies.c", "--param", "N=4"};

}  // namespace

TEST_CASE("bad usage ends with status 2") {
  const Workspace space;
  space.write("scale.m", kScale);
  CHECK(holds(space.succeed({"--help"}), "verify"));
  CHECK(space.succeed({"--version"}).starts_with("kpnc "));
  space.refuse({}, 2, "analyze");
  space.refuse({"frobnicate"}, 2, "frobnicate");
  space.refuse({"analyze"}, 2, "KERNEL");
  space.refuse({"analyze", "scale.m", "--arg", "x=float[3]"}, 2, "'float' is not a class");
  space.refuse({"analyze", "scale.m", "--arg", "x=double[3,-1]"}, 2, "'-1' is neither");
  space.refuse({"analyze", "scale.m", "--param", "N=1.5"}, 2, "not an integer");
  space.refuse({"analyze", "scale.m", "--threads", "0"}, 2, "--threads");
  space.refuse({"compile", "scale.m", "--target", "reference", "-o", "out"}, 2, "--target");
  space.refuse({"run", "scale.m", "--arg", "x=double[2,2]", "--arg", "gain=double"}, 2,
               "--output is required");
}

TEST_CASE("a run reads and writes data files, and a failed one leaves them alone") {
  const Workspace space;
  space.write("scale.m", kScale);
  space.write("x.csv", "1,2,3\n4,5,6\n");
  space.write("gain.csv", "0.5\n");
  const Words run = {"run",     "scale.m",       "--input",  "x=x.csv",
                     "--input", "gain=gain.csv", "--output", "y=y.csv"};
  const std::string want = "0.5,1,1.5\n2,2.5,3\n";
  space.succeed(run + Words{"--target", "reference", "--output", "total=total.csv"});
  CHECK(space.read("y.csv") == want);
  CHECK(space.read("total.csv") == "10.5\n");

  space.write("y.csv", "old");
  space.refuse(run + Words{"--arg", "x=double[N,N]"}, 1, "x is 2x3, but must be N by N");
  space.refuse(run + Words{"--arg", "z=double"}, 1, "scale has no argument");
  space.refuse(run + Words{"--input", "absent.mat"}, 1, "cannot read absent.mat");
  space.refuse(run + Words{"--output", "z=z.csv"}, 1, "scale has no result z");
  space.refuse(run + Words{"--output", "both.csv"}, 1, "holds one result");
  space.refuse(run + Words{"--output", "absent/all.mat"}, 1, "its folder does not exist");
  space.refuse(run + Words{"--output", "total=total.png", "--target", "reference"}, 1, "runs from 0 to 1");
  space.refuse({"run", "scale.m", "--arg", "x=double[2,2]", "--arg", "gain=double", "-o", "y=y.csv"}, 1,
               "x has no data");
  space.refuse(run + Words{"--output", "total=./y.csv"}, 1, "./y.csv is named for two outputs");
  const Outcome bad_flags = space.kpnc(run, "-ffast-math");
  CHECK(bad_flags.status == 1);
  CHECK(holds(bad_flags.errors, "Check the environment's CC and KPNC_CFLAGS"));
  const Outcome no_compiler = space.run(Words{"PATH=/absent", "CC=", KPNC_BINARY} + run);
  CHECK(no_compiler.status == 1);
  CHECK(holds(no_compiler.errors, "Install the package gcc"));
  CHECK(space.read("y.csv") == "old");

  space.succeed(run + Words{"--arg", "x=double[H,W]", "--grain", "statement", "--stats", "stats.json"});
  CHECK(space.read("y.csv") == want);
  CHECK(holds(space.read("stats.json"), "\"tokens\": 6,"));
  CHECK(!has_leftovers(space));
}

TEST_CASE("no command writes over a source") {
  const Workspace space;
  const std::string script = "say();\n", body = "void say(void) {}\n";
  space.write("k.m", script);
  space.write("k_run.c", body);
  space.refuse({"analyze", "k.m", "-o", "./k.m"}, 1, "would replace k.m");
  space.refuse({"run", "k.m", "--link", "k_run.c", "--stats", "k_run.c"}, 1, "would replace k_run.c");
  space.refuse({"compile", "k.m", "--link", "k_run.c", "--target", "pthread", "-o", "."}, 1,
               "would replace k_run.c");
  CHECK(space.read("k.m") == script);
  CHECK(space.read("k_run.c") == body);
  CHECK(!space.has("k_run.h"));
}

TEST_CASE("a later --arg replaces an earlier one, and an idle --param gets a note") {
  const Workspace space;
  space.write("scale.m", kScale);
  const Outcome outcome =
      space.kpnc({"compile", "scale.m", "--arg", "x=int8[2,2]", "--arg", "x=single[H,W]", "--param", "gain=2",
                  "--param", "H=3", "--param", "w=4", "--target", "pthread", "-o", "out"});
  CHECK(holds(space.read("out/scale_run.h"), "scale_run(int64_t W, const float* x"));
  CHECK(holds(outcome.errors, "note: --param w has no effect"));
  CHECK(!holds(outcome.errors, "--param H"));
  CHECK(!holds(outcome.errors, "--param gain"));
}

TEST_CASE("the network's notes are printed once, if the target uses the network") {
  const Workspace space;
  space.write("sums.m", "function y = sums(x)\ny = x;\nfor i = 2:8\n  y(i) = y(i - 1) + x(i);\nend\nend\n");
  space.write("x.csv", "1,2,3,4,5,6,7,8\n");
  const std::string note = "has a recurrence through all its lanes";
  const Words kernel = {"sums.m",   "--input", "x=x.csv", "--arg=x=double[1,8]", "--stripe", "2",
                        "--target", "pthread", "--grain"};
  for (const Words& command : {Words{"compile", "-o", "out"}, Words{"run", "-o", "y.csv"}}) {
    const std::string errors = space.kpnc(command + kernel + Words{"statement"}).errors;
    CHECK(holds(errors, note));
    CHECK(errors.find(note) == errors.rfind(note));
  }
  CHECK(space.kpnc(Words{"compile", "-o", "out"} + kernel + Words{"tile"}).errors.empty());
}

TEST_CASE("the drop-in for NAME.C is C") {
  const Workspace space;
  space.write("LU.C", read_file(kExamples + "lu.c"));
  space.succeed({"compile", "LU.C", "--target", "pthread", "-o", "out"});
  CHECK(holds(space.read("out/LU.c"), "lu_gate("));
}

TEST_CASE("kernels that isl stumbles over still compile, and keep their bits") {
  const Workspace space;
  // Coalescing its dependences trips an assertion in isl 0.25.
  space.write("strided.M", R"(function [y,z] = strided(a,b)
    [n,m] = size(a); y = zeros(n,m); z = a';
    for i = n:-2:1, for j = ceil(i/2):min(m,i+2)
      if mod(i+j,3) == 0, y(i,j) = a(n+1-i,j) + b(mod(i,2)+1);
      elseif a(i,j) > 0, y(i,j) = z(j,i)*2; z(j,i) = -1; end
    end, end)");
  CHECK(holds(space.succeed({"verify", "strided.M", "--arg", "a=double[N,M]", "--arg", "b=double[1,2]",
                             "--target", "pthread"}),
              "same"));
}

TEST_CASE("the sign of a negative zero is a positive one") {
  const Workspace space;
  space.write("flip.m", "function y = flip(x)\ny = 1 ./ sign(-x) > 0;\n");
  space.write("x.csv", "0,2\n");
  space.succeed({"run", "flip.m", "--input", "x=x.csv", "--output", "y.csv", "--target", "reference"});
  CHECK(space.read("y.csv") == "1,0\n");
}

TEST_CASE("a C kernel takes its sizes from the data, in the file's own layout") {
  const Workspace space;
  space.write("rows.c", R"(void rows(int n, int m, const short a[n][m], int b[n][m]) {
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) b[i][j] = a[i][j] + 10 * i; })");
  const Words run = {"run", "rows.c", "--input", "a=a.csv", "--output", "b.csv", "--target", "reference"};
  space.write("a.csv", "1,2,3\n4,5,6\n");
  space.succeed(run);
  CHECK(space.read("b.csv") == "1,2,3\n14,15,16\n");
  space.write("a.csv", "1,40000\n");
  space.refuse(run, 1, "a holds 40000, which is not a value of int16");
}

TEST_CASE("linked C runs alike in the reference and on threads") {
  const Workspace space;
  write_script(space, "void work(const int* a, int* b) { *b = *a * *a; }");
  for (const char* target : {"reference", "pthread"}) {
    CHECK(space.succeed(Words{"run", "--target", target} + kScript) == "1 4 9 16 ");
  }
  CHECK(holds(space.succeed(Words{"verify", "--target", "pthread"} + kScript),
              "the arguments of write (4 calls)"));
}

TEST_CASE("verify finds a difference in what a linked function receives") {
  const Workspace space;
  // The reference calls it from a shared library, and the target from a program of its own.
  write_script(space,
               "extern char* program_invocation_short_name;\n"
               "void work(const int* a, int* b) { *b = *a == 3 && *program_invocation_short_name == 'p'; }");
  const Outcome outcome = space.kpnc(Words{"verify", "--target", "pthread"} + kScript);
  CHECK(outcome.status == 1);
  CHECK(holds(outcome.output, "pthread: DIFFERS: argument 1 of call 3 of write is 1, not 0"));

  // A target that stops has not merely gone unchecked.
  write_script(
      space,
      "extern char* program_invocation_short_name;\n"
      "void work(const int* a, int* b) { *b = *a; if (*program_invocation_short_name == 'p') abort(); }");
  const Outcome stopped = space.kpnc(Words{"verify", "--target", "pthread"} + kScript);
  CHECK(stopped.status == 1);
  CHECK(holds(stopped.output, "pthread: DIFFERS: it stops, and the reference does not"));
}

TEST_CASE("faults in linked C are the user's") {
  const Workspace space;
  const std::pair<std::string, std::string> faults[] = {
      {"", "work has no body"},
      {"void work(const double* a, double* b) { *b = *a; }", "declares work with other types"},
      {"void work(", "does not compile as C"},
      {"void absent(void);\nvoid work(const int* a, int* b) { *b = *a; absent(); }", "do not link"},
      {"void work(const int* a, int* b) { *b = *a; abort(); }", "stopped before its end (Aborted)"},
      {"void work(const int* a, int* b) { *b = *a; exit(0); }", "stopped before its end (exit status 0)"}};
  for (const auto& [work, message] : faults) {
    write_script(space, work);
    space.refuse(Words{"run", "--target", "reference"} + kScript, 1, message);
  }
  space.refuse(Words{"run"} + kScript, 1, "stopped before its end");
  space.refuse({"compile", kExamples + "block_dct.m", "--target", "pthread", "-o", "out"}, 1,
               "is not defined");
  CHECK(!space.has("out"));
}

TEST_CASE("an interrupt leaves no child and no file") {
  const Workspace space;
  // The body notes its own process, interrupts kpnc, and then waits for ever.
  write_script(space, R"(int getpid(void), getppid(void), kill(int, int), pause(void);
    void work(const int* a, int* b) { *b = *a; printf("%d", getpid()); fflush(stdout); kill(getppid(), 15); for (;;) pause(); })");
  for (const char* target : {"reference", "pthread", "hls"}) {
    const Outcome outcome = space.kpnc(Words{"run", "--target", target, "--stats", "stats.json"} + kScript);
    CHECK(outcome.signal == 15);
    REQUIRE(!outcome.output.empty());
    CHECK(!std::filesystem::exists("/proc/" + outcome.output));
    CHECK(!space.has("stats.json"));
    CHECK(!has_leftovers(space));
  }
}

TEST_CASE("a reader that goes away leaves no temporary file, and gets no complaint") {
  const Workspace space;
  const Outcome outcome = space.run({"--default-signal=PIPE", "TMPDIR=" + space.path(""), "sh", "-c",
                                     "\"$@\" | true", "sh", KPNC_BINARY, "verify", kExamples + "sobel.m",
                                     "--arg", "img=uint8[4,4]", "--target", "reference"});
  CHECK(outcome.errors.empty());
  CHECK(!has_leftovers(space));
}

TEST_CASE("Ctrl-C while a compiler runs ends what that started, and removes its temporary files") {
  const Workspace space;
  space.write("scale.m", kScale);
  space.write("x.csv", "1\n");
  space.write("y.mat", "as it was");
  space.write("compiler", R"(: >"$TMPDIR/kpnc-careless"
    (trap '' TERM; exec sleep 600) &
    echo $! >stubborn
    kill -INT $PPID
    wait)");
  const Outcome outcome =
      space.run({"--default-signal=INT", "TMPDIR=" + space.path(""), "CC=sh compiler", KPNC_BINARY, "run",
                 "scale.m", "--input", "x=x.csv", "--input", "gain=x.csv", "-o", "y.mat"});
  CHECK(outcome.signal == 2);
  CHECK(outcome.errors.empty());
  CHECK(space.read("y.mat") == "as it was");
  CHECK(!has_leftovers(space));
  // An orphan that has ended may wait to be reaped.
  const std::string stubborn = std::to_string(std::stoi(space.read("stubborn")));
  const std::string state = space.run({"cat", "/proc/" + stubborn + "/stat"}).output;
  CHECK((state.empty() || holds(state, ") Z ")));
}

TEST_CASE("a message ends in its name, which --explain explains") {
  const Workspace space;
  space.write("k.m", "function y = k(x)\ndisp(x);\ny = nowhere(x);\nend\n");
  space.refuse({"analyze", "k.m", "--arg", "x=double"}, 1, "that kpnc knows [unknown-function]\n");
  space.write("k.m", "function y = k(x)\ndisp(x);\ny = x;\nend\n");
  CHECK(holds(space.succeed({"analyze", "k.m", "--arg", "x=double"}), "are dropped [dropped-call]\n"));
  CHECK(space.succeed({"--explain", "[syntax]"}) ==
        "syntax               error    The source is not valid MATLAB or C.\n");
  CHECK(std::ranges::count(space.succeed({"--explain"}), '\n') == std::ssize(kDiagnostics));
  space.refuse({"--explain", "sintax"}, 2, "no message is named 'sintax'");
}

TEST_CASE("each diagnostic is listed once, and is in use") {
  std::string sources;
  for (const char* folder : {"analysis", "backend", "driver", "frontend", "model", "transform"}) {
    for (const Path& file : std::filesystem::recursive_directory_iterator(Path(KPNC_SOURCE_DIR) / folder)) {
      if (file.extension() == ".cpp") sources += read_file(file);
    }
  }
  // The first is the default of a Note.
  for (const Diagnostic& diagnostic : std::span(kDiagnostics).subspan(1)) {
    CAPTURE(diagnostic.name);
    CHECK(std::ranges::count(kDiagnostics, diagnostic.name, &Diagnostic::name) == 1);
    CHECK(holds(sources, '"' + std::string(diagnostic.name) + '"'));
  }
}

TEST_CASE("the examples agree with Octave and run on threads") {
  const Workspace space;
  const std::pair<std::string, std::string> examples[] = {{"givens_qr.m", "x=double[K,N]"},
                                                          {"sobel.m", "img=uint8[H,W]"},
                                                          {"photo_edges.m", "photo=uint8[H,W,3]"}};
  // Octave takes a colon for the end of a folder's name.
  std::filesystem::copy(kExamples, space.path("a:b"));
  for (const auto& [kernel, argument] : examples) {
    const std::string verdicts = space.succeed(
        {"verify", "a:b/" + kernel, "--arg", argument, "--target", "pthread", "--against", "octave"});
    CHECK(holds(verdicts, "reference: same as Octave"));
    CHECK(holds(verdicts, "pthread: same as the reference"));
  }
  const Words dct = {kExamples + "block_dct.m",
                     "--link",
                     kExamples + "block_dct.c",
                     "--param",
                     "Rows=9",
                     "--param",
                     "Columns=12"};
  const std::string quality = space.succeed(Words{"run", "--target", "reference"} + dct);
  CHECK(quality.starts_with("6912 pixels, PSNR 4"));
  CHECK(space.succeed(Words{"run"} + dct) == quality);
}

}  // namespace kpnc
