// precast._runtime, which precast/_runtime.pyi describes.

#include "runtime/extensions/Module.h"
#include "tools/python/Arrays.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>

#include <functional>
#include <mutex>

namespace precast::python {

namespace nb = nanobind;
using namespace runtime;

/// Names come from models, and need not be valid UTF-8.
static nb::object toText(std::string_view text) {
  return nb::steal(
      PyUnicode_DecodeUTF8(text.data(), Py_ssize_t(text.size()), "replace"));
}

[[noreturn]] static void raise(const Status &status) {
  PyErr_SetObject(nb::module_::import_("precast._errors").attr("Error").ptr(),
                  toText(status.message()).ptr());
  throw nb::python_error();
}

template <typename T>
static T expect(Result<T> result) {
  if (!result.ok())
    raise(result.status());
  return std::move(*result);
}

static nb::tuple describePort(const PortInfo &port) {
  constexpr const char *kScalars[] = {"", "int", "float", "bool"};
  nb::list shape;
  for (const Range &extent : Span<const Range>(port.extents, port.tensor.rank))
    shape.append(nb::make_tuple(extent.min, extent.max));
  const char *type = port.kind == ValueKind::Tensor
                         ? getInfo(port.tensor.type).name
                         : kScalars[size_t(port.kind)];
  return nb::make_tuple(toText(port.name), type,
                        port.kind == ValueKind::Tensor ? nb::object(shape)
                                                       : nb::none(),
                        port.isFixed, port.tensor.isQuantized());
}

/// `convert` gives what `object` should have been, or raises.
static Value toValue(const PortInfo &port, nb::handle object, InputArray &array,
                     const std::function<nb::object()> &convert) {
  if (port.isFixed && object.is_none())
    return Value::fromRegister(port.kind, port.values.min);
  if (port.kind == ValueKind::Int)
    return Value::fromInt(nb::cast<int64_t>(convert()));
  if (port.kind == ValueKind::Float)
    return Value::fromFloat(nb::cast<double>(convert()));
  if (port.kind == ValueKind::Bool)
    return Value::fromBool(nb::cast<bool>(convert()));
  std::optional<Tensor> tensor = borrow(object, port.tensor.type, array);
  if (tensor)
    return *tensor;
  // NumPy holds a bfloat16 as its bits.
  tensor = borrow(convert(),
                  port.tensor.type == ElementType::BF16 ? ElementType::U16
                                                        : port.tensor.type,
                  array);
  if (!tensor)
    raise(Status(StatusCode::InvalidArgument,
                 "input \"{}\" has more than {} axes", port.name, kMaxRank));
  tensor->type = port.tensor.type;
  return *tensor;
}

static nb::object toScalar(const Value &value) {
  if (value.kind == ValueKind::Float)
    return nb::float_(value.real);
  return value.kind == ValueKind::Bool
             ? nb::object(nb::bool_(value.integer != 0))
             : nb::int_(value.integer);
}

/// Where the weights of `program` are, and then their usual and hashed paths if
/// it were at `path`. It raises unless the program finds its weights.
static nb::tuple listWeightsPaths(const nb::bytes &program,
                                  const nb::bytes &path) {
  expect(LoadedProgram::fromFile(program.c_str()));
  Mapping file = expect(Mapping::mapFile(program.c_str()));
  uint64_t hash = expect(Program::readWeightsHash(file.getBytes()));
  auto toBytes = [](const std::string &text) {
    return nb::bytes(text.c_str());
  };
  return nb::make_tuple(toBytes(findWeightsPath(program.c_str())),
                        toBytes(getWeightsPath(path.c_str())),
                        toBytes(getHashedWeightsPath(path.c_str(), hash)));
}

namespace {
/// A module that Python's threads may share. They take turns.
class LockedModule {
public:
  explicit LockedModule(Module module) : module(std::move(module)) {}

