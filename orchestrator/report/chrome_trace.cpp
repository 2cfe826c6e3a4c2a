#include "report/chrome_trace.hpp"

#include <fmt/format.h>

#include "model/timeline.hpp"

namespace gpusweep {
namespace {

class trace_writer {
 public:
  explicit trace_writer(std::ostream& out) : out_(&out) {
    out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  }

  void add(const cell_timeline& cell) {
    ++process_;
    metadata("process_name", 0, "name", json_quote(cell.title));
    int thread = 0;
    for (const timeline_row& row : rows_of(parse_timeline(cell.spans))) {
      metadata("thread_name", ++thread, "name", json_quote(row.name));
      metadata("thread_sort_index", thread, "sort_index", std::to_string(thread));
      for (const timeline_span& each : row.spans) {
        event(fmt::format(R"("ph":"X","tid":{},"cat":"{}","name":{},"ts":{},"dur":{})", thread,
                          name_of(each.kind), json_quote(each.name), each.start_us,
                          each.duration_us));
      }
    }
  }

  void finish() { *out_ << "\n]}\n"; }

 private:
  void metadata(std::string_view name, int thread, std::string_view key, const std::string& value) {
    event(fmt::format(R"("ph":"M","tid":{},"name":"{}","args":{{"{}":{}}})", thread, name, key,
                      value));
  }

  void event(const std::string& members) {
    *out_ << fmt::format("{}\n{{\"pid\":{},{}}}", is_first_ ? "" : ",", process_, members);
    is_first_ = false;
  }

  std::ostream* out_;
  int process_ = 0;
  bool is_first_ = true;
};

}  // namespace

void write_chrome_trace(std::ostream& out, const std::vector<cell_timeline>& cells) {
  trace_writer writer(out);
  for (const cell_timeline& each : cells) writer.add(each);
  writer.finish();
}

}  // namespace gpusweep
