#include "compiler/samples/Files.h"
#include "compiler/samples/Inputs.h"
#include "compiler/support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::precast::samples {

namespace fs = llvm::sys::fs;

namespace {
struct Item {
  size_t input;
  std::string path;
};

struct Line {
  /// The list's name, and the line's number.
  std::string place;
  std::vector<Item> items;
};

class InputList : public Source {
public:
  InputList(std::vector<Line> lines, SampleOptions options)
      : lines(std::move(lines)), options(std::move(options)) {}

  size_t size() const override { return lines.size(); }

  std::string describe(size_t index) const override {
    std::string text = lines[index].place + ":";
    for (const Item &item : lines[index].items)
      text += " " + item.path;
    return text;
  }

  std::vector<std::string> getFiles() const override {
    std::vector<std::string> files;
    for (const Line &line : lines)
      for (const Item &item : line.items)
        files.push_back(item.path);
    return files;
  }

  Result<std::vector<Array>> read(size_t index,
                                  const Method &method) const override {
    std::vector<Array> arrays;
    for (const Item &item : lines[index].items) {
      Result<Array> array =
          readInput(item.path, method.getInput(item.input), options);
      if (!array.ok())
        return array.status().withContext("{}", lines[index].place.c_str());
      arrays.push_back(std::move(*array));
    }
    return arrays;
  }

private:
  std::vector<Line> lines;
  SampleOptions options;
};
} // namespace

/// Qualcomm's converters make C identifiers of names.
static std::string sanitize(StringRef name) {
  std::string result = !name.empty() && llvm::isDigit(name[0]) ? "_" : "";
  for (char character : name)
    result += llvm::isAlnum(character) ? character : '_';
  return result;
}

static Result<size_t> findListedInput(const Method &method, StringRef name) {
  Result<size_t> exact = method.findInput(name);
  for (size_t index = 0; !exact.ok() && index < method.getInputCount(); ++index)
    if (sanitize(method.getInput(index).name) == name)
      return index;
  return exact;
}

/// Beside the list, or else from the working folder. Empty if it is in neither.
static std::string locate(StringRef written, StringRef list) {
  for (const std::string &path :
       {written.str(), llvm::sys::path::convert_to_slash(
                           written, llvm::sys::path::Style::windows)}) {
    SmallString<128> beside = llvm::sys::path::parent_path(list);
    llvm::sys::path::append(beside, path);
    if (llvm::sys::path::is_relative(path) && fs::is_regular_file(beside))
      return std::string(beside);
    if (fs::is_regular_file(path))
      return path;
  }
  return "";
}

/// A comment starts at a `#` that follows a blank, outside double quotes.
static StringRef dropComment(StringRef line) {
  bool isQuoted = false;
  for (size_t index = 0; index + 1 < line.size(); ++index) {
    isQuoted ^= line[index] == '"';
    if (!isQuoted && llvm::isSpace(line[index]) && line[index + 1] == '#')
      return line.take_front(index).rtrim();
  }
  return line;
}

/// Blanks separate words, except between double quotes.
static std::vector<std::string> splitWords(StringRef line) {
  std::vector<std::string> words(1);
  bool isQuoted = false;
  for (char character : line)
    if (character == '"')
      isQuoted = !isQuoted;
    else if (isQuoted || !llvm::isSpace(character))
      words.back() += character;
    else
      words.emplace_back();
  llvm::erase(words, "");
  return words;
}

static Result<std::vector<Item>> parseLine(StringRef line, StringRef list,
                                           const Method &method) {
  std::vector<size_t> needed = getNeededInputs(method);
  // The output of `ls` does not quote names with blanks.
  for (StringRef whole : {line, dropComment(line)})
    if (std::string path = locate(whole, list);
        needed.size() == 1 && !path.empty())
      return std::vector<Item>{{needed.front(), path}};
  std::vector<std::string> words = splitWords(dropComment(line));
  std::vector<Item> items;
  for (auto [position, word] : llvm::enumerate(words)) {
    auto [name, written] = StringRef(word).split(":=");
    bool isNamed = StringRef(word).contains(":=");
    std::string path = locate(isNamed ? written : name, list);
    if (path.empty())
      return invalid("there is no file \"{}\"",
                     std::string_view(isNamed ? written : name));
    if (!isNamed && words.size() != needed.size())
      return invalid("expected {} file(s), one for each input, found {}",
                     needed.size(), words.size());
    Result<size_t> input =
        isNamed ? findListedInput(method, name) : needed[position];
    if (!input.ok())
      return input.status();
    items.push_back({*input, path});
  }
  return items;
}

OpenedSource openInputList(const SampleOptions &options, StringRef text,
                           const Method &method) {
  std::string decoded = decodeText(text);
  text = decoded;
  if (text.contains('\0'))
    return invalid("{} is not an .npz, an .npy, a JPEG or PNG picture, a .raw "
                   "file or a list of files",
                   options.path.c_str());

  std::vector<Line> lines;
  bool hasPictures = false;
  for (size_t number = 1; !text.empty(); ++number) {
    StringRef line = text.take_front(text.find_first_of("\r\n"));
    text = text.drop_front(line.size());
    text.consume_front("\r");
    text.consume_front("\n");
    // Joining lists leaves their byte order marks.
    line.consume_front("\xef\xbb\xbf");
    line = line.trim();
    // These name the layers and tensors that Qualcomm's tools are to write.
    if (line.empty() || line.starts_with("#") || line.starts_with("%"))
      continue;
    std::string place = options.path + ":" + std::to_string(number);
    Result<std::vector<Item>> items = parseLine(line, options.path, method);
    if (!items.ok())
      return items.status().withContext("{}", place.c_str());
    for (const Item &item : *items)
      hasPictures |= getFileKind(item.path) == FileKind::Picture;
    lines.push_back({place, std::move(*items)});
  }
  PRECAST_RETURN_IF_ERROR(checkImageOptionsApply(options, hasPictures));
  return {std::make_unique<InputList>(std::move(lines), options)};
}

} // namespace mlir::precast::samples
