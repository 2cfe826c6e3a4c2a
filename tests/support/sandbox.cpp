#include "support/sandbox.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>
#include <fstream>
#include <thread>

#include "base/system/host.hpp"

namespace gpusweep::test {

sandbox::sandbox() {
  configure("");
  env["PATH"] = environment_variable("PATH");
  env["SCRIPTED_LOG"] = path("calls.log").string();
  env["CCACHE_BASEDIR"] = path().string();
  env["GPUSWEEP_DB"] = "";
  env["GPUSWEEP_CACHE"] = path("cache").string();
  env["GPUSWEEP_LOCK_DIR"] = path().string();  // tests run side by side
}

void sandbox::configure(const std::string& yaml) const {
  write("gpusweep.yaml",
        fmt::format("plugin_paths: [{}]\n{}",
                    json_quote((build_directory() / "tests/plugins").string()), yaml));
}

void sandbox::put_on_path(const std::string& directory) {
  env["PATH"].insert(0, path(directory).string() + ':');
}

pid_t sandbox::spawn(const words& command) {
  words all{"sh", "-c", R"(cd "$0" && exec env "$@" >"$0/.out.$$" 2>"$0/.err.$$" </dev/null)",
            path().string()};
  for (const auto& [name, value] : env) all.push_back(fmt::format("{}={}", name, value));
  all.insert(all.end(), command.begin(), command.end());
  std::vector<char*> pointers;
  for (std::string& each : all) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  pid_t process = 0;
  if (posix_spawnp(&process, "sh", nullptr, nullptr, pointers.data(), environ) != 0) {
    throw std::runtime_error("can't start sh");
  }
  return process;
}

pid_t sandbox::start(const words& arguments) {
  words command{(build_directory() / "gpusweep").string()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return spawn(command);
}

finished sandbox::shell_as_user(const std::string& command) {
  if (geteuid() != 0) return shell(command);
  shell("chown -R 65534:65534 .");
  return finish(
      spawn({"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "sh", "-c", command}));
}

finished sandbox::finish(pid_t process) const {
  int status = 0;
  waitpid(process, &status, 0);
  const auto take = [&](const char* stream) {
    const fs::path file = path(fmt::format(".{}.{}", stream, process));
    std::string text = read(file);
    fs::remove(file);
    return text;
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), take("out"), take("err")};
}

finished sandbox::run(const words& arguments) {
  return finish(start(arguments));
}

finished sandbox::shell(const std::string& command) {
  return finish(
      spawn({"GPUSWEEP=" + (build_directory() / "gpusweep").string(), "sh", "-c", command}));
}

finished sandbox::sweep(const std::string& yaml, const words& options) {
  write("sweep.yaml", yaml);
  words arguments{"run", "sweep.yaml", "--target", "cpu"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run(arguments);
}

finished sandbox::import(const std::string& csv, const words& options) {
  write("data.csv", csv);
  words arguments{"import", "data.csv"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run(arguments);
}

words sandbox::query(const std::string& sql, const std::string& file) const {
  sqlite3* handle = nullptr;
  sqlite3_open(path(file).c_str(), &handle);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> db(handle, sqlite3_close);
  sqlite3_busy_timeout(handle, 30'000);
  words rows;
  const auto add_row = [](void* to, int count, char** values, char** /*names*/) {
    words row;
    for (int i = 0; i < count; ++i) row.emplace_back(values[i] != nullptr ? values[i] : "NULL");
    static_cast<words*>(to)->push_back(join(row, "|"));
    return 0;
  };
  if (sqlite3_exec(handle, sql.c_str(), add_row, &rows, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sql + ": " + sqlite3_errmsg(handle));
  }
  return rows;
}

double sandbox::number(const std::string& sql) const {
  return std::stod(query(sql).at(0));
}

std::vector<sandbox::call> sandbox::calls(const std::string& file) const {
  std::vector<call> all;
  std::ifstream log(path(file));
  for (call next{}; log >> next.round >> next.id >> next.worker;) all.push_back(next);
  return all;
}

bool eventually(const std::function<bool()>& condition) {
  for (int i = 0; i < 6000 && !condition(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return condition();
}

bool is_running(pid_t process) {
  const std::string stat = read(fmt::format("/proc/{}/stat", process));
  return !stat.empty() && stat.find(") Z ") == std::string::npos;
}

}  // namespace gpusweep::test
