#include "driver/data/data_files.hpp"

#include <matio.h>

#include "driver/data/compare.hpp"
#include "tests/driver/workspace.hpp"

namespace kpnc {
namespace {

using namespace std::string_literals;

DataArray read_one(const Workspace& space, const std::string& name,
                   const std::vector<ArgumentSpec>& declared = {}) {
  return read_inputs({{"x", space.path(name)}}, declared).at(0);
}

void write_all(const Workspace& space, const std::string& name, const std::vector<DataArray>& arrays) {
  const PendingFile file(space.path(name));
  write_data(name, file, arrays);
  file.commit();
}

std::string complaint(const Workspace& space, const std::string& name,
                      const std::vector<ArgumentSpec>& declared = {}) {
  try {
    read_one(space, name, declared);
  } catch (const UserError& error) {
    return error.cause;
  }
  return "it was read";
}

DataArray counting(const Type& type, const Shape& shape) {
  DataArray array{.name = "x", .type = type, .shape = shape};
  for (size_t at = 0; at < count_of(shape); ++at) {
    append_element(
        type, array.elements,
        make_number(type, static_cast<double>(at * at * 7 % (type.bits() == 8 ? 101 : 1009)))->value);
  }
  return array;
}

// "2x2: 1 3 2 4"
std::string listing(const DataArray& array) {
  std::string text = shape_text(array.shape) + ":";
  for (size_t at = 0; at < count_of(array.shape); ++at)
    text += " " + to_string(array.type, element_at(array.type, array.elements, at));
  return text;
}

std::string differences(const DataArray& want, const DataArray& got) {
  return difference(want, got, Notation::Matlab).value_or("");
}

}  // namespace

TEST_CASE("what Octave saves comes back to it unchanged") {
  const Workspace space;
  space.octave(R"(
    for class = {'double', 'single', 'int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', 'int64', 'uint64'}
      v.(['a_' class{1}]) = cast(reshape(-11:12, 2, 3, 4) * 9.3, class{1});
    end
    v.big = intmax('uint64') - 1; v.odd = [NaN Inf -Inf]; v.truth = [true false; false true]; v.word = 'it''s';
    v.page = ['abc'; 'def']; v.z = [1+2i, 3-4i]; v.zs = single([1+2i; 3]); v.none = []; v.thin = zeros(0, 3, 'int8');
    v.blank = ''; v.range = 1:5;
    save -v6 v6.mat -struct v; save -v7 v7.mat -struct v;
    x = 5; record.a = 1; list = {1}; holes = sparse([1 0]); save -v7 mixed.mat record x list holes; save text.mat x)");
  for (const std::string version : {"v6", "v7"})
    write_all(space, version + "_back.mat", read_inputs({{"", space.path(version + ".mat")}}, {}));
  space.octave(R"(
    for version = {'v6', 'v7'}
      want = load([version{1} '.mat']); got = load([version{1} '_back.mat']);
      for name = fieldnames(want)', assert(got.(name{1}), want.(name{1})); assert(class(got.(name{1})), class(want.(name{1}))); end
    end)");
  CHECK(names_of(read_inputs({{"", space.path("mixed.mat")}}, {})) == "x");
  CHECK(holds(complaint(space, "text.mat"), "not a MAT file"));
}

TEST_CASE("each format gives back what was written, and refuses it cut off") {
  DataArray complex = counting(Kind::F32, {3, 20});
  complex.imaginary = counting(Kind::F32, {60, 1}).elements;
  const std::pair<std::string, DataArray> cases[] = {
      {"a.mat", counting(Kind::I16, {9, 8, 3})},
      {"a.npy", counting(Kind::I64, {3, 4, 5})},
      {"b.npy", complex},
      {"c.npy", counting(Kind::Bool, {30, 4})},
      {"a.png", counting(Kind::U8, {19, 7})},
      {"b.PNG", counting(Kind::U8, {5, 7, 3})},
      {"a.pgm", counting(Kind::U8, {19, 17})},
      {"b.pgm", counting(Kind::U16, {19, 17})},
      {"c.pgm", counting(Kind::U8, {5, 7})},
      {"a.ppm", counting(Kind::U8, {9, 7, 3})},
      {"a.wav", counting(Kind::I16, {90, 2})},
      {"b.wav", counting(Kind::F64, {90, 1})},
  };
  const Workspace space;
  for (const auto& [name, array] : cases) {
    CAPTURE(name);
    const std::vector<ArgumentSpec> declared = {{"x", array.type}};
    write_all(space, name, {array});
    CHECK(differences(array, read_one(space, name, declared)) == "");
    const std::string whole = space.read(name);
    for (const size_t kept : {whole.size() - 9, whole.size() / 2, size_t{20}, size_t{0}}) {
      CAPTURE(kept);
      space.write(name, whole.substr(0, kept));
      CHECK(holds(complaint(space, name, declared), "cannot read"));
    }
  }
}

TEST_CASE("a MAT file of version 7.3 is read, without the variables that are not arrays") {
  const Workspace space;
  mat_t* file = Mat_CreateVer(space.path("a.mat").c_str(), nullptr, MAT_FT_MAT73);
  REQUIRE(file != nullptr);
  const auto add = [&](const char* name, matio_classes kind, matio_types storage, std::vector<size_t> shape,
                       void* data, int flags) {
    matvar_t* variable =
        Mat_VarCreate(name, kind, storage, static_cast<int>(shape.size()), shape.data(), data, flags);
    CHECK(Mat_VarWrite(file, variable, MAT_COMPRESSION_ZLIB) == 0);
    Mat_VarFree(variable);
  };
  int16_t numbers[] = {1, -2, 3, 4, 5, 6};
  uint8_t truths[] = {1, 0};
  mat_complex_split_t parts{numbers, numbers + 3};
  add("a", MAT_C_INT16, MAT_T_INT16, {2, 3}, numbers, 0);
  add("b", MAT_C_CELL, MAT_T_CELL, {0, 0}, nullptr, 0);
  add("c", MAT_C_UINT8, MAT_T_UINT8, {1, 2}, truths, MAT_F_LOGICAL);
  add("d", MAT_C_INT16, MAT_T_INT16, {3, 1}, &parts, MAT_F_COMPLEX);
  add("e", MAT_C_DOUBLE, MAT_T_DOUBLE, {0, 3}, nullptr, 0);
  Mat_Close(file);
  std::string found;
  for (const DataArray& array : read_inputs({{"", space.path("a.mat")}}, {}))
    found += array.name + " " + class_text(array) + " " + listing(array) + "\n";
  CHECK(found ==
        "a int16 2x3: 1 -2 3 4 5 6\nc logical 1x2: 1 0\nd complex int16 3x1: 1 -2 3\ne double 0x3:\n");
  space.write("a.mat", space.read("a.mat").substr(0, 2000));
  CHECK(holds(complaint(space, "a.mat"), "cut off"));
}

TEST_CASE("images and sound are read as imread and audioread read them") {
  const Workspace space;
  space.octave(R"(
    grey = uint8(mod(reshape(1:600, 20, 30) * 37, 251)); colour = cat(3, grey, 255 - grey, grey / 2); deep = uint16(grey) * 251;
    imwrite(grey, 'grey.png'); imwrite(colour, 'colour.png', 'Alpha', grey); imwrite(deep, 'deep.png'); imwrite(colour, 'photo.jpg');
    audiowrite('sound.wav', sin([1:50; 2:51]') / 2, 8000); sound = audioread('sound.wav');
    save -v7 want.mat grey colour deep sound)");
  const std::vector<DataArray> wanted = read_inputs({{"", space.path("want.mat")}}, {});
  REQUIRE(wanted.size() == 4);
  for (const DataArray& want : wanted) {
    CHECK(differences(want, read_one(space, want.name + (want.name == "sound" ? ".wav" : ".png"))) == "");
  }
  CHECK(read_one(space, "sound.wav").sample_rate == 8000);
  CHECK(read_one(space, "photo.jpg").shape == Shape{20, 30, 3});
  space.write("photo.jpg", space.read("photo.jpg").substr(0, space.read("photo.jpg").size() - 100));
  CHECK(holds(complaint(space, "photo.jpg"), "cut off"));
}

TEST_CASE("a NumPy file may be row-major and big-endian") {
  const Workspace space;
  space.write(
      "a.npy",
      "\x93NUMPY\1\0\x3C\0{'descr': '>u2', 'fortran_order': False, 'shape': (2, 2), }\n\0\1\0\2\0\3\1\0"s);
  CHECK(listing(read_one(space, "a.npy")) == "2x2: 1 3 2 256");
}

TEST_CASE("CSV is read as spreadsheets save it, or the cause is named") {
  const Workspace space;
  for (const char* text : {"1,2.5\n-3,4e1\n", "\357\273\2771,2.5\r\n-3,4e1", "1;2.5\r-3;40\r\r",
                           "Title\n\nleft,right\n\"1\", 2.5,\n-3,+40,\n,,\n", "1\t2.5\n-3\t40\n"}) {
    space.write("a.csv", text);
    CHECK(listing(read_one(space, "a.csv")) == "2x2: 1 -3 2.5 40");
  }
  const std::pair<std::string, std::string> faults[] = {{"1;2,5\n", "line 1, column 2 holds '2,5'"},
                                                        {"1,2\r\n3\r\n", "line 2 has 1 numbers"},
                                                        {"1,2\n#DIV/0!,3\n", "holds '#DIV/0!'"},
                                                        {"NA\n1\n", "holds 'NA'"},
                                                        {"1,,2\n", "column 2 holds ''"},
                                                        {"\377\3761\0"s, "UTF-16"},
                                                        {"a,b\n", "no row of numbers"}};
  for (const auto& [text, cause] : faults) {
    space.write("a.csv", text);
    CHECK(holds(complaint(space, "a.csv"), cause));
  }
  space.write("a.csv", "18446744073709551615,256\n");
  CHECK(listing(read_one(space, "a.csv", {{"x", Kind::U64}})) == "1x2: 18446744073709551615 256");
  CHECK(holds(complaint(space, "a.csv", {{"x", Kind::U8}}), "not a uint8 number"));
}

TEST_CASE("a comparison tells the zeros apart, but not the NaNs") {
  const auto doubles = [](std::initializer_list<double> numbers) {
    DataArray array{.name = "x", .shape = {1, std::ssize(numbers)}};
    for (const double number : numbers) append_element(Kind::F64, array.elements, Value::of_float(number));
    return array;
  };
  CHECK(differences(doubles({1, std::nan("")}), doubles({1, -std::nan("")})) == "");
  CHECK(differences(doubles({1, 0.0}), doubles({1, -0.0})) == "x(1,2) is -0, not 0 (1 of 2 elements differ)");
  CHECK(differences(doubles({1, 2}), doubles({1})) == "x is 1x1, not 1x2");

  const auto calls = [&](std::initializer_list<double> numbers) {
    return Trace{"emit", {{Kind::F64, 8}}, doubles(numbers).elements};
  };
  CHECK(difference(calls({1, 2}), calls({1, 3})) == "argument 1 of call 2 of emit is 3, not 2");
  CHECK(difference(calls({1, 2}), calls({1})) == "emit is called 1 times, not 2");
}

}  // namespace kpnc
