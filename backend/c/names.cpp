#include "backend/c/names.hpp"

#include <algorithm>

#include "model/scalar/op.hpp"

namespace kpnc::c {
namespace {

constexpr std::string_view kReservedWords =
    // Keywords of C and C++.
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return"
    " co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete"
    " do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct"
    " switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union"
    " unsigned using virtual void volatile wchar_t while xor xor_eq"
    // Macros that do not look like macros.
    " B0 I alloca assert complex errno fpclassify i386 imaginary isfinite isinf isnan isnormal"
    " kill_dependency linux math_errhandling noreturn offsetof printf sched_priority setjmp signbit stderr"
    " stdin stdout unix"
    // Such macros of MinGW and macOS.
    " environ matherr pclose popen strcasecmp strncasecmp sys_errlist sys_nerr wcswcs wpopen"
    " ru_first ru_last sv_onstack w_coredump w_retcode w_stopsig w_stopval w_termsig"
    // Function-like macros, which would clash with a function's name.
    " assert_perror be16toh be32toh be64toh htobe16 htobe32 htobe64 htole16 htole32 htole64 iscanonical"
    " iseqsig isgreater isgreaterequal isless islessequal islessgreater issignaling issubnormal isunordered"
    " iszero le16toh le32toh le64toh strdupa strndupa declare_cthread_process declare_method_process"
    " declare_thread_process"
    // The C library's types and variables, which a C++ function cannot overload.
    " daylight fd_mask fd_set getdate_err program_invocation_name program_invocation_short_name signgam"
    " timezone tzname u_char u_int u_long u_short uint ulong ushort"
    // What generated code calls.
    " abort calloc fabs fabsf fmod fmodf free hls main malloc memcpy memset std ";

constexpr std::string_view kReservedPrefixes[] = {"kpnc_", "KPNC_", "sc_", "SC_", "atomic_", "pthread_",
                                                  "va_",   "sa_",   "si_", "st_", "M_",      "L_",
                                                  "P_",    "PRI",   "SCN", "vl_"};

bool is_upper(char character) { return character >= 'A' && character <= 'Z'; }
bool is_lower(char character) { return character >= 'a' && character <= 'z'; }
bool is_digit(char character) { return character >= '0' && character <= '9'; }

// Letters, digits and single underscores between them, starting with a letter.
std::string as_identifier(std::string_view text) {
  std::string name;
  for (const char character : text) {
    if (is_upper(character) || is_lower(character) || is_digit(character)) {
      name += character;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  const bool is_ours = name.starts_with("kpnc_") || name.starts_with("KPNC_");
  return name.empty() || is_digit(name[0]) || is_ours ? "v" + name : name;
}

bool is_math_function(std::string_view name) {
  const std::optional<Op> op = op_named(name);
  return op && is_library_function(*op);
}

bool is_reserved(const std::string& name) {
  const bool looks_like_macro = name.size() > 2 && std::none_of(name.begin(), name.end(), is_lower) &&
                                std::count_if(name.begin(), name.end(), is_upper) > 1;
  return looks_like_macro || name.ends_with("_t") || is_math_function(name) ||
         (name.ends_with('f') && is_math_function(name.substr(0, name.size() - 1))) ||
         kReservedWords.find(' ' + name + ' ') != std::string_view::npos ||
         std::any_of(std::begin(kReservedPrefixes), std::end(kReservedPrefixes),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

bool is_identifier(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char character) {
    return is_upper(character) || is_lower(character) || is_digit(character) || character == '_';
  });
}

Names::Names(std::initializer_list<std::string_view> own) : taken_(own.begin(), own.end()) {}

std::string Names::claim(std::string_view wish) {
  const std::string stem = as_identifier(wish);
  for (size_t attempt = 1;; ++attempt) {
    std::string name = attempt == 1 ? stem : stem + "_" + std::to_string(attempt);
    if (is_reserved(name)) name += '_';
    if (taken_.insert(name).second) return name;
  }
}

std::string Names::numbered(std::string_view stem) {
  size_t& next = next_number_[std::string(stem)];
  while (true) {
    std::string name = std::string(stem) + std::to_string(next++);
    if (taken_.insert(name).second) return name;
  }
}

}  // namespace kpnc::c
