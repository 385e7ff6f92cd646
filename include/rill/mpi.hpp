#pragma once

// The CMake target rill::mpi.

#include <rill/mpi/communicator.hpp>
#include <rill/mpi/exchange.hpp>
#include <rill/mpi/grid.hpp>
#include <rill/rill.hpp>
