// What a stand-in for the driver tells the stand-in for CUPTI. Times are since 1970, and work
// belongs to the call that was entered last. The driver's numbers are those of CUPTI's enums.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {
void fake_use_real_clock();
void fake_finish_start();
void fake_take_over();
void fake_enter(const char* function, const char* kernel);
void fake_leave();
void fake_new_stream(std::uint32_t id, std::uint32_t flag);
void fake_launch(const char* name, std::int64_t start, std::int64_t end, std::uint32_t stream,
                 unsigned blocks, unsigned threads);
void fake_copy(std::int64_t start, std::int64_t end, std::uint32_t stream, std::size_t bytes,
               bool is_up, bool is_pageable);
void fake_page_faults(std::int64_t start, std::int64_t end, std::size_t bytes);
void fake_event_mark(std::uint32_t stream, std::uint32_t event);
void fake_wait(std::uint32_t stream, std::uint32_t type);
}
