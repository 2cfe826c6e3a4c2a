#include "kernel_spec/source/option_table.hpp"

#include <sstream>

namespace gpusweep {
namespace sdk {
namespace {

struct option_group {
  option_value takes;
  option_kind kind;
  const char* names;  // each as SHORT|LONG, or with its only name
};

const option_group groups_of_nvcc[] = {
    {option_value::attached, option_kind::header_folder,
     "-I|--include-path -isystem|--system-include"},
    {option_value::one, option_kind::header, "-include|--pre-include"},
    {option_value::attached, option_kind::library_folder, "-L|--library-path"},
    {option_value::attached, option_kind::library_name, "-l|--library"},
    {option_value::attached, option_kind::macro, "-D|--define-macro -U|--undefine-macro"},
    {option_value::one, option_kind::options_file, "-optf|--options-file"},
    {option_value::one, option_kind::toolchain,
     "-ccbin|--compiler-bindir -ldir|--libdevice-directory"},
    {option_value::one, option_kind::architecture,
     "-arch|--gpu-architecture -code|--gpu-code -gencode|--generate-code"},
    {option_value::attached, option_kind::for_host_code, "-O|--optimize"},
    {option_value::one, option_kind::for_host_code,
     "-Xcompiler|--compiler-options -Xlinker|--linker-options -Xnvlink|--nvlink-options "
     "-Xfatbin|--fatbin-options -Xarchive|--archive-options -Xcudafe|--cudafe-options "
     "-cudart|--cudart -cudadevrt|--cudadevrt -rdc|--relocatable-device-code "
     "-default-stream|--default-stream -m|--machine -compress-mode|--compress-mode "
     "-target-dir|--target-directory"},
    {option_value::none, option_kind::for_host_code,
     "-g|--debug -pg|--profile -m64|--m64 -dc|--device-c -no-compress|--no-compress "
     "-expt-relaxed-constexpr|--expt-relaxed-constexpr -extended-lambda|--extended-lambda "
     "-expt-extended-lambda|--expt-extended-lambda "
     "-allow-unsupported-compiler|--allow-unsupported-compiler "
     "-forward-unknown-to-host-compiler|--forward-unknown-to-host-compiler "
     "-forward-unknown-to-host-linker|--forward-unknown-to-host-linker "
     "-forward-unknown-opts|--forward-unknown-opts "
     "-Wno-deprecated-gpu-targets|--Wno-deprecated-gpu-targets "
     "-Wno-deprecated-declarations|--Wno-deprecated-declarations -Wreorder|--Wreorder "
     "-Wdefault-stream-launch|--Wdefault-stream-launch "
     "-Wmissing-launch-bounds|--Wmissing-launch-bounds "
     "-Wext-lambda-captures-this|--Wext-lambda-captures-this"},
    {option_value::one, option_kind::clash,
     "-o|--output-file -odir|--output-directory -x|--x -MF|--dependency-output "
     "-MT|--dependency-target-name -keep-dir|--keep-dir -t|--threads -time|--time -Werror|--Werror "
     "-run-args|--run-args"},
    {option_value::none, option_kind::clash,
     "-c|--compile -dw|--device-w -dlink|--device-link -link|--link -lib|--lib -shared|--shared "
     "-run|--run -cuda|--cuda -cubin|--cubin -fatbin|--fatbin -ptx|--ptx -ltoir|--ltoir "
     "-dlto|--dlink-time-opt -lto|--lto -gen-opt-lto|--gen-opt-lto -E|--preprocess "
     "-M|--generate-dependencies -MM|--generate-nonsystem-dependencies "
     "-MD|--generate-dependencies-with-compile -MMD|--generate-nonsystem-dependencies-with-compile "
     "-MP|--generate-dependency-targets -keep|--keep -save-temps|--save-temps "
     "-objtemp|--objdir-as-tempdir -clean|--clean-targets -dryrun|--dryrun -v|--verbose "
     "-res-usage|--resource-usage -noeh|--no-exceptions"},
    {option_value::one, option_kind::other,
     "-std|--std -maxrregcount|--maxrregcount -ftz|--ftz -prec-div|--prec-div "
     "-prec-sqrt|--prec-sqrt -fmad|--fmad -Xptxas|--ptxas-options -Xcicc|--cicc-options "
     "-dopt|--dopt -Ofc|--Ofast-compile -opt-info|--optimization-info -diag-error|--diag-error "
     "-diag-suppress|--diag-suppress -diag-warn|--diag-warn -split-compile|--split-compile "
     "-ftemplate-depth|--ftemplate-depth -ftemplate-backtrace-limit|--ftemplate-backtrace-limit "
     "-frandom-seed|--frandom-seed -fdevice-time-trace|--fdevice-time-trace "
     "-static-global-template-stub|--static-global-template-stub"},
    {option_value::none, option_kind::other, "-lineinfo|--generate-line-info"},
};

const option_group groups_of_host_compiler[] = {
    {option_value::attached, option_kind::header_folder,
     "-I|--include-directory -isystem -iquote -idirafter"},
    {option_value::attached, option_kind::header, "-include|--include -imacros|--imacros"},
    {option_value::attached, option_kind::library_folder, "-L"},
    {option_value::attached, option_kind::library_name, "-l"},
    {option_value::attached, option_kind::macro, "-D -U"},
    {option_value::attached, option_kind::toolchain,
     "-B -isysroot -iprefix -iwithprefix -iwithprefixbefore"},
    {option_value::one, option_kind::toolchain, "--sysroot -specs|--specs"},
    {option_value::one, option_kind::for_host_code, "-Xlinker"},
    {option_value::one, option_kind::clash, "-o -MF -MT -MQ -fvisibility"},
    {option_value::none, option_kind::clash,
     "-c -P -H -v -M -MM -MD -MMD -MP -Werror -pedantic-errors -fPIE -fpie -fno-PIC -fno-pic "
     "-fno-exceptions -pie -no-pie -static"},
};

const option_group groups_of_linker[] = {
    {option_value::attached, option_kind::library_folder, "-L|--library-path"},
    {option_value::one, option_kind::library_folder, "-rpath|--rpath -rpath-link|--rpath-link"},
    {option_value::attached, option_kind::library_name, "-l|--library"},
    {option_value::one, option_kind::linked_file,
     "-T|--script --version-script|-version-script --dynamic-list|-dynamic-list"},
    {option_value::one, option_kind::clash, "-o|--output -soname|--soname --dependency-file"},
    {option_value::none, option_kind::clash, "-pie|--pie --enable-new-dtags --fatal-warnings"},
};

template <std::size_t count>
std::vector<known_option> options_in(const option_group (&groups)[count]) {
  std::vector<known_option> all;
  for (const option_group& group : groups) {
    std::istringstream names(group.names);
    for (std::string each; names >> each;) {
      const std::size_t bar = each.find('|');
      all.push_back({each.substr(0, bar), each.substr(bar + 1), group.takes, group.kind});
    }
  }
  return all;
}

}  // namespace

const std::vector<known_option>& options_known_to(option_tool tool) {
  static const std::vector<known_option> by_tool[] = {options_in(groups_of_nvcc),
                                                      options_in(groups_of_host_compiler),
                                                      options_in(groups_of_linker)};
  return by_tool[static_cast<std::size_t>(tool)];
}

}  // namespace sdk
}  // namespace gpusweep
