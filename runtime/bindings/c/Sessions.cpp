#include "runtime/bindings/c/Boundary.h"
#include "runtime/bindings/c/DLPack.h"
#include "runtime/bindings/c/Programs.h"
#include "runtime/extensions/OwnedSession.h"
#include "runtime/extensions/PreparedInputs.h"

#include <algorithm>

using namespace precast::runtime;
using namespace precast::runtime::c;

namespace {

class ForeignExecutor final : public Executor {
public:
  explicit ForeignExecutor(const precast_session_options &options)
      : options(options) {}

  uint32_t getWorkerCount() const override { return options.threads; }
  void run(int64_t items, Task task, void *context) override {
    options.parallel_for(options.parallel_context, items, task, context);
  }

private:
  precast_session_options options;
};

struct ReleaseProgram {
  void operator()(precast_program *program) const {
    precast_program_release(program);
  }
};

} // namespace

// NOLINTBEGIN(readability-identifier-naming): names of the C API.
struct precast_session {
  std::unique_ptr<precast_program, ReleaseProgram> program;
  ForeignExecutor executor;
  std::optional<OwnedSession> owned;
};

struct precast_inputs {
  std::optional<PreparedInputs> prepared;
};
// NOLINTEND(readability-identifier-naming)

static Result<precast_session_options>
resolve(const precast_session_options *given) {
  Result<precast_session_options> options = readOptions(given);
  if (!options.ok())
    return options;
  if (options->flags & ~uint32_t(PRECAST_SESSION_REFUSE_MACHINE_CODE))
    return Status(StatusCode::Unsupported, "unknown flags in {}",
                  options->flags);
  if (options->threads > ThreadPool::kMaxWorkers)
    return Status(StatusCode::InvalidArgument,
                  "the number of threads must be at most {}, found {}",
                  ThreadPool::kMaxWorkers, options->threads);
  if (options->qnn_driver > PRECAST_QNN_DRIVER_SIM)
    return Status(StatusCode::Unsupported, "unknown qnn driver {}",
                  options->qnn_driver);
  if (options->qnn_performance_mode >= std::size(qnn::kPerformanceModes))
    return Status(StatusCode::Unsupported, "unknown qnn performance mode {}",
                  options->qnn_performance_mode);
  options->threads = std::max<uint32_t>(options->threads, 1);
  return options;
}

static ModuleOptions toModuleOptions(const precast_session_options &given) {
  ModuleOptions options;
  options.threads = given.threads;
  options.allowMachineCode =
      !(given.flags & PRECAST_SESSION_REFUSE_MACHINE_CODE);
  options.qnn.driver = static_cast<qnn::Driver>(given.qnn_driver);
  options.qnn.performanceMode =
      static_cast<qnn::PerformanceMode>(given.qnn_performance_mode);
  options.qnn.libraries = given.qnn_libraries ? given.qnn_libraries : "";
  options.qnn.soc = given.qnn_soc ? given.qnn_soc : "";
  if (given.max_loop_trips != 0)
    options.limits.maxLoopTrips = given.max_loop_trips;
  options.limits.maxRamBytes = given.max_ram_bytes;
  return options;
}

precast_status
precast_program_memory_bytes(const precast_program *program,
                             const precast_session_options *options,
                             size_t *bytes, precast_error *error) {
  return guard(error, {program, bytes}, [&]() -> Status {
    Result<precast_session_options> own = resolve(options);
    PRECAST_RETURN_IF_ERROR(own.status());
    ForeignExecutor executor(*own);
    ModuleOptions chosen = toModuleOptions(*own);
    BundledBackends backends(chosen.allowMachineCode, chosen.qnn);
    Result<MemoryNeeds> needs = Session::getMemoryNeeds(
        program->loaded.get(), getBundledEnvironment(&executor, backends));
    if (needs.ok())
      *bytes = needs->getTotal();
    return needs.status();
  });
}

