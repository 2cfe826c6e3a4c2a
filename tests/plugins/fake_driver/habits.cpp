// A program for the stand-in driver: `fake_habits HABIT [WAY]`. WAY is how it finds the driver's
// functions: linked, dlsym, asked (as the runtime does), per_thread or future.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "driver.hpp"

// NOLINTBEGIN(misc-const-correctness): it can't see what a function that CALL has found takes
namespace {

std::string way = "linked";  // NOLINT(cert-err58-cpp,bugprone-throwing-static-initialization)

template <class Function>
Function* found(Function* linked, const std::string& symbol) {
  if (way == "linked") return linked;
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (way == "dlsym") return reinterpret_cast<Function*>(dlsym(driver, symbol.c_str()));
  using asker = decltype(&cuGetProcAddress_v2);
  void* given = dlsym(driver, "cuGetProcAddress_v2");
  reinterpret_cast<asker>(given)("cuGetProcAddress", &given, 12000, 0, nullptr);
  reinterpret_cast<asker>(given)(symbol.substr(0, symbol.find('_')).c_str(), &given,
                                 way == "future" ? 99000 : 13000, way == "per_thread" ? 2 : 0,
                                 nullptr);
  return reinterpret_cast<Function*>(given);
}

void check(int answer) {
  if (answer != 0) _exit(answer % 100);
}

#define CALL(function, ...) check(found(function, #function)(__VA_ARGS__))

// The line of a launch is that of its use.
#define LAUNCH(stream, data, microseconds)                                              \
  do {                                                                                  \
    long values[] = {16, microseconds};                                                 \
    void* arguments[] = {static_cast<void*>(&(data)), &values[0], &values[1]};          \
    CALL(cuLaunchKernel, &step, 4, 1, 1, 128, 1, 1, 0, stream, &arguments[0], nullptr); \
  } while (false)

const fake_function step{"_Z4stepPill"};
constexpr std::size_t buffer_bytes = 256 << 10;
constexpr int frames = 12;

void* allocated() {
  void* data = nullptr;
  CALL(cuMemAlloc_v2, &data, buffer_bytes);
  return data;
}

fake_stream* new_stream() {
  fake_stream* made = nullptr;
  CALL(cuStreamCreate, &made, 0);
  return made;
}

void read_back(void* data) {
  int result[16];
  CALL(cuMemcpyDtoH_v2, &result[0], data, sizeof(result));
}

void tidy() {
  void* data = allocated();
  for (int i = 0; i < frames; ++i) LAUNCH(nullptr, data, 5000);
  read_back(data);
}

void streams(bool waits) {
  fake_stream* const all[] = {new_stream(), new_stream(), new_stream(), new_stream()};
  void* data = allocated();
  for (int i = 0; i < frames; ++i) {
    LAUNCH(all[i % 4], data, 10000);
    CALL(cuEventRecord, nullptr, nullptr);  // planted: default_stream
  }
  if (waits) check(found(cuCtxSynchronize, "cuCtxSynchronize")());
  read_back(data);
}

void allocates() {
  void* kept = allocated();
  for (int i = 0; i < frames; ++i) {
    void* data = nullptr;
    CALL(cuMemAlloc_v2, &data, buffer_bytes);  // planted: allocates_in_loop
    LAUNCH(nullptr, kept, 100);
    CALL(cuMemFree_v2, data);
  }
  read_back(kept);
}

// Unless it waits, it relies on the driver's staging of its next input.
void pageable(bool waits) {
  fake_stream* const stream = new_stream();
  void* data = allocated();
  std::vector<int> input(buffer_bytes / sizeof(int));
  int* const up = input.data();
  void* results = nullptr;
  CALL(cuMemHostAlloc, &results, std::size_t{64} * frames, 0);
  for (int i = 0; i < frames; ++i) {
    *up = i;
    CALL(cuMemcpyHtoDAsync_v2, data, up, buffer_bytes, stream);  // planted: pageable_copies
    LAUNCH(stream, data, 500);
    CALL(cuMemcpyDtoHAsync_v2, static_cast<char*>(results) + std::size_t{64} * i, data, 64, stream);
    if (waits) CALL(cuStreamSynchronize, stream);
  }
  CALL(cuStreamSynchronize, stream);
}

// Its copies overlap in part, and its buffers come and go.
void moving_buffers() {
  void* data = allocated();
  for (int i = 0; i < 3; ++i) {
    auto* const buffer = static_cast<char*>(std::calloc(2 * buffer_bytes, 1));
    CALL(cuMemcpyHtoDAsync_v2, data, buffer, buffer_bytes, nullptr);
    CALL(cuMemcpyHtoDAsync_v2, data, buffer + buffer_bytes - 8, 16, nullptr);
    CALL(cuMemcpyHtoDAsync_v2, data, buffer + buffer_bytes / 2, buffer_bytes, nullptr);
    std::free(i == 0 ? std::realloc(buffer, 8) : buffer);
    if (fake_registered_ranges() != 0) _exit(9);
  }
  read_back(data);
}

// Only the gaps between the rows that it copies back differ from one execution to the next.
void rows() {
  streams(true);
  void* data = allocated();
  std::vector<int> table(64, getpid());
  const fake_plane_copy plane{
      {0, 0, 2, nullptr, data, nullptr, 16}, {0, 0, 1, table.data(), nullptr, nullptr, 64}, 16, 4};
  CALL(cuMemcpy2DUnaligned_v2, &plane);
}

void managed() {
  void* data = nullptr;
  CALL(cuMemAllocManaged, &data, buffer_bytes, 1);
  CALL(cuDevicePrimaryCtxRelease, 0);
  for (int i = 0; i < frames; ++i) {
    static_cast<int*>(data)[20] += i;
    LAUNCH(nullptr, data, 500);  // planted: managed_faults
    CALL(cuStreamSynchronize, nullptr);
  }
  CALL(cuMemPrefetchAsync, data, buffer_bytes, 0, nullptr);
  CALL(cuMemFree_v2, data);
}

// It relies on the driver's staging of its results, which all arrive in the end.
void reads_early() {
  fake_stream* const stream = new_stream();
  void* data = allocated();
  std::vector<int> result(buffer_bytes / sizeof(int));
  int sum = 0;
  for (int i = 0; i < 4; ++i) {
    LAUNCH(stream, data, 100);
    CALL(cuMemcpyDtoHAsync_v2, result.data(), data, buffer_bytes, stream);
    sum += result[0];
  }
  CALL(cuStreamSynchronize, stream);
  std::printf("sum %d in %d ms\n", sum, getpid());
}

// A free is its only wait.
void leaves_work() {
  read_back(allocated());
  for (int i = 0; i < 4; ++i) {
    void* data = allocated();
    LAUNCH(nullptr, data, 50000);
    CALL(cuMemFree_v2, data);
  }
}

void unrepeatable() {
  streams(true);
  void* data = allocated();
  const int process = getpid();
  CALL(cuMemcpyHtoDAsync_v2, data, &process, sizeof(process), nullptr);
  read_back(data);
}

void without_results() {
  void* data = allocated();
  LAUNCH(new_stream(), data, 100);
}

[[noreturn]] void endless() {
  void* data = allocated();
  for (int i = 0;; ++i) {
    LAUNCH(nullptr, data, 2000);
    CALL(cuStreamSynchronize, nullptr);
    if (i == frames) static_cast<void>(std::fclose(std::fopen("running", "w")));
  }
}

// It lasts until its first records are on the disk.
void until_written() {
  tidy();
  // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe,bugprone-command-processor): a fixed text
  check(std::system(
      R"(until grep -qa _Z4step "$GPUSWEEP_RECORDS_DIRECTORY"/*; do sleep 0.05; done)"));
}

// As a profiler does, it asks CUPTI for the buffers, of which the tracer has lent one by then.
void profiles_itself() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  const char* const path = std::getenv("GPUSWEEP_CUPTI");
  void* const cupti = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  if (cupti != nullptr) reinterpret_cast<void (*)()>(dlsym(cupti, "fake_take_over"))();
  allocates();
}

