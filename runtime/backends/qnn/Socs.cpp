#include "runtime/backends/qnn/Socs.h"

#include "runtime/core/SchemaViews.h"

#include <cstdio>
#include <strings.h>

#if defined(__ANDROID__)
#include <sys/system_properties.h>
#endif

namespace precast::runtime::qnn {

std::string detectSoc() {
#if defined(__ANDROID__)
  char name[PROP_VALUE_MAX] = {};
  __system_property_get("ro.soc.model", name);
#else
  char name[64] = {};
  if (std::FILE *file = std::fopen("/sys/devices/soc0/machine", "re")) {
    if (std::fscanf(file, "%63s", name) != 1)
      name[0] = '\0';
    std::fclose(file);
  }
#endif
  return name;
}

Result<const schema::qnn::Soc *> findSoc(const schema::qnn::Graph &graph,
                                         std::string_view name) {
  for (std::string_view wanted : {name, name.substr(0, name.find('-'))})
    for (const schema::qnn::Soc *soc : *graph.socs())
      if (soc->name()->size() == wanted.size() &&
          strncasecmp(soc->name()->c_str(), wanted.data(), wanted.size()) == 0)
        return soc;
  Status error(StatusCode::Unsupported,
               "this SoC is {}, but the program was compiled for ", name);
  for (uint32_t index = 0; index < graph.socs()->size(); ++index)
    error.append(index == 0 ? "{}" : ", {}",
                 toView(graph.socs()->Get(index)->name()));
  return error;
}

} // namespace precast::runtime::qnn
