#include <fmt/core.h>
#include <sndfile.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "driver/data/formats/formats.hpp"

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
void check_wav_length(const std::string& path) {
  // A program that writes to a pipe puts a length of about 2 or 4 GiB there.
  const auto is_unknown = [](uint64_t length) {
    constexpr uint64_t kHalf = uint64_t{1} << 31, kSlack = 1 << 17;
    return (length + kSlack) % kHalf <= 2 * kSlack && length >= kHalf - kSlack;
  };
  std::ifstream file(path, std::ios::binary);
  const auto next = [&](size_t count) {
    std::string bytes(count, '\0');
    if (!file.read(bytes.data(), std::ssize(bytes))) throw FormatError(kCutOff);
    return bytes;
  };
  const std::string kind = next(12).substr(0, 4);
  if (kind != "RIFF" && kind != "RIFX" && kind != "RF64") return;
  const std::endian order = kind == "RIFX" ? std::endian::big : std::endian::little;
  std::optional<uint64_t> long_length;
  while (true) {
    const std::string name = next(4);
    const uint64_t length = number_in(next(4), order), start = static_cast<uint64_t>(file.tellg());
    if (name == "ds64") long_length = number_in(next(16).substr(8), order);
    if (name == "data") {
      const uint64_t declared = long_length.value_or(is_unknown(length) ? 0 : length);
      if (declared > std::filesystem::file_size(path) - start) throw FormatError(kCutOff);
      return;
    }
    file.seekg(static_cast<std::streamoff>(start + length + length % 2));
  }
}

}  // namespace

DataArray read_sound(const std::string& path, std::optional<Type> declared) {
  SF_INFO info{};
  const SoundFile file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  if (!file) throw FormatError(sf_strerror(nullptr));
  check_wav_length(path);
  DataArray sound{
      .type = declared.value_or(Kind::F64), .shape = {0, info.channels}, .sample_rate = info.samplerate};
  const SampleClass& samples = class_of(sound.type);
  const int encoding = info.format & SF_FORMAT_SUBMASK;
  if (sound.type.is_integer() && (encoding == SF_FORMAT_FLOAT || encoding == SF_FORMAT_DOUBLE)) {
    throw FormatError("its samples are floating point, not " + sound.type.name(),
                      "Declare the argument single or double.");
  }
  // Block by block, since a FLAC file that was written to a pipe does not state its length.
  constexpr sf_count_t kFramesInBlock = 4096;
  const auto frame_bytes = static_cast<size_t>(info.channels) * static_cast<size_t>(sound.type.bytes());
  Bytes frames, block(kFramesInBlock * frame_bytes);
  while (const sf_count_t count = samples.read(file.get(), block.data(), kFramesInBlock)) {
    if (count < 0 || sf_error(file.get()) != SF_ERR_NO_ERROR) throw FormatError(kCutOff);
    frames.insert(frames.end(), block.begin(), block.begin() + count * static_cast<sf_count_t>(frame_bytes));
    sound.shape[0] += count;
  }
  if (sf_error(file.get()) != SF_ERR_NO_ERROR ||
      (info.frames != SF_COUNT_MAX && sound.shape[0] != info.frames))
    throw FormatError(kCutOff);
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
  // From the format's 32-bit lengths.
  constexpr size_t kMostBytes = (size_t{1} << 32) - 4096;
  SF_INFO info{
      .samplerate = array.sample_rate.value_or(kDefaultSampleRate),
      .channels = static_cast<int>(shape[1]),
      .format = (array.elements.size() > kMostBytes ? SF_FORMAT_RF64 : SF_FORMAT_WAV) | samples.encoding};
  SoundFile file(sf_open(path.c_str(), SFM_WRITE, &info), sf_close);
  if (!file) throw FormatError(sf_strerror(nullptr));
  // That chunk holds the time of writing.
  sf_command(file.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  if (samples.write(file.get(), to_row_major(array.elements, shape).data(), shape[0]) != shape[0]) {
    throw FormatError(sf_strerror(file.get()));
  }
  if (const int error = sf_close(file.release())) throw FormatError(sf_error_number(error));
  check_wav_length(path);
}

}  // namespace kpnc
