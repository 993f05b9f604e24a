// TIFF images, through libtiff. read_image calls it for a file that starts like one.
#pragma once

#include "driver/data/data_array.hpp"
#include "driver/data/formats/image_shades.hpp"

namespace kpnc {

struct TiffImage {
  DataArray pixels;  // Of the first page, without transparency. Black and white are 0 and 255.
  Shades shades = Shades::AsDecoded;
  bool has_more_pages = false;
};

bool is_tiff(std::string_view file);
// A small file can hold a vast image, which is refused if it has more than so many bytes.
TiffImage decode_tiff(std::string_view file, size_t most_bytes);

}  // namespace kpnc
