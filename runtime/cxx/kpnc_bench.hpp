// What the test benches of the SystemC and HLS targets share: options, data files and the verdict. C++14.
//
//   testbench [--data FOLDER] [--trace FILE.vcd] [SIZE=VALUE]...
//
// An array is a file of raw elements, in the kernel's order in memory. The bench reads FOLDER/NAME.in, writes
// FOLDER/NAME.out, and compares that with any FOLDER/NAME.expected. Without --data, inputs are zero.
#ifndef KPNC_BENCH_HPP
#define KPNC_BENCH_HPP

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <list>
#include <new>
#include <string>

#include "kpnc_math.h"

namespace kpnc {

enum class Waves { None, OnRequest };

// Ends the program with status 1.
[[noreturn]] inline void lack_memory(const std::string& what);

class Bench {
 public:
  Bench(int argc, char** argv, Waves waves = Waves::None) {
    current() = this;
    std::set_new_handler([] {
      std::set_new_handler(nullptr);
      lack_memory("the channels");
    });
    for (int at = 1; at < argc; ++at) {
      const std::string word = argv[at];
      std::string* value = word == "--data"     ? &folder_
                           : word == "--trace"  ? &trace_
                           : word == "--record" ? &record_path_
                                                : nullptr;
      if (value == &trace_ && waves == Waves::None)
        refuse("this bench writes no waves; that of SystemC does");
      if (value != nullptr && at + 1 < argc) {
        *value = argv[++at];
      } else if (word.find('=') != std::string::npos) {
        sizes_.push_back(word);
      } else {
        refuse(std::string("usage: ") + argv[0] + " [--data FOLDER] [--trace FILE.vcd] [SIZE=VALUE]...");
      }
    }
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() {
    current() = nullptr;
    for (const Array& array : arrays_) free(array.elements);
  }

  static Bench*& current() {
    static Bench* bench = nullptr;
    return bench;
  }

  const std::string& trace_path() const { return trace_; }

  bool has_size(const std::string& name) const {
    for (const std::string& word : sizes_) {
      if (word.compare(0, name.size() + 1, name + "=") == 0) return true;
    }
    return false;
  }

  int64_t size(const std::string& name) {
    for (auto word = sizes_.begin(); word != sizes_.end(); ++word) {
      if (word->compare(0, name.size() + 1, name + "=") != 0) continue;
      const char* digits = word->c_str() + name.size() + 1;
      char* end = nullptr;
      errno = 0;
      const int64_t value = strtoll(digits, &end, 10);
      if (end == digits || *end != '\0' || errno != 0) refuse(*word + ": a size is an integer");
      sizes_.erase(word);
      return value;
    }
    refuse("give the size " + name + ", as in " + name + "=8");
  }

  template <typename T>
  const T* input(const std::string& name, int64_t count) {
    const Array& array = add({name, static_cast<size_t>(count), sizeof(T), nullptr});
    if (!folder_.empty() && !load(array, ".in", array.elements)) refuse("cannot read " + path(array, ".in"));
    return static_cast<const T*>(array.elements);
  }

  template <typename T>
  T* output(const std::string& name, int64_t count) {
    const auto agree = [](const void* a, const void* b) {
      return memcmp(a, b, sizeof(T)) == 0 ||
             (is_nan(*static_cast<const T*>(a)) && is_nan(*static_cast<const T*>(b)));
    };
    return static_cast<T*>(add({name, static_cast<size_t>(count), sizeof(T), agree}).elements);
  }

  // Call it between reading the sizes and running.
  void start() {
    if (!sizes_.empty()) refuse(sizes_.front() + ": there is no such size to give");
    started_ = now();
  }

  // A line for kpnc, which runs the bench with --record FILE and then prints the report itself.
  void record(const std::string& key, std::initializer_list<int64_t> numbers = {}) {
    record_ += key;
    for (const int64_t number : numbers) record_ += ' ' + std::to_string(number);
    record_ += '\n';
  }

  // Stores and checks the results, and returns the exit status.
  int finish(std::string report) {
    record("nanoseconds", {now() - started_});
    int status = 0;
    for (const Array& array : arrays_) {
      if (array.agree == nullptr || folder_.empty()) continue;
      store(path(array, ".out"), array.elements, array.count * array.element_bytes);
      if (!check(array, report)) status = 1;
    }
    if (folder_.empty()) report += "Ran on zeros: --data FOLDER gives the inputs.\n";
    conclude("finished", report, stdout);
    return status;
  }

  [[noreturn]] void stop(const std::string& ending, const std::string& report) {
    conclude(ending, report, stderr);
    leave(1);
  }

  [[noreturn]] static void refuse(const std::string& message) {
    fprintf(stderr, "%s\n", message.c_str());
    leave(2);
  }

  static void store(const std::string& path, const void* bytes, size_t count) {
    FILE* file = fopen(path.c_str(), "wb");
    if (file == nullptr || fwrite(bytes, 1, count, file) != count || fclose(file) != 0)
      refuse("cannot write " + path + ": " + strerror(errno));
  }

  // Other processes may be in the middle of their work, so no destructor may run.
  [[noreturn]] static void leave(int status) {
    fflush(nullptr);
    _Exit(status);
  }

 private:
  struct Array {
    std::string name;
    size_t count;
    size_t element_bytes;
    bool (*agree)(const void*, const void*);  // Null for an input.
    void* elements = nullptr;
  };

  template <typename T>
  static bool is_nan(const T& /*value*/) {
    return false;
  }
  static bool is_nan(float value) { return value != value; }
  static bool is_nan(double value) { return value != value; }

  static int64_t now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return int64_t{time.tv_sec} * 1000000000 + time.tv_nsec;
  }

