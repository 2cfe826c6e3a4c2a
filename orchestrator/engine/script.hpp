#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// What a script, a makefile or a program's source does with a file, as far as its text shows.

namespace gpusweep {

// What may be paths. A redirection is a word too.
std::vector<std::string> path_words(const std::string& line);

// Whether it is that name, or a path that ends with it.
bool is_word_for(std::string_view word, const std::string& name);

bool is_import_line(const std::string& line);

// From the weakest to the strongest.
enum class mention : std::uint8_t { none, unclear, writes };

// A text file, as the steps that it takes.
class script {
 public:
  script(const std::filesystem::path& file, std::string text);

  // A line, a rule of make with its recipe, or a command of CMake.
  using step = std::vector<std::string>;

  [[nodiscard]] const std::vector<step>& steps() const { return steps_; }

  // Its lines all work together, unlike the commands of a shell.
  [[nodiscard]] bool is_program() const { return is_program_; }

  // A step that evidently reads or removes the file doesn't count. A build script names its
  // products' users too, so only what is evident counts there.
  [[nodiscard]] mention mention_by(const step& one, const std::string& name,
                                   bool is_directory) const;

  // Of a program's step that gives the file's name to a variable or an option. It follows that
  // through the program.
  [[nodiscard]] bool only_reads(const step& one, const std::string& name) const;

  // A program that reads or shows something, and writes no file but pictures.
  [[nodiscard]] bool is_reader() const;

  // All of its text on which that file may depend.
  [[nodiscard]] std::string part_behind(const std::string& name, bool is_directory) const;

 private:
  void find_steps(bool has_directives);
  [[nodiscard]] std::vector<bool> rules_behind(std::vector<bool> is_taken) const;
  [[nodiscard]] std::vector<bool> commands_behind(std::vector<bool> is_taken) const;
  [[nodiscard]] bool writes_data() const;

  std::string text_;
  std::vector<step> steps_;
  bool is_for_build_;
  bool is_for_viewing_;  // by its name
  bool is_cmake_ = false;
  bool has_rules_ = false;
  bool is_program_ = false;
};

}  // namespace gpusweep
