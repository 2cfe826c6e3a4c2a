#include "sdk/jit/ptx/warp_skew.hpp"

#include "sdk/jit/ptx/proxy_fences.hpp"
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
  CHECK_THAT(skewed, has_text("gpusweep_done_2:") && !has_text("gpusweep_done_3:") &&
                         !has_text("k2") && !has_text("plain"));
  CHECK(with_skewed_warps(all, "plain", skew_aim::barriers).empty());
}

TEST_CASE("warps pause at atomic operations only where their order is sought") {
  const std::string all = kernel_text("k", "atom.global.add.u32 %r1, [%rd1], 1;\n");
  CHECK_THAT(with_skewed_warps(all, "k", skew_aim::barriers),
             has_text("gpusweep_started_0:") && !has_text("gpusweep_done_1:"));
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
                       has_text("add.u32 gpusweep_u32_0, %r1, 16;") &&
                       has_text("[gpusweep_u32_0], [gpusweep_u64_1], 16, gpusweep_u32_2;") &&
                       has_text("\ncp.async.ca.shared.global [tile]") &&
                       has_text("gpusweep_n,  2;") && !has_text("wait_group 2"));
  CHECK_THAT(with_skewed_warps(kernel_text("k", copies + "cp.async.mbarrier.arrive.b64 [%r1];\n"),
                               "k", skew_aim::barriers),
             has_text("wait_group 2") && !has_text("queue") && has_text("gpusweep_held"));
}

TEST_CASE("a copy that an mbarrier tracks is held for a wait that doesn't sleep") {
  const std::string body =
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%r1], [%rd2], 64, "
      "[%r3+8];\n"
      "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%r3+8], %r4, 10000; }\n";
  CHECK_THAT(
      with_skewed_warps(".address_size 64\n" + kernel_text("k", body), "k", skew_aim::barriers),
      Catch::StartsWith(".address_size 64\n.global .align 8 .b8 gpusweep_held[") &&
          has_text("[gpusweep_u32_0], [gpusweep_u64_1], 64, [gpusweep_u32_2];") &&
          has_text("mbarrier.test_wait.parity.shared.b64 p, [%r3+8], %r4;") &&
          !has_text("try_wait"));
}

TEST_CASE("all kernels of a host function start late, and keep room for any block") {
  const std::string all =
      with_skewed_warps(kernel_text("a", "") + kernel_text("b", ""), "", skew_aim::barriers);
  CHECK(all.find("gpusweep_started_0:") < all.find(".entry b("));
  CHECK(all.rfind("gpusweep_started_0:") > all.find(".entry b("));
  CHECK_THAT(with_room_for(all, 1024), has_text(")\n.maxntid 1024\n{"));
  CHECK(with_room_for(with_room_for(all, 256), 1024) == with_room_for(all, 256));
}

TEST_CASE("a function that isn't inlined shares its kernel's queue of copies") {
  const std::string functions =
      ".extern .func (.param .b32 r) vprintf\n(\n.param .b64 a\n)\n;\n"
      ".func (.param .b32 r) load(\n.param .b64 a\n)\n{\n"
      "cp.async.ca.shared.global [%r1], [%rd2], 4;\nret;\n}\n"
      ".func wait()\n{\ncp.async.wait_all;\nret;\n}\n";
  const std::string calls =
      "call.uni (r),\nload,\n(\na\n);\ncall.uni wait, ();\ncall.uni (r), vprintf, (a);\n"
      "p: .callprototype (.param .b32 _) _ (.param .b64 _);\ncall (r), %rd1, (a), p;\n";
  CHECK_THAT(with_skewed_warps(functions + kernel_text("k", calls), "k", skew_aim::barriers),
             has_text("load(.reg .b64 gpusweep_state, \n.param") &&
                 has_text("wait(.reg .b64 gpusweep_state)") &&
                 has_text("load,\n(gpusweep_state, \na") && has_text("wait, (gpusweep_state);") &&
                 has_text("_ (.reg .b64 _, .param") && has_text("%rd1, (gpusweep_state, a), p;") &&
                 has_text("vprintf\n(\n") && has_text("vprintf, (a)") && !has_text("wait_all"));
}

TEST_CASE("a bulk store that nothing waits for is made as its thread ends") {
  const std::string store = "cp.async.bulk.global.shared::cta.bulk_group [%rd1], [%r1], 256;\n";
  CHECK_THAT(with_skewed_warps(kernel_text("k", store), "k", skew_aim::barriers),
             has_text("bulk_group [gpusweep_u64_0], [gpusweep_u32_1], 256;") &&
                 Catch::Matches(R"([^]*bulk.wait_group 0;\n[^\n]*\n\}\nret;[^]*)"));
}

TEST_CASE("a bulk store needs a proxy fence after the writes to shared memory") {
  const std::string write = "st.shared.u32 [%r1], %r1;\n";
  const std::string fence = "fence.proxy.async.shared::cta;\n";
  const std::string store =
      "@%p1 bra $L;\ncp.async.bulk.global.shared::cta.bulk_group [%rd1], [%r1], 256;\n$L:\n";
  CHECK(lacks_proxy_fence(kernel_text("k", fence + write + store), "k"));
  CHECK(lacks_proxy_fence(kernel_text("k", write + store), ""));
  CHECK_FALSE(lacks_proxy_fence(kernel_text("k", write + fence + store), "k"));
  CHECK_FALSE(lacks_proxy_fence(kernel_text("k", store + write), "k"));
  CHECK_FALSE(lacks_proxy_fence(kernel_text("k", write + store), "other"));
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