  static void* zeros_for(const Array& array) {
    void* elements = nullptr;
    const size_t bytes = array.count * array.element_bytes;
    if (array.count > PTRDIFF_MAX / array.element_bytes || posix_memalign(&elements, 64, bytes + 1) != 0)
      lack_memory(array.name);
    return memset(elements, 0, bytes);
  }

  const Array& add(Array array) {
    array.elements = zeros_for(array);
    arrays_.push_back(array);
    return arrays_.back();
  }

  std::string path(const Array& array, const char* ending) const {
    return folder_ + '/' + array.name + ending;
  }

  // False if there is no such file.
  bool load(const Array& array, const char* ending, void* to) const {
    FILE* file = fopen(path(array, ending).c_str(), "rb");
    if (file == nullptr) return false;
    const bool fits = fread(to, array.element_bytes, array.count, file) == array.count && fgetc(file) == EOF;
    fclose(file);
    if (!fits) {
      refuse(path(array, ending) + " must hold " + std::to_string(array.count) + " elements of " +
             std::to_string(array.element_bytes) + " bytes");
    }
    return true;
  }

  bool check(const Array& array, std::string& report) const {
    // kpnc compares by itself, and has no need of a second copy.
    if (!record_path_.empty()) return true;
    char* expected = static_cast<char*>(zeros_for(array));
    size_t wrong = 0;
    if (load(array, ".expected", expected)) {
      for (size_t at = 0; at < array.count * array.element_bytes; at += array.element_bytes)
        wrong += array.agree(expected + at, static_cast<const char*>(array.elements) + at) ? 0 : 1;
      report += array.name + (wrong == 0 ? " is as expected.\n"
                                         : " is WRONG in " + std::to_string(wrong) + " of " +
                                               std::to_string(array.count) + " elements.\n");
    }
    free(expected);
    return wrong == 0;
  }

  void conclude(const std::string& ending, const std::string& report, FILE* stream) {
    if (record_path_.empty()) {
      fputs(report.c_str(), stream);
      return;
    }
    record_ += ending + '\n' + report;
    store(record_path_, record_.data(), record_.size());
  }

  std::string folder_, trace_, record_path_, record_;
  std::list<std::string> sizes_;
  std::list<Array> arrays_;
  int64_t started_ = 0;
};

// Ends the program with status 1. `ending` is one word, such as "failed", "stalled" or "no_memory".
[[noreturn]] inline void stop(const std::string& ending, const std::string& report) {
  if (Bench::current() != nullptr) Bench::current()->stop(ending, report);
  fputs(report.c_str(), stderr);
  Bench::leave(1);
}

[[noreturn]] inline void lack_memory(const std::string& what) {
  stop("no_memory", "there is not enough memory for " + what + '\n');
}

// One of the kernel's own functions has failed.
[[noreturn]] inline void fail(int number, const char* message) {
  if (Bench::current() != nullptr) Bench::current()->record("failure", {number});
  stop("failed", std::string(message) + '\n');
}

}  // namespace kpnc

#endif
