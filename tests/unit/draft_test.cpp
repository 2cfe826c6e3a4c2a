// What a draft states as a fact, and what it marks as a guess.
#include "base/text.hpp"
#include "experiment/draft/kernel_draft.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test {
namespace {

std::string draft_of(const std::string& source) {
  const temporary_directory folder;
  folder.write("guarded.h",
               "// A header.\n#ifndef GUARDED_H\n#define GUARDED_H\n#define WIDE 512\n#endif\n");
  folder.write("k.cu", source);
  return draft_experiment(folder.path("k.cu"), folder.path());
}

// Of the last kernel. A guess ends in "?".
std::string threads_in(const std::string& source) {
  const std::string draft = draft_of(source);
  const std::string line = split(draft.substr(draft.rfind("threads: ") + 9), '\n').front();
  return line.substr(0, line.find("  #")) + (line.find("guessed") != std::string::npos ? "?" : "");
}

std::string threads_after(const std::string& outside, const std::string& body) {
  return threads_in("__global__ void k(float* x) {}\n" + outside +
                    "\nvoid host(float* x, int n, char** argv) {\n" + body + "\n}\n");
}

TEST_CASE("a draft gives each kernel the block that its own launch has") {
  const std::string draft = draft_of(R"(__global__ void a(float* x) { x[threadIdx.y] = 1; }
__global__ void b(float* x) { x[threadIdx.y] = 2; }
void host(float* x) {
  dim3 block(16, 16);
  a<<<1, block>>>(x);
  block = dim3(32, 8);
  b<<<1, block>>>(x);
})");
  CHECK_THAT(draft.substr(0, draft.find("  b:")), has_text("[16, 16]  # as the source launches"));
  CHECK_THAT(draft.substr(draft.find("  b:")), has_text("[32, 8]  # as the source launches it"));
}

TEST_CASE("a kernel is found behind an operator that assigns") {
  CHECK_THAT(draft_of("__device__ void operator*=(float4& a, float b) { a.x *= b; }\n"
                      "__global__ void scale(float* x) {}\n"),
             has_text("  scale:"));
}

TEST_CASE("a draft follows constants and plain assignments") {
  const auto [outside, body,
              threads] = GENERATE(Catch::Generators::table<std::string, std::string, std::string>({
      {"", "k<<<1, 64>>>(x);", "[64]"},
      {"", "k<<<n >> 2, dim3(8, 4, 2), 0, 0>>>(x);", "[8, 4, 2]"},
      {"", "dim3 g(n), b{8, 4}; k<<<g, b>>>(x);", "[8, 4]"},
      {"", "dim3 b(8, 4); b.x = 32; k<<<1, b>>>(x);", "[32, 4]"},
      {"", "dim3 b; b.y = 2; b.x = b.y * 16; k<<<1, b>>>(x);", "[32, 2]"},
      {"", "int t = 64; t += 32; t *= 2; k<<<1, t>>>(x);", "[192]"},
      {"", "int t = 64; dim3 b(t); t = 32; k<<<1, b>>>(x);", "[64]"},
      {"", "int t = 64; { int t = 32; t++; } k<<<1, t>>>(x);", "[64]"},
      {"", "int t = 64; for (int t = 0; t < 9; ++t) {} k<<<(n + t - 1) / t, t>>>(x);", "[64]"},
      {"", "int t = 64; if (n) { t = 32; k<<<1, t>>>(x); }", "[32]"},
      {"const int t = 64;", "int t = 32; k<<<1, t>>>(x);", "[32]"},
      {"constexpr int t = 1 << 8;", "f(t); k<<<1, t>>>(x); k<<<2, dim3(256, 1)>>>(x);", "[256]"},
      {"template <class T> void go(T* x) { int t = 64; k<<<1, t>>>(x); }", "", "[64]"},
      {"#define T 16 + 16", "k<<<1, 2 * T>>>(x);", "[48]"},
      {"#define T (0x20u)", "k<<<1, T + 010>>>(x);", "[40]"},
      {"#define UP(a, b) (((a) + (b) - 1) / (b))", "int t = 64; k<<<UP(n, t), t>>>(x);", "[64]"},
      {"int up(int a, int b) { return a / b; }", "int t = 64; k<<<up(n, t), t>>>(x);", "[64]"},
      {"#include \"guarded.h\"", "k<<<1, WIDE>>>(x);", "[512]"},
  }));
  CAPTURE(outside, body);
  CHECK(threads_after(outside, body) == threads);
}

TEST_CASE("a draft marks as guessed each block that may be another") {
  const auto [outside, body] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"", "int t = 64; if (n) t = 32; k<<<1, t>>>(x);"},
      {"", "int t = 64; if (n) { t = 32; } else { t = 16; } k<<<1, t>>>(x);"},
      {"", "dim3 b(8, 8); if (n) b.y = 4; b.x = 2; k<<<1, b>>>(x);"},
      {"", "int t = 64; switch (n) { case 1: f(); t = 32; case 2: k<<<1, t>>>(x); }"},
      {"", "for (int t = 32; t < 512; t *= 2) k<<<1, t>>>(x);"},
      {"", "int t = 32; while (n--) { k<<<1, t>>>(x); t *= 2; }"},
      {"", "int t = 32; again: k<<<1, t>>>(x); t = 64; if (n--) goto again;"},
      {"", "static int t = 32; k<<<1, t>>>(x); t = 64;"},
      {"", "int t = 32; auto go = [&] { k<<<1, t>>>(x); }; t = 64; go();"},
      {"", "int t = 32; t <<= 1; k<<<1, t>>>(x);"},
      {"", "int t = 32; ++t; k<<<1, t>>>(x);"},
      {"", "int t = 32; t = atoi(argv[1]); k<<<1, t>>>(x);"},
      {"", "int t = 32; std::cin >> t; k<<<1, t>>>(x);"},
      {"", "int t = 32, g; cudaOccupancyMaxPotentialBlockSize(&g, &t, k); k<<<g, t>>>(x);"},
      {"", "dim3 b(32); unsigned* p = &b.x; *p = 8; k<<<1, b>>>(x);"},
      {"", "int t = 32; int& r = t; r = 8; k<<<1, t>>>(x);"},
      {"", "int t = 32, u = 8; std::swap(t, u); k<<<1, t>>>(x);"},
      {"void choose(int& t) { t = 8; }", "int t = 32; choose(t); k<<<1, t>>>(x);"},
      {"#define TWICE(v) v *= 2", "int t = 32; TWICE(t); k<<<1, t>>>(x);"},
      {"#define GROW t *= 2", "int t = 32; GROW; k<<<1, t>>>(x);"},
      {"", "int t = n > 9 ? 32 : 64; k<<<1, t>>>(x);"},
      {"", "float t = 5; k<<<1, t / 2 * 4>>>(x);"},
      {"", "k<<<1, 6 ^ 2>>>(x);"},
      {"", "k<<<1, 32>>>(x); k<<<1, 64>>>(x);"},
      {"void other(float* x, int t) { k<<<1, t>>>(x); }", "k<<<1, 32>>>(x);"},
      {"#define GO(t) k<<<1, t>>>(x)", "k<<<1, 32>>>(x); GO(64);"},
      {"", "k<<<1, 32>>>(x); cudaLaunchKernel((void*)k, 1, 64, 0, 0, 0);"},
      {"__global__ void k(int* x) {}", "k<<<1, 32>>>((int*)x);"},
      {"const int n = 32;", "k<<<1, n>>>(x);"},
      {"const int t = 32;", "for (int t : {8, 16}) k<<<1, t>>>(x);"},
      {"const int T = 32; template <int T> void go(float* x) { k<<<1, T>>>(x); }", ""},
      {"const int t = 32; struct s { void go() { k<<<1, t>>>(0); } int t; };", ""},
      {"int t = 32;", "k<<<1, t>>>(x);"},
      {"#ifndef T\n#define T 32\n#endif", "k<<<1, T>>>(x);"},
      {"#if BIG\n#define T 32\n#else\n#define T 64\n#endif", "k<<<1, T>>>(x);"},
      {"#define T 32\n#undef T\n#define T 64", "k<<<1, T>>>(x);"},
      {"#if BIG\nconst int t = 32;\n#else\nconst int t = 64;\n#endif", "k<<<1, t>>>(x);"},
      {"", "int t = 32;\n#ifdef BIG\nt = 64;\n#endif\nk<<<1, t>>>(x);"},
      {"", "#if 0\nk<<<1, 32>>>(x);\n#endif"},
      {"#define A B\n#define B A", "k<<<1, A>>>(x);"},
      {"", "int t = t; k<<<1, t>>>(x); k<<<1, (>>>"},
  }));
  CAPTURE(outside, body);
  CHECK(threads_after(outside, body).ends_with('?'));
}

TEST_CASE("a draft's guess is the source's default, and its types are no facts") {
  CHECK(threads_after("", "int t = 96; if (n) t = atoi(argv[1]); k<<<1, t>>>(x);") == "[96]?");
  CHECK_THAT(draft_of("__global__ void k(unknown_type* x) {}"),
             has_text("args:  # all guessed") && has_text("function: \"k\"\n"));
  CHECK_THAT(draft_of("#if OLD\n__global__ void k() {}\n#endif"),
             has_text("function: \"k\"  # guessed"));
}

}  // namespace
}  // namespace gpusweep::test
