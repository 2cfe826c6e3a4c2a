#pragma once

namespace gpusweep {
namespace launcher {

// From now on, a descendant whose parent ends becomes a child of this process. So none gets away,
// not even by setsid() and two forks.
void adopt_orphans();

// Kills them all, and waits until they are gone. Those of another user, as under sudo, are left.
void end_descendants();

}  // namespace launcher
}  // namespace gpusweep
