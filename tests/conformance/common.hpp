#pragma once

// What every file of the suite includes.

#include <gtest/gtest.h>

#include <rill/rill.hpp>

#include "support/checks.hpp"
#include "support/device_test.hpp"
#include "support/gate.hpp"
#include "support/kernels.hpp"
