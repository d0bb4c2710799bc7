// The part of the command line that `tamis` and `tamis-mpi` share.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "src/cli/commands.hpp"

namespace tamis::cli {

inline constexpr int failure = 1;
inline constexpr int wrong_usage = 2;

inline constexpr const char* matrix_help =
    "A .mtx or SciPy .npz file, plain or packed, or a spec such as gen:stencil7:200";

/// `example` is the arguments of a typical call.
inline CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                             const std::string& example) {
  return *app.add_subcommand(name, purpose)
              ->footer(fmt::format("Example:\n  {} {} {}", app.get_name(), name, example));
}

/// A range that stays out of the help.
inline CLI::Validator between(int least, int most) {
  return CLI::Range(least, most).description("");
}

/// An option that names files to read, where `-` is standard input.
CLI::Option* add_input(CLI::App& command, const std::string& name, auto& files,
                       const std::string& help) {
  return command.add_option(name, files, help)->type_name("INPUT");
}

inline void add_hardware(CLI::App& command, Hardware& hardware) {
  command.add_option("--device", hardware.device, "Where to run; auto is the GPU if there is one")
      ->check(CLI::IsMember({"auto", "cpu", "gpu"}))
      ->capture_default_str();
  command.add_option("--threads", hardware.threads, "Threads for CPU kernels (default: OpenMP's)")
      ->check(between(1, 4096));
}

inline void add_solve(CLI::App& app, SolveArguments& arguments,
                      void (*run)(const SolveArguments&)) {
  CLI::App& command = add_command(app, "solve", "Solve A x = b, or fit x by least squares",
                                  "A.mtx --rhs b.txt -o x.mtx");
  add_input(command, "MATRIX", arguments.matrix, matrix_help)->required();
  add_input(command, "--rhs", arguments.rhs,
            "b, as Matrix Market or a list of numbers; a vector a column (default: the archive's, "
            "or else A times ones)");
  add_input(command, "--x0", arguments.first_guess,
            "The first guess, in the same form (default: zeros)");
  add_input(command, "--coordinates", arguments.coordinates,
            "For multigrid on elasticity: a row of coordinates for each node, in the same form");
  for (const dynamic::SettingInfo& setting : dynamic::setting_infos()) {
    const std::string flag = std::string("--") + setting.name;
    const auto set = [&arguments, flag](const std::string& value) {
      try {
        arguments.settings.set(flag.substr(2), value);
      } catch (const ArgumentError& error) {
        throw UsageError(flag + ": " + error.what());
      }
    };
    command.add_option_function<std::string>(flag, set, setting.help)->type_name(setting.kind);
  }
  command.add_option("-o,--out", arguments.output, "The .mtx file to write x to");
  command.add_flag("--json", arguments.json, "Write JSON");
  add_hardware(command, arguments.hardware);
  command.callback([&arguments, run] {
    as_usage([&] {
      dynamic::Settings all = arguments.settings;
      all.choices.coordinates.vectors =
          arguments.coordinates.empty() ? 0 : 1;  // They are read later.
      all.check();
    });
    run(arguments);
  });
}

/// CLI11 would read 011 as octal, and `-` and `-o --json` as files of those names.
inline void read_words_as_meant(CLI::App& command) {
  const auto reader = std::make_shared<const CLI::Option*>();
  for (CLI::Option* option : command.get_options()) {
    if (option->get_type_name() == "INPUT") {
      option->transform([reader, option](const std::string& word) -> std::string {
        if (word != "-" && word != "/dev/stdin") return word;
        if (const CLI::Option* other = std::exchange(*reader, option)) {
          throw CLI::ValidationError("standard input is already taken by " + other->get_name());
        }
        return "/dev/stdin";
      });
    } else if (option->get_type_name().find("INT") != std::string::npos) {
      option->transform([](const std::string& word) {
        if (word.starts_with("0x")) return word;
        return word.substr(std::min(word.find_first_not_of('0'), word.size() - 1));
      });
    } else if (option->check_lname("out")) {
      option->transform([](const std::string& word) {
        if (word.starts_with("--")) throw CLI::ValidationError("no file's name before " + word);
        return word == "-" ? "/dev/stdout" : word;
      });
    }
  }
}

/// Returns the exit status, unless the command throws.
inline int parse_and_run(CLI::App& app, int argc, char** argv, std::ostream& out,
                         std::ostream& errors) {
  // That is what an unset variable of the shell leaves, and it must not pass for a default.
  for (int word = 1; word < argc; ++word) {
    const std::string_view text = argv[word];
    if (text.empty() || (text.starts_with("--") && text.find('=') == text.size() - 1)) {
      throw UsageError(
          fmt::format("the argument after {} is empty", text.empty() ? argv[word - 1] : text));
    }
  }
  for (CLI::App* command : app.get_subcommands({})) read_words_as_meant(*command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // --help or --version
    return app.exit(request, out, errors);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see --help)");
  }
  if (!app.get_subcommands().empty()) return 0;
  errors << app.help();
  return wrong_usage;
}

}  // namespace tamis::cli
