// Made-up boards that differ in what they have and in which cells vary most, and the same a day later.

const header = "experiment,target,run,started_at,round,metric,unit,value";
const daysAgo = (days) => new Date(Date.now() - days * 864e5).toISOString();

// The cost of each memory mode, in time and in energy. The modes are furthest apart under the
// board's `widest` kernel, and of `latency` under the other. On xavier they are all equal for blur.
function costs(target, kernel, widest) {
  if (target === "xavier" && kernel === "blur")
    return { pinned: [1, 1], managed: [1, 1], pageable: [1, 1] };
  const slow = kernel === widest ? 8 : 2;
  return { pinned: [1, 3], managed: [target === "nano" ? 1.001 : 1.5, 1], pageable: [slow, 4] };
}

function boardRows(target, kernels, widest, date) {
  const rows = [];
  for (const [k, kernel] of kernels.entries()) {
    for (const elements of [100, 1000, 10000, 100000]) {
      for (const [memory, [time, energy]] of Object.entries(costs(target, kernel, widest))) {
        for (let round = 1; round <= 8; ++round) {
          const size = (elements / 10) * (1 + k) * (1 + 0.01 * Math.sin(round));
          for (const figure of [
            `time,us,${size * time}`,
            `latency,us,${(size * (kernel === widest ? 1 : time ** 4)) / 2}`,
            `energy,mJ,${(size * energy) / 100}`,
          ])
            rows.push(
              `boards,${target},${date.slice(0, 10)},${date},${round},${figure},${kernel},${elements},${memory}`,
            );
        }
      }
    }
  }
  return rows;
}

// Each of `boards` is a target, its kernels and its widest one.
function boardsCsv(boards, days) {
  const date = daysAgo(days);
  const rows = boards.flatMap(([target, kernels, widest]) =>
    boardRows(target, kernels, widest, date),
  );
  return [`${header},kernel,elements,memory`, ...rows].join("\n");
}

// One board, on which the experiment `stopped` has not run for six days, while `going` goes on.
function stoppedCsv() {
  const rows = [`${header},variant`];
  const variant = "a_name_that_is_far_too_long_for_a_list_on_the_screen_of_a_phone";
  for (let days = 20; days >= 0; --days) {
    const date = daysAgo(days);
    for (const experiment of days >= 6 ? ["stopped", "going"] : ["going"])
      rows.push(
        `${experiment},nano,${date.slice(0, 10)},${date},1,time,us,${100 + days},${variant}`,
      );
  }
  return rows.join("\n");
}

/** Imports the boards into the tests' database, and writes today.html and tomorrow.html. */
export function addFleet(gpusweep, write) {
  const both = ["blur", "sharpen"];
  write(
    "boards.csv",
    boardsCsv(
      [
        ["nano", both, "sharpen"],
        ["thor", ["blur"], "blur"],
        ["xavier", [...both, "warp"], "warp"],
      ],
      1,
    ),
  );
  write(
    "later.csv",
    boardsCsv(
      [
        ["agx", both, "blur"],
        ["nano", both, "blur"],
        ["thor", ["add", "blur"], "add"],
      ],
      0,
    ),
  );
  write("stopped.csv", stoppedCsv());
  gpusweep("import", "boards.csv");
  gpusweep("import", "stopped.csv", "boards.csv", "--db", "fleet.db");
  gpusweep("report", "--db", "fleet.db", "-o", "today.html");
  gpusweep("import", "later.csv", "--db", "fleet.db");
  gpusweep("report", "--db", "fleet.db", "-o", "tomorrow.html");
}