precast_status precast_session_create(precast_program *program,
                                      const precast_session_options *options,
                                      precast_session **session,
                                      precast_error *error) {
  return produce(session, error, {program}, [&]() -> Result<precast_session *> {
    Result<precast_session_options> own = resolve(options);
    PRECAST_RETURN_IF_ERROR(own.status());
    std::unique_ptr<precast_session> made(new (std::nothrow) precast_session{
        nullptr, ForeignExecutor(*own), std::nullopt});
    if (!made)
      return Status(StatusCode::OutOfMemory, "cannot allocate a session");
    ++program->owners;
    made->program.reset(program);
    ModuleOptions chosen = toModuleOptions(*own);
    chosen.executor = own->parallel_for ? &made->executor : nullptr;
    Result<OwnedSession> owned =
        OwnedSession::create(program->loaded.get(), chosen);
    PRECAST_RETURN_IF_ERROR(owned.status());
    made->owned.emplace(std::move(*owned));
    return made.release();
  });
}

void precast_session_release(precast_session *session) { delete session; }

size_t precast_session_delegate_count(const precast_session *session) {
  return session ? session->owned->session.getDelegateCount() : 0;
}

precast_status precast_session_describe_delegate(const precast_session *session,
                                                 size_t delegate,
                                                 precast_delegate_info *info,
                                                 precast_error *error) {
  return guard(error, {session, info}, [&]() -> Status {
    PRECAST_RETURN_IF_ERROR(clearInfo(*info));
    if (delegate >= precast_session_delegate_count(session))
      return Status(StatusCode::InvalidArgument,
                    "this session has no delegate {}", delegate);
    DelegateInfo own = session->owned->session.getDelegate(delegate);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a C string.
    info->backend = own.backend.data();
    info->is_optional = own.isOptional;
    info->is_loaded = own.isLoaded;
    info->reason = own.reason;
    return {};
  });
}

template <typename Body>
static precast_status withMethod(precast_session *session, size_t method,
                                 precast_error *error, Body body) {
  return guard(error, {session}, [&] {
    Result<Method> own = session->program->getMethod(method);
    return own.ok() ? body(session->owned->session, *own) : own.status();
  });
}

static precast_status bindValue(precast_session *session, size_t method,
                                size_t input, const Value &value,
                                precast_error *error) {
  return withMethod(session, method, error,
                    [&](Session &own, const Method &ownMethod) {
                      return own.bindInput(ownMethod, input, value);
                    });
}

static Result<Value> getOutput(const precast_session &session, size_t method,
                               size_t output, ValueKind kind) {
  Result<Method> own = session.program->getMethod(method);
  PRECAST_RETURN_IF_ERROR(own.status());
  Result<Value> value = session.owned->session.getOutput(*own, output);
  if (value.ok() && value->kind != kind)
    return Status(StatusCode::InvalidArgument, "output \"{}\" is {}, not {}",
                  own->getOutput(output).name, describe(value->kind),
                  describe(kind));
  return value;
}

precast_status precast_session_bind_tensor(precast_session *session,
                                           size_t method, size_t input,
                                           const DLTensor *tensor,
                                           precast_error *error) {
  Result<Tensor> own =
      tensor ? fromDLPack(*tensor)
             : Status(StatusCode::InvalidArgument, "the tensor is null");
  if (own.ok())
    return bindValue(session, method, input, *own, error);
  // No port takes this, so the previous value cannot be run by mistake.
  Tensor refused;
  refused.rank = 1;
  refused.extents[0] = -1;
  bindValue(session, method, input, refused, nullptr);
  return report(own.status().withContext("input {}", input), error);
}

precast_status precast_session_get_tensor(const precast_session *session,
                                          size_t method, size_t output,
                                          DLTensor *tensor, int64_t *shape,
                                          precast_error *error) {
  return guard(error, {session, tensor, shape}, [&]() -> Status {
    Result<Value> own = getOutput(*session, method, output, ValueKind::Tensor);
    PRECAST_RETURN_IF_ERROR(own.status());
    *tensor = toDLPack(own->tensor);
    tensor->shape = shape;
    std::copy_n(own->tensor.extents, own->tensor.rank, shape);
    return {};
  });
}

