#pragma once

#include <ostream>
#include <span>

#include "model/results/run.hpp"
#include "report/format.hpp"

namespace gpusweep {

// A row for each claim and cell.
table claim_rows(std::span<const claim_record> claims);

// For people: each of an experiment's claims once, with its worst verdict, and the cells that don't
// hold.
void print_claims(std::ostream& out, std::span<const claim_record> claims,
                  const std::string& experiment, format style);

}  // namespace gpusweep
