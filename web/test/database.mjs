// A database with something for every view. All but the recorded run is made-up test data.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addFleet } from "./fleet.mjs";

const { GPUSWEEP_BUILD: build, GPUSWEEP_SOURCE_DIR: source } = process.env;

export const hostile = "</script><img src=x onerror=alert(1)><!-- $& constructor";

// 30 nights on two boards. The second gets 30% slower in one cell on night 22, and the first has
// been silent for ten days.
function nights() {
  const rows = ["experiment,target,run,started_at,round,metric,unit,value,size,mode"];
  for (const [target, speed, pause] of [
    ["tx2", 4, 10],
    ["orin", 1, 0],
  ]) {
    for (let night = 0; night < 30; ++night) {
      const date = new Date(Date.now() - (29 - night + pause) * 864e5).toISOString();
      for (const size of [16, 256, 4096]) {
        for (const [mode, cost] of [
          ["plain", 2],
          [hostile, 1],
        ]) {
          const step = target === "orin" && size === 256 && cost === 2 && night >= 22 ? 1.3 : 1;
          for (let round = 1; round <= 6; ++round) {
            const value = speed * cost * size * step * (1 + 0.01 * Math.sin(7 * night + round));
            rows.push(
              `frames,${target},night ${night},${date},${round},time,us,${value},${size},${mode}`,
            );
          }
        }
      }
    }
  }
  return rows.join("\n");
}

// A run with the facts and metrics that the roofline and the energy view need.
function withInstruments(gpusweep, write, directory) {
  const rows = ["experiment,target,round,metric,unit,value,kernel"];
  for (const [kernel, time, bandwidth, flops, energy] of [
    ["copy", 100, 90, 0, 2],
    ["fma", 200, 45, 900, 5],
    ["matmul", 900, 2, 80, 14],
    ["spilling", 4000, 0.02, 70, 60],
  ]) {
    for (const figure of [
      `kernel_time,us,${time}`,
      `bandwidth,GB/s,${bandwidth}`,
      `flops,GFLOP/s,${flops}`,
      `energy,mJ,${energy}`,
      `traced_time:load,us,${time / 4}`,
      `traced_time:compute,us,${time / 2}`,
    ])
      rows.push(`roofs,board,1,${figure},${kernel}`);
  }
  for (const counter of ["memory_throughput_share,%,85", "sm_throughput_share,%,20"])
    rows.push(`roofs,board,1,${counter},spilling`);
  write("roofs.csv", rows.join("\n"));
  gpusweep("import", "roofs.csv", "--db", "roofs.db");
  gpusweep("export", "--db", "roofs.db", "-o", "roofs.json");
  const file = JSON.parse(readFileSync(join(directory, "roofs.json"), "utf8"));
  file[0].environment = {
    roof_bandwidth: "100",
    roof_flops: "1000",
    launch_cost_us: "5",
    energy_rails: "VDD_IN",
    idle_power_w: "4.5",
  };
  write("roofs.json", JSON.stringify(file));
  return "roofs.json";
}

// Two experiments whose names sort by their numbers. One has twelve series.
function many() {
  const rows = ["experiment,target,metric,unit,value,variant,n"];
  for (const count of [10, 2]) {
    for (let variant = 0; variant < count + 2; ++variant)
      for (const n of [20, 50, 70])
        rows.push(`many ${count},board,time,us,${n + variant},v${variant},${n}`);
  }
  return rows.join("\n");
}

// A trace as PyTorch's profiler writes it. After 30 ms come nine frames of 1 ms, but for the fifth,
// which takes 2. In each, the host waits for two kernels, and then works alone.
function cameraTrace() {
  const events = [];
  const add = (cat, name, ts, dur, args = {}) =>
    events.push({ ph: "X", cat, name, pid: 1, tid: 1, ts, dur, args });
  add("cuda_runtime", "cudaMalloc", 0, 30000);
  for (let frame = 0; frame < 9; ++frame) {
    const start = 30000 + 1000 * (frame + (frame > 4));
    add("user_annotation", "frame", start, frame === 4 ? 2000 : 1000);
    add("user_annotation", hostile, start, 25);
    add("cpu_op", hostile, start + 5, 450);
    for (const [name, called, begun, length] of [
      ["blur", 10, 20, 100],
      ["sharpen", 30, 120, 300],
    ]) {
      const correlation = start + called;
      add("cuda_runtime", "cudaLaunchKernel", start + called, 10, { correlation });
      add("kernel", name, start + begun, length, { correlation, device: 0, stream: 7 });
    }
    add("cuda_runtime", "cudaDeviceSynchronize", start + 50, 400);
  }
  return JSON.stringify({ schemaVersion: 1, traceEvents: events });
}

