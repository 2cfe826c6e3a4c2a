#include "exchange/traces/own_records.hpp"

#include <random>

#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

using protocol::record;
using protocol::record_kind;

auto fields_of_record(const record& of) {
  return std::tuple(of.kind, of.type, of.name, of.start_ns, of.end_ns, of.request, of.thread,
                    of.device, of.context, of.stream, of.size, of.detail, of.text);
}

std::vector<record> random_records(std::mt19937_64& random) {
  const auto number = [&] { return static_cast<std::int64_t>(random()) >> (random() % 64); };
  std::vector<record> all(50);
  for (record& each : all) {
    each.kind = static_cast<record_kind>(random() % (static_cast<int>(record_kind::tally) + 1));
    for (std::int64_t* field :
         {&each.type, &each.name, &each.start_ns, &each.end_ns, &each.request, &each.thread,
          &each.device, &each.context, &each.stream, &each.size, &each.detail})
      *field = random() % 3 == 0 ? 0 : number();
    each.text.assign(random() % 2 * (random() % 200), static_cast<char>(random()));
  }
  return all;
}

TEST_CASE("records read as they were written, and a file that is cut gives those that are whole") {
  std::mt19937_64 random(27);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int attempt = 0; attempt < 100; ++attempt) {
    const std::vector<record> written = random_records(random);
    protocol::record_writer writer;
    std::string bytes;
    std::vector<std::size_t> ends;
    for (const record& each : written) {
      writer.add(each);
      bytes += writer.take();
      ends.push_back(bytes.size());
    }
    if (attempt > 0) bytes.resize(random() % bytes.size());
    protocol::record_reader reader(bytes);
    std::size_t count = 0;
    for (record each; reader.next(each); ++count)
      REQUIRE(fields_of_record(each) == fields_of_record(written.at(count)));
    REQUIRE(std::cmp_equal(count, std::ranges::upper_bound(ends, bytes.size()) - ends.begin()));
  }
}

class scripted_process {
 public:
  record& add(record_kind kind, std::int64_t request = 0, std::int64_t detail = 0) {
    record& made = all_.emplace_back(kind);
    made.request = request;
    made.detail = detail;
    made.context = 1;
    made.stream = 13;
    made.thread = 5;
    return made;
  }

  void event(event_kind kind, const std::string& name, std::int64_t start, std::int64_t request) {
    record& made = add(record_kind::event, request);
    made.type = static_cast<std::int64_t>(kind);
    made.name = writer_.number_of(name);
    made.start_ns = 1000 + start;
    made.end_ns = made.start_ns + 10;
  }

  void range(const std::string& name, std::int64_t start, std::int64_t end, std::int64_t ender) {
    record& opening = add(record_kind::range_start, 0, start);
    opening.name = writer_.number_of(name);
    opening.start_ns = 1000 + start;
    record& closing = add(record_kind::range_end, 0, start);
    closing.end_ns = 1000 + end;
    closing.thread = ender;
  }

  void write_to(protocol::record_writer& outer) {
    for (const record& each : all_) writer_.add(each);
    record process(record_kind::process);
    process.text = writer_.take();
    outer.add(process);
  }

 private:
  protocol::record_writer writer_;
  std::vector<record> all_;
};

protocol::record_writer execution_of_a_microsecond() {
  protocol::record_writer outer;
  record execution(record_kind::execution);
  execution.start_ns = 1000;
  execution.end_ns = 2000;
  outer.add(execution);
  return outer;
}

TEST_CASE("our records become a trace with streams, waits, ranges and places, in any order") {
  scripted_process process;
  process.add(record_kind::wait, 3, 8).type =
      static_cast<std::int64_t>(protocol::wait_kind::for_event);
  process.add(record_kind::call_site, 1, 4);
  process.event(event_kind::kernel, "_Z4blurPf", 120, 1);
  process.event(event_kind::wait, "cudaEventSynchronize", 300, 3);
  process.event(event_kind::call, "cudaEventRecord", 200, 2);
  process.event(event_kind::call, "cudaLaunchKernel", 100, 1);
  process.add(record_kind::event_mark, 2, 8);
  process.add(record_kind::stream).type = static_cast<std::int64_t>(stream_kind::non_blocking);
  process.range("frame", 50, 250, 5);
  process.range("handed over", 280, 400, 6);
  process.add(record_kind::ending);
  protocol::record_writer outer = execution_of_a_microsecond();
  process.write_to(outer);
  record place(record_kind::place);
  place.detail = 4;
  place.text = "app.cu:31";
  outer.add(place);

  const own_recording read = read_own_records(outer.take());
  CHECK(read.lacks.empty());
  CHECK(read.file.end_ns == 1000);
  const std::vector<trace_event>& events = read.file.recorded.events;
  REQUIRE(events.size() == 5);
  CHECK(events[0].name.text() == "blur(float*)");
  CHECK(events[0].start_ns == 120);
  CHECK(events[0].stream_is == stream_kind::non_blocking);
  CHECK(events[1].awaited == 2);
  CHECK(events[1].place.empty());
  CHECK(events[2].stream == events[0].stream);
  CHECK(events[2].place.text() == "frame");
  CHECK(events[3].place.text() == "app.cu:31");
}

TEST_CASE("where one process has reached its limit, the trace of all ends, and says so") {
  protocol::record_writer outer = execution_of_a_microsecond();
  scripted_process full;
  full.event(event_kind::kernel, "early", 100, 1);
  record& cut = full.add(record_kind::cut);
  cut.start_ns = 1500;
  cut.size = 70;
  full.add(record_kind::ending);
  full.write_to(outer);
  scripted_process crashed;
  for (const int start : {200, 300, 400, 600}) crashed.event(event_kind::kernel, "other", start, 1);
  crashed.write_to(outer);
  const std::string bytes = outer.take();

  own_recording read = read_own_records(bytes);
  CHECK(read.file.end_ns == 500);
  CHECK(read.file.left_out == 71);
  CHECK(transformed(read.file.recorded.events, &trace_event::process) == std::vector{1, 2, 2, 2});
  REQUIRE(read.lacks.size() == 1);
  CHECK_THAT(read.lacks[0], has_text("A process of the program ended without"));

  read = read_own_records(bytes, 2);
  CHECK(read.file.end_ns == 300);
  CHECK(read.file.left_out == 73);
}

}  // namespace
}  // namespace gpusweep::test
