#include "tools/precast/DelegateFlags.h"

namespace mlir::precast {

static constexpr char kQnn[] = "qnn";

static std::string checkNotEmpty(const std::string &text) {
  return text.empty() ? "expected a name, found none" : "";
}

static std::string checkPin(const std::string &text) {
  auto [pattern, backend] = llvm::StringRef(text).rsplit('=');
  return pattern.empty() || backend.empty()
             ? "expected PATTERN=BACKEND, found " + text
             : "";
}

/// In decimal alone, since the delegate is given the text.
static CLI::Validator isWholeNumber(unsigned low, unsigned high) {
  auto check = [=](const std::string &text) -> std::string {
    unsigned number = 0;
    if (!llvm::StringRef(text).getAsInteger(10, number) && number >= low &&
        number <= high)
      return "";
    return "expected a whole number from " + std::to_string(low) + " to " +
           std::to_string(high) + ", found " + text;
  };
  return {check, ""};
}

static void declareQnnFlags(CLI::App &command, CompileOptions &options) {
  command
      .add_option("--soc", options.socs,
                  "The SoCs that qnn compiles for, with commas: names or .json "
                  "profiles (default: SM8650)")
      ->option_text("SOCS")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(checkNotEmpty);
  CLI::Option *context =
      command.add_flag("--qnn-context")
          ->description("Store the context binaries of Qualcomm's compiler")
          ->disable_flag_override();
  command.add_option("--qnn-vtcm-mb", "The on-chip memory that they may use")
      ->option_text("N")
      ->check(isWholeNumber(1, 1024))
      ->needs(context);
  command
      .add_option("--qnn-finalization-level",
                  "How hard that compiler optimizes")
      ->option_text("0..3")
      ->check(isWholeNumber(0, 3))
      ->needs(context);
  command.add_option("--qnn-libs", "Where Qualcomm's libraries are")
      ->option_text("DIR")
      ->check(checkNotEmpty);
}

void declareDelegateFlags(CLI::App &command, CompileOptions &options) {
  CLI::Option *delegate =
      command
          .add_option("--delegate", options.delegate,
                      "Offer each op to this backend before the CPU")
          ->check(CLI::IsMember(getDelegateNames()));
  command
      .add_option("--delegate-option", "An option that only the delegate reads")
      ->option_text("KEY=VALUE")
      ->take_all()
      ->needs(delegate);
  command
      .add_flag("--require-full-delegation", options.requireFullDelegation,
                "Fail if any op that is not pinned would run elsewhere")
      ->needs(delegate);
  command
      .add_option("--pin", options.pins,
                  "Run the nodes with this name, or that match it with * and "
                  "?, on the delegate, cpu or portable")
      ->option_text("PATTERN=BACKEND")
      ->allow_extra_args(false)
      ->check(checkPin);
  command
      .add_flag("--cpu-alternative", options.cpuAlternative,
                "Also compile the delegate's ops for --target, for devices "
                "that lack it")
      ->needs(delegate);
  command
      .add_option("--emit-qdq", options.emitQdq,
                  "Also write the model as it was placed and quantized")
      ->option_text("OUT.onnx")
      ->check(checkNotEmpty)
      ->needs(delegate);
  declareQnnFlags(command, options);
}

void completeDelegateFlags(const CLI::App &command, CompileOptions &options) {
  auto set = [&](llvm::StringRef key, llvm::StringRef value) {
    if (!options.delegateOptions.try_emplace(key.str(), value).second)
      throw CLI::ValidationError("the delegate's option \"" + key.str() +
                                 "\" is given twice");
  };
  auto isGiven = [&](const std::string &flag) {
    if (command.count(flag) && options.delegate != kQnn)
      throw CLI::RequiresError(flag, "--delegate qnn");
    return command.count(flag) > 0;
  };
  isGiven("--soc");
  if (isGiven("--qnn-context"))
    set("context", "true");
  for (const char *key : {"libs", "vtcm-mb", "finalization-level"})
    if (std::string flag = std::string("--qnn-") + key; isGiven(flag))
      set(key, command.get_option(flag)->results().front());

  for (llvm::StringRef text :
       command.get_option("--delegate-option")->results()) {
    auto [key, value] = text.split('=');
    if (key.empty() || key == text)
      throw CLI::ValidationError("--delegate-option",
                                 "expected KEY=VALUE, found " + text.str());
    set(key, value);
  }
}

} // namespace mlir::precast