  static std::unique_ptr<LockedModule>
  load(const nb::bytes &path, uint32_t threads, bool checkWeights,
       bool allowMachineCode, const std::optional<std::string> &driver,
       uint64_t maxLoopTrips, uint64_t maxRamBytes) {
    ModuleOptions options{threads, checkWeights, nullptr, allowMachineCode};
    options.limits = {maxLoopTrips, maxRamBytes};
    if (driver)
      options.qnn.driver =
          *driver == "sim" ? qnn::Driver::Simulator : qnn::Driver::Htp;
    std::string file(path.c_str(), path.size());
    Result<Module> module = [&] {
      nb::gil_scoped_release others;
      return Module::fromFile(file, options);
    }();
    // Whoever names a driver does not want the CPU alternative in its place.
    if (module.ok() && driver)
      for (const DelegateInfo &delegate : module->getDelegates())
        if (!delegate.isLoaded)
          raise(Status(StatusCode::Unsupported, "{}", delegate.reason));
    return std::make_unique<LockedModule>(expect(std::move(module)));
  }

  nb::list describeMethods() const {
    nb::list methods;
    for (size_t index = 0; index < module.getProgram().getMethodCount();
         ++index) {
      Method method = module.getProgram().getMethod(index);
      nb::list inputs, outputs;
      for (size_t port = 0; port < method.getInputCount(); ++port)
        inputs.append(describePort(method.getInput(port)));
      for (size_t port = 0; port < method.getOutputCount(); ++port)
        outputs.append(describePort(method.getOutput(port)));
      methods.append(nb::make_tuple(toText(method.getName()), inputs, outputs));
    }
    return methods;
  }

  nb::list run(size_t index, const nb::tuple &arguments,
               const nb::callable &convert) {
    if (index >= module.getProgram().getMethodCount() ||
        arguments.size() !=
            module.getProgram().getMethod(index).getInputCount())
      throw nb::index_error("there is no such method, with so many inputs");
    Method method = module.getProgram().getMethod(index);
    std::vector<InputArray> arrays(arguments.size());
    std::vector<Value> inputs(arguments.size());
    for (size_t port = 0; port < inputs.size(); ++port)
      inputs[port] =
          toValue(method.getInput(port), arguments[port], arrays[port],
                  [&] { return convert(port, arguments[port]); });
    std::vector<OwnedBytes> owned(method.getOutputCount());
    std::vector<Span<uint8_t>> buffers(owned.size());
    for (size_t port = 0; port < owned.size(); ++port)
      if (PortInfo info = method.getOutput(port);
          info.kind == ValueKind::Tensor) {
        owned[port] = allocate(info.bytes);
        buffers[port] = {static_cast<uint8_t *>(owned[port].get()), info.bytes};
      }

    std::vector<Value> outputs =
        expect(withLock([&] { return module.run(method, inputs, buffers); }));
    nb::list results;
    for (size_t port = 0; port < outputs.size(); ++port)
      results.append(owned[port]
                         ? toNumpy(outputs[port].tensor, std::move(owned[port]),
                                   buffers[port].size())
                         : toScalar(outputs[port]));
    return results;
  }

  void resetState() {
    withLock([&] { module.getSession().resetState(); });
  }

private:
  /// The GIL goes first, since the thread that has the lock will want it back.
  template <typename Work>
  std::invoke_result_t<Work> withLock(Work work) {
    nb::gil_scoped_release others;
    std::scoped_lock lock(mutex);
    return work();
  }

  Module module;
  std::mutex mutex;
};
} // namespace

} // namespace precast::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_runtime, scope) {
  using nanobind::arg;
  using precast::python::LockedModule;
  scope.attr("VERSION") = PRECAST_VERSION;
  scope.attr("MAX_THREADS") = precast::runtime::ThreadPool::kMaxWorkers;
  scope.attr("DEFAULT_MAX_LOOP_TRIPS") = precast::runtime::kDefaultMaxLoopTrips;
  scope.def("list_weights_paths", &precast::python::listWeightsPaths);
  nanobind::class_<LockedModule>(scope, "Session")
      .def_static("load", &LockedModule::load, arg("path"), arg("threads"),
                  arg("check_weights_hash"), arg("allow_machine_code"),
                  arg("qnn_driver").none(), arg("max_loop_trips"),
                  arg("max_ram_bytes"))
      .def("describe_methods", &LockedModule::describeMethods)
      .def("run", &LockedModule::run)
      .def("reset_state", &LockedModule::resetState);
}
