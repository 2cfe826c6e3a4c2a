#include "exchange/traces/python_frames.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace gpusweep::traces {
namespace {

// PyTorch cuts every folder of `sys.path` from the front of a path, so an installed module looks
// like one of the user's. These are the ones that commonly stand between a script and CUDA.
constexpr std::string_view standard_python_modules =
    " _collections_abc _weakrefset abc asyncio bdb cProfile collections concurrent contextlib copy"
    " copyreg dataclasses enum functools importlib inspect json logging multiprocessing pdb pickle"
    " pprint queue runpy selectors socketserver threading timeit typing unittest weakref ";
constexpr std::string_view common_python_packages =
    " IPython _pytest accelerate apex bitsandbytes click cupy datasets decorator deepspeed"
    " diffusers einops fairscale fastai fbgemm_gpu fire flash_attn flashinfer functorch hydra"
    " ignite ipykernel jedi kornia lightning lightning_fabric lightning_utilities megatron mmcv"
    " mmengine monai numba numpy optuna peft pluggy pytorch_lightning ray safetensors"
    " sentence_transformers sglang tensordict timm torch torch_geometric torchao torchaudio"
    " torchmetrics torchrec torchvision tornado tqdm traitlets transformer_engine transformers"
    " triton trl typer typing_extensions ultralytics vllm wandb wrapt xformers ";

bool is_own_python_file(const std::string& path) {
  // Other names in brackets are those of code that a library has generated.
  if (path.starts_with('<')) return path == "<stdin>" || path.starts_with("<ipython-input");
  for (const char* part : {"site-packages/", "dist-packages/", "/lib/python3", "torchinductor_"}) {
    if (path.find(part) != std::string::npos) return false;
  }
  const std::string module = fmt::format(" {} ", path.substr(0, path.find_first_of("/.")));
  return standard_python_modules.find(module) == std::string_view::npos &&
         common_python_packages.find(module) == std::string_view::npos;
}

}  // namespace

std::string own_python_frame(std::string_view frames) {
  for (const std::string& frame : split(frames, ';')) {
    const std::size_t closing = frame.rfind("): ");
    const std::size_t opening = frame.rfind('(', closing);
    if (closing == std::string::npos || opening == std::string::npos) continue;
    const std::string path = replace_all(frame.substr(0, opening), "\\", "/");
    const std::string line = frame.substr(opening + 1, closing - opening - 1);
    if (is_digits(line) && is_own_python_file(path))
      return fmt::format("{}:{} in {}", path, line, frame.substr(closing + 3));
  }
  return {};
}

}  // namespace gpusweep::traces
