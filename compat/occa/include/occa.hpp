#pragma once

// OCCA's C++ interface, on Rill. docs/occa.md says what it covers.

#include <occa/current.hpp>
#include <occa/internal/utils/testing.hpp>

// Programs count on OCCA's header for these.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <list>
#include <set>
#include <sstream>