precast_status precast_session_bind_int(precast_session *session, size_t method,
                                        size_t input, int64_t value,
                                        precast_error *error) {
  return bindValue(session, method, input, Value::fromInt(value), error);
}

precast_status precast_session_get_int(const precast_session *session,
                                       size_t method, size_t output,
                                       int64_t *value, precast_error *error) {
  return guard(error, {session, value}, [&] {
    Result<Value> own = getOutput(*session, method, output, ValueKind::Int);
    if (own.ok())
      *value = own->integer;
    return own.status();
  });
}

precast_status precast_session_bind_float(precast_session *session,
                                          size_t method, size_t input,
                                          double value, precast_error *error) {
  return bindValue(session, method, input, Value::fromFloat(value), error);
}

precast_status precast_session_get_float(const precast_session *session,
                                         size_t method, size_t output,
                                         double *value, precast_error *error) {
  return guard(error, {session, value}, [&] {
    Result<Value> own = getOutput(*session, method, output, ValueKind::Float);
    if (own.ok())
      *value = own->real;
    return own.status();
  });
}

precast_status precast_session_bind_bool(precast_session *session,
                                         size_t method, size_t input,
                                         bool value, precast_error *error) {
  return bindValue(session, method, input, Value::fromBool(value), error);
}

precast_status precast_session_get_bool(const precast_session *session,
                                        size_t method, size_t output,
                                        bool *value, precast_error *error) {
  return guard(error, {session, value}, [&] {
    Result<Value> own = getOutput(*session, method, output, ValueKind::Bool);
    if (own.ok())
      *value = own->integer != 0;
    return own.status();
  });
}

precast_status precast_session_bind_output(precast_session *session,
                                           size_t method, size_t output,
                                           void *buffer, size_t size,
                                           precast_error *error) {
  return withMethod(
      session, method, error, [&](Session &own, const Method &ownMethod) {
        return own.bindOutput(ownMethod, output,
                              {static_cast<uint8_t *>(buffer), size});
      });
}

precast_status precast_session_run(precast_session *session, size_t method,
                                   precast_error *error) {
  return withMethod(
      session, method, error,
      [](Session &own, const Method &ownMethod) { return own.run(ownMethod); });
}

void precast_session_reset_state(precast_session *session) {
  if (session)
    session->owned->session.resetState();
}

precast_status
precast_session_prepare_inputs(precast_session *session, size_t method,
                               const precast_input_options *options,
                               precast_inputs **inputs, precast_error *error) {
  return produce(inputs, error, {session}, [&]() -> Result<precast_inputs *> {
    Result<Method> own = session->program->getMethod(method);
    PRECAST_RETURN_IF_ERROR(own.status());
    Result<precast_input_options> given = readOptions(options);
    PRECAST_RETURN_IF_ERROR(given.status());
    if (given->fill > PRECAST_FILL_RANDOM)
      return Status(StatusCode::Unsupported, "unknown fill {}", given->fill);
    InputOptions wanted;
    wanted.fill =
        given->fill == PRECAST_FILL_ONES ? InputFill::Ones : InputFill::Random;
    wanted.seed = given->seed;
    wanted.maxInputs = given->max_inputs ? given->max_inputs : wanted.maxInputs;
    wanted.maxBytes = given->max_bytes ? given->max_bytes : wanted.maxBytes;

    // First, since failing after the inputs are bound would leave them
    // dangling.
    std::unique_ptr<precast_inputs> made(new (std::nothrow) precast_inputs);
    if (!made)
      return Status(StatusCode::OutOfMemory, "cannot allocate the inputs");
    Result<PreparedInputs> prepared =
        PreparedInputs::create(session->owned->session, *own, wanted);
    PRECAST_RETURN_IF_ERROR(prepared.status());
    made->prepared = std::move(*prepared);
    return made.release();
  });
}

void precast_inputs_release(precast_inputs *inputs) { delete inputs; }
