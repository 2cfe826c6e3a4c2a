#pragma once
#include <cstdlib>
#define X(n, d) ([] { static const double v = std::getenv(n) ? std::atof(std::getenv(n)) : (d); return v; }())
