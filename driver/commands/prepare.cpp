// What the Octave and Python packages ask for: a library for one call, or the reason why there is none.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "driver/commands/commands.hpp"
#include "driver/errors.hpp"
#include "driver/hosts/cache.hpp"
#include "driver/hosts/call_variants.hpp"
#include "runtime/kpnc_host.h"

namespace kpnc {
namespace {

using Json = nlohmann::ordered_json;

bool is_current(const matlab::FilesRead& sources) {
  return std::ranges::all_of(sources, [](const auto& file) {
    return !std::filesystem::exists(file.first) || read_source(file.first)->text == file.second->text;
  });
}

void describe(const Kernel& kernel, Json& json) {
  json["has_state"] = kernel.has_lasting_state;
  json["arguments"] = json["results"] = Json::array();
  for (const Binding& argument : kernel.arguments) {
    json["arguments"].push_back(
        {{"name", argument.name},
         {"class", argument.is_text ? "char" : argument.type.name()},
         {"is_used", argument.array || argument.parameter || argument.fixed},
         {"is_array", argument.array && !kernel.arrays[*argument.array].dimensions.empty()},
         {"is_written", host::is_updated_in_place(kernel, argument)}});
  }
  for (const Binding& result : kernel.results) {
    if (!host::is_updated_in_place(kernel, result)) json["results"].push_back(result.name);
  }
}

Json library_for(const Options& options) {
  while (true) {
    const PreparedCall call = prepare_call(options);
    Json json = {{"sources", Json::array()}};
    for (const auto& [path, file] : call.sources) json["sources"].push_back(std::filesystem::absolute(path));
    if (call.refusal) {
      const Location& place = call.refusal->location;
      json["refusal"] = {{"file", place.file ? place.file->path : options.kernel},
                         {"line", place.line},
                         {"cause", call.refusal->cause},
                         {"way_out", call.refusal->way_out},
                         {"is_general", call.is_refusal_general}};
    } else {
      json["library"] = cached_library(call.files);
      describe(call.kernel, json);
      json["result_count"] = call.result_count.value_or(json["results"].size());
    }
    // Build again if a source was edited meanwhile. The host only notices edits from now on.
    if (is_current(call.sources)) return json;
  }
}

Json dispatcher() {
  GeneratedFiles files;
  for (const char* path : {"runtime/kpnc_dispatch.c", "runtime/kpnc_host.h", "runtime/kpnc_mex.h"})
    add_embedded(files, path);
  return {{"folder", cached_folder(files)}};
}

}  // namespace

int prepare_command(const Options& options) {
  if (!options.links.empty() || !options.inputs.empty() || !options.types.empty())
    throw UsageError("a call from Octave or Python takes none of --link, --input and --types");
  Json json = {{"version", 1}, {"host_version", int{KPNC_HOST_VERSION}}};
  json.update(options.wants_dispatcher ? dispatcher() : library_for(options));
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
  return 0;
}

}  // namespace kpnc
