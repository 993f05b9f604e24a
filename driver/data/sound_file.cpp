#include <fmt/core.h>
#include <sndfile.h>

#include <memory>

#include "driver/data/formats.hpp"

namespace kpnc {
namespace {

using SoundFile = std::unique_ptr<SNDFILE, decltype(&sf_close)>;

// For results of a run that read no sound.
constexpr int kDefaultSampleRate = 44100;

struct SampleClass {
  Kind kind;
  int encoding;
  sf_count_t (*read)(SNDFILE*, std::byte*, sf_count_t);
  sf_count_t (*write)(SNDFILE*, const std::byte*, sf_count_t);
};

template <typename Sample, auto Read, auto Write>
constexpr SampleClass sample_class(Kind kind, int encoding) {
  return {kind, encoding,
          [](SNDFILE* file, std::byte* to, sf_count_t frames) {
            return Read(file, reinterpret_cast<Sample*>(to), frames);
          },
          [](SNDFILE* file, const std::byte* from, sf_count_t frames) {
            return Write(file, reinterpret_cast<const Sample*>(from), frames);
          }};
}

// Floats are written as floats, so that nothing is clipped or rounded.
constexpr SampleClass kClasses[] = {
    sample_class<double, sf_readf_double, sf_writef_double>(Kind::F64, SF_FORMAT_DOUBLE),
    sample_class<float, sf_readf_float, sf_writef_float>(Kind::F32, SF_FORMAT_FLOAT),
    sample_class<short, sf_readf_short, sf_writef_short>(Kind::I16, SF_FORMAT_PCM_16),
    sample_class<int, sf_readf_int, sf_writef_int>(Kind::I32, SF_FORMAT_PCM_32),
};

const SampleClass& class_of(const Type& type) {
  for (const SampleClass& known : kClasses) {
    if (type == known.kind) return known;
  }
  throw FormatError(fmt::format("sound is double, single, int16 or int32, not {}", type.name()));
}

// libsndfile shortens a WAV file's length to what is there, without an error.
bool is_cut_off(SNDFILE* file) {
  constexpr unsigned kUnknownLength =
      0x7FFFF000;  // And above: what a program that writes to a pipe puts there.
  SF_CHUNK_INFO chunk{.id = "data", .id_size = 4};
  SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(file, &chunk);
  if (found == nullptr || sf_get_chunk_size(found, &chunk) != 0 || chunk.datalen >= kUnknownLength)
    return false;
  std::string log(4096, '\0');
  sf_command(file, SFC_GET_LOG_INFO, log.data(), static_cast<int>(log.size()));
  return log.find(fmt::format("data : {} (should be", chunk.datalen)) != std::string::npos;
}

}  // namespace

DataArray read_sound(const std::string& path, std::optional<Type> declared) {
  SF_INFO info{};
  const SoundFile file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  if (!file) throw FormatError(sf_strerror(nullptr));
  DataArray sound{.type = declared.value_or(Kind::F64),
                  .shape = {info.frames, info.channels},
                  .sample_rate = info.samplerate};
  const SampleClass& samples = class_of(sound.type);
  const int encoding = info.format & SF_FORMAT_SUBMASK;
  if (sound.type.is_integer() && (encoding == SF_FORMAT_FLOAT || encoding == SF_FORMAT_DOUBLE)) {
    throw FormatError("its samples are floating point, not " + sound.type.name(),
                      "Declare the argument single or double.");
  }
  Bytes frames(count_of(sound.shape) * static_cast<size_t>(sound.type.bytes()));
  if (is_cut_off(file.get()) || samples.read(file.get(), frames.data(), info.frames) != info.frames) {
    throw FormatError("it is cut off");
  }
  sound.elements = to_column_major(frames, sound.shape);
  return sound;
}

void write_wav(const std::string& path, const DataArray& array) {
  constexpr int64_t kMostChannels = 256;
  const Shape shape = array.shape.size() == 2 && array.shape[0] == 1 ? Shape{array.shape[1], 1} : array.shape;
  if (shape.size() != 2 || shape[1] < 1 || shape[1] > kMostChannels || array.imaginary) {
    throw FormatError(fmt::format("{} is {} {}, which is not sound", array.name, shape_text(array.shape),
                                  class_text(array)),
                      "Sound is real, with a column for each channel.");
  }
  const SampleClass& samples = class_of(array.type);
  SF_INFO info{.samplerate = array.sample_rate.value_or(kDefaultSampleRate),
               .channels = static_cast<int>(shape[1]),
               .format = SF_FORMAT_WAV | samples.encoding};
  const SoundFile file(sf_open(path.c_str(), SFM_WRITE, &info), sf_close);
  if (!file) throw FormatError(sf_strerror(nullptr));
  // That chunk holds the time of writing.
  sf_command(file.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  if (samples.write(file.get(), to_row_major(array.elements, shape).data(), shape[0]) != shape[0]) {
    throw FormatError(sf_strerror(file.get()));
  }
}

}  // namespace kpnc