// A program in git that two nights measure. Then a commit slows it down, and a third night follows.
function confirmRegression(write, options) {
  const shell = (line) => execFileSync("sh", ["-c", line], options);
  const commit =
    "git add app.yaml cost && git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm change";
  const night = () =>
    spawnSync(`${build}/gpusweep`, ["nightly", "app.yaml", "--target", "cpu"], options);
  write(
    "app.yaml",
    `plugin: command
command: {files: [cost], run: [sh, -c, "echo $(cat cost).$(($$ % 3))"], metrics: {time: {pattern: '([\\d.]+)', unit: us}}}`,
  );
  shell(`git init -q && echo 100 >cost && ${commit}`);
  night();
  night();
  shell(`echo 130 >cost && ${commit}`);
  night();
}

export function makeDatabase() {
  const directory = mkdtempSync(join(tmpdir(), "gpusweep-report-"));
  const env = {
    ...process.env,
    GPUSWEEP_DB: "",
    GPUSWEEP_LOCK_DIR: directory,
    GPUSWEEP_CUPTI: `${build}/tests/libfake_cupti.so`,
  };
  const options = { cwd: directory, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26 };
  const gpusweep = (...words) => execFileSync(`${build}/gpusweep`, words, options);
  const write = (name, text) => writeFileSync(join(directory, name), text);

  const recorded = `${source}/db/recorded/h200.json`;
  write("nights.csv", nights());
  write("many.csv", many());
  gpusweep("import", recorded, `${source}/db/recorded/published.csv`, "nights.csv", "many.csv");
  gpusweep("import", withInstruments(gpusweep, write, directory));
  gpusweep("import", `${source}/db/recorded/h200-sharing.json`);
  addFleet(gpusweep, write);
  write("camera.json", cameraTrace());
  gpusweep("diagnose", "camera.json");
  gpusweep("import", "many.csv", "--db", "empty.db");
  gpusweep("remove", "1", "--db", "empty.db");
  gpusweep("report", "--db", "empty.db", "-o", "empty.html");
  confirmRegression(write, options);

  write(
    "gpusweep.yaml",
    `plugin_paths: [${JSON.stringify(`${build}/tests/plugins`)}]
targets: {off: {backend: cpu, before: "echo no power >&2; exit 1"}}`,
  );
  write(
    "tonight.yaml",
    `# ${hostile}
name: ${JSON.stringify(hostile)}
plugin: scripted
matrix: {behaviour: [fine, wrong]}
expect: [{claim: It is quick, metric: reading, of: {behaviour: fine}, below: 1us}]
---
name: traced
plugin: tracing
matrix: {id: 1}
measure: {timeline: true}
---
name: paced
plugin: pacing
matrix: {}
measure: {rounds: 2}`,
  );
  spawnSync(
    `${build}/gpusweep`,
    ["nightly", "tonight.yaml", "--target", "cpu", "--target", "off"],
    options,
  );
  write(
    "tuned.yaml",
    `plugin: command
command:
  run: [expr, "{n}", "*", "{tile}", "%", "17", "+", "3"]
  parameters: {n: 2, tile: 3}
  metrics: {time: {pattern: '(\\d+)', unit: us}}
matrix: {n: [2, 5], tile: {from: 1, to: 20, step: 1}}
measure: {rounds: 3}
tune: {over: tile, budget: 12}`,
  );
  gpusweep("tune", "tuned.yaml", "--target", "cpu", "--seed", "1");
  gpusweep("report", "-o", "report.html");
  return {
    directory,
    gpusweep,
    sql: (query) => JSON.parse(gpusweep("sql", "--format", "json", query)),
  };
}
