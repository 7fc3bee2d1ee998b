#include "runtime/platform/ThreadPool.h"
#include "tools/precast-generate/Generate.h"
#include "tools/precast-run/CommandLine.h"
#include "tools/precast-run/Inputs.h"
#include "tools/precast-run/Json.h"
#include "tools/precast-run/Methods.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cinttypes>
#include <cmath>
#include <cstdio>

using namespace precast::generate;
using namespace precast::runtime;
namespace json = precast::run::json;

namespace {
struct Options {
  std::string program;
  std::optional<std::string> method;
  /// Each is METHOD=FILE.
  std::vector<std::string> primers;
  uint32_t threads = 1;
  bool json = false;
  Request request;
};
} // namespace

static void declareSampling(CLI::App &app, SamplingOptions &options) {
  app.add_option("--temperature", options.temperature,
                 "Draw tokens at random (default: 0, the likeliest; 1 beside "
                 "--top-k or --top-p)")
      ->option_text("T");
  app.add_option("--top-k", options.topK, "Draw from the K likeliest")
      ->check(CLI::Range(int64_t(1), INT64_MAX))
      ->option_text("K");
  app.add_option("--top-p", options.topP,
                 "Draw from the likeliest that together have this probability")
      ->option_text("P");
  app.add_option("--seed", options.seed, "For the draws (default: 0)")
      ->option_text("N");
  app.callback([&] {
    if (!std::isfinite(options.temperature) || options.temperature < 0)
      throw CLI::ValidationError("--temperature", "expected 0 or more");
    if (std::isnan(options.topP) || options.topP <= 0 || options.topP > 1)
      throw CLI::ValidationError("--top-p", "expected over 0, and at most 1");
    if (!app.count("--temperature") &&
        (app.count("--top-k") || app.count("--top-p")))
      options.temperature = 1;
  });
}

/// CLI11 would pass over an empty entry, which is a token that a script lost.
static void appendTokens(const char *flag, const std::string &list,
                         std::vector<int64_t> &tokens) {
  for (std::string entry : CLI::detail::split(list + ',', ',')) {
    CLI::detail::trim(entry);
    const char *end = entry.data() + entry.size();
    int64_t token = -1;
    if (std::from_chars(entry.data(), end, token).ptr != end || token < 0)
      throw CLI::ValidationError(
          flag, "expected a token of 0 or more, found \"" + entry + '"');
    tokens.push_back(token);
  }
}

static void declareOptions(CLI::App &app, Options &options) {
  Request &request = options.request;
  auto addTokens = [&](const char *name, std::vector<int64_t> &tokens,
                       const char *help) {
    auto read = [name, &tokens](const std::vector<std::string> &lists) {
      for (const std::string &list : lists)
        appendTokens(name, list, tokens);
    };
    return app.add_option_function<std::vector<std::string>>(name, read, help)
        ->allow_extra_args(false)
        ->option_text("1,2,3");
  };
  app.add_option("PROGRAM", options.program,
                 "The .precast file; its .weights file lies beside it")
      ->required();
  addTokens("--tokens", request.prompt, "The prompt")->required();
  app.add_option("--max-new", request.maxNew, "The most tokens to add")
      ->check(CLI::Range(int64_t(0), INT64_MAX))
      ->option_text("N")
      ->required();
  addTokens("--stop", request.stopTokens, "Tokens that end the text");
  app.add_option("--context", request.context,
                 "The most tokens in all (default: what the program says)")
      ->check(CLI::Range(int64_t(1), INT64_MAX))
      ->option_text("N");
  declareSampling(app, request.sampling);
  app.add_option("--method", options.method,
                 "The method to run (default: the only one, else forward)")
      ->option_text("NAME");
  app.add_option("--prime", options.primers,
                 "First run this method, such as an encoder, for the state "
                 "that it leaves")
      ->allow_extra_args(false)
      ->check([](const std::string &text) {
        return text.find('=') == std::string::npos ? "expected METHOD=IN.npz"
                                                   : "";
      })
      ->option_text("METHOD=IN.npz");
  app.add_option("--threads", options.threads, "Threads to use (default: 1)")
      ->check(CLI::Range(1, int(ThreadPool::kMaxWorkers)))
      ->option_text("N");
  app.add_flag("--json", options.json, "Report as one JSON object");
}

static void printJson(const Generation &result, size_t promptLength) {
  constexpr const char *kStops[] = {"max_new", "stop_token", "context_full"};
  std::vector<std::string> tokens(result.tokens.size());
  std::transform(result.tokens.begin(), result.tokens.end(), tokens.begin(),
                 [](int64_t token) { return std::to_string(token); });
  auto formatRate = [](size_t count, double seconds) {
    return json::formatNumber(seconds > 0 ? count / seconds : NAN);
  };
  std::puts(json::formatObject(
                {{"tokens", json::formatArray(tokens)},
                 {"stop", json::formatString(kStops[size_t(result.stop)])},
                 {"prefill_tokens_per_s",
                  formatRate(promptLength, result.prefillSeconds)},
                 {"decode_tokens_per_s",
                  formatRate(tokens.size() - 1, result.decodeSeconds)}})
                .c_str());
}

static Status prime(Module &module, const std::string &primer) {
  size_t split = primer.find('=');
  Result<Method> method =
      precast::run::chooseMethod(module.getProgram(), primer.substr(0, split));
  PRECAST_RETURN_IF_ERROR(method.status());
  Result<precast::run::Arrays> arrays =
      precast::run::readInputs(primer.substr(split + 1), *method);
  PRECAST_RETURN_IF_ERROR(arrays.status());
  Result<std::vector<Value>> inputs =
      precast::run::getValues(*method, *arrays, std::nullopt);
  PRECAST_RETURN_IF_ERROR(inputs.status());
  return module.run(*method, *inputs).status();
}

static Status run(const Options &options) {
  ModuleOptions loading;
  loading.threads = options.threads;
  Result<Module> module = Module::fromFile(options.program, loading);
  PRECAST_RETURN_IF_ERROR(module.status());
  Result<Method> method =
      precast::run::chooseMethod(module->getProgram(), options.method);
  PRECAST_RETURN_IF_ERROR(method.status());
  Result<Decoder> decoder = Decoder::open(*module, *method);
  PRECAST_RETURN_IF_ERROR(decoder.status());
  for (const std::string &primer : options.primers)
    PRECAST_RETURN_IF_ERROR(prime(*module, primer));

  const char *separator = "";
  Result<Generation> result =
      generate(*decoder, options.request, [&](int64_t token) {
        if (options.json)
          return;
        std::printf("%s%" PRId64, std::exchange(separator, ","), token);
        std::fflush(stdout);
      });
  if (*separator)
    std::puts("");
  PRECAST_RETURN_IF_ERROR(result.status());
  size_t promptLength = options.request.prompt.size();
  if (result->stop == Stop::ContextFull)
    std::fprintf(stderr,
                 "note: stopped, as the context of %zu tokens is full\n",
                 promptLength + result->tokens.size());
  if (options.json)
    printJson(*result, promptLength);
  return {};
}

int main(int argc, char **argv) {
  CLI::App app("Generates tokens with a compiled language model.",
               "precast-generate");
  app.footer("Example:\n  precast-generate model.precast --tokens 504,2365 "
             "--max-new 32 --threads 2");
  Options options;
  declareOptions(app, options);
  return precast::run::runCommand(app, argc, argv,
                                  [&] { return run(options); });
}
