#include "sdk/jit/ptx/warp_skew.hpp"

#include "sdk/jit/ptx/ptx.hpp"
#include "support/catch.hpp"

namespace gpusweep::sdk {
namespace {

std::string kernel_text(const std::string& name, const std::string& body) {
  return ".visible .entry " + name + "(\n.param .u64 p\n)\n{\n.reg .b32 %r<2>;\n" + body +
         "ret;\n}\n";
}

TEST_CASE("warps pause as a kernel starts and after each barrier, and other kernels are left out") {
  const std::string barriers = "bar.sync 0;\n{\nbar.warp.sync -1;\n}\nbarrier.sync 0; // why\n";
  const std::string all = ".global .u32 g[2] = {1, 2};\n" + kernel_text("k2", barriers) +
                          kernel_text("k", barriers) + kernel_text("plain", "");
  const std::string skewed = with_skewed_warps(all, "k", skew_aim::barriers);
  CHECK(skewed.starts_with(".global .u32 g[2] = {1, 2};\n.visible .entry k(\n"));
  for (const char* before : {")\n{\n", "bar.sync 0;\n", "barrier.sync 0;\n"})
    CHECK_THAT(skewed, has_text(std::string(before) + "{\n.reg .u32 gpusweep_start"));
  CHECK_THAT(skewed, has_text("gpusweep_done_3:") && !has_text("gpusweep_done_4:") &&
                         !has_text("k2") && !has_text("plain"));
  CHECK(with_skewed_warps(all, "plain", skew_aim::barriers).empty());
}

TEST_CASE("warps pause at atomic operations only where their order is sought") {
  const std::string all = kernel_text("k", "atom.global.add.u32 %r1, [%rd1], 1;\n");
  CHECK(with_skewed_warps(all, "k", skew_aim::barriers).empty());
  CHECK_THAT(with_skewed_warps(all, "k", skew_aim::atomics),
             has_text("1;\n{\n.reg .u32 gpusweep_start"));
}

TEST_CASE("asynchronous copies are queued until a wait, unless something else may wait for them") {
  const std::string copies =
      "{ .reg .pred p; @p cp.async.cg.shared.global [%r1+16], [%rd2], 16, %r3; }\n"
      "cp.async.ca.shared.global [tile], [%rd2], 4;\ncp.async.commit_group;\n"
      "cp.async.wait_group 2;\n";
  const std::string late = with_skewed_warps(kernel_text("k", copies), "k", skew_aim::barriers);
  CHECK_THAT(late, has_text("@p bra gpusweep_late_") &&
                       has_text("add.u32 gpusweep_to, gpusweep_to, 16;") &&
                       has_text("[gpusweep_place+16], %r3;") &&
                       has_text("\ncp.async.ca.shared.global [tile]") &&
                       has_text("gpusweep_size,  2+1;") && !has_text("wait_group"));
  for (const std::string& other :
       {kernel_text("k", copies + "cp.async.mbarrier.arrive.b64 [%r1];\n"),
        ".func f()\n{\ncp.async.wait_all;\n}\n" + kernel_text("k", copies)})
    CHECK_THAT(with_skewed_warps(other, "k", skew_aim::barriers),
               has_text("wait_group 2") && !has_text("queue"));
}

TEST_CASE("only the source's own variables let a kernel keep state") {
  const std::string ours =
      ".global .align 4 .b8 gpusweep_signature[2] = {1, 2};\n"
      ".global .align 1 .b8 $str[1];\n.param .u64 .ptr .global .align 8 p\n";
  CHECK(device_variables(ours).empty());
  std::string found;
  for (const ptx_variable& each :
       device_variables(ours + ".visible .global .align 4 .u32 calls = 5;\n"
                               ".global .attribute(.managed) .align 4 .u32 shown;\n"
                               ".global .align 4 .b8 _ZZ1kE5table[1024];\n"))
    found += each.name + (each.starts_as_zeros ? "=0 " : " ");
  CHECK(found == "calls shown=0 _ZZ1kE5table=0 ");
}

}  // namespace
}  // namespace gpusweep::sdk
