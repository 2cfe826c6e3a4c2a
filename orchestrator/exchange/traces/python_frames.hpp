#pragma once

#include <string>
#include <string_view>

namespace gpusweep::traces {

// PyTorch's `train.py(40): step` is `train.py:40 in step`. It is empty for a frame that isn't the
// user's own. Of several frames with `;` between them, the first that is the user's counts.
std::string own_python_frame(std::string_view frames);

}  // namespace gpusweep::traces