void forks() {
  if (fork() == 0) std::exit(0);  // NOLINT(concurrency-mt-unsafe): that is what is tested
  wait(nullptr);
  tidy();
}

// The next definition after this program's own is found only if dlsym knows who asks.
void finds_next_symbol() {
  Dl_info holder{};
  dladdr(dlsym(RTLD_NEXT, "munmap"), &holder);
  if (std::string(holder.dli_fname).find("what_if") == std::string::npos) _exit(9);
  streams(true);
}

}  // namespace
// NOLINTEND(misc-const-correctness)

int main(int count, char** words) {
  if (count > 2) way = words[2];
  const std::map<std::string, void (*)()> habits{
      {"tidy", tidy},
      {"streams", [] { streams(true); }},
      {"streams_without_wait", [] { streams(false); }},
      {"allocates", allocates},
      {"pageable", [] { pageable(true); }},
      {"pageable_without_wait", [] { pageable(false); }},
      {"moving_buffers", moving_buffers},
      {"rows", rows},
      {"reads_early", reads_early},
      {"leaves_work", leaves_work},
      {"managed", managed},
      {"unrepeatable", unrepeatable},
      {"without_results", without_results},
      {"endless", endless},
      {"crashes", [] { until_written(), static_cast<void>(std::raise(SIGABRT)); }},
      {"leaves_at_once", [] { until_written(), _exit(0); }},
      {"forks", forks},
      {"profiles_itself", profiles_itself},
      {"finds_next_symbol", finds_next_symbol},
      {"reads_input", [] { std::getchar() == EOF ? _exit(4) : tidy(); }},
      {"only_starts", [] {}}};
  cuInit(0);
  habits.at(count > 1 ? words[1] : "tidy")();
  return 0;
}
