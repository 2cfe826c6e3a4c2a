#include "sdk/jit/warp_skew.hpp"

#include "sdk/jit/ptx.hpp"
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
  const std::string skewed = with_skewed_warps(all, "k");
  CHECK(skewed.starts_with(".global .u32 g[2] = {1, 2};\n.visible .entry k(\n"));
  for (const char* before : {")\n{\n", "bar.sync 0;\n", "// why\n"})
    CHECK_THAT(skewed, has_text(std::string(before) + "{\n.reg .u32 gpusweep_start"));
  CHECK_THAT(skewed, has_text("gpusweep_done_3:") && !has_text("gpusweep_done_4:") &&
                         !has_text("k2") && !has_text("plain"));
  CHECK(with_skewed_warps(all, "plain").empty());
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
