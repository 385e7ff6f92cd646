#pragma once

#include <iostream>
#include <rill/array.hpp>
#include <rill/device.hpp>
#include <rill/error.hpp>
#include <rill/future.hpp>
#include <rill/host.hpp>
#include <rill/kernel.hpp>
#include <rill/print.hpp>
#include <rill/shape.hpp>
#include <rill/slice.hpp>
#include <rill/view.hpp>
